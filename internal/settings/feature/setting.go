package feature

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/settingsedit"
)

// Setting is one leaf of one agent's own settings. A list is one leaf.
type Setting struct {
	Keys []string
	JSON []byte
}

func (s Setting) String() string { return "the setting `" + PathOf(s.Keys).String() + "`" }

// Kind implements [Spec].
func (Setting) Kind() Kind { return Settings }

// Check implements [Spec].
func (s Setting) Check() error {
	if HoldsSecret(s.Keys[len(s.Keys)-1], s.JSON) {
		return errors.New("this value looks like a secret; leave it to each user's environment or own settings")
	}
	return nil
}

func (s Setting) render(t Target) ([]Value, error) {
	file, ok := t.Agent.(agents.Configurable).SettingsFile(t.Host, t.Scope)
	switch {
	case !ok:
		return nil, fmt.Errorf("it has no settings in the %s scope", t.Scope)
	case string(s.JSON) == "null" && strings.HasSuffix(file, ".toml"):
		return nil, errors.New("TOML has no null")
	}
	return []Value{{Settings, agents.Location{File: file, Keys: s.Keys}, s.JSON}}, nil
}

// Taken returns the manifest's key for a setting that another row is in charge of, or "".
func Taken(t Target, keys []string) string {
	if keys[0] == "hooks" {
		return Of(TeamHooks).Key
	}
	configurable, ok := t.Agent.(agents.Configurable)
	if !ok {
		return ""
	}
	file, _ := configurable.SettingsFile(t.Host, t.Scope)
	for _, row := range ValueRows(t.Agent) {
		for _, at := range row.Values.Places(t) {
			overlaps := HasPrefix(keys, at.Keys) || HasPrefix(at.Keys, keys)
			if row.Kind != Settings && at.File == file && overlaps {
				return row.Key
			}
		}
	}
	return ""
}

// ServerOption returns the server that a setting adds a key of the agent's own to, such as a timeout.
func ServerOption(t Target, s Setting) (server string, ok bool) {
	client, isClient := t.Agent.(agents.MCPClient)
	if !isClient || Taken(t, s.Keys) != Of(Servers).Key {
		return "", false
	}
	list, _ := client.ServerList(t.Host, t.Scope)
	inside := s.Keys[min(len(list.Keys), len(s.Keys)):]
	if len(inside) < 2 {
		return "", false
	}
	_, others := client.ReadServer(ToJSON(map[string]bool{inside[1]: true}))
	return inside[0], len(others) == 1
}

func settings() *Values {
	return &Values{
		Places: func(t Target) []agents.Location {
			if file, ok := t.Agent.(agents.Configurable).SettingsFile(t.Host, t.Scope); ok {
				return []agents.Location{{File: file}}
			}
			return nil
		},
		Meaning: func(_ Target, _ agents.Location, value []byte) string { return Canonical(value) },
		Merge:   func(_ Target, want, _ []byte) []byte { return want },
		Read:    readSettings,
	}
}

func readSettings(t Target, object agents.Location, files *Files) []Existing {
	var all []Existing
	for _, key := range files.Get(object).Keys() {
		at := below(object, key)
		value := files.Get(at)
		describesFile := len(at.Keys) == 1 && slices.Contains([]string{"$schema", "version"}, key)
		switch {
		case value.Kind() == settingsedit.Object:
			all = append(all, readSettings(t, at, files)...)
		case !describesFile && Taken(t, at.Keys) == "":
			all = append(all, Existing{Value: Value{Settings, at, value.JSON()}, Position: files.Position(at), Specs: []Spec{Setting{at.Keys, value.JSON()}}})
		}
	}
	return all
}
