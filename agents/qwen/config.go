package qwen

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

func (plugin) HookTraits() agents.HookTraits {
	return agents.HookTraits{
		Matches: kit.Regexp,
		Tools: map[agents.Tools][]string{
			agents.ShellTools: {"run_shell_command"},
			agents.ReadTools:  {"read_file"},
			agents.EditTools:  {"write_file", "edit"},
			agents.MCPTools:   {"mcp__server__tool"},
			agents.AllTools:   {"web_fetch", "grep_search", "glob"},
		},
		Async:            true,
		ProjectVariables: []string{"QWEN_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"},
	}
}

func (p plugin) SettingsFile(h agents.Host, scope agents.Scope) (string, bool) {
	return p.File(h, scope)
}

func (plugin) Safeguards() []agents.Safeguard {
	return []agents.Safeguard{
		{Keys: []string{"tools", "sandbox"}, Strength: map[string]int{"true": 1, "docker": 1, "podman": 1}},
		{Keys: []string{"tools", "approvalMode"}, Strength: map[string]int{"plan": 1, "auto-edit": -1, "yolo": -2}},
		{Keys: []string{"tools", "allowed"}, EachItem: -1},
		{Keys: []string{"tools", "exclude"}, EachItem: 1},
		{Keys: []string{"tools", "core"}, Limits: true},
		{Keys: []string{"mcp", "allowed"}, Limits: true},
		{Keys: []string{"mcp", "excluded"}, EachItem: 1},
		{Keys: []string{"mcpServers", "*", "includeTools"}, Limits: true},
		{Keys: []string{"mcpServers", "*", "excludeTools"}, EachItem: 1},
	}
}

func (p plugin) ServerList(h agents.Host, scope agents.Scope) (agents.Location, bool) {
	file, ok := p.File(h, scope)
	return kit.Servers(file), ok
}

func (p plugin) DisabledServers(h agents.Host, scope agents.Scope) agents.Location {
	file, _ := p.File(h, scope)
	return agents.Location{File: file, Keys: []string{"mcp", "excluded"}}
}

// serverFormat depends on the transport, which Qwen Code tells by the key of the address.
func serverFormat(sse bool) kit.ServerFormat {
	key := cmp.Or(kit.When(sse, "url"), "httpUrl")
	return kit.ServerFormat{Variables: kit.Spelling{Open: "${", Close: "}", Bare: true}, URLKeys: []string{key}}
}

func (plugin) ServerEntry(s agents.MCPServer) ([]byte, error) { return serverFormat(s.SSE).Entry(s) }

func (plugin) ReadServer(entry []byte) (agents.MCPServer, []string) {
	sse := gjson.GetBytes(entry, "url").Exists() && !gjson.GetBytes(entry, "httpUrl").Exists()
	s, otherKeys := serverFormat(sse).Read(entry)
	s.SSE = sse
	return s, otherKeys
}

func (p plugin) PermissionList(h agents.Host, scope agents.Scope, d agents.Decision) (agents.Location, error) {
	file, ok := p.File(h, scope)
	if !ok {
		return agents.Location{}, fmt.Errorf("it has no %s scope", scope)
	}
	return agents.Location{File: file, Keys: []string{"permissions", string(d)}}, nil
}

// PermissionItems writes Claude Code's rules, but for the three that Qwen Code takes in another way.
func (plugin) PermissionItems(_ agents.Scope, p agents.Permission) ([][]byte, error) {
	isFile := p.Action == agents.ReadFile || p.Action == agents.EditFile
	switch {
	case p.Action == agents.RunShell && p.Exact:
		return nil, errors.New("its rules cover a command with any further arguments")
	case p.Action == agents.FetchURL && p.Decision == agents.Allow:
		return nil, errors.New("its rule for a host would allow the subdomains too")
	case p.Action == agents.FetchURL:
		return kit.TextItem("WebFetch(" + p.Target + ")"), nil
	case isFile && !strings.Contains(p.Target, "/"):
		p.Target = anyFolder + p.Target
	}
	return kit.ToolRules{}.Items(p)
}

// anyFolder goes before a bare name, which Qwen Code would look for only at the project's top.
const anyFolder = "**/"

func (plugin) ReadPermission(scope agents.Scope, d agents.Decision, item []byte) (agents.Permission, bool) {
	if tool, host := kit.CutRule(item); tool == "WebFetch" {
		return agents.Permission{Decision: d, Action: agents.FetchURL, Target: strings.TrimPrefix(host, "domain:")}, d != agents.Allow
	}
	p, ok := kit.ToolRules{}.Read(scope, d, item)
	p.Exact = false
	if p.Action == agents.ReadFile || p.Action == agents.EditFile {
		name, inAnyFolder := strings.CutPrefix(p.Target, anyFolder)
		switch {
		case strings.Contains(name, "/"):
		case inAnyFolder:
			p.Target = name
		default:
			p.Target = "./" + name
		}
	}
	return p, ok
}
