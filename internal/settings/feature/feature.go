// Package feature is the one table of the things that Vanzik keeps in agents'
// settings. A row gives a thing's key in the manifest, the agents that support
// it, how it is rendered and how it is recognised. Apply, import, status,
// verify, doctor and uninstall walk the table, and know no row by name but the firewall's.
//
// The package only describes and translates. Package install makes the edits.
package feature

import (
	"slices"

	"github.com/vanzik/vanzik/agents"
)

// Kind names a row. Lock files and records store it.
type Kind string

// The kinds.
const (
	Firewall    Kind = "firewall"
	CodeGuard   Kind = "code-guard"
	ReadOutline Kind = "read-outline"
	Confine     Kind = "confine"
)

// Feature is one row.
type Feature struct {
	Kind Kind
	// Key is its key in a manifest. It is empty for what only its own command installs.
	Key string
	// Supports reports whether an agent can have it.
	Supports func(agents.Agent) bool

	// Own is set for one of Vanzik's own hooks. A settings file holds at most one of each.
	Own *OwnHook
}

// All returns the table, in the order in which things are written.
func All() []Feature {
	return []Feature{
		{Kind: Firewall, Key: "firewall", Supports: is[agents.Agent], Own: firewall()},
		{Kind: CodeGuard, Key: "code_guard", Supports: is[agents.Editor], Own: codeGuard()},
		{Kind: ReadOutline, Key: "read_outline", Supports: is[agents.Reader], Own: readOutline()},
		{Kind: Confine, Supports: is[agents.Confinable], Own: confine()},
	}
}

// Of returns the row of a kind, or the zero row.
func Of(kind Kind) Feature {
	for _, f := range All() {
		if f.Kind == kind {
			return f
		}
	}
	return Feature{}
}

// OwnHooks returns the rows of Vanzik's own hooks.
func OwnHooks() []Feature {
	return slices.DeleteFunc(All(), func(f Feature) bool { return f.Own == nil })
}

// HookKinds returns the kinds of [OwnHooks].
func HookKinds() []Kind {
	var kinds []Kind
	for _, f := range OwnHooks() {
		kinds = append(kinds, f.Kind)
	}
	return kinds
}

func is[Ability any](agent agents.Agent) bool {
	_, ok := agent.(Ability)
	return ok
}
