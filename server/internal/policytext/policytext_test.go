package policytext

import (
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
)

func TestSecretsGoAndRulesStay(t *testing.T) {
	const (
		head    = "version: \"1\"\n"
		secrets = "notifications:\n  # old: https://example.com/SECRET\n  on_deny: [{type: slack, url: \"https://example.com/SECRET\"}]\n"
		rules   = "rules: [{scope: shell, deny: [{pattern: mkfs}]}]\n"
	)
	for text, line := range map[string]int{
		head + rules:           2,
		head + rules + secrets: 2,
		head + secrets + rules: 5,
		"\uFEFF" + secrets + head + strings.TrimSpace(rules):                           5,
		strings.ReplaceAll(head+secrets+rules, "\n", "\r\n"):                           5,
		strings.ReplaceAll(head+secrets+rules, "\n", "\r"):                             0,
		head + strings.Replace(secrets, "slack", "&t slack", 1) + "name: *t\n" + rules: 0,
		`{"version": "1", "notifications": {"on_deny": [{"type": "slack", "url": "https://example.com/SECRET"}]}, "rules": [{"scope": "shell", "deny": [{"pattern": "mkfs"}]}]}`: 0,
	} {
		public, err := WithoutNotifications(text)
		testkit.Must(t, err)
		policy, err := engine.Load("policy", []byte(public))
		testkit.Must(t, err)
		piece := policy.Explain(engine.Request{Scope: "shell", Command: "mkfs"}, engine.Env{}).Pieces[0]
		if strings.Contains(public, "SECRET") || piece.Rule != "deny:shell:mkfs" || line > 0 && piece.Line != line {
			t.Errorf("%q became %q, which decides %+v", text, public, piece)
		}
	}
}
