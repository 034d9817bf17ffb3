package vr

import (
	"context"
	"fmt"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/codeguard/guard"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// Outline is a file's definitions or headings.
type Outline struct {
	trace.Version
	Path    string            `json:"path"`
	Symbols []protocol.Symbol `json:"symbols"`
}

// Outline returns a file's outline, which counts as no line read.
func (r *Reader) Outline(ctx context.Context, path string, getenv func(string) string) (*Outline, error) {
	f, _, err := r.openTarget(Target{Path: path})
	if err != nil {
		return nil, err
	}
	const instead = "use `vanzik vr grep` or `vanzik vr read` instead"
	if !guard.HasOutline(f.File) {
		return nil, hint.Wrap(fmt.Errorf("%s is in no language that has outlines", path), instead)
	}
	scanner, err := guard.FindScanner("", getenv)
	if err != nil {
		return nil, hint.Wrap(err, instead)
	}
	symbols, err := scanner.Outline(ctx, f.File, []byte(joinLines(f.lines)))
	if err != nil {
		return nil, hint.Wrap(err, instead)
	}
	outline := &Outline{f.Version, r.display(f.File), append([]protocol.Symbol{}, symbols...)}
	return outline, r.record(&trace.Record{Op: trace.OpOutline, Version: f.Version})
}

func (o *Outline) String() string {
	return guard.FormatOutline(fmt.Sprintf("%s ends at line %d.", term.Line(o.Path), o.Lines), o.Symbols) + "\n"
}

// Remarks implements [Result].
func (o *Outline) Remarks() []string {
	return Skipped{}.remarks(len(o.Symbols) == 0, "It has no definitions.")
}
