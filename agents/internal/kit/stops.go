package kit

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
)

// This file notes what keeps hooks from checking calls.

// Stop adds a note that stops hooks.
func (s *Survey) Stop(note agents.Note, state string, stops func(agents.Placed) bool) {
	note.State, note.Stops = state, stops
	s.Notes = append(s.Notes, note)
}

// Off notes a switch at dotted keys.
func (s *Survey) Off(f Source, dotted, effect string, stops func(agents.Placed) bool) {
	s.Stop(f.Note(agents.SwitchedOff, Keys(dotted), "`"+dotted+"` "+effect, "remove `"+dotted+"`"), "switched off", stops)
}

// Unread notes a file that the agent does not read from this folder.
func (s *Survey) Unread(f Source, why, fix string) {
	s.Stop(f.Note(agents.Unread, nil, why, fix), "not read here", f.Holds)
}

// Everywhere picks every hook.
func Everywhere(agents.Placed) bool { return true }

// Unmanaged picks the hooks that are not the machine's.
func Unmanaged(p agents.Placed) bool { return p.Scope != agents.Managed }

// OfProject picks the hooks in the project's files.
func OfProject(p agents.Placed) bool { return InRepo(p.Scope) }

// Holds picks the hooks in a file.
func (f Source) Holds(p agents.Placed) bool { return p.File == f.Path && p.Scope == f.Scope }

// Async notes a handler whose answer is not waited for, if one of the keys says so.
func (s *Survey) Async(h Handler, keys ...string) {
	for _, key := range keys {
		if h.Field(key).Type == gjson.True {
			message := "with `" + key + "`, " + s.Agent.Info().Name + " runs the call without waiting for the hook"
			s.Stop(h.Note(agents.Async, h.Keys.Child(key), message, "remove `"+key+"`"), "async", h.Is)
		}
	}
}

// OffByEnv notes those of some variables that are set to true, and so turn off hooks.
func (s *Survey) OffByEnv(stops func(agents.Placed) bool, names ...string) {
	for _, name := range names {
		if slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(s.Host.Env(name))) {
			message := name + " in the environment turns off " + s.Agent.Info().Name + "'s hooks"
			s.Stop(agents.Note{Kind: agents.SwitchedOff, Message: message, Fix: "unset " + name}, "switched off", stops)
		}
	}
}
