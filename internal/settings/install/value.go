package install

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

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

// remember notes a value that is being written, in place of any earlier one under its keys.
func (f *File) remember(o Owned) {
	f.forget(o.Keys)
	f.undo.Values, f.gainedValues = append(f.undo.Values, o), true
}

func (f *File) forget(keys []string) {
	f.undo.Values = slices.DeleteFunc(slices.Clone(f.undo.Values), func(had Owned) bool { return slices.Equal(had.Keys, keys) })
}

// rememberItems notes what a list gains and loses. All of Vanzik's items in it count as one value, a list.
func (f *File) rememberItems(kind feature.Kind, keys []string, gained, lost [][]byte) {
	items := map[string]bool{}
	for _, had := range f.undo.Values {
		if slices.Equal(had.Keys, keys) {
			items = itemsOf(had)
		}
	}
	for _, item := range gained {
		items[feature.Canonical(item)] = true
	}
	for _, item := range lost {
		delete(items, feature.Canonical(item))
	}
	f.forget(keys)
	if len(items) > 0 {
		list := "[" + strings.Join(slices.Sorted(maps.Keys(items)), ",") + "]"
		f.undo.Values = append(f.undo.Values, Owned{Kind: kind, Keys: keys, Value: []byte(list)})
	}
	f.gainedValues = f.gainedValues || len(gained) > 0
}

func itemsOf(o Owned) map[string]bool {
	items := map[string]bool{}
	for _, item := range gjson.ParseBytes(o.Value).Array() {
		items[feature.Canonical([]byte(item.Raw))] = true
	}
	return items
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
		items := itemsOf(o)
		return slices.ContainsFunc(value.Elements(), func(e settingsedit.Value) bool { return items[feature.Canonical(e.JSON())] })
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
