package posture

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/server/api"
)

// Flaw is a way in which entries fall short of what Vanzik would write.
type Flaw string

// The flaws, as status words.
const (
	Incomplete Flaw = "incomplete"
	Duplicated Flaw = "duplicated"
	Async      Flaw = "async"
	Narrowed   Flaw = "narrowed"
	Hasty      Flaw = "short timeout"
	Muted      Flaw = "not blocking"
)

// Fault is a flaw at a place. Writing the entries afresh mends any.
type Fault struct {
	Flaw         Flaw
	File         string
	Line, Column int
	Message      string
}

// HookOf returns the hook of Vanzik's that is started with args. It returns
// false for a kind that only its own command knows how to write.
func HookOf(agentID string, kind install.Kind, args []string) (h agents.Hook, ok bool) {
	switch kind {
	case install.Firewall:
		_, mode, _ := hookargs.ParseArgs(args[1:])
		return install.FirewallHook(agentID, mode), true
	case install.CodeGuard:
		h = install.CodeGuardHook(agentID)
	case install.ReadOutline:
		h = install.ReadOutlineHook(agentID, 0)
	default:
		return h, false
	}
	h.Args = args
	return h, true
}

// Faults judges the entries of a guard.
func (p Posture) Faults(g Guard) []Fault {
	var faults []Fault
	add := func(flaw Flaw, e Entry, format string, args ...any) {
		faults = append(faults, Fault{flaw, e.File.Path, e.Line, e.File.Doc.Position(e.Path).Column, fmt.Sprintf(format, args...)})
	}
	for _, n := range p.Stopping(g) {
		if flaw, ok := map[agents.NoteKind]Flaw{agents.Async: Async, agents.Narrowed: Narrowed}[n.Kind]; ok {
			faults = append(faults, Fault{flaw, n.File, n.Line, n.Column, n.Message})
		}
	}
	first, layout := g.Entries[0], p.Agent.Layout()
	h, ok := HookOf(p.Agent.Info().ID, g.Kind, first.Args)
	if !ok {
		return faults
	}
	h.Program = "vanzik"
	// Only the events and matchers matter here, and those do not depend on the agent's version.
	wanted, _ := p.Agent.Entries(agents.Host{OS: p.Host.OS}, h)

	for _, want := range wanted {
		have := slices.DeleteFunc(slices.Clone(g.Entries), func(e Entry) bool {
			return !strings.EqualFold(e.Event, want.Event) || !slices.Contains(layout.OwnEvents(), e.Event)
		})
		if len(have) == 0 {
			add(Incomplete, first, "the %s hook has no entry under %s, so those calls go unchecked", g.Kind, want.Event)
			continue
		}
		matcher := install.KeyOf(layout, want).Matcher
		missed, repeats := p.coverage(matcher, have)
		if len(missed) > 0 && matcher == "" {
			add(Narrowed, have[0], "the matcher %q keeps some calls from the %s hook", have[0].Matcher, g.Kind)
		} else if len(missed) > 0 {
			add(Narrowed, have[0], "the matcher of the %s hook misses %s", g.Kind, strings.Join(missed, ", "))
		}
		for _, e := range repeats {
			add(Duplicated, e, "the %s hook is under %s more than once", g.Kind, e.Event)
		}
		for _, e := range have {
			if kind := gjson.GetBytes(e.Handler, "type"); kind.Exists() && kind.Str != "command" {
				add(Incomplete, e, "the %s hook has the type %s, so its command is never run", g.Kind, kind.Raw)
			}
			if status := p.Agent.Reply(agents.Payload{}, agents.Outcome{Block: true}).Exit; status != 0 && strings.Contains(e.Command, "||") {
				add(Muted, e, "the command's `|| exit` hides exit status %d, by which the %s hook blocks a call", status, g.Kind)
			}
			if fault := timeoutFault(layout, e); fault != "" {
				add(Hasty, e, "%s", fault)
			}
		}
	}
	return faults
}

// coverage returns the alternatives of one of our matchers that no entry
// selects, and the entries that select one a second time.
func (p Posture) coverage(matcher string, have []Entry) (missed []string, repeats []Entry) {
	alternatives := strings.Split(strings.Trim(matcher, "^()$"), "|")
	if matcher == "" {
		alternatives = []string{"a_tool", "OTHER"} // Only a matcher for everything selects both.
	}
	repeated := make([]bool, len(have))
	for _, alternative := range alternatives {
		tool := strings.NewReplacer(".*", "server__tool", ".+", "name").Replace(alternative)
		selected := false
		for i, e := range have {
			if p.Matches(e.Event, e.Matcher, tool) {
				// A tool that every matcher selects, even one for no tool, no longer exists.
				repeated[i] = repeated[i] || selected && !p.Matches(e.Event, "^$", tool)
				selected = true
			}
		}
		if !selected {
			missed = append(missed, alternative)
		}
	}
	for i, e := range have {
		if repeated[i] || i > 0 && e.Key == have[0].Key {
			repeats = append(repeats, e)
		}
	}
	return missed, repeats
}

// timeoutFault says why an entry's time limit is too short, if it is. Agents
// let a call through when its hook runs out of time.
func timeoutFault(layout agents.Layout, e Entry) string {
	if layout.TimeoutKey == "" {
		return ""
	}
	need, what := 5*time.Second, "a check"
	if e.Kind == install.Firewall {
		need, what = api.ApprovalTTL+5*time.Second, fmt.Sprintf("the %.0f minutes that a held call waits", api.ApprovalTTL.Minutes())
	}
	written := gjson.GetBytes(e.Handler, layout.TimeoutKey)
	if !written.Exists() && layout.TimeoutAlias != "" {
		written = gjson.GetBytes(e.Handler, layout.TimeoutAlias)
	}
	seconds, source := written.Float()*layout.TimeoutUnit.Seconds(), "the timeout"
	if written.Type == gjson.Null {
		seconds, source = layout.DefaultTimeout.Seconds(), "the default timeout"
	}
	if seconds >= need.Seconds() {
		return ""
	}
	fault := fmt.Sprintf("%s of %.6g s does not outlast %s, and the call then runs", source, seconds, what)
	if layout.TimeoutUnit == time.Millisecond && written.Exists() {
		fault += "; this agent counts in milliseconds"
	}
	return fault
}
