package install

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/settingsedit"
)

// This file is what a [File] knows of the values in it that are no hooks.

// Target returns an agent's settings in a scope.
func (s *Session) Target(agent agents.Agent, scope agents.Scope) feature.Target {
	return feature.Target{Agent: agent, Host: s.Host, Scope: scope, Program: s.Program.Path}
}

// valueFile opens any of an agent's files. Several agents may share one.
func (s *Session) valueFile(t feature.Target, path string) (*File, error) {
	if i := slices.IndexFunc(s.files, func(f *File) bool { return f.Path == path || sameFile(f.Path, path) }); i >= 0 {
		return s.files[i], nil
	}
	place, err := s.Place(t.Agent, t.Scope)
	if err != nil {
		return nil, err
	}
	place.Path, place.other = path, path != place.Path
	return s.File(place)
}

// RemoveValue takes out a value with a key of its own, whoever put it there.
func (s *Session) RemoveValue(t feature.Target, at agents.Location) error {
	f, err := s.valueFile(t, at.File)
	if err != nil {
		return err
	}
	f.undo.Values = slices.DeleteFunc(slices.Clone(f.undo.Values), func(o Owned) bool { return feature.HasPrefix(o.Keys, at.Keys) })
	return f.doc.Remove(feature.PathOf(at.Keys))
}

// Release rewrites the values that Vanzik put into a file so that none needs its program.
func (s *Session) Release(place Place) error {
	undo := s.records[place.Path].Undo
	if undo == nil {
		return nil
	}
	for _, o := range undo.Values {
		row := feature.Of(o.Kind).Values
		if row == nil || row.Release == nil {
			continue
		}
		f, err := s.File(place)
		if err != nil && !s.mentionsUs(place.Path) {
			return nil
		} else if err != nil {
			return err
		}
		path := feature.PathOf(o.Keys)
		have, _ := f.doc.Get(path)
		left, needsProgram := row.Release(s.Target(place.Agent, place.Scope), agents.Location{File: place.Path, Keys: o.Keys}, have.JSON())
		switch {
		case needsProgram && left == nil:
			f.note("`%s` is removed, since it cannot work without Vanzik", path)
			err = f.doc.Remove(path)
		case needsProgram:
			err = f.doc.Set(path, left)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Changed lists the files that the edits so far change.
func (s *Session) Changed() []string {
	var paths []string
	for _, f := range s.files {
		if f.Changed() {
			paths = append(paths, f.Path)
		}
		bridge, _ := f.bridge() // The plan says why it cannot be read.
		for _, change := range bridge {
			if change.Changed() {
				paths = append(paths, change.File.Path)
			}
		}
	}
	for _, o := range s.others {
		if o.change.Changed() {
			paths = append(paths, o.change.File.Path)
		}
	}
	return paths
}

// UsesProgram notes that a value names Vanzik's program, which must then outlast a build cache.
func (s *Session) UsesProgram() { s.needsProgram = true }

// remember notes a value that is being written, in place of any earlier one under its key.
func (f *File) remember(o Owned) {
	if !feature.Of(o.Kind).Values.InList {
		f.forget(o)
	}
	if !f.gainedValues {
		f.undo.Values, f.gainedValues = slices.Clone(f.undo.Values), true
	}
	f.undo.Values = append(f.undo.Values, o)
}

func (f *File) forget(gone ...Owned) {
	for _, o := range gone {
		inList, id := feature.Of(o.Kind).Values.InList, o.ID()
		i := slices.IndexFunc(f.undo.Values, func(had Owned) bool { return slices.Equal(had.Keys, o.Keys) && (!inList || had.ID() == id) })
		if i >= 0 {
			f.undo.Values = slices.Concat(f.undo.Values[:i], f.undo.Values[i+1:])
		}
	}
}

// earlierValue returns what an owned value replaced, or nil.
func (f *File) earlierValue(o Owned) []byte {
	for _, had := range f.undo.Values {
		if o.WasSecret && slices.Equal(had.Keys, o.Keys) {
			return had.Was
		}
	}
	return o.Was
}

// holdsValues reports whether any value that Vanzik wrote is still there.
func (f *File) holdsValues() bool {
	return slices.ContainsFunc(f.undo.Values, func(o Owned) bool {
		value, ok := f.doc.Get(feature.PathOf(o.Keys))
		if row := feature.Of(o.Kind).Values; row == nil || !row.InList {
			return ok
		}
		want := feature.Canonical(o.Value)
		return slices.ContainsFunc(value.Elements(), func(e settingsedit.Value) bool { return feature.Canonical(e.JSON()) == want })
	})
}

// prune removes what is empty on the way to keys, but for the levels that are kept.
// The ledger has done that already, unless the values were written on another machine.
func (f *File) prune(keys []string, kept int) error {
	for n := len(keys); n >= max(kept, 1); n-- {
		path := feature.PathOf(keys[:n])
		value, ok := f.doc.Get(path)
		hasComment := len(bytes.Trim(value.Raw(), "[]{} \t\r\n")) > 0
		if ok && string(value.JSON()) == emptyOf(value) && !hasComment {
			if err := f.doc.Remove(path); err != nil {
				return err
			}
		}
	}
	f.madeElsewhere = f.madeElsewhere || kept <= 0
	return nil
}

// checkReplaceable refuses to put a single value where there is a whole section.
func (f *File) checkReplaceable(keys []string, have settingsedit.Value, want []byte) error {
	if len(have.Keys()) == 0 || bytes.HasPrefix(want, []byte("{")) {
		return nil
	}
	return &settingsedit.Error{
		File: f.Path, Position: have.Position(), Err: settingsedit.ErrType,
		Msg: fmt.Sprintf("`%s` is an object, which a single value would replace; declare its keys one by one", feature.PathOf(keys)),
	}
}

// checkValues refuses new values that the agent would ignore, in the files that its plugin can judge.
func (f *File) checkValues() error {
	if !f.gainedValues {
		return nil
	}
	main := f.Place
	main.Path, _ = f.Agent.File(f.session.Host, f.Scope)
	if !slices.ContainsFunc(WithOtherFiles(f.session.Host, main), func(p Place) bool { return p.Path == f.Path }) {
		return nil
	}
	return f.checkAccepted()
}

// docList is a list in a JSON or TOML file.
type docList struct {
	file *File
	path settingsedit.Path
}

func (l docList) items() [][]byte {
	value, _ := l.file.doc.Get(l.path)
	var items [][]byte
	for _, element := range value.Elements() {
		items = append(items, element.JSON())
	}
	return items
}

func (l docList) add(items [][]byte) error { return l.file.doc.AppendAll(l.path, items...) }

func (l docList) remove(indexes []any) error { return l.file.doc.RemoveAll(l.path, indexes...) }
