package manifest

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/settings/feature"
)

const sample = `version: 1
agents: [claude-code, codex]
fail_mode: closed # for everyone
code_guard: true
hooks:
  - event: after-tool
    tools: edit
    command: |
      make fmt
    timeout: 90
    agents: [codex]
accept:
  - {rule: mcp-server, file: .mcp.json, reason: our own}
`

func TestParse(t *testing.T) {
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"), strings.TrimSpace(sample), sample + "---\n"} {
		m, err := Parse("m.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		wantHook := Hook{feature.TeamHook{Event: "after-tool", Tools: agents.EditTools, Command: "make fmt", Timeout: 90 * time.Second}, feature.Audience{"codex"}, 6}
		if m.Scope != agents.Project || m.FailMode != hookargs.FailClosed || !reflect.DeepEqual(m.Hooks, []Hook{wantHook}) || m.Accept[0].Reason != "our own" {
			t.Errorf("read as %+v", m)
		}
		if claude, codex := len(m.HooksFor(m.Agents[0])), len(m.HooksFor(m.Agents[1])); claude != 0 || codex != 1 || !m.Own[feature.CodeGuard] {
			t.Errorf("%d and %d hooks are declared", claude, codex)
		}
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "m.yaml:1: the manifest is empty",
		"scope: user":                   `m.yaml:1: the key "agents" is missing`,
		"agents: [codex]\nscope: local": "m.yaml:2: Codex has no local scope",
		"agents: []\nfail_mode:":        "m.yaml:2: the value is empty",
		"agents: [claude-code]\nhooks: [{event: PreCompct, command: x}]":                           `m.yaml:2: unknown event "PreCompct"; did you mean "PreCompact"?`,
		"agents: []\nhooks: [{event: stop, tools: edit, command: x}]":                              "m.yaml:2: the stop event is not about tools",
		"agents: []\nhooks: [{event: stop, command: x, timeout: 30000}]":                           "m.yaml:2: the timeout 30000 could be seconds or milliseconds",
		"agents: []\nhooks:\n- {event: stop, command: x}\n- {event: stop, command: x, timeout: 5}": "m.yaml:4: line 3 declares this hook already",
		"agents: codex":                                                           "m.yaml:1: this must be a list",
		"agents:\n  - codx":                                                       `m.yaml:2: unknown agent "codx"; did you mean "codex"?`,
		"agents: []\nagents: [codex]":                                             `m.yaml:2: "agents" is already set on line 1`,
		"agents: []\nversion: 2":                                                  "m.yaml:2: this Vanzik reads version 1",
		"agents: []\ncode_guard: maybe":                                           "m.yaml:2: this must be true or false",
		"agents:\n\t- codex":                                                      "m.yaml:2: not valid YAML",
		"agents: []\n---\nagents: []":                                             "m.yaml:2: a second YAML document",
		"agents: []\naccept: [{rule: x}]":                                         `m.yaml:2: the key "reason" is missing`,
		"agents: []\nhooks: [{event: stop}]":                                      `m.yaml:2: the key "command" is missing`,
		"agents: []\nhooks:\n- {event: stop, command: x, timeout: -1}":            "m.yaml:3: the timeout",
		"agents: []\nhooks:\n- event: stop\n  command: ! grep x":                  "m.yaml:4: YAML drops a leading `!`",
		"agents: [codex]\nhooks:\n- {event: stop, command: x, agents: [copilot]}": `m.yaml:3: unknown agent "copilot"`,
	} {
		if _, err := Parse("m.yaml", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte("agents: &a [*a]"))
	f.Add([]byte(everything))
	f.Add([]byte("agents: [codex]\nsettings: {codex: &a {b: *a}}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse("m.yaml", data)
		if fault, ok := errors.AsType[*Error](err); err != nil && (!ok || fault.Line < 1) {
			t.Fatalf("a fault without a line: %v", err)
		} else if err == nil {
			for _, agent := range m.Agents {
				m.Render(feature.Target{Agent: agent, Scope: m.Scope})
			}
		}
	})
}

func TestAManifestOfRulesAloneNamesNoAgents(t *testing.T) {
	m, err := Parse("m.yaml", []byte("version: 1\npolicy:\n  anything: [at, all]\n"))
	if err != nil || len(m.Agents) != 0 {
		t.Errorf("got %+v, %v", m, err)
	}
}
