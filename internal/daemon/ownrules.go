package daemon

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/layers"
	"github.com/vanzik/vanzik/internal/policy/rulebook"
	"github.com/vanzik/vanzik/server/api"
)

// ownRules hands the user's rule book to the dashboard.
type ownRules struct {
	book *rulebook.Book
	dir  state.Dir
}

func newOwnRules(opts Options) ownRules {
	book := rulebook.Open(machine.Host(opts.Getenv), opts.Dir)
	book.File = cmp.Or(opts.Policy, book.File)
	return ownRules{book, opts.Dir}
}

func (o ownRules) Propose(req engine.Request) (api.Proposal, func() error, error) {
	drafts, err := o.book.Propose(req)
	if err != nil {
		return api.Proposal{}, nil, err
	}
	edit, err := o.book.PlanAdd(req.Meta[engine.MetaCwd], drafts...)
	if err != nil {
		return api.Proposal{}, nil, err
	}
	id := sha256.New()
	for _, entry := range edit.Entries {
		id.Write([]byte(entry.Identity()))
	}
	return api.Proposal{ID: hex.EncodeToString(id.Sum(nil)), Exceptions: exceptionsIn(edit.Entries)}, edit.Apply, nil
}

func (o ownRules) Exceptions() ([]api.Exception, error) {
	entries, err := o.book.List("")
	return exceptionsIn(entries), err
}

// exceptionsIn returns the exceptions that count.
func exceptionsIn(entries []rulebook.Entry) []api.Exception {
	all := []api.Exception{}
	for _, e := range entries {
		if e.Kind == rulebook.Allow && e.Lapsed == "" {
			all = append(all, api.Exception{ID: e.ID, Scope: e.Scope, Allows: e.Target, Project: e.Project, Until: e.Until, File: e.File, Line: e.Line})
		}
	}
	return all
}

// Remove takes only exceptions, so that this way out can never loosen.
func (o ownRules) Remove(id string) error {
	edit, err := o.book.PlanRemove("", id)
	if err != nil {
		return err
	}
	if edit.Entries[0].Kind != rulebook.Allow {
		return fmt.Errorf("%s is a rule, not an exception: remove it with `vanzik rule remove`", id)
	}
	return edit.Apply()
}

func (o ownRules) PausedUntil() (time.Time, error) { return layers.PausedUntil(o.dir) }

func (o ownRules) Resume() error { return layers.Resume(o.dir) }
