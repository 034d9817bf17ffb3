package manifest

import (
	"fmt"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

// Plan adds to the session what the manifest declares, and removes what an
// earlier run added and the manifest no longer declares. It reports whether the
// settings differed from the manifest.
func Plan(s *install.Session, m *Manifest) (drift bool, err error) {
	locks, err := readLocks(s.Dir(), m.File)
	if err != nil {
		return false, err
	}
	var now []applied
	for _, agent := range m.Agents {
		a, err := declare(s, m, agent, locks.find(agent.Info().ID, m.Scope))
		if err != nil {
			return false, err
		}
		now = append(now, a)
	}
	for _, before := range locks.applied {
		if err := retire(s, before, find(now, before.Agent, before.Scope)); err != nil {
			return false, err
		}
	}
	drift = slices.ContainsFunc(s.Files(), (*install.File).Changed)
	return drift, locks.write(s, now)
}

// Added returns the team's hooks that apply put into an agent's committed
// settings, which are held to the manifest in every field.
func Added(m *Manifest, agentID string) []install.Key {
	locks, err := readLocks("", m.File)
	if err != nil {
		return nil
	}
	return locks.find(agentID, agents.Project).Hooks
}

// declare puts one agent's hooks, and returns those that apply answers for.
func declare(s *install.Session, m *Manifest, agent agents.Agent, before applied) (applied, error) {
	now := applied{Agent: agent.Info().ID, Scope: m.Scope}
	place, err := s.Place(agent, m.Scope)
	if err != nil {
		return now, fmt.Errorf("%s: %w", m.File, err)
	}
	for _, declared := range m.For(agent) {
		entries, err := s.Entries(place, declared.Hook)
		if err != nil {
			err = &Error{File: m.File, Line: max(declared.Line, 1), Message: err.Error()}
			return now, hint.Wrap(err, "limit the hook to the agents that support it, with `agents: [...]`")
		}
		added, err := s.PutEntries(place, declared.Kind, entries, before.Hooks...)
		if err != nil {
			return now, err
		}
		if declared.Kind != "" {
			now.Kinds = append(now.Kinds, declared.Kind)
			continue
		}
		// A hook that someone had written by hand stays theirs.
		for _, e := range entries {
			if key := install.KeyOf(agent.Layout(), e); slices.Contains(added, key) || slices.Contains(before.Hooks, key) {
				now.Hooks = append(now.Hooks, key)
			}
		}
	}
	if m.Own[feature.Firewall] && m.Scope == agents.Managed {
		err = setup.PinManaged(s, place)
	}
	return now, err
}

// retire removes what was applied before, and is not now.
func retire(s *install.Session, before, now applied) error {
	agent, ok := registry.Lookup(before.Agent)
	if !ok {
		return hint.Wrap(fmt.Errorf("the lock file names an unknown agent, %q", before.Agent), "upgrade Vanzik")
	}
	place, err := s.Place(agent, before.Scope)
	if err != nil {
		return err
	}
	if _, err := s.Remove(place, func(h install.Found) bool {
		return slices.Contains(before.Hooks, h.Key) && !slices.Contains(now.Hooks, h.Key)
	}); err != nil {
		return err
	}
	kinds := slices.DeleteFunc(slices.Clone(before.Kinds), func(k feature.Kind) bool { return slices.Contains(now.Kinds, k) })
	_, err = s.RemoveOurs(place, kinds...)
	return err
}
