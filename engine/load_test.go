package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestLoadErrors(t *testing.T) {
	rule := func(scope, list, text string) string {
		return fmt.Sprintf("rules:\n  - scope: %s\n    %s:\n      - %s\n", scope, list, text)
	}
	for text, want := range map[string]string{
		"":                                   "p.yaml: the policy is empty",
		"- a":                                ":1: the policy must be a mapping",
		"name: a\nrule: []":                  `:2: unknown key "rule" in the policy; did you mean "rules"?`,
		"name: a\nname: b":                   `:2: "name" is already set on line 1`,
		"rules: [&a {scope: shell, <<: *a}]": "merges too many mappings",
		"version: 2":                         `:1: unknown version "2"`,
		"name: a\n---\nname: b":              ":2: a second YAML document",
		"rules:\n\t- scope: shell":           ":2: not valid YAML: found character that cannot start any token; indent with spaces",
		"name: a\ndescription: caf\xe9\n":    ":2: not valid YAML",
		"```yaml\nname: a\n```":              "remove the Markdown fence",
		"name:\u00a0a\nrules: []":            "no-break space",
		"rules: [{scope: shel, deny: [{command: a}]}]": `did you mean "shell"?`,
		"rules:\n  - allow: []":                        ":2: an entry of rules has no scope",
		"rules:\n  - scope: filesytem":                 `:2: unknown scope "filesytem"; did you mean "filesystem"?`,
		"rules:\n  - scope: Shell":                     `did you mean "shell"?`,
		"rules:\n  scope: shell":                       ":2: rules must be a list",
		"agents:\n  a: {override_mode: repace}":        `:2: unknown override_mode "repace"; did you mean "replace"?`,

		"rules: [{scope: shell, rate_limit: {max_requests: 0, window: 1m}}]": `max_requests is "0"`,
		"rules: [{scope: shell, rate_limit: {max_requests: 1, window: 60}}]": `window is "60"`,
		"rules: [{scope: shell, limits: {max_per_action: 1}}]":               "limits do nothing in scope shell",
		`rules: [{scope: cost, limits: {max_per_action: "1,5"}}]`:            `max_per_action is "1,5"`,
		"notifications: {on_deny: [{type: slak, url: 'https://a'}]}":         `did you mean "slack"?`,
		"notifications: {on_deny: [{type: webhook}]}":                        "needs one address",
		"notifications: {on_deny: [{type: webhook, url: a.example}]}":        "url is not a web address",
		"tool_scope_map: [{pattern: a}]":                                     "has no scope",

		rule("shell", "deny", "pattern: *foo"):                                  ":4: not valid YAML: unknown anchor 'foo' referenced; put a value that starts with * or & in quotes",
		rule("shell", "deny", "message: no"):                                    ":4: this rule has nothing to match",
		rule("shell", "deny", "rm -rf"):                                         ":4: a rule must be a mapping",
		rule("shell", "deny", "pattern:"):                                       ":4: pattern is empty",
		rule("shell", "deny", "paths: [a]"):                                     ":4: paths can never match in scope shell",
		rule("shell", "deny", "command: git push"):                              `:4: command "git push" can never match`,
		rule("shell", "deny", "{command: rm, flags: ['-r -f']}"):                ":4: flag",
		rule("shell", "deny", "{command: rm, unless: {}}"):                      ":4: this exception is empty",
		rule("shell", "allow", "pattern: ls * | wc"):                            ":4: this pattern can never match",
		rule("shell", "allow", "{pattern: a, conditions: [{time_window: 1m}]}"): ":4: a condition has no require_prior",
		rule("filesystem", "deny", "pattern: '*.pem'"):                          ":4: pattern can never match in scope filesystem; this scope matches by paths",
		rule("filesystem", "deny", "action: wirte"):                             `did you mean "write"?`,
		rule("filesystem", "deny", "paths: []"):                                 ":4: paths is an empty list",
		rule("filesystem", "deny", "paths: ['a[']"):                             ":4: path",
		rule("filesystem", "deny", "paths: [$HOME/a]"):                          "write ~ for the home folder",
		rule("network", "deny", "domain: https://example.com/"):                 "give the host's name alone",
		rule("network", "deny", "domain: example.com:443"):                      "give the host's name alone",
	} {
		_, err := Load("p.yaml", []byte(text))
		if _, typed := errors.AsType[*Error](err); !typed || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q:\n got %v\nwant one error with %s", text, err, want)
		}
	}
}

func TestLoadReportsEveryFault(t *testing.T) {
	_, err := Load("p.yaml", []byte("title: a\nrules:\n  - scope: shell\n    alow: []\n"))
	if err == nil || !strings.Contains(err.Error(), "p.yaml:1:") || !strings.Contains(err.Error(), "p.yaml:4:") {
		t.Errorf("got %v", err)
	}
}

func TestAProjectKeepsNoFaultyRule(t *testing.T) {
	text := "policy:\n  rules:\n    - scope: shell\n      deny:\n        - {command: deploy}\n        - &slip {comand: make}\n        - *slip\n"
	project, err := LoadProject("p.yaml", []byte(text+strings.Repeat("        - {command: git, arg: [push]}\n", 30)))
	if rules := project.Rules(); err == nil || len(rules) != 1 {
		t.Errorf("kept %v (%v)", rules, err)
	}
}

func TestLoadAsSaved(t *testing.T) {
	const clean = "version: 1\nrules:\n  - &base\n    scope: shell\n    allow: [{pattern: ls}]\nagents:\n  a:\n    override: [{<<: *base}]\n"
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "---\n" + clean + "---\n", strings.TrimSpace(clean)} {
		p, err := Load("p.yaml", []byte(text))
		if err != nil || p.Decide(Request{Scope: ScopeShell, AgentID: "a", Command: "ls"}, Env{}).Decision != Allow {
			t.Errorf("%q: ls is not allowed (%v)", text, err)
		}
	}
}

func TestLoadRefusesAliasBombs(t *testing.T) {
	many := func(item string) string { return strings.Repeat(item+", ", 200) }
	text := "rules: &s [&e {scope: shell, deny: [&r {args: [" + many("a") + "]}, " + many("*r") + "]}, " + many("*e") + "]"
	if _, err := Load("p.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), "expands to more than") {
		t.Errorf("got %v", err)
	}
}

func TestSchemaHasTheLoadersKeys(t *testing.T) {
	type object struct {
		Properties  map[string]any
		Definitions map[string]object
	}
	var root object
	if err := json.Unmarshal([]byte(Schema()), &root); err != nil {
		t.Fatal(err)
	}
	root.Definitions["policy"] = root
	for name, keys := range map[string][]string{
		"policy": policyKeys, "scope": scopeKeys, "agent": agentKeys, "rateLimit": rateKeys, "limits": costKeys,
		"notifications": notificationKeys, "notifier": notifierKeys, "toolScope": toolScopeKeys,
		"rule": ruleKeys, "exception": matcherKeys, "condition": conditionKeys, "allAgents": userKeys, "allowance": exceptionKeys,
	} {
		got, want := slices.Sorted(maps.Keys(root.Definitions[name].Properties)), slices.Sorted(slices.Values(keys))
		if !slices.Equal(got, want) {
			t.Errorf("%s: the schema has %v, the loader %v", name, got, want)
		}
	}
}
