package copilot

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

func (plugin) HookTraits() agents.HookTraits {
	return agents.HookTraits{
		Matches: matches,
		Tools: map[agents.Tools][]string{
			agents.ShellTools: {"bash"},
			agents.ReadTools:  {"view"},
			agents.EditTools:  {"create", "edit"},
			agents.MCPTools:   {"server-tool"},
			agents.AllTools:   {"web_fetch", "grep", "glob"},
		},
		ProjectVariables: []string{"COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"},
	}
}

// matches takes a matcher for a tool's whole name.
func matches(event, matcher, tool string) bool {
	return matcher == "" || matcher == "*" || kit.Regexp(event, "^(?:"+matcher+")$", tool)
}

func (plugin) SettingsFile(h agents.Host, scope agents.Scope) (string, bool) {
	switch scope {
	case agents.User:
		return filepath.Join(userDir(h), "settings.json"), true
	case agents.Project:
		return filepath.Join(h.Dir, ".github", "copilot", "settings.json"), true
	}
	return "", false
}

func (plugin) Safeguards() []agents.Safeguard {
	files := []string{"settings.json", "settings.local.json"}
	return []agents.Safeguard{{Files: files, Keys: []string{"sandbox", "enabled"}, Strength: map[string]int{"true": 1}}}
}

// ServerList shares a project's list with Claude Code.
func (plugin) ServerList(h agents.Host, scope agents.Scope) (agents.Location, bool) {
	switch scope {
	case agents.User:
		return kit.Servers(filepath.Join(userDir(h), "mcp-config.json")), true
	case agents.Project:
		return kit.Servers(filepath.Join(h.Dir, ".mcp.json")), true
	}
	return agents.Location{}, false
}

var serverFormat = kit.ServerFormat{Variables: kit.Spelling{Open: "${", Close: "}", Defaults: true, Bare: true}, Typed: true, NeedsType: true}

func (plugin) ServerEntry(s agents.MCPServer) ([]byte, error) { return serverFormat.Entry(s) }

func (plugin) ReadServer(entry []byte) (agents.MCPServer, []string) { return serverFormat.Read(entry) }

// PermissionList has none in a project, where Copilot accepts `deniedUrls` and does not enforce it.
func (p plugin) PermissionList(h agents.Host, scope agents.Scope, d agents.Decision) (agents.Location, error) {
	key, ok := map[agents.Decision]string{agents.Allow: "allowedUrls", agents.Deny: "deniedUrls"}[d]
	if !ok || scope != agents.User {
		return agents.Location{}, errors.New("its settings can only allow or deny addresses, and only in the user scope")
	}
	file, _ := p.SettingsFile(h, scope)
	return agents.Location{File: file, Keys: []string{key}}, nil
}

func (plugin) PermissionItems(_ agents.Scope, p agents.Permission) ([][]byte, error) {
	if p.Action != agents.FetchURL {
		return nil, errors.New("its settings have rules for addresses only")
	}
	// A host alone stands for HTTPS.
	if p.Decision == agents.Deny {
		return append(kit.TextItem(p.Target), kit.TextItem("http://"+p.Target)...), nil
	}
	return kit.TextItem(p.Target), nil
}

func (plugin) ReadPermission(_ agents.Scope, d agents.Decision, item []byte) (agents.Permission, bool) {
	host := gjson.ParseBytes(item).Str
	return agents.Permission{Decision: d, Action: agents.FetchURL, Target: host}, host != "" && !strings.Contains(host, "/")
}
