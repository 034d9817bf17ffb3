package restore

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/enforce/undo/capture"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
	"github.com/vanzik/vanzik/server/mask/token"
)

// Report is a plan in words. It holds no file's content.
type Report struct {
	ID    string   `json:"id"`
	Files []Step   `json:"files"`
	Git   []string `json:"git"`
	// Kept has the files whose later edits stay, and Skipped what was never saved.
	Kept     []string `json:"kept,omitempty"`
	Skipped  []string `json:"skipped,omitempty"`
	Problems []string `json:"problems,omitempty"`
	// Replaced is for the id that [Plan.Apply] returns.
	Replaced string `json:"replaced,omitempty"`
}

// Report describes the plan.
func (p *Plan) Report() Report {
	r := Report{ID: p.Snapshot.ID, Files: p.steps(), Git: p.gitSteps(), Problems: p.Problems}
	for _, path := range p.Kept {
		r.Kept = append(r.Kept, p.name(path))
	}
	for _, path := range p.Snapshot.Skipped {
		r.Skipped = append(r.Skipped, p.name(string(path)))
	}
	return r
}

// Step is one change, in words.
type Step struct {
	Action string `json:"action"` // restore or remove
	// Path starts at the project if it lies in it.
	Path string `json:"path"`
	Note string `json:"note,omitempty"`
}

// name returns a path as a plan shows it.
func (p *Plan) name(path string) string {
	if name, err := filepath.Rel(string(p.Snapshot.Project), path); err == nil && filepath.IsLocal(name) && name != "." {
		return name
	}
	return path
}

// gitFolder returns the .git folder that a path lies in, or "".
func gitFolder(path string) string {
	const separator = string(filepath.Separator)
	if top, _, found := strings.Cut(path, separator+".git"+separator); found {
		return top + separator + ".git"
	}
	return ""
}

// steps lists the changes to files. A folder counts only if nothing in it does,
// and git's own files count as one step.
func (p *Plan) steps() []Step {
	holdsChanges := map[string]bool{}
	for _, c := range p.Files {
		holdsChanges[filepath.Dir(c.Path())] = true
	}
	steps := []Step{}
	listed := map[string]bool{}
	for _, c := range p.Files {
		step := Step{Action: "restore", Path: p.name(c.Path()), Note: c.note()}
		if c.Want.Kind == store.Absent {
			step.Action = "remove"
		}
		if folder := gitFolder(c.Path()); folder != "" {
			step.Path, step.Note = p.name(folder), "git's own files"
		} else if holdsChanges[c.Path()] && step.Note == "" {
			continue
		}
		if !listed[step.Path] {
			listed[step.Path] = true
			steps = append(steps, step)
		}
	}
	return steps
}

// note says what a diff does not show.
func (c Change) note() string {
	switch {
	case c.Want.Kind == store.Link:
		return "a link to " + string(c.Want.Target)
	case c.Want.Kind == store.Absent, c.Now.Kind == store.Absent:
		return ""
	case c.Now.Kind != c.Want.Kind:
		return "in place of a " + string(c.Now.Kind)
	case c.Now.Mode != c.Want.Mode:
		return fmt.Sprintf("mode %o", c.Want.Mode.Perm())
	}
	return ""
}

// Limits on what a diff shows.
const (
	maxDiffFiles = 100
	maxDiffBytes = 1 << 20
)

// Diff returns a unified diff from the files as they are to the saved ones, with secrets hidden.
func (p *Plan) Diff() string {
	var out strings.Builder
	shown := 0
	for _, c := range p.Files {
		if c.Now.Kind != store.Regular && c.Want.Kind != store.Regular || gitFolder(c.Path()) != "" {
			continue
		}
		shown++
		if shown <= maxDiffFiles {
			out.WriteString(p.diff(c))
		}
	}
	if shown > maxDiffFiles {
		fmt.Fprintf(&out, "The diff leaves out %s; name a path to see its own.\n", capture.Count(shown-maxDiffFiles, "more file"))
	}
	return token.Hide(out.String())
}

func (p *Plan) diff(c Change) string {
	name := term.Line(p.name(c.Path()))
	if max(c.Now.Size, c.Want.Size) > maxDiffBytes {
		return fmt.Sprintf("%s is too large for a diff.\n", name)
	}
	from, to := os.DevNull, os.DevNull
	var now []byte
	var saved bytes.Buffer
	var err error
	if c.Now.Kind == store.Regular {
		from = name + " (now)"
		now, err = os.ReadFile(c.Path())
	}
	if c.Want.Kind == store.Regular && err == nil {
		to = name + " (saved)"
		err = p.copyContent(&saved, c)
	}
	switch {
	case err != nil:
		return term.Line(fmt.Sprintf("%s: %v", name, err)) + "\n"
	case bytes.IndexByte(now, 0) >= 0 || bytes.IndexByte(saved.Bytes(), 0) >= 0:
		return fmt.Sprintf("%s is binary.\n", name)
	}
	return udiff.Unified(from, to, string(now), saved.String())
}
