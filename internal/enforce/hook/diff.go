package hook

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/enforce/gate"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/mask"
	"github.com/vanzik/vanzik/server/mask/token"
	"github.com/vanzik/vanzik/settingsedit"
)

const (
	maxDiffedFile = 256 << 10
	diffTimeout   = 2 * time.Second // for all of a call's diffs; the wait for an answer comes after
)

// sendDiffs shows whoever answers what each held write would change. No other
// call's contents ever leave the hook.
func (in *invocation) sendDiffs(ctx context.Context, server api.DiffSender, held []gate.Held) {
	editor, ok := in.agent.(agents.Editor)
	if !ok {
		return
	}
	edits, _ := editor.Edits(in.payload) // A call can be answered without its diff.
	ctx, cancel := context.WithTimeout(ctx, diffTimeout)
	defer cancel()
	for _, h := range held {
		changesFile := h.Request.Scope == engine.ScopeFilesystem && h.Request.Action != engine.ActionRead
		if !changesFile || ctx.Err() != nil {
			continue
		}
		if diff := diffOf(h.Request, edits); diff != "" {
			_ = server.SendDiff(ctx, h.Decision.ApprovalID, diff)
		}
	}
}

// diffOf returns what edits do to the file of a request, or why that cannot be
// shown. It is "" if none of them concerns the file.
func diffOf(req engine.Request, edits []agents.Edit) string {
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(req.Meta[engine.MetaCwd], path)
	}
	var own []agents.Edit
	for _, edit := range edits {
		if absolute(edit.Path) == absolute(req.Path) {
			own = append(own, edit)
		}
	}
	if own == nil {
		return ""
	}
	old, err := readSmall(absolute(req.Path))
	next := old
	for _, edit := range own {
		if err == nil && edit.From != "" {
			next, err = readSmall(absolute(edit.From))
		}
		if edit.Delete {
			next = nil
		} else if err == nil {
			next, err = edit.Apply(next)
		}
	}
	if err := cmp.Or(err, showable(old), showable(next)); err != nil {
		return "No diff: " + err.Error() + "."
	}
	// Whole files are masked, since a few lines from the middle of a key look like nothing.
	hide := func(text []byte) []byte { return []byte(mask.Text(token.Hide(string(text)))) }
	change := settingsedit.Change{New: hide(next), Remove: own[len(own)-1].Delete}
	change.File.Path, change.File.Data, change.File.Exists = req.Path, hide(old), old != nil
	switch diff := change.Diff(); {
	case diff != "":
		return diff
	case bytes.Equal(old, next):
		return "The file stays the same."
	}
	return "Only secrets change, and they are masked."
}

var errLargeFile = errors.New("the file is over 256 KiB")

// readSmall returns nil for a file that does not exist.
func readSmall(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxDiffedFile:
		return nil, errLargeFile
	}
	return os.ReadFile(path)
}

func showable(contents []byte) error {
	if len(contents) > maxDiffedFile {
		return errLargeFile
	}
	if bytes.IndexByte(contents, 0) >= 0 {
		return errors.New("the file is not text")
	}
	return nil
}
