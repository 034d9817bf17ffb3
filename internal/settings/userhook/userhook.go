// Package userhook lists, adds and removes anyone's hooks, in any agent's settings.
package userhook

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/agents"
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
					hooks = append(hooks, Listed{agent.Info().ID, scope, place.Path, h.Line, h.Key, feature.CommonEvent(agent, h.Event), h.Timeout.Seconds(), h.Kind})
				}
			}
		}
	}
	return hooks, unreadable
}

// Add plans a hook for one agent. One that is there already gains the given fields, and keeps its others.
// A file, if one is named, is another of the agent's to edit, such as config.toml.
func Add(s *install.Session, agent agents.Agent, scope agents.Scope, h feature.TeamHook, file string) error {
	main, err := s.Place(agent, scope)
	if err != nil {
		return err
	}
	entries, err := h.Entries(s.Target(agent, scope))
	if err != nil {
		return err
	}
	place, err := choose(s, main, file, func(hooks []install.Found) bool { return manifest.Match(agent, h, entries[0], hooks) >= 0 })
	if err != nil {
		return err
	}
	// If the file cannot be read, putting the entries says so.
	if f, err := s.File(place); err == nil {
		hooks := f.Hooks()
		for n, want := range entries {
			if i := manifest.Match(agent, h, want, hooks); i >= 0 && hooks[i].Key != install.KeyOf(agent.Layout(), want) {
				entries[n].Matcher, entries[n].Handler = hooks[i].Matcher, feature.Amend(agent.Layout(), hooks[i].Handler, want.Handler, false)
			}
		}
	}
	_, err = s.PutEntries(place, "", entries)
	return err
}

// choose returns the file to add a hook to: the named one, the one that has
// the hook already, or the agent's main one.
func choose(s *install.Session, main install.Place, name string, hasHook func([]install.Found) bool) (install.Place, error) {
	var names []string
	for _, place := range install.WithOtherFiles(s.Host, main) {
		names = append(names, filepath.Base(place.Path))
		if name == place.Path || name == filepath.Base(place.Path) {
			return place, nil
		}
		if f, err := s.File(place); name == "" && err == nil && hasHook(f.Hooks()) {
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
	common := feature.TranslateEvent(eventName)
	for _, place := range install.WithOtherFiles(s.Host, main) {
		if _, err := s.Remove(place, func(h install.Found) bool {
			sameMoment := common != "" && common == feature.CommonEvent(agent, h.Event)
			sameEvent := eventName == "" || eventName == h.Event || sameMoment
			return sameEvent && h.Command == command
		}); err != nil {
			return err
		}
	}
	return nil
}
