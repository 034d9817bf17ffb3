//go:build e2e && unix

package team

import (
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/browser"
)

const policy = `version: "1"
agents:
  claude-code:
    override_mode: replace
    override:
      - scope: shell
        deny: [{pattern: "terraform *"}]
        require_approval: [{pattern: "make clean"}, {pattern: "make deploy", second_person: true}]
        allow: [{pattern: "*"}]
      - {scope: filesystem, deny: [{paths: ["~/.ssh/**"]}], allow: [{paths: ["/**"]}]}
`

// hook starts Claude Code's hook for a command, which is never run.
func hook(h *testkit.Home, command string) testkit.Process {
	const payload = `{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": %q, "tool_name": "Bash", "tool_input": {"command": %q}}`
	return h.Start(fmt.Sprintf(payload, h.Project, command), "hook", "claude-code")
}

// startProvider returns the issuer of a real provider. It is on another site than Vanzik, as a company's is.
func startProvider(t *testing.T, vanzik string) string {
	port := strconv.Itoa(testkit.FreePort(t))
	cmd := exec.Command(harness.Node(t), "testdata/provider.mjs", harness.Module(t, "oidc-provider/lib/index.js"), port, vanzik)
	cmd.Env = []string{"HOME=" + t.TempDir()}
	testkit.Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	testkit.Eventually(t, "the provider listens", func() bool {
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && conn.Close() == nil
	})
	return "http://localhost:" + port
}

func signIn(t *testing.T, address, name string) *browser.Page {
	page := browser.Open(t, address)
	page.Wait(`!document.querySelector("#single-sign-on").hidden`)
	page.Inspect("sign-in")
	page.Click("#single-sign-on")
	page.Type("[name=login]", name)
	page.Type("[name=password]", "any")
	page.Click("button[type=submit]")
	page.Click("form:has([value=consent]) button[type=submit]")
	page.WaitText("#connection", "Live")
	return page
}

func TestSingleSignOn(t *testing.T) {
	t.Parallel()
	team, laptop := testkit.NewHome(t), testkit.NewHome(t)
	port := strconv.Itoa(testkit.FreePort(t))
	address := "http://127.0.0.1:" + port
	team.StartServer("--port", port, "--url", address, "--oidc-issuer", startProvider(t, address), "--oidc-client-id", "vanzik",
		"--oidc-client-secret-file", team.Write("secret", "the-secret\n"), "--oidc-role", "payments-leads=payments:approver")
	team.MustRun("tenants", "add", "payments", "--policy", team.Write("payments.yaml", policy))
	team.Env = append(team.Env, "VANZIK_TENANT_ID=payments")
	team.MustRun("policy", "trial", team.Write("candidate.yaml", strings.Replace(policy, "terraform *", "npm *", 1)))
	team.MustRun("keys", "add", "spare-laptop")
	laptop.NoServer()
	laptop.MustRun("setup", "--no-service", "--agent", "claude-code", "--server", address, "--invite", team.MustRun("invites", "add", "--person", "dev@example.com").Stdout)
	hook(laptop, "npm test").Wait()
	approve := func(page *browser.Page, command string) {
		page.WaitText(".approval", command)
		page.Wait(`!document.querySelector("[aria-disabled], [aria-busy]")`)
		page.Click(".approval footer button.primary")
	}
	released := func(held testkit.Process) {
		if r := held.Wait(); r != (testkit.Result{}) {
			t.Errorf("the hook objects: %+v", r)
		}
	}

	held := hook(laptop, "make clean")
	page := address + "/dashboard?tenant=payments"
	member := signIn(t, page+"#/approvals/"+team.Pending(1)[0], "dev")
	member.Wait(`location.hash.startsWith("#/approvals/ap_") && document.querySelector("#app").dataset.role === "member"`)
	approve(member, "make clean")
	released(held)

	held = hook(laptop, "make deploy")
	member.Go(page + "#/approvals")
	approve(member, "needs a second person")
	member.WaitText("body", "this call is your own")
	lead := signIn(t, page, "lead")
	approve(lead, "make deploy")
	released(held)
	if log := team.MustRun("audit", "--person", "dev@example.com").Stdout; !strings.Contains(log, "Approved by dev@example.com") || !strings.Contains(log, "Approved by lead@example.com") {
		t.Errorf("the log does not say who answered:\n%s", log)
	}

	lead.Click("#fleet")
	lead.WaitText(".laptop", "dev@example.com")
	lead.WaitText(".laptop .badge.allow", "claude-code")
	lead.Inspect("fleet")
	lead.Click(`.tabs a[href="#/fleet?show=quiet"]`)
	lead.WaitText(".laptop", "never seen")
	lead.Click(`nav a[href="#/policy"]`)
	lead.WaitText(".trial", "npm test")
	lead.Inspect("trial")
	team.MustRun("policy", "promote")
	lead.WaitText(".history", "promoted from a trial")
	lead.Inspect("history")
}
