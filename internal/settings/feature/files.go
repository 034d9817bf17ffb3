package feature

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/settingsedit"
)

// Parse parses a settings file in the format that its name says.
func Parse(path string, data []byte) (*settingsedit.Document, error) {
	if strings.HasSuffix(path, ".toml") {
		return settingsedit.ParseTOML(path, data)
	}
	return settingsedit.ParseJSON(path, data)
}

// Files reads agents' files for those who only look, and parses each once. One that cannot be read holds nothing.
type Files struct {
	// Read returns a file's contents, or an error that is [fs.ErrNotExist].
	Read func(path string) ([]byte, error)
	// Unreadable has the reason for each such file so far.
	Unreadable []error

	docs     map[string]*settingsedit.Document
	meanings map[listKey]map[string]bool
}

type listKey struct{ agent, file, keys string }

// Get returns the value at a location, which is the zero value if there is none.
func (f *Files) Get(at agents.Location) settingsedit.Value {
	value, _ := f.Document(at.File).Get(PathOf(at.Keys))
	return value
}

// Position returns where a location is in its file, or the nearest thing to it.
func (f *Files) Position(at agents.Location) settingsedit.Position {
	if at.Lines {
		return settingsedit.Position{Line: 1}
	}
	return f.Document(at.File).Position(PathOf(at.Keys))
}

// Document returns a whole file, which is empty if it is missing or cannot be read.
func (f *Files) Document(path string) *settingsedit.Document {
	if doc, ok := f.docs[path]; ok {
		return doc
	}
	doc, err := Parse(path, f.data(path))
	if err != nil {
		f.Unreadable = append(f.Unreadable, err)
		doc, _ = Parse(path, nil)
	}
	if f.docs == nil {
		f.docs = map[string]*settingsedit.Document{}
	}
	f.docs[path] = doc
	return doc
}

func (f *Files) data(path string) []byte {
	data, err := f.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.Unreadable = append(f.Unreadable, err)
	}
	return data
}

// Items returns the items of a list, or the lines of a text file but for blank ones and comments.
func (f *Files) Items(kind Kind, at agents.Location) []Existing {
	var items []Existing
	if !at.Lines {
		for _, element := range f.Get(at).Elements() {
			items = append(items, Existing{Value: Value{kind, at, element.JSON()}, Position: element.Position()})
		}
		return items
	}
	for i, line := range strings.Split(string(settingsedit.TrimBOM(f.data(at.File))), "\n") {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			items = append(items, Existing{Value: Value{kind, at, ToJSON(line)}, Position: settingsedit.Position{Line: i + 1}})
		}
	}
	return items
}

// Holds reports whether a value is in its file, in any spelling.
func (f *Files) Holds(t Target, v Value) bool {
	row := Of(v.Kind).Values
	if !row.InList {
		have := f.Get(v.At).JSON()
		return have != nil && row.Meaning(t, v.At, have) == v.Meaning(t)
	}
	key := listKey{t.Agent.Info().ID, v.At.File, PathOf(v.At.Keys).String()}
	if f.meanings[key] == nil {
		if f.meanings == nil {
			f.meanings = map[listKey]map[string]bool{}
		}
		f.meanings[key] = map[string]bool{}
		for _, item := range f.Items(v.Kind, v.At) {
			f.meanings[key][item.Meaning(t)] = true
		}
	}
	return f.meanings[key][v.Meaning(t)]
}

// HoldsAll reports whether each of some values is in its file.
func (f *Files) HoldsAll(t Target, values []Value) bool {
	return !slices.ContainsFunc(values, func(v Value) bool { return !f.Holds(t, v) })
}

// Find returns the values of a row in a target's files.
func (f *Files) Find(t Target, row Feature) []Existing {
	if !row.Supports(t.Agent) {
		return nil
	}
	var all []Existing
	for _, at := range row.Values.Places(t) {
		all = append(all, row.Values.Read(t, at, f)...)
	}
	return all
}
