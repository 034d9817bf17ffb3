package policytest_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/policy/policytest"
	"github.com/vanzik/vanzik/internal/testkit"
)

func TestReplay(t *testing.T) {
	h := testkit.NewHome(t)
	h.StartServer()
	call := func(command string) testkit.Process {
		return h.Start(fmt.Sprintf(`{"tool_name": "Bash", "cwd": "/p", "tool_input": {"command": %q}}`, command), "hook", "claude-code")
	}
	for _, command := range []string{"ls", "make deploy", "cat ~/.ssh/config"} {
		call(command).Wait()
	}
	held := call("git push -f")
	h.MustRun("approve", h.Pending(1)[0])
	held.Wait()

	same := h.MustRun("replay", "--policy", h.Write("same.yaml", string(configs.Starter())))
	if same.Stdout != "" || !strings.Contains(same.Stderr, "0 of 4") {
		t.Errorf("the policy in force changes something: %+v", same)
	}

	stricter := h.Write("new.yaml", `rules:
  - {scope: shell, deny: [{pattern: "make *"}], allow: [{pattern: "*"}]}
  - {scope: filesystem, deny: [{paths: ["~/.ssh/**"]}]}
`)
	var got policytest.Replayed
	testkit.Must(t, json.Unmarshal([]byte(h.MustRun("replay", "--json", "--policy", stricter).Stdout), &got))
	if len(got.Changes) != 2 || got.Changes[0].After.MatchedRule != "deny:shell:make *" ||
		got.Changes[1].Before.Decision != engine.RequireApproval || got.Changes[1].After.Decision != engine.Allow {
		t.Errorf("got %+v", got)
	}
	if text := h.MustRun("replay", "--policy", stricter).Stdout; !strings.Contains(text, "ALLOW -> DENY") || !strings.Contains(text, "make deploy") {
		t.Errorf("got %s", text)
	}
}
