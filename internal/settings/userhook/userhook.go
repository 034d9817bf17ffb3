// Package userhook lists, adds and removes anyone's hooks, in any agent's settings.
package userhook

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/manifest"
)

// Listed is one hook, as `vanzik hooks list --json` prints it.
type Listed struct {
	Agent string       `json:"agent"`
	Scope agents.Scope `json:"scope"`
	File  string       `json:"file"`
	Line  int          `json:"line"`
	install.Key
	// CommonEvent is the event's name in a manifest, if it has one.
	CommonEvent    agents.Event `json:"common_event,omitempty"`
	TimeoutSeconds float64      `json:"timeout_seconds,omitempty"`
	// Vanzik is set for Vanzik's own hooks.
	Vanzik feature.Kind `json:"vanzik,omitempty"`
}

// List returns the hooks of the agents in the scopes, and the reason for each file that cannot be read.
func List(s *install.Session, list []agents.Agent, scopes []agents.Scope) (hooks []Listed, unreadable []error) {
	hooks = []Listed{}
	for _, agent := range list {
		for _, scope := range scopes {
			main, err := s.Place(agent, scope)
			if err != nil {
				continue // The agent has no such scope, or this is no project.
			}
			for _, place := range install.WithOtherFiles(s.Host, main) {
				f, err := s.File(place)
				if err != nil {
					unreadable = append(unreadable, err)
					continue
				}
				for _, h := range f.Hooks() {
					hooks = append(hooks, Listed{agent.Info().ID, scope, place.Path, h.Line, h.Key, common(agent, h.Event), h.Timeout.Seconds(), h.Kind})
				}
			}
		}
	}
	return hooks, unreadable
}

// common returns the common name of one of an agent's events, or "".
func common(agent agents.Agent, native string) agents.Event {
	for event, names := range agent.Layout().Events {
		if slices.Contains(names, native) {
			return event
		}
	}
	return ""
}

// translate returns the common name of an event that is given by that name or by any agent's.
func translate(name string) agents.Event {
	if slices.Contains(manifest.Events(), agents.Event(name)) {
		return agents.Event(name)
	}
	for _, agent := range registry.All() {
		// An event that is one of several for the same moment is narrower than the common one.
		if event := common(agent, name); event != "" && agent.Layout().Grouped {
			return event
		}
	}
	return ""
}

// UnknownEventError says that an agent has no event of the name that was given.
type UnknownEventError struct{ error }

// Addition is a hook to add.
type Addition struct {
	agents.Hook
	// EventName is a common name, or any agent's own.
	EventName string
	// Matcher is in the agent's own terms, and stands in for Tools.
	Matcher string
	// File is the name of one of the agent's other files to edit, such as config.toml.
	File string
}

// Add plans a hook for one agent. One that is there already gains the given fields, and keeps its others.
func Add(s *install.Session, agent agents.Agent, scope agents.Scope, a Addition) error {
	main, err := s.Place(agent, scope)
	if err != nil {
		return err
	}
	entries, err := render(s, main, a)
	if err != nil {
		return err
	}
	place, err := choose(s, main, a.File, install.KeyOf(agent.Layout(), entries[0]))
	if err != nil {
		return err
	}
	_, err = s.PutEntries(place, "", entries)
	return err
}

func render(s *install.Session, place install.Place, a Addition) ([]agents.Entry, error) {
	layout, name := place.Agent.Layout(), place.Agent.Info().Name
	own := slices.Contains(layout.OwnEvents(), a.EventName)
	if a.Event = translate(a.EventName); own {
		a.Event = common(place.Agent, a.EventName)
	} else if a.Event == "" {
		known := slices.Sorted(maps.Keys(layout.Events))
		for _, native := range layout.OwnEvents() {
			known = append(known, agents.Event(native))
		}
		_, err := hint.OneOf(name+" event", a.EventName, known)
		return nil, UnknownEventError{err}
	}
	if a.Event == "" {
		// Handlers look the same under every event.
		a.Event = agents.BeforeTool
	}
	entries, err := s.Entries(place, a.Hook)
	if err != nil {
		return nil, err
	}
	if own {
		i := max(0, slices.IndexFunc(entries, func(e agents.Entry) bool { return e.Event == a.EventName }))
		entries = entries[i : i+1]
		entries[0].Event = a.EventName
	}
	for i := range entries {
		if a.Matcher == "" {
			break
		} else if layout.Grouped {
			entries[i].Matcher = a.Matcher
		} else if agents.TraitsOf(place.Agent).Matches == nil {
			return nil, hint.Wrap(fmt.Errorf("%s has no matchers", name), "choose tools with --tools")
		} else if entries[i].Handler, err = sjson.SetBytes(entries[i].Handler, "matcher", a.Matcher); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// choose returns the file to add a hook to: the named one, the one that has
// the hook already, or the agent's main one.
func choose(s *install.Session, main install.Place, name string, key install.Key) (install.Place, error) {
	var names []string
	for _, place := range install.WithOtherFiles(s.Host, main) {
		names = append(names, filepath.Base(place.Path))
		if name == place.Path || name == filepath.Base(place.Path) {
			return place, nil
		}
		if f, err := s.File(place); name == "" && err == nil && slices.ContainsFunc(f.Hooks(), func(h install.Found) bool { return h.Key == key }) {
			return place, nil
		}
	}
	if name != "" {
		return main, fmt.Errorf("%s reads no hooks from %q in the %s scope; use one of %s", main.Agent.Info().Name, name, main.Scope, strings.Join(names, ", "))
	}
	return main, nil
}

// Remove plans the removal of the hooks that run exactly command, under one
// event or, when eventName is empty, under any.
func Remove(s *install.Session, agent agents.Agent, scope agents.Scope, command, eventName string) error {
	main, err := s.Place(agent, scope)
	if err != nil {
		return err
	}
	for _, place := range install.WithOtherFiles(s.Host, main) {
		if _, err := s.Remove(place, func(h install.Found) bool {
			same := eventName == "" || eventName == h.Event || translate(eventName) != "" && translate(eventName) == common(agent, h.Event)
			return same && h.Command == command
		}); err != nil {
			return err
		}
	}
	return nil
}
