//go:build e2e

package dashboard_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/server/api"
)

func call(agent, session, project, command string) engine.Request {
	req := engine.Request{Scope: "shell", Command: command, AgentID: agent, SessionID: session, Meta: map[string]string{
		"cwd": "/srv/" + project, "home": "/srv", "rules_of": "claude-code",
	}}
	if path, ok := strings.CutPrefix(command, "read "); ok {
		req.Scope, req.Action, req.Command, req.Path = "filesystem", "read", "", path
	}
	return req
}

// workday fills the log with 20 hours of calls, judged by the starter policy,
// and returns how many were denied.
func (d *desk) workday() (denied int) {
	policy, err := engine.Load("starter", configs.Starter())
	testkit.Must(d.t, err)
	usual := []string{"go test ./...", "git status", "npm run build", "read src/cart.ts", "read go.mod", "rg -n TODO src", "git diff --stat"}
	rare := []string{"rm -rf node_modules", "git push --force", "read .env", "cat ~/.ssh/id_ed25519", "sudo apt install jq", "read ~/.aws/config"}
	random := rand.New(rand.NewPCG(1, 2))
	for hour := range 20 {
		records := make([]api.Record, 30+random.IntN(60)+40*(hour%7))
		for i := range records {
			commands := usual
			if random.IntN(9) == 0 {
				commands = rare
			}
			n := hour / 4
			req := call([]string{"claude-code", "codex", "gemini-cli"}[n%3], fmt.Sprintf("%08x", 0x7c41e9a3*uint32(n+1)),
				[]string{"storefront", "billing-api"}[n%2], commands[random.IntN(len(commands))])
			if hour%4 > 1 && i%3 == 0 {
				req.SessionID, req.ParentSessionID = fmt.Sprint(req.SessionID, "/task-", hour%4-1), req.SessionID
			}
			at := time.Now().Add(time.Duration(hour-20)*time.Hour + time.Duration(i)*time.Hour/time.Duration(len(records)))
			records[i] = api.Record{Timestamp: at, Request: req, Result: policy.Decide(req, engine.Env{})}
			if records[i].Result.Decision == engine.Deny {
				denied++
			}
		}
		testkit.Must(d.t, d.api.Record(d.t.Context(), records))
	}
	return denied
}

func TestPagesEmptyAndBusy(t *testing.T) {
	d := newDesk(t)
	for i, advice := range []string{"Nothing is waiting", "No calls yet", "No sessions yet", "No verdicts in this period"} {
		d.Press(fmt.Sprint(i + 1))
		d.WaitText(".empty", advice)
		d.Inspect(fmt.Sprint("empty-", i+1))
	}

	d.WaitText(".tile.deny b", fmt.Sprint(d.workday()))
	d.WaitText(".rule", "allow:shell:")
	d.Inspect("charts")
	d.Click(".tile.deny")
	d.Wait(`document.querySelector(".record .deny") && !document.querySelector(".record .allow")`)

	d.Press("3")
	d.WaitText(".session", "task-2")
	d.Inspect("sessions")
	d.Click(".session .name")
	d.WaitText(".record.child", "task-2")
	d.Wait(`document.querySelectorAll(".session").length === 3`)
	d.Inspect("timeline")

	d.home.MustRun("deny", d.check(call("codex", "6d498f2f", "billing-api", "git reset --hard origin/main")).ApprovalID)
	d.home.MustRun("approve", d.check(call("claude-code", "f107a58c", "storefront", "rm -rf dist")).ApprovalID)
	d.check(call("claude-code", "f107a58c", "storefront", "npm test && git push --force origin checkout-v2 && sudo systemctl restart shop"))
	d.check(call("codex", "6d498f2f", "billing-api", "read /srv/billing-api/.env.production"))
	d.Press("1")
	d.waiting(2)
	d.WaitText(".record", "rm -rf dist")
	d.Wait(`document.getAnimations().length === 0`)
	d.Inspect("approvals")

	// The feed is live, but holds still while a row is open.
	d.Press("2")
	d.WaitText("h1", "Activity")
	d.Click(".record:nth-child(2) summary")
	d.WaitText(".opened", "Rule")
	d.Inspect("activity")
	d.check(call("codex", "6d498f2f", "billing-api", "echo needle"))
	d.Click(".newer:not([hidden])")
	d.WaitText(".record", "echo needle")
	d.Click(".records ~ button")
	d.Wait(`document.querySelectorAll(".record").length === 200`)
	d.Press("/needl")
	d.Wait(`document.querySelectorAll(".record").length === 1 && location.hash === "#/activity?q=needl"`)
	d.check(call("codex", "6d498f2f", "billing-api", "echo needles"))
	d.WaitText(".record", "echo needles")
	d.Type("[name=agent_id]", "cursor")
	d.WaitText(".empty", "No record matches")
}

func TestPolicyPage(t *testing.T) {
	d := newDesk(t)
	d.Press("5")
	d.WaitText(".source", "scope: shell")
	d.home.Write(".vanzik/policy.yaml", "version: \"1\"\nrulez: []\n")
	d.WaitText("main .notice", "policy.yaml:2")
	d.WaitText("#broken", "error")
	d.Inspect("policy-broken")
	d.home.Write(".vanzik/policy.yaml", "version: \"1\"\nname: mended\nrules: [{scope: shell, allow: [{pattern: ls}]}]\n")
	d.WaitText(".source", "name: mended")
	d.Wait(`document.querySelector("#broken").hidden`)
	d.Type("[name=target]", "ls\r")
	d.WaitText(".source .hit", "pattern: ls")
}
