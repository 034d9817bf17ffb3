package kit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/settingsedit"
)

// Reaction is what an agent does about a fault in a settings file.
type Reaction int

// The reactions.
const (
	Accepts Reaction = iota
	Unknown
	SkipsEntry
	IgnoresFile
	Exits
	BlocksCalls
)

// Inspection collects the problems of one settings file.
type Inspection struct {
	*settingsedit.Document
	Agent string // its name, for people
	// HooksAt leads to the object that holds the file's events.
	HooksAt settingsedit.Path
	// AsIs is true when the file is judged as it stands, and false when an
	// entry is about to be added, which mends some faults.
	AsIs     bool
	Problems []agents.Problem
}

// Inspect implements [agents.Agent], given the agent's rules.
func Inspect(agent agents.Agent, file string, data []byte, rules func(*Inspection)) []agents.Problem {
	doc, err := parse(file, data)
	if err != nil {
		return []agents.Problem{ParseProblem(file, err)}
	}
	in := &Inspection{Document: doc, Agent: agent.Info().Name, HooksAt: agent.Layout().EventsIn(file)}
	in.Run(rules)
	return in.Problems
}

func parse(file string, data []byte) (*settingsedit.Document, error) {
	if strings.HasSuffix(file, ".toml") {
		return settingsedit.ParseTOML(file, data)
	}
	return settingsedit.ParseJSON(file, data)
}

// ParseProblem describes a file that cannot be read or parsed.
func ParseProblem(file string, err error) agents.Problem {
	p := agents.Problem{File: file, Message: err.Error(), Fix: "mend the file", Fatal: true}
	if e, ok := errors.AsType[*settingsedit.Error](err); ok {
		p.Line, p.Column, p.Message = e.Line, e.Column, e.Msg
	}
	return p
}

// Run applies an agent's rules to a file that is an object, as is its "hooks".
func (in *Inspection) Run(rules func(*Inspection)) {
	if in.Kind(IgnoresFile, nil, settingsedit.Object) {
		in.Kind(IgnoresFile, in.HooksAt, settingsedit.Object)
		rules(in)
	}
	slices.SortStableFunc(in.Problems, func(a, b agents.Problem) int { return cmp.Compare(a.Line, b.Line) })
}

// Report records a fault.
func (in *Inspection) Report(r Reaction, at settingsedit.Position, fault, fix string) {
	if r == Accepts {
		return
	}
	effect := [...]string{
		Unknown: "%s may not accept that", SkipsEntry: "%s skips that entry",
		IgnoresFile: "%s ignores the whole file", Exits: "%s refuses to start", BlocksCalls: "%s blocks every call",
	}[r]
	in.Problems = append(in.Problems, agents.Problem{
		File: in.Name(), Line: at.Line, Column: at.Column,
		Message: fault + "; " + fmt.Sprintf(effect, in.Agent), Fix: fix, Fatal: r >= IgnoresFile,
	})
}

// Syntax is an agent's reaction to each departure from plain JSON.
type Syntax struct{ Comment, TrailingComma, BOM, Empty Reaction }

// Syntax reports the first departure of each kind.
func (in *Inspection) Syntax(s Syntax) {
	report := func(r Reaction, places []settingsedit.Position, fault, fix string) {
		if len(places) > 0 {
			in.Report(r, places[0], fault, fix)
			// Nothing is added to a file that is not JSON, unless the agent is known to read it.
			if r == Unknown && !in.AsIs {
				in.Problems[len(in.Problems)-1].Fatal = true
			}
		}
	}
	start := settingsedit.Position{Line: 1, Column: 1}
	if in.HasBOM() {
		in.Report(s.BOM, start, "the file starts with a byte order mark (BOM)", "save it as UTF-8 without a BOM")
	}
	if in.IsEmpty() && in.AsIs {
		in.Report(s.Empty, start, "the file is empty", "write {} in it, or delete it")
	}
	report(s.Comment, in.Comments(), "the file has a comment", "remove the comments")
	report(s.TrailingComma, in.TrailingCommas(), "the file has a trailing comma", "remove the comma")
}

// Value returns the value at a path, or the zero one.
func (in *Inspection) Value(path settingsedit.Path) settingsedit.Value {
	v, _ := in.Get(path)
	return v
}

// Kind reports a value of none of the kinds. It returns true when the value is
// there and of the first kind.
func (in *Inspection) Kind(r Reaction, path settingsedit.Path, kinds ...settingsedit.Kind) bool {
	v, ok := in.Get(path)
	if ok && !slices.Contains(kinds, v.Kind()) {
		name := "the top level"
		if len(path) > 0 {
			name = "`" + path.String() + "`"
		}
		in.Report(r, v.Position(), fmt.Sprintf("%s must be %s, not %s", name, kinds[0], v.Kind()), "make it "+kinds[0].String())
	}
	return v.Kind() == kinds[0]
}

