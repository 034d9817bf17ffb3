package opencode

import (
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

// OpenCode is no [agents.Permitter]: its rules are an object in which the last
// match wins, so one that is added can undo the user's. A manifest's `settings` reach them.

func (plugin) HookTraits() agents.HookTraits {
	return agents.HookTraits{
		Matches: kit.Regexp,
		Tools: map[agents.Tools][]string{
			agents.ShellTools: {"bash"},
			agents.ReadTools:  {"read"},
			agents.EditTools:  {"write", "edit", "apply_patch"},
			agents.MCPTools:   {"mcp__server__tool"},
			agents.AllTools:   {"webfetch", "grep", "glob"},
		},
	}
}

func (plugin) SettingsFile(h agents.Host, scope agents.Scope) (string, bool) {
	dir := h.Dir
	if scope == agents.User {
		dir = userDir(h)
	}
	file := filepath.Join(dir, "opencode.json")
	if withComments := file + "c"; kit.Exists(withComments) {
		file = withComments
	}
	return file, scope == agents.User || scope == agents.Project
}

func (plugin) Safeguards() []agents.Safeguard {
	files, global := projectFiles(), []string{"permission"}
	decisions, isOff := map[string]int{"allow": -1, "ask": 1, "deny": 2}, map[string]int{"false": 1}
	return []agents.Safeguard{
		{Files: files, Keys: global, Patterns: true, Strength: decisions},
		{Files: files, Keys: []string{"agent", "*", "permission"}, Patterns: true, Strength: decisions, Fallback: global},
		{Files: files, Keys: []string{"tools", "*"}, Strength: isOff},
		{Files: files, Keys: []string{"agent", "*", "tools", "*"}, Strength: isOff},
	}
}

// projectFiles names the settings files of a folder, the weakest first.
func projectFiles() []string {
	return []string{"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"}
}

func (p plugin) ServerList(h agents.Host, scope agents.Scope) (agents.Location, bool) {
	file, ok := p.SettingsFile(h, scope)
	return agents.Location{File: file, Keys: []string{"mcp"}}, ok
}

func variables() kit.Spelling { return kit.Spelling{Open: "{env:", Close: "}"} }

// ServerEntry names no transport, since OpenCode tries both.
func (plugin) ServerEntry(s agents.MCPServer) ([]byte, error) {
	s, err := s.MapTexts(variables().Write)
	if s.URL != "" {
		return kit.Object("type", "remote", "url", s.URL, "headers", s.Headers), err
	}
	return kit.Object("type", "local", "command", append([]string{s.Command}, s.Args...), "environment", s.Env), err
}

func (plugin) ReadServer(entry []byte) (agents.MCPServer, []string) {
	e := gjson.ParseBytes(entry)
	s := agents.MCPServer{Env: kit.TextsByName(e.Get("environment")), URL: e.Get("url").Str, Headers: kit.TextsByName(e.Get("headers"))}
	if words := kit.Texts(e.Get("command")); len(words) > 0 {
		s.Command, s.Args = words[0], words[1:]
	}
	s, _ = s.MapTexts(variables().Read)
	return s, kit.OtherKeys(e, "type", "command", "environment", "url", "headers")
}
