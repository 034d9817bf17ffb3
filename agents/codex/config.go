package codex

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

func (plugin) HookTraits() agents.HookTraits {
	return agents.HookTraits{
		Matches: matches,
		Tools: map[agents.Tools][]string{
			agents.ShellTools: {"Bash"},
			agents.ReadTools:  {"view_image"},
			agents.EditTools:  {"apply_patch"},
			agents.MCPTools:   {"mcp__server__tool"},
			agents.AllTools:   {"update_plan", "spawn_agent"},
		},
		Async: true,
	}
}

func (p plugin) SettingsFile(h agents.Host, scope agents.Scope) (string, bool) {
	hooks, ok := p.File(h, scope)
	return filepath.Join(filepath.Dir(hooks), "config.toml"), ok
}

func (plugin) Safeguards() []agents.Safeguard {
	// A path's "read" can grant something, or take writing away inside a wider rule. So both its coming and its going count.
	grants, forbids := map[string]int{"read": -1, "write": -2}, map[string]int{"read": 1, "deny": 2, "none": 2}
	approval := map[string]int{"prompt": 1, "approve": -1}
	return []agents.Safeguard{
		{Keys: []string{"sandbox_mode"}, Strength: map[string]int{"read-only": 1, "danger-full-access": -1}},
		{Keys: []string{"default_permissions"}, Strength: map[string]int{":read-only": 1, ":danger-full-access": -1}},
		{Keys: []string{"approval_policy"}, Strength: map[string]int{"untrusted": 1, "never": -1}},
		{Keys: []string{"sandbox_workspace_write", "network_access"}, Strength: map[string]int{"true": -1}},
		{Keys: []string{"sandbox_workspace_write", "writable_roots"}, EachItem: -1},
		{Keys: []string{"permissions", "*", "extends"}, Strength: map[string]int{":workspace": -1, ":danger-full-access": -2}},
		{Keys: []string{"permissions", "*", "filesystem", "*"}, Strength: grants},
		{Keys: []string{"permissions", "*", "filesystem", "*"}, Strength: forbids},
		{Keys: []string{"permissions", "*", "filesystem", "*", "*"}, Strength: grants},
		{Keys: []string{"permissions", "*", "filesystem", "*", "*"}, Strength: forbids},
		{Keys: []string{"permissions", "*", "network", "enabled"}, Strength: map[string]int{"true": -1}},
		{Keys: []string{"permissions", "*", "network", "domains", "*"}, Strength: map[string]int{"allow": -1, "deny": 1}},
		{Keys: []string{"mcp_servers", "*", "enabled_tools"}, Limits: true},
		{Keys: []string{"mcp_servers", "*", "disabled_tools"}, EachItem: 1},
		{Keys: []string{"mcp_servers", "*", "default_tools_approval_mode"}, Strength: approval},
		{Keys: []string{"mcp_servers", "*", "tools", "*", "approval_mode"}, Strength: approval},
	}
}

func (p plugin) ServerList(h agents.Host, scope agents.Scope) (agents.Location, bool) {
	file, ok := p.SettingsFile(h, scope)
	return agents.Location{File: file, Keys: []string{"mcp_servers"}}, ok
}

// ServerEntry moves each variable to the key that names it, since Codex expands none in any text.
func (plugin) ServerEntry(s agents.MCPServer) ([]byte, error) {
	if s.SSE {
		return nil, errors.New("it has no SSE transport")
	}
	s.Env, s.Headers = maps.Clone(s.Env), maps.Clone(s.Headers)
	var passed []string
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		variable, ok := soleVariable(s.Env[name])
		if ok && variable != name {
			return nil, fmt.Errorf("it passes a variable on only under its own name, not %s as %s", variable, name)
		}
		if ok {
			passed = append(passed, name)
			delete(s.Env, name)
		}
	}
	var bearer string
	var fromVariables map[string]string
	for name, value := range s.Headers {
		token, isBearer := strings.CutPrefix(value, "Bearer ")
		variable, ok := soleVariable(token)
		switch {
		case !ok || isBearer && !strings.EqualFold(name, "Authorization"):
			continue
		case isBearer:
			bearer = variable
		case fromVariables == nil:
			fromVariables = map[string]string{name: variable}
		default:
			fromVariables[name] = variable
		}
		delete(s.Headers, name)
	}
	s, err := s.MapTexts(kit.Spelling{}.Write)
	return kit.Object(
		"command", s.Command, "args", s.Args, "env_vars", passed, "env", s.Env,
		"url", s.URL, "bearer_token_env_var", bearer, "http_headers", s.Headers, "env_http_headers", fromVariables,
	), err
}

