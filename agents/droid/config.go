package droid

import (
	"path/filepath"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

// Droid is no [agents.Permitter]: a list of commands in its settings replaces
// the built-in one, so declaring one denial would drop all the others.

func (plugin) HookTraits() agents.HookTraits {
	return agents.HookTraits{
		Matches: kit.Regexp,
		Tools: map[agents.Tools][]string{
			agents.ShellTools: {"Execute"},
			agents.ReadTools:  {"Read"},
			agents.EditTools:  {"Create", "Edit"},
			agents.MCPTools:   {"server___tool"},
			agents.AllTools:   {"FetchUrl", "Grep", "Glob"},
		},
		ProjectVariables: []string{"FACTORY_PROJECT_DIR", "DROID_PROJECT_DIR", "CLAUDE_PROJECT_DIR"},
	}
}

func (plugin) SettingsFile(h agents.Host, scope agents.Scope) (string, bool) {
	dir, ok := folder(h, scope)
	return filepath.Join(dir, settingsFile), ok
}

func (plugin) Safeguards() []agents.Safeguard {
	return []agents.Safeguard{
		{Keys: []string{"sandbox", "enabled"}, Strength: map[string]int{"true": 1}},
		{Keys: []string{"enableDroidShield"}, Strength: map[string]int{"false": -1}},
		{Keys: []string{"commandAllowlist"}, EachItem: -1},
		{Keys: []string{"commandDenylist"}, EachItem: 1},
	}
}

func (plugin) ServerList(h agents.Host, scope agents.Scope) (agents.Location, bool) {
	dir, ok := folder(h, scope)
	return kit.Servers(filepath.Join(dir, "mcp.json")), ok && scope != agents.Managed
}

func serverFormat() kit.ServerFormat {
	return kit.ServerFormat{Variables: kit.Spelling{Open: "${", Close: "}", Defaults: true}, Typed: true, NeedsType: true}
}

// ServerEntry knows that Droid expands variables only in `env` and `headers`.
func (plugin) ServerEntry(s agents.MCPServer) ([]byte, error) {
	unexpanded := agents.MCPServer{Command: s.Command, Args: s.Args, URL: s.URL}
	if _, err := unexpanded.MapTexts(kit.Spelling{}.Write); err != nil {
		return nil, err
	}
	return serverFormat().Entry(s)
}

func (plugin) ReadServer(entry []byte) (agents.MCPServer, []string) {
	s, otherKeys := serverFormat().Read(entry)
	asText, _ := kit.ServerFormat{Typed: true, NeedsType: true}.Read(entry)
	s.Command, s.Args, s.URL = asText.Command, asText.Args, asText.URL
	return s, otherKeys
}
