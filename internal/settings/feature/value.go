package feature

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/settingsedit"
)

// Target is one agent's settings in one scope.
type Target struct {
	Agent agents.Agent
	Host  agents.Host
	Scope agents.Scope
	// Program is the path of Vanzik, for the files that are not committed.
	Program string
}

// Vanzik returns what the target's files call Vanzik: in a committed one, its plain name.
func (t Target) Vanzik() string {
	if t.Scope == agents.Project {
		return "vanzik"
	}
	return t.Program
}

// Values describes a kind of data. Its functions are called only for agents that the row supports.
type Values struct {
	// Places lists the objects or lists that hold such values.
	Places func(Target) []agents.Location
	// InList is true when a value is an item of a list. Otherwise it has a key of its own.
	InList bool
	// Meaning returns a text that is equal for two spellings of one value.
	Meaning func(t Target, at agents.Location, value []byte) string
	// Merge returns what to write where there is another value already.
	Merge func(t Target, want, have []byte) []byte
	// Release returns what uninstall leaves of a value that needs Vanzik's program, and
	// false for any other. A nil result removes it. The function is nil where no value does.
	Release func(t Target, at agents.Location, value []byte) ([]byte, bool)
	// Read finds the values in one of the places.
	Read func(t Target, at agents.Location, files *Files) []Existing
}

// Value is a thing as one agent's file holds it.
type Value struct {
	Kind Kind
	// At leads to the value, or to the list that it is an item of.
	At agents.Location
	// JSON is a string for the line of a text file.
	JSON []byte
}

// Meaning returns the row's [Values.Meaning] of the value.
func (v Value) Meaning(t Target) string { return Of(v.Kind).Values.Meaning(t, v.At, v.JSON) }

// Existing is a value that was found in a file.
type Existing struct {
	Value
	settingsedit.Position
	// Specs are the ways to declare it, the most portable first.
	Specs []Spec
	// Undeclared names its keys that no declaration stands for.
	Undeclared []string
}

// Spec is a thing in no agent's format: a [Server], a [Permission] or a [Setting].
type Spec interface {
	// String names it as a sentence would.
	fmt.Stringer
	Kind() Kind
	// Check returns what makes it unfit for a manifest, with the way out.
	Check() error
	// render fails with what the agent cannot express.
	render(Target) ([]Value, error)
}

// Render returns the values that stand for a spec. The error says that the agent cannot express it, and why.
func Render(t Target, spec Spec) ([]Value, error) {
	var values []Value
	err := errors.New("Vanzik does not write those for this agent; set them in its own settings")
	if Of(spec.Kind()).Supports(t.Agent) {
		values, err = spec.render(t)
	}
	if err != nil {
		return nil, fmt.Errorf("%s does not get %s: %w", t.Agent.Info().Name, spec, err)
	}
	return values, nil
}

// Declaration is a spec in a manifest.
type Declaration struct {
	Spec
	Audience
	Line int
}

// Audience limits a declaration to some of the manifest's agents, by id. Empty, it stands for all.
type Audience []string

// Has reports whether an agent is meant.
func (a Audience) Has(agent agents.Agent) bool {
	return len(a) == 0 || slices.Contains(a, agent.Info().ID)
}

// Overlaps reports whether some agent is in both.
func (a Audience) Overlaps(other Audience) bool {
	return len(a) == 0 || len(other) == 0 || slices.ContainsFunc(a, func(id string) bool { return slices.Contains(other, id) })
}

// Locate returns the place of a value that is known by its keys alone. No
// record names a file, so none can lead to one that the row does not use.
func Locate(t Target, kind Kind, keys []string) (agents.Location, bool) {
	row := Of(kind)
	if row.Values == nil || !row.Supports(t.Agent) {
		return agents.Location{}, false
	}
	for _, at := range row.Values.Places(t) {
		isList := row.Values.InList && slices.Equal(keys, at.Keys)
		isMember := !row.Values.InList && len(keys) > len(at.Keys) && HasPrefix(keys, at.Keys)
		if isList || isMember {
			at.Keys = keys
			return at, true
		}
	}
	return agents.Location{}, false
}

// KeptLevels counts what stays when the last imported value of its kind has
// gone: the file, and the keys of its place. Agents want those even when they are empty.
func KeptLevels(t Target, v Value) int {
	for _, at := range Of(v.Kind).Values.Places(t) {
		if at.File == v.At.File && HasPrefix(v.At.Keys, at.Keys) {
			return 1 + len(at.Keys)
		}
	}
	return 1
}

// HasPrefix reports whether keys lead to, or through, the value that prefix leads to.
func HasPrefix(keys, prefix []string) bool {
	return len(keys) >= len(prefix) && slices.Equal(keys[:len(prefix)], prefix)
}

// PathOf turns keys into a path.
func PathOf(keys []string) settingsedit.Path {
	path := make(settingsedit.Path, len(keys))
	for i, key := range keys {
		path[i] = key
	}
	return path
}

func below(at agents.Location, keys ...string) agents.Location {
	at.Keys = slices.Concat(at.Keys, keys)
	return at
}

// Canonical returns JSON in one spelling, whatever its key order and escapes.
func Canonical(raw []byte) string {
	isPlainText := len(raw) > 0 && raw[0] == '"' && !slices.ContainsFunc(raw, func(c byte) bool { return c == '\\' || c > '~' })
	if isPlainText {
		return string(raw)
	}
	var value any
	if json.Unmarshal(raw, &value) != nil {
		return string(raw)
	}
	return string(ToJSON(value))
}

// ToJSON encodes text, numbers, flags, and lists and maps of them. It leaves &, < and > as they are.
func ToJSON(value any) []byte {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // Such values always encode.
	return bytes.TrimSpace(b.Bytes())
}
