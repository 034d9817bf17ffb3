//go:build e2e && unix

package team

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
)

// manual runs the shell blocks of docs/team-server.md. It changes nothing in
// them but the names of machines and of the database, and the invite.
type manual struct {
	t     *testing.T
	text  string
	names []string
}

// command returns the block that starts with that comment.
func (m manual) command(h *testkit.Home, comment string, more ...string) *exec.Cmd {
	block := regexp.MustCompile("(?s)```sh\n# " + comment + "\n(.*?)```").FindStringSubmatch(m.text)
	if block == nil {
		m.t.Fatalf("the manual has no block %q", comment)
	}
	cmd := exec.Command("sh", "-ec", strings.NewReplacer(append(more, m.names...)...).Replace(block[1]))
	cmd.Dir, cmd.Env = h.Project, h.Env
	return cmd
}

func (m manual) run(h *testkit.Home, comment string, more ...string) string {
	m.t.Helper()
	var stderr bytes.Buffer
	cmd := m.command(h, comment, more...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s%s", comment, err, out, &stderr)
	}
	return string(out)
}

// serve starts a replica, and returns how to kill it.
func (m manual) serve(h *testkit.Home, port string) (kill func()) {
	cmd := m.command(h, "On each server", "0.0.0.0", "127.0.0.1", "8443", port)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	testkit.Must(m.t, cmd.Start())
	kill = func() {
		if cmd.ProcessState == nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
			_ = cmd.Wait()
		}
	}
	m.t.Cleanup(kill)
	testkit.Eventually(m.t, "the replica listens", func() bool { running, _ := h.State.Running(); return running.PID != 0 })
	return kill
}

func TestTheTeamManual(t *testing.T) {
	t.Parallel()
	base := os.Getenv("VANZIK_TEST_POSTGRES")
	if base == "" {
		t.Skip("set VANZIK_TEST_POSTGRES to a postgres:// URL")
	}
	postgres, err := url.Parse(base)
	testkit.Must(t, err)
	database := "manual_" + strings.ToLower(rand.Text())
	t.Cleanup(func() { testdb.Exec(t, base, "DROP DATABASE IF EXISTS "+database+" WITH (FORCE)") })
	ports := []string{strconv.Itoa(testkit.FreePort(t)), strconv.Itoa(testkit.FreePort(t))}
	balancer := testkit.NewWire(t, 0, net.JoinHostPort("127.0.0.1", ports[0]), net.JoinHostPort("127.0.0.1", ports[1]))
	text, err := os.ReadFile(testkit.Repo(t, "docs", "team-server.md"))
	testkit.Must(t, err)
	m := manual{t, string(text), []string{
		"-h db.internal -U vanzik vanzik", "-h " + postgres.Hostname() + " -p " + cmp.Or(postgres.Port(), "5432") + " -U " + postgres.User.Username() + " " + database,
		"vanzik@db.internal/vanzik", postgres.User.String() + "@" + postgres.Host + "/" + database,
		"vanzik.example.com", balancer.Address,
	}}

	first, second := testkit.NewHome(t), testkit.NewHome(t)
	certify := exec.Command("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "1",
		"-subj", "/CN=vanzik", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "cert.pem")
	certify.Dir = first.Project
	testkit.Must(t, certify.Run())
	m.run(first, "Once, on the first server")
	killFirst := m.serve(first, ports[0])
	for _, name := range []string{".vanzik/admin.key", "project/audit.key", "project/policy.yaml", "project/cert.pem", "project/key.pem"} {
		second.Write(name, first.Read(name))
	}
	m.serve(second, ports[1])
	laptop, other := harness.NewHome(t), testkit.NewHome(t)
	other.Write(".cursor/mcp.json", "{}\n")
	for _, h := range []*testkit.Home{first, second, laptop, other} {
		h.Write(".vanzik/ca.pem", first.Read("project/cert.pem"))
	}
	token := strings.TrimSpace(m.run(first, "On the first server, in another terminal"))
	for _, h := range []*testkit.Home{laptop, other} {
		h.NoServer()
		m.run(h, "On each laptop", "TOKEN", token)
	}
	for _, agent := range harness.All() {
		laptop.MustRun("check", "--agent", agent.ID, "shell", "npm test")
	}

	// A rule that only the team has, and then the loss of a replica.
	first.MustRun("tenants", "policy", "payments", first.Write("payments.yaml", first.Read("project/policy.yaml")+`  "*":
    override:
      - scope: shell
        deny: [{pattern: "touch denied"}]
        require_approval: [{pattern: "touch held"}]
`))
	for _, h := range []*testkit.Home{laptop, other} {
		testkit.Eventually(t, "the laptop has the rule", func() bool { return h.Run("check", "--agent", "codex", "shell", "touch denied").Exit == 4 })
	}
	killFirst()
	agent := harness.ClaudeCode
	session := agent.Start(t, harness.Run{Home: laptop, Calls: []mockmodel.Call{agent.Shell("touch allowed"), agent.Shell("touch denied"), agent.Shell("touch held")}})
	onCall := testkit.NewHome(t)
	onCall.Write(".vanzik/ca.pem", first.Read("project/cert.pem"))
	onCall.Env = append(onCall.Env,
		"VANZIK_URL=https://"+balancer.Address, "VANZIK_TENANT_ID=payments", "VANZIK_API_KEY="+strings.TrimSpace(first.Read("project/on-call.key")))
	onCall.MustRun("approve", onCall.Pending(1)[0])
	outcome := session.Wait()
	for name, want := range map[string]bool{"allowed": true, "denied": false, "held": true} {
		if _, err := os.Stat(laptop.Project + "/" + name); (err == nil) != want {
			t.Errorf("the file %s: %v\n%s", name, err, outcome)
		}
	}

	testkit.Eventually(t, "the laptop's records have arrived", func() bool {
		return strings.Contains(onCall.MustRun("audit", "--decision", "deny").Stdout, "touch denied")
	})
	out := m.run(second, "Back on the server")
	for _, want := range []string{"claude-code guarded", "cursor guarded", "codex UNGUARDED (untrusted)", "touch allowed", "touch denied", "Approved by on-call"} {
		if !strings.Contains(out, want) {
			t.Errorf("%q is missing from\n%s", want, out)
		}
	}
	var fleet []api.Laptop
	testkit.Must(t, json.Unmarshal([]byte(onCall.MustRun("fleet", "--json").Stdout), &fleet))
	if len(fleet) != 2 {
		t.Errorf("the fleet: %+v", fleet)
	}
	onCall.MustRun("audit", "verify")
}
