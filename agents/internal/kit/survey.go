package kit

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/settingsedit"
)

// Survey builds an [agents.Survey].
type Survey struct {
	agents.Survey
	agents.Site
	Agent agents.Agent
}

// Source is a settings file, which need not exist.
type Source struct{ *agents.Settings }

// InRepo reports whether a scope's files lie in the project.
func InRepo(scope agents.Scope) bool { return scope == agents.Project || scope == agents.Local }

// Hooks loads a file that holds hooks, and notes a project's as code that runs.
func (s *Survey) Hooks(scope agents.Scope, path string, rules func(*Inspection)) Source {
	f := s.Load(scope, path, rules)
	f.Hooks = true
	s.HookCommands(f, s.Agent.Layout().EventsIn(path))
	return f
}

// Own is [Survey.Hooks] for the agent's main file of a scope, in the project at dir.
func (s *Survey) Own(scope agents.Scope, dir string, rules func(*Inspection)) Source {
	h := s.Host
	h.Dir = dir
	path, _ := s.Agent.File(h, scope)
	return s.Hooks(scope, path, rules)
}

// Load reads a JSON or TOML file. With nil rules its faults are not this
// agent's to report. A file that was loaded before, as a user's is when the
// agent starts in the home folder, counts as missing.
func (s *Survey) Load(scope agents.Scope, path string, rules func(*Inspection)) Source {
	f := Source{&agents.Settings{Scope: scope, Path: path}}
	isLeftOut := s.RepoOnly && !InRepo(scope)
	if isLeftOut || slices.ContainsFunc(s.Files, func(seen *agents.Settings) bool { return seen.Path == path }) {
		return f
	}
	data, err := s.Read(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return f
	}
	s.Files = append(s.Files, f.Settings)
	if err == nil {
		f.Doc, err = parse(path, data)
	}
	switch {
	case rules == nil:
	case err != nil:
		f.Problems = []agents.Problem{ParseProblem(path, err)}
		f.Problems[0].Message += "; " + s.Agent.Info().Name + " cannot use the file"
	default:
		in := &Inspection{Document: f.Doc, Agent: s.Agent.Info().Name, HooksAt: s.Agent.Layout().EventsIn(path), AsIs: true}
		in.Run(rules)
		f.Problems = in.Problems
	}
	return f
}

// Parses is the rule for a file that only has to parse.
func Parses(*Inspection) {}

// In returns the files in a folder whose names have an ending.
func (s *Survey) In(dir, ending string) []string {
	var files []string
	for _, name := range s.List(dir) {
		if strings.HasSuffix(name, ending) {
			files = append(files, filepath.Join(dir, name))
		}
	}
	return files
}

// Dirs returns the folders from the top of the repository down to the one where the agent starts.
func (s *Survey) Dirs() []string {
	dirs := []string{s.Host.Dir}
	for at := s.Host.Dir; at != s.Top && at != filepath.Dir(at); {
		at = filepath.Dir(at)
		dirs = append(dirs, at)
	}
	slices.Reverse(dirs)
	return dirs
}

// Keys turns "a.b" into a path.
func Keys(dotted string) settingsedit.Path {
	var path settingsedit.Path
	for key := range strings.SplitSeq(dotted, ".") {
		path = append(path, key)
	}
	return path
}

// At returns the value at a path.
func (f Source) At(path settingsedit.Path) gjson.Result {
	if f.Doc != nil {
		if v, ok := f.Doc.Get(path); ok {
			return gjson.ParseBytes(v.JSON())
		}
	}
	return gjson.Result{}
}

// Get returns the value at dotted keys.
func (f Source) Get(dotted string) gjson.Result { return f.At(Keys(dotted)) }

// Names returns the keys of the object at a path, in order.
func (f Source) Names(path settingsedit.Path) []string {
	if f.Doc == nil {
		return nil
	}
	v, _ := f.Doc.Get(path)
	return v.Keys()
}

// Note returns a note about the value at a path.
func (f Source) Note(kind agents.NoteKind, path settingsedit.Path, message, fix string) agents.Note {
	note := agents.Note{Kind: kind, File: f.Path, Message: message, Fix: fix, Path: path}
	if f.Doc != nil {
		at := f.Doc.Position(path)
		note.Line, note.Column = at.Line, at.Column
	}
	return note
}

// Deciding returns the file whose value for a key counts, of files that are
// given weakest first. For a repository alone it returns all that have one.
func (s *Survey) Deciding(dotted string, files ...Source) []Source {
	files = slices.DeleteFunc(slices.Clone(files), func(f Source) bool {
		_, ignored := f.Ignored()
		return ignored && !s.RepoOnly || !f.Get(dotted).Exists()
	})
	if s.RepoOnly {
		return files
	}
	return files[max(0, len(files)-1):]
}

// Handler is one hook in a file.
type Handler struct {
	Source
	Value gjson.Result
	Event string
	Keys  settingsedit.Path
}

// Is picks this hook.
func (h Handler) Is(p agents.Placed) bool { return h.Holds(p) && slices.Equal(p.Path, h.Keys) }

// Field returns one of the handler's values.
func (h Handler) Field(key string) gjson.Result { return h.Value.Get(key) }

// Handlers lists the hooks under the events at a path, grouped or not.
func (f Source) Handlers(events settingsedit.Path) []Handler {
	var all []Handler
	for _, event := range f.Names(events) {
		list := f.At(events.Child(event))
		for i, item := range list.Array() {
			path := events.Child(event)
			if list.IsArray() {
				path = path.Child(i)
			}
			if !item.Get("hooks").IsArray() {
				all = append(all, Handler{f, item, event, path})
			}
			for j, inner := range item.Get("hooks").Array() {
				all = append(all, Handler{f, inner, event, path.Child("hooks", j)})
			}
		}
	}
	return all
}

// Regexp is the matcher that may match any part of a tool's name. One that is
// not valid matches nothing.
func Regexp(_, matcher, tool string) bool {
	compiled := lastMatcher.Load()
	if compiled == nil || compiled.String() != matcher {
		var err error
		if compiled, err = regexp.Compile(matcher); err != nil {
			return matcher == "*"
		}
		lastMatcher.Store(compiled)
	}
	return compiled.MatchString(tool)
}

// lastMatcher is kept because one matcher is tried on each of an agent's tools in turn.
var lastMatcher atomic.Pointer[regexp.Regexp]

// NamesOrRegexp is the matcher that is a list of whole names unless it has the
// characters of a regular expression.
func NamesOrRegexp(event, matcher, tool string) bool {
	if matcher == "" || strings.ContainsAny(matcher, `.*+?^$()[]{}\`) {
		return Regexp(event, matcher, tool)
	}
	return slices.Contains(strings.FieldsFunc(matcher, func(r rune) bool { return r == '|' || r == ',' || r == ' ' }), tool)
}

// RealPath resolves the symbolic links in a path, if it exists.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Within reports whether a path is dir or lies below it.
func Within(path, dir string) bool {
	rel, err := filepath.Rel(RealPath(dir), RealPath(path))
	return err == nil && filepath.IsLocal(rel)
}
