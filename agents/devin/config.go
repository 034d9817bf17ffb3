package devin

import (
	"path/filepath"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

func (plugin) HookTraits() agents.HookTraits {
	return agents.HookTraits{
		Matches: kit.Regexp,
		Tools: map[agents.Tools][]string{
			agents.ShellTools: {"exec"},
			agents.ReadTools:  {"read"},
			agents.EditTools:  {"write", "edit"},
			agents.MCPTools:   {"mcp__server__tool"},
			agents.AllTools:   {"webfetch", "grep", "glob"},
		},
		BlockStatus:      2,
		ProjectVariables: []string{projectVariable, "CLAUDE_PROJECT_DIR"},
	}
}

func (plugin) SettingsFile(h agents.Host, scope agents.Scope) (string, bool) {
	switch scope {
	case agents.User:
		return filepath.Join(userDir(h), "config.json"), true
	case agents.Project:
		return filepath.Join(h.Dir, ".devin", "config.json"), true
	case agents.Local:
		return filepath.Join(h.Dir, ".devin", "config.local.json"), true
	}
	return "", false
}

func (plugin) Safeguards() []agents.Safeguard {
	deny := []string{"permissions", "deny"}
	return []agents.Safeguard{
		{Keys: []string{"permissions", "allow"}, EachItem: -1},
		{Keys: []string{"permissions", "ask"}, EachItem: 1, Fallback: deny},
		{Keys: deny, EachItem: 1},
	}
}

func (p plugin) ServerList(h agents.Host, scope agents.Scope) (agents.Location, bool) {
	settings, ok := p.SettingsFile(h, scope)
	return kit.Servers(filepath.Join(filepath.Dir(settings), "mcp_config.json")), ok && scope != agents.Local
}

// ServerEntry refuses variables, since Devin's way to name them is not known.
func (plugin) ServerEntry(s agents.MCPServer) ([]byte, error) { return kit.ServerFormat{}.Entry(s) }

func (plugin) ReadServer(entry []byte) (agents.MCPServer, []string) {
	return kit.ServerFormat{}.Read(entry)
}
