// Package service is the vanzik-scan program: it answers one request on its
// standard streams, or many on a socket while it keeps a project's index warm.
package service

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/vanzik/vanzik/internal/base/version"
	"github.com/vanzik/vanzik/internal/codeguard/scan/index"
	"github.com/vanzik/vanzik/internal/codeguard/scan/outline"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/codeguard/scan/syntax"
)

const (
	// Analysis makes much short-lived garbage, so a little memory buys much time.
	gcPercent   = 300
	memoryLimit = 220 << 20
)

// Main runs the program and returns its exit status.
func Main(args []string) int {
	flags := flag.NewFlagSet("vanzik-scan", flag.ContinueOnError)
	root := flags.String("root", "", "the project's `folder`")
	saved := flags.String("index", "", "the `file` that keeps the index between runs")
	socket := flags.String("socket", "", "answer on this socket, rather than once on the standard streams")
	idle := flags.Duration("idle", 10*time.Minute, "with a socket, exit after this long without a request")
	showVersion := flags.Bool("version", false, "print the version")
	flags.Usage = func() {
		fmt.Fprintln(os.Stderr, "vanzik-scan analyses code for vanzik, which starts it. To check a project, run `vanzik guard check`.")
		flags.PrintDefaults()
	}
	if flags.Parse(args) != nil {
		return 2
	}
	var err error
	switch {
	case !syntax.Available:
		err = errors.New("this build has no parsers; build it again with a C compiler and CGO_ENABLED=1")
	case *showVersion:
		fmt.Println("vanzik-scan", version.Version)
	case *root == "" || flags.NArg() > 0:
		flags.Usage()
		return 2
	default:
		debug.SetGCPercent(gcPercent)
		debug.SetMemoryLimit(memoryLimit)
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		if p := (&project{root: *root, saved: *saved, build: build()}); *socket != "" {
			err = p.serve(ctx, *socket, *idle)
		} else {
			err = p.once(ctx)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "vanzik-scan:", err)
		return 1
	}
	return 0
}

// build identifies this program, whose saved indexes no other can use.
func build() string {
	program, _ := os.Executable()
	if info, err := os.Stat(program); err == nil {
		return fmt.Sprint(version.Version, info.Size(), info.ModTime().UnixNano())
	}
	return version.Version
}

func (p *project) once(ctx context.Context) error {
	var req protocol.Request
	if err := json.NewDecoder(os.Stdin).Decode(&req); err != nil {
		return fmt.Errorf("unreadable request: %w", err)
	}
	out := json.NewEncoder(os.Stdout)
	if req.Op == protocol.Outline && len(req.Changes) == 1 {
		return out.Encode(protocol.Response{Symbols: outline.Of(req.Changes[0].Path, req.Changes[0].Content)})
	}
	if err := p.open(false); err != nil {
		return err
	}
	p.progress = func(now protocol.Progress) { _ = out.Encode(protocol.Response{Progress: &now}) }
	answer := p.answer(ctx, req, time.Now())
	p.save()
	return out.Encode(answer)
}

func (p *project) open(watch bool) (err error) {
	p.index, err = index.Open(p.root, watch)
	if err != nil || p.saved == "" {
		return err
	}
	// Without the folder, parsed files stay in memory.
	_ = p.index.Share(filepath.Join(filepath.Dir(p.saved), "parsed"), p.build)
	p.index.Load(p.saved, p.build)
	return nil
}

// save is best effort: without the file, the next start only takes longer.
func (p *project) save() {
	if p.saved != "" {
		_ = p.index.Save(p.saved, p.build)
	}
}
