// Package install puts hooks into agents' settings files and takes them out
// again, without touching another byte.
//
// A [Session] collects edits in memory. Its plan can be shown as a diff, or
// applied: all files change or none do.
package install

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/settingsedit"
)

// Session is a set of edits that are made together.
type Session struct {
	Host    agents.Host
	Program Program

	dir     state.Dir
	records map[string]record
	// opened has the text of each record as it was when the session began.
	opened map[string]string
	files  []*File
	others []other
	// early has the first version of files that change twice: see [Session.WriteAhead].
	early settingsedit.Plan
	// needsProgram is true once an entry of Vanzik's own has been put.
	needsProgram bool
}

// Open starts a session. It writes nothing. With an empty dir, nothing is
// remembered from earlier sessions, and the plan cannot be applied.
func Open(host agents.Host, dir state.Dir, program Program) (*Session, error) {
	known, err := loadRecords(dir)
	opened := map[string]string{}
	for path, r := range known {
		opened[path] = r.text()
	}
	return &Session{Host: host, Program: program, dir: dir, records: known, opened: opened}, err
}

// Dir returns the state folder, which is empty for a user who has none.
func (s *Session) Dir() state.Dir { return s.dir }

// Written returns what Vanzik last left in a file: its own path, and the arguments of its hooks.
func (s *Session) Written(path string) (program string, args map[feature.Kind][]string) {
	r := s.records[path]
	if r.Undo == nil {
		return r.Program, nil
	}
	return r.Program, r.Undo.Ours
}

// File returns a settings file with this session's edits so far. A missing one is empty.
func (s *Session) File(place Place) (*File, error) {
	// Links can give one file several names, as when two profiles share their settings.
	if i := slices.IndexFunc(s.files, func(f *File) bool {
		sameAgent := f.Agent.Info().ID == place.Agent.Info().ID
		return f.Path == place.Path || sameAgent && sameFile(f.Path, place.Path)
	}); i >= 0 {
		return s.files[i], nil
	}
	f, err := s.load(place)
	if err == nil {
		s.files = append(s.files, f)
	}
	return f, err
}

// Ours returns Vanzik's hook of a kind in a place, or else in another of the
// agent's files in that scope. A file that cannot be read holds none.
func (s *Session) Ours(place Place, kind feature.Kind) (Found, bool) {
	for _, p := range append([]Place{place}, s.otherPlaces(place)...) {
		if f, err := s.File(p); err == nil {
			if h, ok := f.Ours(kind); ok {
				return h, true
			}
		}
	}
	return Found{}, false
}

// otherPlaces returns those of the other files of a main file's scope that may hold a hook of Vanzik's.
func (s *Session) otherPlaces(main Place) []Place {
	if path, _ := main.Agent.File(s.Host, main.Scope); path != main.Path {
		return nil
	}
	return slices.DeleteFunc(WithOtherFiles(s.Host, main)[1:], func(p Place) bool { return !s.mentionsUs(p.Path) || sameFile(p.Path, main.Path) })
}

// Files lists the files that the session has opened.
func (s *Session) Files() []*File { return s.files }

// Entries renders a hook for a place. One of Vanzik's own gets its program here.
func (s *Session) Entries(place Place, h agents.Hook) ([]agents.Entry, error) {
	h.Scope = place.Scope
	if h.Command == "" {
		kind := feature.Recognise(place.Agent.Info().ID, h.Args)
		existing, _ := s.Ours(place, kind)
		h.Program, h.Replaces = s.programFor(place, existing.Program), existing.Handler
		// A hook that comes with another runs the same program.
		if mainKind := feature.Of(kind).ComesWith; mainKind != "" {
			main, _ := s.Ours(place, mainKind)
			h.Program = s.programFor(place, main.Program)
		}
	}
	return place.Agent.Entries(s.Host, h)
}

