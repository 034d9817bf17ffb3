package install

import (
	"bytes"
	"maps"
	"slices"

	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/settingsedit"
)

// other is a change to a file that holds no hooks.
type other struct {
	change settingsedit.Change
	// record is nil when the file is not remembered.
	record *record
}

// Companion is a file, or a marked section of one, that comes and goes with a hook.
type Companion struct {
	Path string
	// Section is zero when the whole file is Vanzik's.
	Section settingsedit.Section
	Content string
}

// companionOf is what is remembered of a [Companion].
type companionOf struct {
	Kind feature.Kind `json:"kind"`
	// Files are the settings files whose hooks of that kind need it.
	Files []string `json:"files"`
	Begin string   `json:"begin,omitempty"`
	End   string   `json:"end,omitempty"`
}

// Write adds a change that is made with the others, and not remembered.
func (s *Session) Write(change settingsedit.Change) {
	s.setOther(other{change: change})
}

func (s *Session) setOther(o other) {
	s.others = append(slices.DeleteFunc(s.others, func(old other) bool { return old.change.File.Path == o.change.File.Path }), o)
	if o.record != nil {
		s.records[o.change.File.Path] = *o.record
	}
}

// PutCompanion writes c, and remembers to remove it with the last hook that needs it.
func (s *Session) PutCompanion(place Place, kind feature.Kind, c Companion) error {
	file, err := settingsedit.Read(c.Path)
	if err != nil {
		return err
	}
	change := settingsedit.Change{File: file, New: []byte(c.Content)}
	if c.Section.Begin != "" {
		if change.New, err = c.Section.Set(c.Path, file.Data, c.Content); err != nil {
			return err
		}
	}
	r := record{
		Companion: &companionOf{Kind: kind, Files: []string{place.Path}, Begin: c.Section.Begin, End: c.Section.End},
		Undo:      &undo{Created: !file.Exists, Dirs: change.NewDirs()},
	}
	if old := s.records[c.Path]; old.Companion != nil && old.Undo != nil {
		r.Companion.Files = slices.Compact(slices.Sorted(slices.Values(append(r.Companion.Files, old.Companion.Files...))))
		if file.Exists {
			r.Undo = old.Undo
		}
	}
	s.setOther(other{change, &r})
	return nil
}

// dropCompanions removes what only the given hooks of place needed.
func (s *Session) dropCompanions(place Place, kinds []feature.Kind) error {
	for _, path := range slices.Sorted(maps.Keys(s.records)) {
		r := s.records[path]
		if r.Companion == nil || r.Undo == nil || !slices.Contains(kinds, r.Companion.Kind) || !slices.Contains(r.Companion.Files, place.Path) {
			continue
		}
		file, err := settingsedit.Read(path)
		if err != nil {
			return err
		}
		left := *r.Companion
		left.Files = slices.DeleteFunc(slices.Clone(left.Files), func(p string) bool { return p == place.Path })
		change := settingsedit.Change{File: file, New: file.Data}
		if len(left.Files) == 0 {
			if change, err = removal(file, settingsedit.Section{Begin: left.Begin, End: left.End}, *r.Undo); err != nil {
				return err
			}
			r.Undo = nil
		}
		r.Companion = &left
		s.setOther(other{change, &r})
	}
	return nil
}

// RemoveCompanion takes out a companion that nothing is remembered of, if it is there.
func (s *Session) RemoveCompanion(c Companion) error {
	if slices.ContainsFunc(s.others, func(o other) bool { return o.change.File.Path == c.Path }) {
		return nil
	}
	file, err := settingsedit.Read(c.Path)
	if err != nil || !file.Exists {
		return err
	}
	change, err := removal(file, c.Section, undo{})
	if err == nil && change.Changed() {
		s.Write(change)
	}
	return err
}

// removal takes a section out of a file, or with no section removes the file.
func removal(file settingsedit.File, section settingsedit.Section, u undo) (settingsedit.Change, error) {
	if section.Begin != "" && file.Exists {
		rest, err := section.Remove(file.Path, file.Data)
		if err != nil || len(rest) > 0 || !u.Created {
			return settingsedit.Change{File: file, New: rest}, err
		}
	}
	return settingsedit.Change{File: file, Remove: true, RemoveDirs: u.Dirs}, nil
}

// mentionsUs reports whether a file that cannot be edited may hold a hook of Vanzik's.
func (s *Session) mentionsUs(path string) bool {
	// A file that is remembered for its values alone is judged by its text.
	if u := s.records[path].Undo; u != nil && (len(u.Ours) > 0 || len(u.Values) == 0) {
		return true
	}
	file, _ := settingsedit.Read(path)
	return bytes.Contains(file.Data, []byte("vanzik"))
}
