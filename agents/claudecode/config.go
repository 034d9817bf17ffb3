package claudecode

import (
	"cmp"
	"path/filepath"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

func (plugin) HookTraits() agents.HookTraits {
	return agents.HookTraits{
		Matches: matches,
		Tools: map[agents.Tools][]string{
			agents.ShellTools: {"Bash"},
			agents.ReadTools:  {"Read"},
			agents.EditTools:  {"Write", "Edit"},
			agents.MCPTools:   {"mcp__server__tool"},
			agents.AllTools:   {"WebFetch", "Grep", "Agent"},
		},
		Retired:          []string{"MultiEdit"},
		Async:            true,
		ProjectVariables: []string{"CLAUDE_PROJECT_DIR"},
	}
}

// ServerList has no managed scope: a managed list would switch off everyone's other servers.
func (plugin) ServerList(h agents.Host, scope agents.Scope) (agents.Location, bool) {
	own := filepath.Join(cmp.Or(kit.EnvPath(h, "CLAUDE_CONFIG_DIR"), h.Home), ".claude.json")
	switch scope {
	case agents.User:
		return kit.Servers(own), true
	case agents.Project:
		return kit.Servers(filepath.Join(h.Dir, ".mcp.json")), true
	case agents.Local:
		return agents.Location{File: own, Keys: []string{"projects", filepath.ToSlash(kit.RealPath(h.Dir)), "mcpServers"}}, true
	}
	return agents.Location{}, false
}

func (p plugin) DisabledServers(h agents.Host, scope agents.Scope) agents.Location {
	file, _ := p.File(h, scope)
	return agents.Location{File: file, Keys: []string{"disabledMcpjsonServers"}}
}

var serverFormat = kit.ServerFormat{Variables: kit.Spelling{Open: "${", Close: "}", Defaults: true}, Typed: true, NeedsType: true}

func (plugin) ServerEntry(s agents.MCPServer) ([]byte, error) { return serverFormat.Entry(s) }

func (plugin) ReadServer(entry []byte) (agents.MCPServer, []string) { return serverFormat.Read(entry) }

func (p plugin) PermissionList(h agents.Host, scope agents.Scope, d agents.Decision) (agents.Location, error) {
	file, _ := p.File(h, scope)
	return agents.Location{File: file, Keys: []string{"permissions", string(d)}}, nil
}

func (plugin) PermissionItems(_ agents.Scope, p agents.Permission) ([][]byte, error) {
	return kit.ToolRules{}.Items(p)
}

func (plugin) ReadPermission(scope agents.Scope, d agents.Decision, item []byte) (agents.Permission, bool) {
	return kit.ToolRules{}.Read(scope, d, item)
}

func (p plugin) SettingsFile(h agents.Host, scope agents.Scope) (string, bool) {
	return p.File(h, scope)
}

func (plugin) Safeguards() []agents.Safeguard {
	return []agents.Safeguard{
		{Keys: []string{"sandbox", "enabled"}, Strength: map[string]int{"true": 1}},
		{Keys: []string{"sandbox", "allowUnsandboxedCommands"}, Strength: map[string]int{"false": 1}},
		{Keys: []string{"sandbox", "autoAllowBashIfSandboxed"}, Strength: map[string]int{"false": 1}},
		{Keys: []string{"sandbox", "failIfUnavailable"}, Strength: map[string]int{"true": 1}},
		{Keys: []string{"sandbox", "enableWeakerNetworkIsolation"}, Strength: map[string]int{"true": -1}},
		{Keys: []string{"sandbox", "network", "allowAllUnixSockets"}, Strength: map[string]int{"true": -1}},
		{Keys: []string{"sandbox", "network", "allowLocalBinding"}, Strength: map[string]int{"true": -1}},
		{Keys: []string{"permissions", "disableBypassPermissionsMode"}, Strength: map[string]int{"disable": 1}},
		{Keys: []string{"permissions", "defaultMode"}, Strength: map[string]int{"acceptEdits": -1, "auto": -2, "bypassPermissions": -3}},
		{Keys: []string{"enableAllProjectMcpServers"}, Strength: map[string]int{"true": -1}},
		{Keys: []string{"enabledMcpjsonServers"}, EachItem: -1},
		{Keys: []string{"disabledMcpjsonServers"}, EachItem: 1},
		{Keys: []string{"permissions", "additionalDirectories"}, EachItem: -1},
		{Keys: []string{"sandbox", "excludedCommands"}, EachItem: -1},
		{Keys: []string{"sandbox", "network", "allowedDomains"}, EachItem: -1},
		{Keys: []string{"sandbox", "network", "deniedDomains"}, EachItem: 1},
		{Keys: []string{"sandbox", "network", "allowUnixSockets"}, EachItem: -1},
		{Keys: []string{"sandbox", "filesystem", "allowRead"}, EachItem: -1},
		{Keys: []string{"sandbox", "filesystem", "allowWrite"}, EachItem: -1},
		{Keys: []string{"sandbox", "filesystem", "denyRead"}, EachItem: 1},
		{Keys: []string{"sandbox", "filesystem", "denyWrite"}, EachItem: 1},
	}
}
