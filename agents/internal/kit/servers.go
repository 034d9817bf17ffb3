package kit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
)

// Spelling is an agent's way to name an environment variable in its settings.
type Spelling struct {
	// Open and Close stand around the name, as "${env:" and "}" do. Without them the agent expands nothing.
	Open, Close string
	// Defaults is true when ":-text" may follow the name.
	Defaults bool
	// Bare is true when $NAME is expanded as well.
	Bare bool
}

// Write turns a text of an [agents.MCPServer] into the agent's.
func (s Spelling) Write(text string) (string, error) {
	return agents.MapVariables(text, func(v agents.Variable) (string, error) {
		switch {
		case s.Open == "":
			return "", fmt.Errorf("it would not expand %s there", v)
		case v.Default != "" && !s.Defaults:
			return "", fmt.Errorf("it has no default values for variables, as %s needs", v)
		}
		return s.Open + v.Name + v.Default + s.Close, nil
	})
}

var leadingName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([A-Za-z_]\w*)(:-[^{}]*)?`) })

// Read is the inverse of Write. It never fails; the error is there for [agents.MCPServer.MapTexts].
func (s Spelling) Read(text string) (string, error) {
	var b strings.Builder
	for text != "" {
		if v, rest, ok := s.cutVariable(text); ok {
			b.WriteString(v.String())
			text = rest
			continue
		}
		if strings.HasPrefix(text, "${") {
			b.WriteByte('$') // The agent does not expand this one.
		}
		b.WriteByte(text[0])
		text = text[1:]
	}
	return b.String(), nil
}

// cutVariable splits off the variable that text starts with, if it does.
func (s Spelling) cutVariable(text string) (v agents.Variable, rest string, ok bool) {
	if inner, opened := strings.CutPrefix(text, s.Open); opened && s.Open != "" {
		if m := leadingName().FindStringSubmatch(inner); m != nil && (m[2] == "" || s.Defaults) {
			rest, ok = strings.CutPrefix(inner[len(m[0]):], s.Close)
			return agents.Variable{Name: m[1], Default: m[2]}, rest, ok
		}
	}
	if inner, opened := strings.CutPrefix(text, "$"); opened && s.Bare {
		if m := leadingName().FindStringSubmatch(inner); m != nil {
			return agents.Variable{Name: m[1]}, inner[len(m[1]):], true
		}
	}
	return v, "", false
}

// ServerFormat is the common form of an MCP server's entry: {command, args, env}
// or {url, headers}. A plugin passes its ServerEntry and ReadServer on to one.
type ServerFormat struct {
	Variables Spelling
	// URLKeys may hold the address. The first is written; the default is "url".
	URLKeys []string
	// Typed is true when an address is written with "type": "http" or "sse".
	Typed bool
	// NeedsType is true when the agent skips an address without that.
	NeedsType bool
}

func (f ServerFormat) urlKeys() []string {
	if len(f.URLKeys) == 0 {
		return []string{"url"}
	}
	return f.URLKeys
}

// Entry implements [agents.MCPClient.ServerEntry].
func (f ServerFormat) Entry(s agents.MCPServer) ([]byte, error) {
	s, err := s.MapTexts(f.Variables.Write)
	if s.URL == "" {
		return Object("command", s.Command, "args", s.Args, "env", s.Env), err
	}
	transport := cmp.Or(When(s.SSE, "sse"), "http")
	return Object("type", When(f.Typed, transport), f.urlKeys()[0], s.URL, "headers", s.Headers), err
}

// Read implements [agents.MCPClient.ReadServer].
func (f ServerFormat) Read(entry []byte) (agents.MCPServer, []string) {
	e := gjson.ParseBytes(entry)
	s := agents.MCPServer{Command: e.Get("command").Str, Args: Texts(e.Get("args")), Env: TextsByName(e.Get("env")), Headers: TextsByName(e.Get("headers"))}
	transport := e.Get("type").Str
	if isHTTP := slices.Contains([]string{"http", "streamable-http", "sse"}, transport); isHTTP || !f.NeedsType {
		for _, key := range f.urlKeys() {
			s.URL = cmp.Or(s.URL, e.Get(key).Str)
		}
		s.SSE = transport == "sse" && f.Typed
	}
	s, _ = s.MapTexts(f.Variables.Read)
	return s, OtherKeys(e, append([]string{"type", "command", "args", "env", "headers"}, f.urlKeys()...)...)
}

// Texts returns the elements of a list as text.
func Texts(list gjson.Result) []string {
	var texts []string
	for _, element := range list.Array() {
		texts = append(texts, element.String())
	}
	return texts
}

// TextsByName returns the members of an object as text. The map is never nil.
func TextsByName(object gjson.Result) map[string]string {
	texts := map[string]string{}
	for name, value := range object.Map() {
		texts[name] = value.String()
	}
	return texts
}

// OtherKeys returns an object's keys but the known ones, in order.
func OtherKeys(object gjson.Result, known ...string) []string {
	var others []string
	for key := range object.ForEach {
		if !slices.Contains(known, key.Str) {
			others = append(others, key.Str)
		}
	}
	return others
}

// Servers returns the usual place of a file's servers.
func Servers(file string) agents.Location {
	return agents.Location{File: file, Keys: []string{"mcpServers"}}
}