// soleVariable returns the name in a text that is ${NAME} and nothing else.
func soleVariable(text string) (string, bool) {
	found, _ := agents.Variables(text)
	if len(found) != 1 || text != "${"+found[0].Name+"}" {
		return "", false
	}
	return found[0].Name, true
}

func (plugin) ReadServer(entry []byte) (agents.MCPServer, []string) {
	e := gjson.ParseBytes(entry)
	s, _ := agents.MCPServer{
		Command: e.Get("command").Str, Args: kit.Texts(e.Get("args")), Env: kit.TextsByName(e.Get("env")),
		URL: e.Get("url").Str, Headers: kit.TextsByName(e.Get("http_headers")),
	}.MapTexts(kit.Spelling{}.Read)
	set := func(texts *map[string]string, name, text string) {
		if *texts == nil {
			*texts = map[string]string{}
		}
		(*texts)[name] = text
	}
	for _, name := range kit.Texts(e.Get("env_vars")) {
		set(&s.Env, name, "${"+name+"}")
	}
	for name, variable := range kit.TextsByName(e.Get("env_http_headers")) {
		set(&s.Headers, name, "${"+variable+"}")
	}
	if variable := e.Get("bearer_token_env_var").Str; variable != "" {
		set(&s.Headers, "Authorization", "Bearer ${"+variable+"}")
	}
	return s, kit.OtherKeys(e, "command", "args", "env", "env_vars", "url", "http_headers", "env_http_headers", "bearer_token_env_var")
}

// PermissionList returns a file of our own: Codex loads every one in the folder.
func (p plugin) PermissionList(h agents.Host, scope agents.Scope, d agents.Decision) (agents.Location, error) {
	if scope != agents.User && scope != agents.Project {
		return agents.Location{}, fmt.Errorf("it reads no rules in the %s scope", scope)
	}
	if d == agents.Allow {
		return agents.Location{}, errors.New("a rule that allows a command also runs it outside the sandbox")
	}
	hooks, _ := p.File(h, scope)
	return agents.Location{File: filepath.Join(filepath.Dir(hooks), "rules", "vanzik.rules"), Lines: true}, nil
}

func (p plugin) RuleFiles(h agents.Host, scope agents.Scope) []string {
	own, err := p.PermissionList(h, scope, agents.Deny)
	if err != nil {
		return nil
	}
	return kit.FilesIn(filepath.Dir(own.File), ".rules")
}

func ruleDecision(d agents.Decision) string {
	if d == agents.Deny {
		return "forbidden"
	}
	return "prompt"
}

func (plugin) PermissionItems(_ agents.Scope, p agents.Permission) ([][]byte, error) {
	if p.Action != agents.RunShell {
		return nil, errors.New("its rules are about shell commands only")
	}
	words, err := kit.Words(p)
	// Plain words hold nothing that a string would have to escape.
	return [][]byte{fmt.Appendf(nil, `prefix_rule(pattern=["%s"], decision=%q)`, strings.Join(words, `", "`), ruleDecision(p.Decision))}, err
}

var prefixRule = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^prefix_rule\(pattern ?= ?(\[.*\]), decision ?= ?"(\w+)"\)$`)
})

func (plugin) ReadPermission(_ agents.Scope, d agents.Decision, item []byte) (agents.Permission, bool) {
	var words []string
	m := prefixRule().FindSubmatch(item)
	if m == nil || string(m[2]) != ruleDecision(d) || json.Unmarshal(m[1], &words) != nil {
		return agents.Permission{}, false
	}
	p := agents.Permission{Decision: d, Action: agents.RunShell, Target: strings.Join(words, " ")}
	return p, slices.Equal(strings.Fields(p.Target), words)
}
