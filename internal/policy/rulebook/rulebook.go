// Package rulebook lists, adds and removes the user's and the project's own
// rules and exceptions. An edit changes nothing but its own lines, and removing
// an entry gives the file back byte for byte.
package rulebook

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/layers"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/settingsedit"
)

// userKey is the section of the policy that holds the user's entries.
const userKey = "all_agents"

// Book is one user's rules. It reads the files anew for each method.
type Book struct {
	// File is the user's policy.
	File    string
	source  *layers.Source
	observe func(engine.Request) engine.Request
}

// Open returns the rules of the user with a state folder.
func Open(host agents.Host, dir state.Dir) *Book {
	return &Book{File: dir.Policy(), source: layers.New(dir, host.Home), observe: policyfile.Observer(host, dir)}
}

// Kind says what an entry does.
type Kind string

// The kinds of entry.
const (
	Deny  Kind = "deny"
	Ask   Kind = "ask"
	Allow Kind = "allow" // an exception
)

// list returns the policy's key for rules of a kind.
func (k Kind) list() string {
	if k == Ask {
		return "require_approval"
	}
	return string(k)
}

// Why an entry does not count.
const (
	Expired   = "expired"
	Untrusted = "untrusted"
)

// Entry is one rule or exception of the user or of a project.
type Entry struct {
	// ID is the id that decisions name. A second entry with the same id has "#2" after it.
	ID     string `json:"id"`
	Kind   Kind   `json:"kind"`
	Scope  string `json:"scope"`
	Target string `json:"target"`
	// Project is set for a user's exception that counts in one project alone.
	Project string    `json:"project,omitempty"`
	Until   time.Time `json:"until,omitzero"`
	Force   bool      `json:"force,omitempty"`
	Message string    `json:"message,omitempty"`
	// Lapsed is Expired or Untrusted for an entry that does not count.
	Lapsed string `json:"lapsed,omitempty"`
	Layer  string `json:"layer"`
	File   string `json:"file"`
	Line   int    `json:"line"`

	exception engine.Exception
}

// Identity is the same for entries that do the same, wherever they stand.
func (e Entry) Identity() string {
	if e.Kind == Allow {
		return e.exception.Hash()
	}
	return fmt.Sprint(e.Kind, " ", e.Scope, " ", e.Target, " ", e.Until.Unix())
}

func entriesOf(rules []engine.RuleInfo, exceptions []engine.Exception) []Entry {
	var entries []Entry
	for _, r := range rules {
		kind := Deny
		if r.Verdict == engine.RequireApproval {
			kind = Ask
		}
		entries = append(entries, Entry{
			ID: r.ID, Kind: kind, Scope: r.Scope, Target: r.Matches, Until: r.Until, Message: r.Message, Layer: r.Layer, File: r.File, Line: r.Line,
		})
	}
	for _, e := range exceptions {
		entries = append(entries, ExceptionEntry(e))
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Line, b.Line) })
	return entries
}

// ExceptionEntry describes an exception.
func ExceptionEntry(e engine.Exception) Entry {
	return Entry{
		ID: e.ID, Kind: Allow, Scope: e.Scope, Target: describe(e.Action, e.Allow, e.Arguments, e.Branch, e.Dir), Project: e.Project,
		Until: e.Until, Force: e.Force, Message: e.Message, Layer: e.Layer, File: e.File, Line: e.Line, exception: e,
	}
}

// ProjectEntries returns the entries in the text of a manifest. It reads no file.
func ProjectEntries(name string, manifest []byte) ([]Entry, error) {
	rules, err := engine.LoadProject(name, manifest)
	return entriesOf(rules.Rules(), rules.Exceptions()), err
}

// List returns the user's entries, then those of the project around cwd, which may be "".
// With an error about the project's file, it returns that file's last good entries.
func (b *Book) List(cwd string) ([]Entry, error) {
	p, err := b.open(cwd)
	if err != nil {
		return nil, err
	}
	return p.list()
}

func (p *pages) list() (entries []Entry, err error) {
	entries, project := slices.Concat(p.entries(false), p.entries(true)), p.project
	if project != nil {
		err = project.Problem()
	}
	seen := map[string]int{}
	for i := range entries {
		e := &entries[i]
		if !e.Until.IsZero() && !time.Now().Before(e.Until) {
			e.Lapsed = Expired
		} else if e.Kind == Allow && e.Layer == engine.LayerProject && !project.Trusts(e.exception) {
			e.Lapsed = Untrusted
		}
		seen[e.ID]++
		if seen[e.ID] > 1 {
			e.ID += fmt.Sprintf("#%d", seen[e.ID])
		}
	}
	return append([]Entry{}, entries...), err
}

// name returns the last part of an entry's id.
func (e Entry) name() string { return strings.TrimPrefix(e.ID, e.Kind.list()+":"+e.Scope+":") }

// read returns a change that leaves the user's policy as it is, and that policy.
// A policy that does not exist yet starts as the one that stands in for it.
func (b *Book) read() (settingsedit.Change, *engine.Policy, error) {
	file, err := settingsedit.Read(b.File)
	change := settingsedit.Change{File: file, New: file.Data, Mode: 0o600}
	if err != nil {
		return change, nil, err
	}
	if !file.Exists {
		change.New = policyfile.Default()
	}
	policy, err := engine.Load(b.File, change.New)
	return change, policy, hint.Wrap(err, "mend the policy with `vanzik policy edit`; nothing was written")
}

// Edit is a planned change to the rules.
type Edit struct {
	Plan settingsedit.Plan
	// Entries are those that it adds or removes, or that are there already.
	Entries []Entry
	// Notes are for the user.
	Notes []string

	dir  state.Dir
	then []func() error
}

// Apply makes the change. It holds for the next call.
func (e *Edit) Apply() error {
	// Were the plan to make Vanzik's folder, others could read it.
	for _, change := range e.Plan {
		if !change.File.Exists && change.File.Path == e.dir.Policy() {
			if err := e.dir.Create(); err != nil {
				return err
			}
		}
	}
	err := e.Plan.Apply()
	if errors.Is(err, settingsedit.ErrChanged) {
		return hint.Wrap(err, "nothing was written; try again")
	}
	for _, step := range e.then {
		if err == nil {
			err = step()
		}
	}
	return err
}
