package posture

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
)

// Flaw is a way in which entries fall short of what Vanzik would write.
type Flaw string

// The flaws, as status words.
const (
	Incomplete   Flaw = "incomplete"
	Duplicated   Flaw = "duplicated"
	Async        Flaw = "async"
	Narrowed     Flaw = "narrowed"
	ShortTimeout Flaw = "short timeout"
	NotBlocking  Flaw = "not blocking"
)

// Fault is a flaw at a place. Writing the entries afresh mends any.
type Fault struct {
	Flaw         Flaw
	File         string
	Line, Column int
	Message      string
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
	first, layout, traits := g.Entries[0], p.Agent.Layout(), agents.TraitsOf(p.Agent)
	h, ok := feature.HookOf(p.Agent.Info().ID, g.Kind, first.Args)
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
		missed, repeats := p.coverage(traits, want.Event, matcher, have)
		// An agent that names no tools leaves only the matcher's text to go by.
		unknown := len(traits.Tools) == 0 && !slices.ContainsFunc(have, func(e Entry) bool { return feature.SelectsAll(e.Matcher) })
		if matcher == "" && (len(missed) > 0 || unknown) {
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
			if traits.BlockStatus != 0 && strings.Contains(e.Command, "||") {
				add(NotBlocking, e, "the command's `|| exit` hides exit status %d, by which the %s hook blocks a call", traits.BlockStatus, g.Kind)
			}
			if fault := timeoutFault(layout, e); fault != "" {
				add(ShortTimeout, e, "%s", fault)
			}
		}
	}
	return faults
}

// coverage returns the tools that our matcher selects and no entry does, and
// the entries that select one a second time.
func (p Posture) coverage(traits agents.HookTraits, event, matcher string, have []Entry) (missed []string, repeats []Entry) {
	repeated := make([]bool, len(have))
	for _, tool := range p.selected(traits, event, matcher) {
		covered := false
		for i, e := range have {
			if p.Matches(e.Event, e.Matcher, tool) {
				repeated[i] = repeated[i] || covered
				covered = true
			}
		}
		if !covered {
			missed = append(missed, tool)
		}
	}
	for i, e := range have {
		isCopy := i > 0 && e.Key == have[0].Key
		if repeated[i] || isCopy {
			repeats = append(repeats, e)
		}
	}
	return missed, repeats
}

// selected returns the tools that one of our matchers is there for: those that
// it names, and those of the agent's everyday ones that its patterns select.
func (p Posture) selected(traits agents.HookTraits, event, matcher string) []string {
	var tools []string
	for name := range strings.SplitSeq(strings.Trim(matcher, "^()$"), "|") {
		if name != "" && regexp.QuoteMeta(name) == name && !slices.Contains(traits.Retired, name) {
			tools = append(tools, name)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(traits.Tools)) {
		for _, tool := range traits.Tools[kind] {
			if !slices.Contains(tools, tool) && p.Matches(event, matcher, tool) {
				tools = append(tools, tool)
			}
		}
	}
	return tools
}

// timeoutFault says why an entry's time limit is too short, if it is. Agents
// let a call through when its hook runs out of time.
func timeoutFault(layout agents.Layout, e Entry) string {
	if layout.TimeoutKey == "" {
		return ""
	}
	own := feature.Of(e.Kind).Own
	written := gjson.GetBytes(e.Handler, layout.TimeoutKey)
	if !written.Exists() && layout.TimeoutAlias != "" {
		written = gjson.GetBytes(e.Handler, layout.TimeoutAlias)
	}
	seconds, source := layout.Timeout(written.Float()).Seconds(), "the timeout"
	if written.Type == gjson.Null {
		seconds, source = layout.DefaultTimeout.Seconds(), "the default timeout"
	}
	if seconds >= own.Needs.Seconds() {
		return ""
	}
	fault := fmt.Sprintf("%s of %.6g s does not outlast %s, and the call then runs", source, seconds, own.NeedsFor)
	if layout.TimeoutUnit == time.Millisecond && written.Exists() && written.Float() >= layout.SecondsBelow {
		fault += "; this agent counts in milliseconds"
	}
	return fault
}
