package feature

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/hint"
)

// TeamHook is anyone's hook but Vanzik's, as a manifest or `hooks add` gives it.
type TeamHook struct {
	Name string
	// Event is a common name, or any agent's own.
	Event string
	Tools agents.Tools
	// Matcher is in the agent's own terms, and stands in for Tools.
	Matcher string
	Command string
	Timeout time.Duration
	Async   bool
}

// Events lists the events that have a common name.
func Events() []agents.Event {
	return []agents.Event{agents.BeforeTool, agents.AfterTool, agents.PromptSubmit, agents.SessionStart, agents.SessionEnd, agents.Stop}
}

// ToolKinds lists the kinds of tool that a hook can be limited to.
func ToolKinds() []agents.Tools {
	return []agents.Tools{agents.ShellTools, agents.ReadTools, agents.EditTools, agents.MCPTools}
}

// CommonEvent returns the common name of one of an agent's events, or "".
func CommonEvent(agent agents.Agent, own string) agents.Event {
	for event, names := range agent.Layout().Events {
		if slices.Contains(names, own) {
			return event
		}
	}
	return ""
}

// TranslateEvent returns the common name of an event that is given by that name or by any agent's, or "".
func TranslateEvent(name string) agents.Event {
	if slices.Contains(Events(), agents.Event(name)) {
		return agents.Event(name)
	}
	for _, agent := range registry.All() {
		// An event that is one of several for the same moment is narrower than the common one.
		if event := CommonEvent(agent, name); event != "" && agent.Layout().Grouped {
			return event
		}
	}
	return ""
}

// UnknownEventError says that an agent has no event of the name that was given.
type UnknownEventError struct{ error }

// Entries renders the hook for one agent. The error says what the agent cannot express.
func (h TeamHook) Entries(t Target) ([]agents.Entry, error) {
	layout, traits, name := t.Agent.Layout(), agents.TraitsOf(t.Agent), t.Agent.Info().Name
	hook := agents.Hook{Scope: t.Scope, Event: TranslateEvent(h.Event), Tools: h.Tools, Command: h.Command, Timeout: h.Timeout, Name: h.Name}
	isOwn := slices.Contains(layout.OwnEvents(), h.Event)
	switch {
	case isOwn && CommonEvent(t.Agent, h.Event) == "":
		hook.Event = agents.BeforeTool // Handlers look the same under every event.
	case isOwn:
		hook.Event = CommonEvent(t.Agent, h.Event)
	case hook.Event == "":
		known := slices.Sorted(maps.Keys(layout.Events))
		for _, own := range layout.OwnEvents() {
			known = append(known, agents.Event(own))
		}
		_, err := hint.OneOf(name+" event", h.Event, known)
		return nil, UnknownEventError{err}
	}
	if h.Matcher != "" && traits.Matches == nil {
		return nil, hint.Wrap(fmt.Errorf("%s has no matchers", name), "choose tools by their kind")
	}
	if h.Async && !traits.Async {
		return nil, fmt.Errorf("%s cannot run a hook in the background", name)
	}
	entries, err := t.Agent.Entries(t.Host, hook)
	if err != nil {
		return nil, err
	}
	if isOwn {
		i := max(0, slices.IndexFunc(entries, func(e agents.Entry) bool { return e.Event == h.Event }))
		entries = entries[i : i+1]
		entries[0].Event = h.Event
	}
	// Setting a plain key in a valid object cannot fail.
	for i := range entries {
		e := &entries[i]
		if h.Matcher != "" && layout.Grouped {
			e.Matcher = h.Matcher
		} else if h.Matcher != "" {
			e.Handler, _ = sjson.SetBytes(slices.Clone(e.Handler), "matcher", h.Matcher)
		}
		if h.Async {
			e.Handler, _ = sjson.SetBytes(slices.Clone(e.Handler), "async", true)
		}
	}
	return entries, nil
}

// SelectsAll reports whether a matcher leaves nothing out, in any agent.
func SelectsAll(matcher string) bool { return matcher == "" || matcher == "*" || matcher == ".*" }

// Accepts reports whether a matcher that someone wrote does for the one that the
// hook is rendered with. For a kind of tool, it must select the agent's everyday
// tools of that kind and no others, as `Edit|Write` does.
func (h TeamHook) Accepts(agent agents.Agent, event, want, have string) bool {
	if SelectsAll(want) || SelectsAll(have) {
		return SelectsAll(want) && SelectsAll(have)
	}
	names := func(matcher string) []string { return slices.Sorted(strings.SplitSeq(matcher, "|")) }
	if slices.Equal(names(want), names(have)) {
		return true
	}
	traits := agents.TraitsOf(agent)
	if h.Tools == agents.AllTools || len(traits.Tools[h.Tools]) == 0 {
		return false
	}
	for kind, tools := range traits.Tools {
		if slices.ContainsFunc(tools, func(tool string) bool { return traits.Matches(event, have, tool) != (kind == h.Tools) }) {
			return false
		}
	}
	return true
}

// Amend returns someone's handler with the options of a rendered one: its timeout,
// name and async. If exact is true, a timeout or async that want lacks is removed.
func Amend(layout agents.Layout, handler, want []byte, exact bool) []byte {
	for _, key := range []string{layout.TimeoutKey, "async", "name"} {
		value, spelled := gjson.GetBytes(want, key), key
		if key == layout.TimeoutKey && !gjson.GetBytes(handler, key).Exists() && gjson.GetBytes(handler, layout.TimeoutAlias).Exists() {
			spelled = layout.TimeoutAlias
		}
		// Editing a plain key in a valid object cannot fail.
		switch {
		case key == "":
		case value.Exists():
			handler, _ = sjson.SetRawBytes(slices.Clone(handler), spelled, []byte(value.Raw))
		case exact && key != "name" && gjson.GetBytes(handler, spelled).Bool():
			handler, _ = sjson.DeleteBytes(slices.Clone(handler), spelled)
		}
	}
	return handler
}

// projectVariable matches $X_PROJECT_DIR and ${X_PROJECT_DIR}, but not one with a default.
var projectVariable = pattern(`\$(?:([A-Z]+_PROJECT_DIR)\b|\{([A-Z]+_PROJECT_DIR)\})`)

// Caveat says why the hook, though it is installed, may not work in an agent. It is empty if nothing is known.
func (h TeamHook) Caveat(agent agents.Agent) string {
	own := agents.TraitsOf(agent).ProjectVariables
	for _, m := range projectVariable().FindAllStringSubmatch(h.Command, -1) {
		name := m[1] + m[2]
		if !slices.Contains(own, name) {
			return fmt.Sprintf("%s does not set $%s, which the hook names; write ${%[2]s:-$(git rev-parse --show-toplevel)}", agent.Info().Name, name)
		}
	}
	return ""
}