// PutEntries is [Session.Put] for entries that are in the agent's format already.
// A user's hook that is there keeps the fields that its entry lacks, unless it is
// among those that the caller answers for, which the entries replace.
func (s *Session) PutEntries(place Place, kind feature.Kind, entries []agents.Entry, answersFor ...Key) ([]Key, error) {
	f, err := s.File(place)
	if err != nil {
		return nil, refused(err, place, entries)
	}
	var added []Key
	have := f.Hooks()
	for _, e := range entries {
		key := KeyOf(place.Agent.Layout(), e)
		if !slices.ContainsFunc(have, func(h Found) bool { return h.Key == key }) {
			added = append(added, key)
		}
	}
	if kind == "" {
		f.undo.Added = slices.Concat(f.undo.Added, added)
	} else {
		s.needsProgram = true
	}
	f.wanted = append(f.wanted, entries...)
	err = f.converge(entries, func(h Found) bool {
		if kind != "" {
			return h.Kind == kind
		}
		return slices.Contains(answersFor, h.Key)
	})
	if err == nil {
		err = f.checkAccepted()
	}
	if err == nil {
		change, _ := f.finish()
		err = settingsedit.Plan{change}.Check()
	}
	if err != nil || kind == "" {
		return added, refused(err, place, entries)
	}
	// The agent would run a copy in another of its files as well.
	for _, other := range s.otherPlaces(place) {
		if f, err := s.File(other); err == nil {
			if h, ok := f.Ours(kind); ok {
				f.note("line %d: Vanzik's hook has moved from here to %s", h.Line, filepath.Base(place.Path))
			}
			if _, err := s.Remove(other, func(h Found) bool { return h.Kind == kind }); err != nil {
				return nil, err
			}
		}
	}
	return added, nil
}

// Remove takes out the hooks that pick chooses, and returns them.
func (s *Session) Remove(place Place, pick func(Found) bool) ([]Found, error) {
	f, err := s.File(place)
	if err != nil {
		return nil, err
	}
	picked := slices.DeleteFunc(f.Hooks(), func(h Found) bool { return !pick(h) })
	return picked, f.remove(picked)
}

// RemoveOurs takes Vanzik's hooks of the given kinds out, with those that come with them, and reports whether there were any.
// A file that cannot be parsed is an error only if it may hold one.
func (s *Session) RemoveOurs(place Place, kinds ...feature.Kind) (bool, error) {
	kinds = feature.WithExtras(kinds)
	removed, err := s.Remove(place, func(h Found) bool { return slices.Contains(kinds, h.Kind) })
	if err != nil && !s.mentionsUs(place.Path) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return len(removed) > 0, errors.Join(s.dropItems(place, kinds), s.dropCompanions(place, kinds))
}

// Plan returns every change that the session would make, or the reason why it cannot.
func (s *Session) Plan() (settingsedit.Plan, error) {
	plan, _, err := s.plan()
	return plan, err
}

func (s *Session) plan() (settingsedit.Plan, map[string]record, error) {
	var plan settingsedit.Plan
	var private []string
	updates := map[string]record{}
	for _, f := range s.files {
		bridge, err := f.bridge()
		if err != nil {
			return nil, nil, err
		}
		plan = append(plan, bridge...)
		change, r := f.finish()
		// A file that was only looked at is not remembered. Nor is a project's that
		// was right already: its entries are a teammate's, and not for uninstall to take.
		wanted := f.Gained() && (f.Scope != agents.Project || f.record.Undo != nil)
		handedBack := f.record.Undo != nil && r.Undo == nil
		if change.Changed() || wanted || handedBack {
			plan, updates[f.recordKey] = append(plan, change), r
		}
		if change.Backup != "" {
			private = append(private, change.Backup)
		}
		if f.Scope == agents.Local && f.gainedAnything() {
			private = append(private, f.Path)
		}
	}
	for _, o := range s.others {
		if o.change.Backup != "" && o.change.Changed() && o.change.File.Exists {
			private = append(private, o.change.Backup)
		}
	}
	excludes, err := s.keepOutOfGit(private)
	for _, o := range slices.Concat(s.others, excludes) {
		plan = append(plan, o.change)
		if o.record != nil {
			updates[o.change.File.Path] = *o.record
		}
	}
	return plan, updates, errors.Join(err, plan.Check())
}

// Apply makes the changes, and remembers the files.
func (s *Session) Apply() error {
	plan, updates, err := s.plan()
	if err != nil {
		return err
	}
	if s.needsProgram {
		if err := s.Program.Keep(s.dir); err != nil {
			return err
		}
	}
	return s.commit(plan, updates)
}
