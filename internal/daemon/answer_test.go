package daemon_test

import (
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
)

func TestAnsweringWithoutAnID(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	check := func(command string) engine.Decision {
		d, err := n.api.Check(t.Context(), engine.Request{
			Scope: "shell", Command: command, AgentID: "claude-code", SessionID: "s", Meta: map[string]string{"cwd": n.Project},
		})
		testkit.Must(t, err)
		return d
	}
	says := func(exit int, want string, args ...string) {
		t.Helper()
		if r := n.Run(args...); r.Exit != exit || !strings.Contains(r.Stdout+r.Stderr, want) {
			t.Errorf("vanzik %v: %+v, want %q", args, r, want)
		}
	}
	says(1, "no call is waiting", "approve")
	first, second := check("sudo one && git push --force"), check("sudo two")
	says(1, "2 calls are waiting", "approve")
	says(0, "Denied", "deny", second.ApprovalID)
	says(0, "matched  git push --force", "approve", "--session")
	says(0, first.ApprovalID, "approvals", "grants")
	says(0, "held again", "approvals", "revoke", first.ApprovalID)

	if d := check("sudo one && git push --force"); d.Decision != engine.RequireApproval {
		t.Errorf("after the revocation: %+v", d)
	}
	says(0, "│ shell  git push --force", "approve", "--always")
	if d := check("git push --force"); d.Decision != engine.Allow {
		t.Errorf("after the exception: %+v", d)
	}
	says(0, "sudo two", "audit", "--outcome", "denied", "--limit", "0")
}
