// Package posture finds Vanzik's entries among the settings that an agent
// loads, and judges them. It is the common ground of verify, status and doctor.
package posture

import (
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
)

// Posture is one agent's settings at one site.
type Posture struct {
	agents.Survey
	Agent agents.Agent
	Host  agents.Host
	// Entries are all the hooks in those settings, whoever put them there.
	Entries []Entry
}

// Entry is a hook in one of the files.
type Entry struct {
	install.Found
	File *agents.Settings
}

// Placed returns the entry as notes want it.
func (e Entry) Placed() agents.Placed {
	return agents.Placed{Scope: e.File.Scope, File: e.File.Path, Path: e.Path, Handler: e.Handler}
}

// Of surveys a site. Besides any program named vanzik, those at the given paths count as Vanzik.
func Of(agent agents.Agent, site agents.Site, programs ...string) Posture {
	p := Posture{Agent: agent, Host: site.Host}
	if surveyor, ok := agent.(agents.Surveyor); ok {
		p.Survey = surveyor.Survey(site)
	}
	for _, file := range p.Files {
		if file.Hooks && file.Doc != nil {
			for _, found := range install.Find(file.Doc, agent, programs...) {
				p.Entries = append(p.Entries, Entry{found, file})
			}
		}
	}
	return p
}

// Guard is one of Vanzik's hooks in one scope. Some agents need several entries for it.
type Guard struct {
	Kind    feature.Kind
	Scope   agents.Scope
	Entries []Entry
}

// Guards returns Vanzik's hooks, by scope and kind.
func (p Posture) Guards() []Guard {
	var guards []Guard
	for _, scope := range agents.Scopes() {
		for _, kind := range feature.HookKinds() {
			entries := slices.DeleteFunc(slices.Clone(p.Entries), func(e Entry) bool { return e.Kind != kind || e.File.Scope != scope })
			// A file that is not read matters only when no other has the hook.
			if read := slices.DeleteFunc(slices.Clone(entries), p.isUnread); len(read) > 0 {
				entries = read
			}
			if len(entries) > 0 {
				guards = append(guards, Guard{kind, scope, entries})
			}
		}
	}
	return guards
}

func (p Posture) isUnread(e Entry) bool {
	return slices.ContainsFunc(p.Notes, func(n agents.Note) bool { return n.Kind == agents.Unread && n.Stops(e.Placed()) })
}

// Stopping returns the notes that keep one of a guard's entries from checking calls.
func (p Posture) Stopping(g Guard) []agents.Note {
	return slices.DeleteFunc(slices.Clone(p.Notes), func(n agents.Note) bool {
		return n.Stops == nil || !slices.ContainsFunc(g.Entries, func(e Entry) bool { return n.Stops(e.Placed()) })
	})
}
