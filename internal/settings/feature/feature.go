// Package feature is the one table of the things that Vanzik keeps in agents'
// settings. A row gives a thing's key in the manifest, the agents that support
// it, how it is rendered and how it is recognised. Apply, import, status,
// verify, doctor and uninstall walk the table, and know no row by name but the firewall's.
//
// The package only describes and translates. Package install makes the edits.
package feature

import (
	"regexp"
	"slices"
	"sync"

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
	GuardShell  Kind = "code-guard-shell"
	Prompt      Kind = "prompt"
	CallEnded   Kind = "call-ended"
	TeamHooks   Kind = "hooks"
	Servers     Kind = "mcp-servers"
	Permissions Kind = "permissions"
	Settings    Kind = "settings"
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
	// ComesWith is set for a hook that is written and removed with that of another row.
	// No call goes past the policy without it, so its absence is no fault.
	ComesWith Kind
	// Values is set for what is data, rather than a hook.
	Values *Values
}

// All returns the table, in the order in which things are written.
func All() []Feature { return slices.Clone(table()) }

// built holds the table from its first use on.
var built struct {
	sync.Once
	rows []Feature
}

func table() []Feature {
	built.Do(func() { built.rows = rows() })
	return built.rows
}

func rows() []Feature {
	return []Feature{
		{Kind: Firewall, Key: "firewall", Supports: is[agents.Agent], Own: firewall()},
		{Kind: Prompt, ComesWith: Firewall, Supports: is[agents.Prompter], Own: prompt()},
		{Kind: CallEnded, ComesWith: Firewall, Supports: is[agents.Prompter], Own: callEnded()},
		{Kind: CodeGuard, Key: "code_guard", Supports: is[agents.Editor], Own: codeGuard()},
		{Kind: GuardShell, ComesWith: CodeGuard, Supports: is[agents.Editor], Own: guardShell()},
		{Kind: ReadOutline, Key: "read_outline", Supports: is[agents.Reader], Own: readOutline()},
		{Kind: Confine, Supports: is[agents.Confinable], Own: confine()},
		{Kind: TeamHooks, Key: "hooks", Supports: is[agents.Agent]},
		{Kind: Servers, Key: "mcp_servers", Supports: is[agents.MCPClient], Values: servers()},
		{Kind: Permissions, Key: "permissions", Supports: is[agents.Permitter], Values: permissions()},
		{Kind: Settings, Key: "settings", Supports: is[agents.Configurable], Values: settings()},
	}
}

// Of returns the row of a kind, or the zero row.
func Of(kind Kind) Feature {
	for _, f := range table() {
		if f.Kind == kind {
			return f
		}
	}
	return Feature{}
}

// OwnHooks returns the rows of Vanzik's own hooks, without those that come with another.
func OwnHooks() []Feature {
	return slices.DeleteFunc(All(), func(f Feature) bool { return f.Own == nil || f.ComesWith != "" })
}

// ValueRows returns the rows of data that an agent supports.
func ValueRows(agent agents.Agent) []Feature {
	return slices.DeleteFunc(All(), func(f Feature) bool { return f.Values == nil || !f.Supports(agent) })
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

// pattern compiles on first use, which keeps the program's start short.
func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}
