package daemon_test

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/enforce/gate"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
)

func (n *node) wantIntact(t *testing.T) api.Verification {
	t.Helper()
	v, err := n.api.Verify(t.Context())
	if err != nil || !v.OK {
		t.Fatalf("the audit log: %+v, %v", v, err)
	}
	return v
}

func TestKillUnderLoadLosesNoAnsweredCheck(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		n := startNode(t, "--database", database)
		var l load
		done := make(chan struct{})
		go func() { l.run(t.Context(), 16, 0, n); close(done) }()
		testkit.Eventually(t, "there is load", func() bool { return l.answered.Load() > 1500 })
		n.Stop()
		<-done
		n.start(t, "--database", database)
		logged := map[string]bool{}
		for r, err := range n.api.Records(t.Context(), api.Filter{Decision: engine.Allow}) {
			testkit.Must(t, err)
			logged[r.Request.Command] = true
		}
		for c, count := range l.counts {
			for i := range count {
				if !logged[command(c, i)] {
					t.Fatalf("%q was answered, but is not in the log", command(c, i))
				}
			}
		}
		n.wantIntact(t)
	})
}

func TestWaitingCallSurvivesRestarts(t *testing.T) {
	t.Parallel()
	port := strconv.Itoa(testkit.FreePort(t))
	n := startNode(t, "--port", port)
	result, server := make(chan gate.Result, 1), n.api
	go func() {
		r, _ := gate.Run(t.Context(), server, gate.Call{Tool: "Bash", Checks: []engine.Request{shell("sudo ls")}})
		result <- r
	}()
	id := n.Pending(1)[0]
	n.Stop()
	n.start(t, "--port", port)
	n.Pending(1)
	testkit.Must(t, n.Signal(syscall.SIGTERM))
	if ended := n.Wait(); ended.Exit != 0 || strings.Contains(ended.Stderr, "did not finish") {
		t.Errorf("shutdown: %+v", ended)
	}
	n.start(t, "--port", port)
	n.MustRun("approve", id)
	if r := <-result; r.Verdict != engine.Allow {
		t.Errorf("%+v", r)
	}
}

// forward passes connections at address on to target, until ctx ends.
func forward(ctx context.Context, t *testing.T, address, target string) {
	listener, err := net.Listen("tcp", address)
	testkit.Must(t, err)
	context.AfterFunc(ctx, func() { listener.Close() })
	pump := func(to, from net.Conn) {
		context.AfterFunc(ctx, func() { from.Close() })
		_, _ = io.Copy(to, from)
		to.Close()
	}
	go func() {
		for {
			in, err := listener.Accept()
			if err != nil {
				return
			}
			if out, err := net.Dial("tcp", target); err == nil {
				go pump(in, out)
				go pump(out, in)
			}
		}
	}()
}

func TestLostPostgres(t *testing.T) {
	t.Parallel()
	database := testdb.Postgres(t)
	through, err := url.Parse(database)
	testkit.Must(t, err)
	target := through.Host
	through.Host = "127.0.0.1:" + strconv.Itoa(testkit.FreePort(t))
	link, cut := context.WithCancel(t.Context())
	defer cut()
	forward(link, t, through.Host, target)
	n, other := startNode(t, "--database", through.String()), startNode(t, "--database", database)
	held, err := n.api.Check(t.Context(), shell("sudo ls"))
	testkit.Must(t, err)
	woken := make(chan api.Status, 1)
	go func() {
		var status api.Status
		for ; status.Outcome == "" && t.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
			status, _ = n.api.Status(t.Context(), held.ApprovalID, time.Minute)
		}
		woken <- status
	}()

	cut()
	testkit.Eventually(t, "the server is unhealthy", func() bool { _, err := n.api.Health(t.Context()); return err != nil })
	if d, err := n.api.Check(t.Context(), shell("ls")); err == nil || !strings.Contains(err.Error(), "cannot write the audit log") {
		t.Errorf("without a database: %+v, %v", d, err)
	}
	other.MustRun("approve", held.ApprovalID)
	forward(t.Context(), t, through.Host, target)
	select {
	case <-woken:
	case <-time.After(40 * time.Second):
		t.Error("the waiter missed an answer that was given while the database was away")
	}
	_, err = n.api.Check(t.Context(), shell("ls"))
	testkit.Must(t, err)
	n.wantIntact(t)
}

func TestTLS(t *testing.T) {
	t.Parallel()
	donor := httptest.NewTLSServer(nil) // Its certificate is for 127.0.0.1.
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	testkit.Must(t, err)
	h := testkit.NewHome(t)
	certFile := h.Write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})))
	keyFile := h.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	port := strconv.Itoa(testkit.FreePort(t))
	h.Start("", "server", "--port", port, "--url", "https://127.0.0.1:"+port, "--tls-cert", certFile, "--tls-key", keyFile)
	testkit.Eventually(t, "the server listens", func() bool { running, _ := h.State.Running(); return running.PID != 0 })
	resp, err := donor.Client().Post("https://127.0.0.1:"+port+"/v1/check", "application/json", strings.NewReader(`{"scope": "shell"}`))
	if err != nil || resp.StatusCode != http.StatusUnauthorized {
		t.Errorf("a check without a key, on a server with --url: %+v, %v", resp, err)
	}
	if r := h.Run("approvals"); r.Exit != 1 || !strings.Contains(r.Stderr, "certificate") {
		t.Errorf("with an unknown authority: %+v", r)
	}
	authority, err := os.ReadFile(certFile)
	testkit.Must(t, err)
	laptop := testkit.NewHome(t)
	for _, home := range []*testkit.Home{h, laptop} {
		home.Write(".vanzik/ca.pem", string(authority))
	}
	laptopKey := laptop.Write("laptop.key", h.MustRun("keys", "add", "laptop").Stdout)
	laptop.NoServer()
	laptop.MustRun("setup", "--yes", "--no-service", "--agent", "claude-code", "--server", "https://127.0.0.1:"+port, "--key-file", laptopKey)
	testkit.Eventually(t, "the laptop's record has reached the server", func() bool {
		return strings.Contains(h.MustRun("audit", "--agent", "claude-code", "--json").Stdout, `"key":"laptop"`)
	})
}

func TestFirstStart(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	_, err := n.api.Check(t.Context(), shell("ls"))
	testkit.Must(t, err)
	for _, name := range []string{"", "policy.yaml", "hook.key", "admin.key", "audit.key", "vanzik.db", "vanzik.db-wal"} {
		if info, err := os.Stat(n.State.Path(name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%q is missing, or open to others: %v", name, err)
		}
	}
	if r := n.Run("server", "--port", "0"); r.Exit != 1 || !strings.Contains(r.Stderr, "already running") {
		t.Errorf("a second server: %+v", r)
	}
	n.Stop()
	n.Write(".vanzik/audit.key", "another\n")
	if r := n.Run("server", "--port", "0"); r.Exit != 1 || !strings.Contains(r.Stderr, "hint: put back the key") {
		t.Errorf("with another audit key: %+v", r)
	}
}

func TestMissingDatabase(t *testing.T) {
	t.Parallel()
	database, err := url.Parse(testdb.Postgres(t))
	testkit.Must(t, err)
	database.Path = "/vanzik_never_created"
	if r := testkit.NewHome(t).Run("server", "--port", "0", "--database", database.String()); r.Exit != 1 || !strings.Contains(r.Stderr, "createdb") {
		t.Errorf("%+v", r)
	}
}
