package upgrade_test

import (
	"os"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/policy/upgrade"
	"github.com/vanzik/vanzik/internal/testkit"
)

// released returns the policy of version 0.1 with the blocks of Claude Code and Cursor, edited
// by pairs of old and new text. An edit changes the first block, or else the base rules.
func released(t *testing.T, edits ...string) string {
	data, err := os.ReadFile(testkit.Repo(t, "testdata", "compat", "0.1", "home", ".vanzik", "policy.yaml"))
	testkit.Must(t, err)
	text, _, _ := strings.Cut(string(data), "  # Gemini CLI may")
	for i := 0; i < len(edits); i += 2 {
		at := strings.Index(text, "\nagents:\n")
		if !strings.Contains(text[at:], edits[i]) {
			at = 0
		}
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("the policy has no %q", edits[i])
		}
		text = text[:at] + strings.Replace(text[at:], edits[i], edits[i+1], 1)
	}
	return text
}

const sudoRule = "          - {id: sudo, command: \"sudo|sudoedit|doas|pkexec|run0|su\", message: Runs as another user}\n"

func TestUpgradeKeepsEditsAndComments(t *testing.T) {
	edited := released(t,
		sudoRule, "          # No sudo here.\n          - {command: deploy} # Ask Ops.\n",
		"message: Changes the system's own files\n", "message: Changes the system's own files\n            unless: {paths: [\"/usr/src/**\"]}\n",
		"          - id: dotenv\n", "          - id: dotenv # Keep this.\n",
		"  claude-code:\n", "  claude-code: # My favourite.\n",
		"      - {id: python,", "      - {id: mine, command: launch}\n      - {id: python,",
	)
	for name, text := range map[string]string{
		"plain":        edited,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(edited, "\n", "\r\n"),
		"no final EOL": strings.TrimSpace(edited),
		"an alias":     strings.Replace(edited, "  cursor:\n", "  cursor: &same\n", 1) + "  mine: *same\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, err := upgrade.Upgrade("p.yaml", []byte(text))
			testkit.Must(t, err)
			for _, kept := range []string{"# No sudo here.", "- {command: deploy} # Ask Ops.", "# Keep this.", "# My favourite.", "# Vanzik's policy."} {
				if !strings.Contains(string(got.Text), kept) {
					t.Errorf("%q is lost:\n%s", kept, got.Text)
				}
			}
			if lines := strings.Count(string(got.Text), "\n"); lines > 150 || len(got.Notes) != 3 {
				t.Errorf("%d lines, and the notes %q", lines, got.Notes)
			}
			p, err := engine.Load("p.yaml", got.Text)
			testkit.Must(t, err)
			for command, want := range map[string][2]engine.Verdict{
				"sudo ls":           {engine.Allow, engine.RequireApproval},
				"deploy":            {engine.RequireApproval, engine.Allow},
				"touch /usr/src/a":  {engine.Allow, engine.Deny},
				"touch /usr/bin/a":  {engine.Deny, engine.Deny},
				"launch":            {engine.RequireApproval, engine.RequireApproval},
				"terraform destroy": {engine.RequireApproval, engine.RequireApproval},
				"python3 a.py":      {engine.Allow, engine.Allow},
			} {
				for i, agent := range []string{"claude-code", "cursor"} {
					if d := p.Decide(engine.Request{Scope: engine.ScopeShell, AgentID: agent, Command: command}, engine.Env{}); d.Decision != want[i] {
						t.Errorf("%s, %s: got %s, want %s", agent, command, d.MatchedRule, want[i])
					}
				}
			}
			if again, err := upgrade.Upgrade("p.yaml", got.Text); err != nil || string(again.Text) != string(got.Text) {
				t.Errorf("a second upgrade changed something (%v)", err)
			}
		})
	}
}

func TestUpgradeKeepsANarrowAllowListAndOtherScopes(t *testing.T) {
	got, err := upgrade.Upgrade("p.yaml", []byte(released(t,
		"          - pattern: \"*\"\n", "          - command: ls\n",
		"      - scope: network\n", "      - {scope: mcp_tool, allow: [{pattern: \"db:*\"}]}\n      - scope: network\n",
	)))
	testkit.Must(t, err)
	p, err := engine.Load("p.yaml", got.Text)
	testkit.Must(t, err)
	for _, c := range [][3]string{{"shell", "ls", "ALLOW"}, {"shell", "make", "DENY"}, {"mcp_tool", "db:delete", "ALLOW"}, {"mcp_tool", "web:get", "DENY"}} {
		if d := p.Decide(engine.Request{Scope: c[0], Command: c[1], AgentID: "claude-code"}, engine.Env{}); string(d.Decision) != c[2] {
			t.Errorf("%v: got %s", c, d.MatchedRule)
		}
	}
}

func TestUpgradeSaysWhyNot(t *testing.T) {
	for why, text := range map[string]string{
		"merged with the base rules":    released(t, "override_mode: replace", "override_mode: merge"),
		"no allow list for scope shell": released(t, "        allow:\n          - pattern: \"*\"\n", ""),
		"aliases":                       released(t, "    override:\n", "    override: &rules\n") + "  mine: {override: *rules}\n",
	} {
		if got, err := upgrade.Upgrade("p.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), why) || got.Text != nil {
			t.Errorf("want a refusal that says %q, got %v", why, err)
		}
	}
}
