package cursor

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

func (plugin) HookTraits() agents.HookTraits {
	return agents.HookTraits{
		Matches: matches,
		Tools: map[agents.Tools][]string{
			agents.ShellTools: {"Shell"},
			agents.ReadTools:  {"Read"},
			agents.EditTools:  {"Write"},
			agents.MCPTools:   {"MCP:tool"},
			agents.AllTools:   {"Grep", "Task"},
		},
		ProjectVariables: []string{"CURSOR_PROJECT_DIR", "CLAUDE_PROJECT_DIR"},
	}
}

// SettingsFile is that of Cursor's command line. The editor keeps its own in a database.
func (plugin) SettingsFile(h agents.Host, scope agents.Scope) (string, bool) {
	switch scope {
	case agents.User:
		return filepath.Join(h.Home, ".cursor", "cli-config.json"), true
	case agents.Project:
		return filepath.Join(h.Dir, ".cursor", "cli.json"), true
	}
	return "", false
}

// Safeguards are the editor's. The command line's rules are permissions.
func (plugin) Safeguards() []agents.Safeguard {
	files := []string{"permissions.json"}
	return []agents.Safeguard{
		{Files: files, Keys: []string{"terminalAllowlist"}, EachItem: -1},
		{Files: files, Keys: []string{"mcpAllowlist"}, EachItem: -1},
	}
}

func (p plugin) ServerList(h agents.Host, scope agents.Scope) (agents.Location, bool) {
	settings, ok := p.SettingsFile(h, scope)
	return kit.Servers(filepath.Join(filepath.Dir(settings), "mcp.json")), ok
}

var serverFormat = kit.ServerFormat{Variables: kit.Spelling{Open: "${env:", Close: "}"}}

func (plugin) ServerEntry(s agents.MCPServer) ([]byte, error) { return serverFormat.Entry(s) }

func (plugin) ReadServer(entry []byte) (agents.MCPServer, []string) { return serverFormat.Read(entry) }

func (p plugin) PermissionList(h agents.Host, scope agents.Scope, d agents.Decision) (agents.Location, error) {
	file, ok := p.SettingsFile(h, scope)
	switch {
	case !ok:
		return agents.Location{}, fmt.Errorf("it reads no rules in the %s scope", scope)
	case d == agents.Ask:
		return agents.Location{}, errors.New("its rules only allow or deny")
	}
	return agents.Location{File: file, Keys: []string{"permissions", string(d)}, Together: []string{"allow", "deny"}}, nil
}

func ruleNames() map[agents.Action]string {
	return map[agents.Action]string{agents.RunShell: "Shell", agents.ReadFile: "Read", agents.EditFile: "Write", agents.FetchURL: "WebFetch", agents.CallMCP: "Mcp"}
}

func (plugin) PermissionItems(_ agents.Scope, p agents.Permission) ([][]byte, error) {
	target := p.Target
	switch p.Action {
	case agents.RunShell:
		words, err := kit.Words(p)
		if err != nil {
			return nil, err
		}
		// A rule's arguments are a glob, so it takes two to leave out longer words.
		if len(words) > 1 {
			rule := "Shell(" + words[0] + ":" + strings.Join(words[1:], " ")
			return append(kit.TextItem(rule+")"), kit.TextItem(rule+" *)")...), nil
		}
	case agents.CallMCP:
		target += kit.When(!strings.Contains(target, ":"), ":*")
	}
	return kit.TextItem(ruleNames()[p.Action] + "(" + target + ")"), nil
}

func (plugin) ReadPermission(_ agents.Scope, d agents.Decision, item []byte) (agents.Permission, bool) {
	name, target := kit.CutRule(item)
	for action, known := range ruleNames() {
		if name != known {
			continue
		}
		if action == agents.CallMCP {
			target = strings.TrimSuffix(target, ":*")
		}
		if words, ok := strings.CutSuffix(target, " *"); ok && action == agents.RunShell && strings.Contains(words, ":") {
			return agents.Permission{Decision: d, Action: action, Target: strings.Replace(words, ":", " ", 1)}, !strings.Contains(words, "*")
		}
		hasArguments := action == agents.RunShell && strings.ContainsAny(target, ": *")
		return agents.Permission{Decision: d, Action: action, Target: target}, !hasArguments
	}
	return agents.Permission{}, false
}
