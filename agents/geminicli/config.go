package geminicli

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

func (plugin) HookTraits() agents.HookTraits {
	return agents.HookTraits{
		Matches: matches,
		Tools: map[agents.Tools][]string{
			agents.ShellTools: {"run_shell_command"},
			agents.ReadTools:  {"read_file"},
			agents.EditTools:  {"write_file", "replace"},
			agents.MCPTools:   {"mcp_server_tool"},
			agents.AllTools:   {"web_fetch", "grep_search", "glob"},
		},
		Retired:          []string{"read_many_files"},
		ProjectVariables: []string{"GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR"},
	}
}

func (p plugin) SettingsFile(h agents.Host, scope agents.Scope) (string, bool) {
	return p.File(h, scope)
}

func (plugin) Safeguards() []agents.Safeguard {
	return []agents.Safeguard{
		{Keys: []string{"tools", "sandbox"}, Strength: map[string]int{"true": 1, "docker": 1, "podman": 1}},
		{Keys: []string{"security", "disableYoloMode"}, Strength: map[string]int{"true": 1}},
		{Keys: []string{"general", "defaultApprovalMode"}, Strength: map[string]int{"auto_edit": -1}},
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

func serverFormat() kit.ServerFormat {
	return kit.ServerFormat{Variables: kit.Spelling{Open: "${", Close: "}", Defaults: true, Bare: true}, URLKeys: []string{"url", "httpUrl"}, Typed: true}
}

func (plugin) ServerEntry(s agents.MCPServer) ([]byte, error) { return serverFormat().Entry(s) }

func (plugin) ReadServer(entry []byte) (agents.MCPServer, []string) {
	return serverFormat().Read(entry)
}

// PermissionList returns a file of our own: Gemini CLI loads every one in the folder.
func (p plugin) PermissionList(h agents.Host, scope agents.Scope, _ agents.Decision) (agents.Location, error) {
	settings, ok := p.File(h, scope)
	if !ok || kit.InRepo(scope) {
		return agents.Location{}, errors.New("it loads no rules from a project; declare them in the user scope")
	}
	return agents.Location{File: filepath.Join(filepath.Dir(settings), "policies", "vanzik.toml"), Keys: []string{"rule"}}, nil
}

func (p plugin) RuleFiles(h agents.Host, scope agents.Scope) []string {
	own, err := p.PermissionList(h, scope, agents.Deny)
	if err != nil {
		return nil
	}
	return kit.FilesIn(filepath.Dir(own.File), ".toml")
}

// ruleDecision returns a decision's word, and a priority by which the stricter of two rules wins.
func ruleDecision(d agents.Decision) (word string, priority int) {
	rank := slices.Index(agents.Decisions(), d)
	return []string{"allow", "ask_user", "deny"}[rank], 100 + 400*rank
}

func (plugin) PermissionItems(_ agents.Scope, p agents.Permission) ([][]byte, error) {
	var rule []any
	var err error
	switch p.Action {
	case agents.RunShell:
		var words []string
		words, err = kit.Words(p)
		rule = []any{"toolName", "run_shell_command", "commandPrefix", strings.Join(words, " ")}
	case agents.CallMCP:
		server, tool, _ := strings.Cut(p.Target, ":")
		rule = []any{"mcpName", server, "toolName", cmp.Or(tool, "*")}
	default:
		rule, err = argumentRule(p)
	}
	word, priority := ruleDecision(p.Decision)
	return [][]byte{kit.Object(append(rule, "decision", word, "priority", priority)...)}, err
}

// argumentRule matches the call's arguments as JSON text. That cannot tell the
// project from a folder of the same name elsewhere, so it never grants anything.
func argumentRule(p agents.Permission) ([]any, error) {
	switch {
	case p.Decision == agents.Allow:
		return nil, errors.New("its rules match the text of a call, which would allow more than this")
	case p.Action == agents.FetchURL:
		host := strings.ReplaceAll(regexp.QuoteMeta(p.Target), `\*`, `[^/\s]*`)
		return []any{"toolName", "web_fetch", "argsPattern", `://` + host + `[:/?#\s"\\]`}, nil
	case strings.ContainsAny(p.Target, `[]{}"\`):
		return nil, errors.New("its rules take only the wildcards *, ** and ?")
	}
	tools := []string{"read_file"}
	if p.Action == agents.EditFile {
		tools = []string{"write_file", "replace"}
	}
	glob := strings.TrimSuffix(p.Target, "/")
	for _, anchor := range []string{"./", "~/", "/"} {
		glob = strings.TrimPrefix(glob, anchor)
	}
	// Gemini CLI drops a rule whose pattern repeats a group, so an optional part is an empty alternative.
	const folders = `(|[^"]*/)`
	path := strings.NewReplacer(`\*\*/`, folders, `\*\*`, `[^"]*`, `\*`, `[^"/]*`, `\?`, `[^"/]`).Replace(regexp.QuoteMeta(strings.TrimPrefix(glob, "**/")))
	return []any{"toolName", tools, "argsPattern", `"file_path":"` + folders + path + `["/]`}, nil
}

// ReadPermission reads the rules for commands and MCP tools. A pattern is no glob again.
func (plugin) ReadPermission(_ agents.Scope, d agents.Decision, item []byte) (agents.Permission, bool) {
	rule := gjson.ParseBytes(item)
	word, _ := ruleDecision(d)
	if rule.Get("decision").Str != word || len(kit.OtherKeys(rule, "toolName", "commandPrefix", "mcpName", "decision", "priority")) > 0 {
		return agents.Permission{}, false
	}
	tool, prefix, server := rule.Get("toolName").Str, rule.Get("commandPrefix").Str, rule.Get("mcpName").Str
	if server != "" && tool != "" {
		return agents.Permission{Decision: d, Action: agents.CallMCP, Target: strings.TrimSuffix(server+":"+tool, ":*")}, true
	}
	return agents.Permission{Decision: d, Action: agents.RunShell, Target: prefix}, tool == "run_shell_command" && prefix != ""
}
