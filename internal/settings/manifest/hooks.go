package manifest

import (
	"fmt"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

// Useless returns why none of a hook's agents can have it, or nil. That is a
// mistake in the manifest, whereas a hook that only some can have is not.
func (m *Manifest) Useless(host agents.Host, h Hook) error {
	var first error
	for _, agent := range m.Agents {
		if !h.Has(agent) {
			continue
		}
		_, err := h.Entries(feature.Target{Agent: agent, Host: host, Scope: m.Scope})
		if err == nil {
			return nil
		}
		if first == nil {
			first = err
		}
	}
	return first
}

func (p *planner) checkHooks() error {
	for _, h := range p.m.Hooks {
		if err := p.m.Useless(p.session.Host, h); err != nil {
			return hint.Wrap(&Error{File: p.m.File, Line: h.Line, Message: err.Error()}, "none of the hook's agents can have it; change it, or remove it")
		}
	}
	return nil
}

// putHooks puts one agent's hooks, and returns those that apply answers for.
func (p *planner) putHooks(agent agents.Agent, before Applied) (Applied, error) {
	s, name := p.session, agent.Info().Name
	now := Applied{Agent: agent.Info().ID, Scope: p.m.Scope}
	main, err := s.Place(agent, p.m.Scope)
	if err != nil {
		return now, fmt.Errorf("%s: %w", p.m.File, err)
	}
	for _, kind := range feature.HookKinds() {
		if h, ok := p.m.OwnHook(agent, kind); ok {
			if err := s.Ensure(main, h); err != nil {
				return now, err
			}
			now.Kinds = append(now.Kinds, kind)
		}
	}
	for _, h := range p.m.HooksFor(agent) {
		entries, err := h.Entries(s.Target(agent, p.m.Scope))
		if err != nil {
			p.gaps = append(p.gaps, gap{h.Line, fmt.Sprintf("%s does not get the hook `%s`: %v", name, feature.HideCommand(h.Command), err), name, err.Error()})
		} else if caveat := h.Caveat(agent); caveat != "" {
			p.gaps = append(p.gaps, gap{h.Line, caveat, name, caveat})
		}
		for _, entry := range entries {
			if err := p.putEntry(main, h, entry, before, &now); err != nil {
				return now, err
			}
		}
	}
	if p.m.Own[feature.Firewall] && p.m.Scope == agents.Managed {
		err = setup.PinManaged(s, main, state.Team{})
	}
	return now, err
}

// putEntry adds one entry of a team's hook, unless someone has written one that does for it.
func (p *planner) putEntry(main install.Place, h Hook, want agents.Entry, before Applied, now *Applied) error {
	s, layout := p.session, main.Agent.Layout()
	key := install.KeyOf(layout, want)
	wrote := func(k install.Key) bool { return before.Wrote(k) || now.Wrote(k) }

	var places []install.Place
	var written []install.Found
	for _, place := range install.WithOtherFiles(s.Host, main) {
		f, err := s.File(place)
		if err != nil || wrote(key) {
			continue // For the main file, putting the entry says why.
		}
		for _, found := range f.Hooks() {
			if !wrote(found.Key) {
				places, written = append(places, place), append(written, found)
			}
		}
	}
	i := Match(main.Agent, h.TeamHook, want, written)
	if i < 0 {
		d := declared{h, want}
		if old := p.predecessor(main.Agent, d, written, before); old >= 0 {
			entry := successor(main.Agent, d, written[old])
			now.own(install.KeyOf(layout, entry), true)
			_, err := s.PutEntries(places[old], "", []agents.Entry{entry}, written[old].Key)
			return err
		}
		now.own(key, false)
		_, err := s.PutEntries(main, "", []agents.Entry{want}, key)
		return err
	}

	// It keeps its spelling and its other fields, and stays its author's unless it was imported.
	found, imported := written[i], slices.Contains(before.Imported, written[i].Key)
	entry := agents.Entry{Event: found.Event, Matcher: found.Matcher, Handler: feature.Amend(layout, found.Handler, want.Handler, imported)}
	var replace []install.Key
	if imported {
		now.own(found.Key, true)
		if feature.Canonical(entry.Handler) == feature.Canonical(found.Handler) {
			return nil
		}
		replace = append(replace, found.Key)
	}
	_, err := s.PutEntries(places[i], "", []agents.Entry{entry}, replace...)
	return err
}

// Match returns the index of the hook that does for one entry of h, or -1: the
// same one, or else the same command under a matcher that means the same.
func Match(agent agents.Agent, h feature.TeamHook, want agents.Entry, hooks []install.Found) int {
	key := install.KeyOf(agent.Layout(), want)
	if i := slices.IndexFunc(hooks, func(f install.Found) bool { return f.Key == key }); i >= 0 {
		return i
	}
	return slices.IndexFunc(hooks, func(f install.Found) bool {
		return f.Event == key.Event && f.Command == key.Command && h.Accepts(agent, key.Event, key.Matcher, f.Matcher)
	})
}

// retireHooks removes what was applied before, and is not now.
func (p *planner) retireHooks(agent agents.Agent, before, now Applied) error {
	s := p.session
	main, err := s.Place(agent, before.Scope)
	if err != nil {
		return err
	}
	dropped := func(k install.Key) bool { return slices.Contains(before.Hooks, k) && !slices.Contains(now.Hooks, k) }
	if slices.ContainsFunc(before.Hooks, dropped) {
		for i, place := range install.WithOtherFiles(s.Host, main) {
			// Apply writes to the main file alone, but import takes hooks from all.
			if i > 0 && !slices.ContainsFunc(before.Imported, dropped) {
				break
			}
			if _, err := s.Remove(place, func(h install.Found) bool {
				return dropped(h.Key) && (i == 0 || slices.Contains(before.Imported, h.Key))
			}); err != nil {
				return err
			}
		}
	}
	kinds := slices.DeleteFunc(slices.Clone(before.Kinds), func(k feature.Kind) bool { return slices.Contains(now.Kinds, k) })
	_, err = s.RemoveOurs(main, kinds...)
	return err
}
