package manifest

import (
	"strings"
	"testing"
)

const everything = `agents: [claude-code, codex, gemini-cli, cursor]
mcp_servers:
  docs:
    url: https://mcp.example.com/mcp
    headers: {Authorization: "Bearer ${DOCS_TOKEN}"}
  db:
    command: npx
    args: [-y, db-server@2]
    env: {DB_URL: "${DB_URL}"}
    agents: [claude-code, codex]
permissions:
  allow: [{shell: npm test}]
  ask: [{shell: git push}]
  deny: [{read: "secrets/**"}]
settings:
  claude-code: {sandbox: {enabled: true}}
  codex: {approval_policy: on-request, mcp_servers: {db: {startup_timeout_sec: 20}}}
`

func TestFaultsInValues(t *testing.T) {
	const secret = "ghp" + "_h3Kq9XvB2mT7wLp4Zr8NcY5dF6gJ1sAe0UoI"
	for text, want := range map[string]string{
		"mcp_servers:\n  a:\n    command: a\n    env:\n      X: " + secret:     "6: this value looks like a secret; put it in an environment variable",
		"mcp_servers:\n  a: {command: a, env: {DB_PASSWORD: hunter2}}":         "3: this value looks like a secret",
		"mcp_servers:\n  a: {command: a, args: [--api-key, abc123]}":           "3: this value looks like a secret",
		"mcp_servers:\n  a: {command: a, args: [--token=abc123]}":              "3: this value looks like a secret",
		"mcp_servers:\n  a: {command: a, env: {A: '${A:-" + secret + "}'}}":    "3: this value looks like a secret",
		"mcp_servers:\n  a: {url: 'https://a.test/?key=" + secret + "'}":       "3: this value looks like a secret",
		"settings:\n  claude-code: {env: {A: " + secret + "}}":                 "3: this value looks like a secret",
		"permissions:\n  allow: [{shell: gh auth " + secret + "}]":             "3: this permission holds what looks like a secret",
		"mcp_servers:\n  a: {command: a, env: {A: $A}}":                        "3: only some agents expand $A; write ${A}",
		"mcp_servers:\n  a: {command: a, env: {A: '${env:A}'}}":                "3: `${` starts no variable",
		"mcp_servers:\n  a: {comand: a}":                                       `3: unknown key "comand"; did you mean "command"?`,
		"mcp_servers:\n  a: {command: a, url: 'https://a.test'}":               "3: a server needs either",
		"mcp_servers:\n  a: {command: npx -y a}":                               "3: the `command` is more than a program",
		"mcp_servers:\n  a: {command: a}\n  b: {name: a, command: b}":          `4: line 3 declares the server "a"`,
		"permissions:\n  allow: [npm test]":                                    "3: a permission says what it is about",
		"permissions:\n  block: []":                                            `3: unknown key "block"`,
		"permissions:\n  deny: [{fetch: 'https://a.test/x'}]":                  "3: `fetch` takes a host's name",
		"permissions:\n  deny: [{read: a, edit: a}]":                           "3: this permission is about both read and edit",
		"permissions:\n  allow: [{native: WebSearch}]":                         "3: a `native` rule is in one agent's words",
		"settings:\n  cursor: {a: 1}":                                          "3: these are settings for cursor",
		"settings:\n  claude-code: {sandbox.enabled: true}":                    `3: "sandbox.enabled" would be one key`,
		"settings:\n  claude-code: {permissions: {allow: [Bash]}}":             "3: `permissions.allow` is not declared under `settings`; use `permissions`",
		"settings:\n  claude-code: {hooks: null}":                              "3: `hooks` is not declared under `settings`",
		"settings:\n  claude-code: {a: 010}":                                   "3: 010 is no plain number",
		"settings:\n  codex: {mcp_servers: {a: {enabled: false}}}":             `3: this is an option of the server "a"`,
		"hooks:\n- {event: before-tool, command: a, tools: edit, matcher: Ed}": "3: `matcher` stands in for `tools`",
	} {
		_, err := Parse("m.yaml", []byte("agents: [claude-code, codex]\n"+text))
		if err == nil || !strings.HasPrefix(err.Error(), "m.yaml:"+want) || strings.Contains(err.Error(), secret) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestEveryUnknownKeyIsNamed(t *testing.T) {
	_, err := Parse("m.yaml", []byte("agents: [codex]\nfirewal: true\nmcpServers: {}\nhooks: [{event: stop, command: a, timout: 1}]"))
	if err == nil || strings.Count(err.Error(), "unknown key") != 3 {
		t.Errorf("got %v", err)
	}
}