// Need is [Inspection.Kind] for a value that must also be there.
func (in *Inspection) Need(r Reaction, parent settingsedit.Path, key string, kind settingsedit.Kind) bool {
	if _, ok := in.Get(parent.Child(key)); !ok {
		fix := fmt.Sprintf("add %q, or remove the entry", key)
		if key == "hooks" {
			fix = `write it as {"matcher": …, "hooks": [{"type": "command", "command": …}]}`
		}
		in.Report(r, in.Position(parent), fmt.Sprintf("`%s` has no %q", parent, key), fix)
	}
	return in.Kind(r, parent.Child(key), kind)
}

// OneOf reports a value that is none of the words.
func (in *Inspection) OneOf(r Reaction, path settingsedit.Path, words ...string) {
	if v, ok := in.Get(path); ok && !slices.Contains(words, v.Text()) {
		in.Report(r, v.Position(), fmt.Sprintf("`%s` has an unknown value", path), "use one of: "+strings.Join(words, ", "))
	}
}

// Positive reports a value that is no number above 0.
func (in *Inspection) Positive(r Reaction, path settingsedit.Path) {
	if in.Kind(r, path, settingsedit.Number) {
		if n, _ := strconv.ParseFloat(string(in.Value(path).JSON()), 64); n <= 0 {
			in.Report(r, in.Position(path), "`"+path.String()+"` is not above 0", "raise it, or leave it out")
		}
	}
}

// Version checks the "version": 1 that some files carry.
func (in *Inspection) Version(missing Reaction) {
	path := settingsedit.Path{"version"}
	if v, ok := in.Get(path); ok && string(v.Raw()) != "1" && string(v.Raw()) != "1.0" {
		in.Report(IgnoresFile, v.Position(), "`version` is not 1", `write "version": 1`)
	} else if !ok && in.AsIs {
		in.Report(missing, in.Position(nil), "`version` is missing", `add "version": 1`)
	}
}

// Events returns the events in the file that the agent knows, and reports the others.
func (in *Inspection) Events(unknown Reaction, known ...string) []string {
	var events []string
	for _, event := range in.Value(in.HooksAt).Keys() {
		if slices.Contains(known, event) {
			events = append(events, event)
			continue
		}
		fix := "rename or remove it"
		if i := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, event) }); i >= 0 {
			fix = "write " + known[i]
		}
		in.Report(unknown, in.Position(in.HooksAt.Child(event)), fmt.Sprintf("%q is not a known event", event), fix)
	}
	return events
}

// Objects returns the paths of the objects in a list, and reports anything else.
func (in *Inspection) Objects(r Reaction, list settingsedit.Path) []settingsedit.Path {
	var paths []settingsedit.Path
	if in.Kind(r, list, settingsedit.Array) {
		for i := range in.Value(list).Elements() {
			if in.Kind(r, list.Child(i), settingsedit.Object) {
				paths = append(paths, list.Child(i))
			}
		}
	}
	return paths
}

// Handlers returns the paths of an event's handlers in a grouped layout, and
// reports malformed groups. A group without handlers gets a reaction of its own.
func (in *Inspection) Handlers(r, noHandlers Reaction, event string, matcherKinds ...settingsedit.Kind) []settingsedit.Path {
	var paths []settingsedit.Path
	for _, group := range in.Objects(r, in.HooksAt.Child(event)) {
		in.Kind(r, group.Child("matcher"), append([]settingsedit.Kind{settingsedit.String}, matcherKinds...)...)
		if _, ok := in.Get(group.Child("hooks")); !ok {
			in.Need(noHandlers, group, "hooks", settingsedit.Array)
		}
		paths = append(paths, in.Objects(r, group.Child("hooks"))...)
	}
	return paths
}

// Flat checks the lists of a layout without groups, whose handlers need one of keys.
// An event that holds no list gets a reaction of its own.
func (in *Inspection) Flat(r, noList Reaction, events []string, keys ...string) {
	for _, event := range events {
		if !in.Kind(noList, in.HooksAt.Child(event), settingsedit.Array) {
			continue
		}
		for _, handler := range in.Objects(r, in.HooksAt.Child(event)) {
			isSet := func(key string) bool {
				value := in.Value(handler.Child(key))
				return value.Text() != "" || key == "hooks" && value.Kind() == settingsedit.Array
			}
			if !slices.ContainsFunc(keys, isSet) {
				in.Need(r, handler, keys[0], settingsedit.String)
			}
		}
	}
}

// Commands checks a grouped layout in which every handler has a type, and one
// of the type "command" has a command.
func (in *Inspection) Commands(r Reaction, events []string) []settingsedit.Path {
	var handlers []settingsedit.Path
	for _, event := range events {
		handlers = append(handlers, in.Handlers(r, r, event)...)
	}
	for _, handler := range handlers {
		if in.Need(r, handler, "type", settingsedit.String) && in.Value(handler.Child("type")).Text() == "command" {
			in.Need(r, handler, "command", settingsedit.String)
		}
	}
	return handlers
}
