package hook_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/vanzik/vanzik/internal/enforce/relay"
	"github.com/vanzik/vanzik/internal/testkit"
)

// distant sends the user's hooks to their server through a link that takes
// 40 ms, and counts their requests. A released server has no route for a whole call.
func distant(t testing.TB, h *testkit.Home, released bool) (requests *atomic.Int64) {
	running, _ := h.State.Running()
	target, err := url.Parse(running.URL)
	testkit.Must(t, err)
	requests, server := new(atomic.Int64), testkit.Proxy(target)
	link := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		time.Sleep(40 * time.Millisecond)
		if released && r.URL.Path == "/v1/checks" {
			http.NotFound(w, r)
			return
		}
		server.ServeHTTP(w, r)
	}))
	t.Cleanup(link.Close)
	h.Env = append(h.Env, "VANZIK_URL="+link.URL)
	return requests
}

// patch is Codex's call that adds the files.
func patch(h *testkit.Home, files []string) string {
	text, _ := json.Marshal("*** Begin Patch\n*** Add File: " + strings.Join(files, "\n+x\n*** Add File: ") + "\n+x\n*** End Patch")
	return fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"command":%s}}`, h.Project, text)
}

func harmlessFiles(n int) []string {
	files := make([]string, n)
	for i := range files {
		files[i] = fmt.Sprintf("src/file%d.go", i)
	}
	return files
}

// limited makes all of the user's later commands, and what they start, run under a ulimit.
func limited(t *testing.T, h *testkit.Home, limit string) {
	script := h.Write("limited"+strings.Fields(limit)[0], fmt.Sprintf("#!/bin/sh\nulimit %s\nexec '%s' \"$@\"\n", limit, h.Program))
	testkit.Must(t, os.Chmod(script, 0o755))
	h.Program = script
}

// fillDisk makes every write of the running server fail.
func fillDisk(t *testing.T, h *testkit.Home) {
	if running, _ := h.State.Running(); running.PID != 0 && h.State.ServerRuns() {
		testkit.Must(t, unix.Prlimit(running.PID, unix.RLIMIT_FSIZE, &unix.Rlimit{}, nil))
	}
}

// faults can befall one machine in any combination.
var faults = map[string]func(*testing.T, *testkit.Home){
	"killed server":  func(t *testing.T, h *testkit.Home) { crash(t, h) },
	"full disk":      func(t *testing.T, h *testkit.Home) { fillDisk(t, h); limited(t, h, "-f 0") },
	"broken policy":  func(_ *testing.T, h *testkit.Home) { h.Write(".vanzik/policy.yaml", "rulez: [") },
	"empty policy":   func(_ *testing.T, h *testkit.Home) { h.Write(".vanzik/policy.yaml", "") },
	"no policy":      func(_ *testing.T, h *testkit.Home) { os.Remove(h.State.Policy()) },
	"no socket":      func(_ *testing.T, h *testkit.Home) { os.Remove(h.State.Path(relay.Socket)) },
	"no database":    func(_ *testing.T, h *testkit.Home) { os.Remove(h.State.Database()) },
	"wrong key":      func(_ *testing.T, h *testkit.Home) { h.Write(".vanzik/hook.key", "wrong") },
	"lost audit key": func(_ *testing.T, h *testkit.Home) { h.Write(".vanzik/audit.key", "another") },
	"broken config":  func(_ *testing.T, h *testkit.Home) { h.Write(".vanzik/config.json", `{"url": "ht`) },
	"broken database": func(_ *testing.T, h *testkit.Home) {
		h.Write(".vanzik/vanzik.db", strings.Repeat("garbage ", 4096))
		h.Write(".vanzik/vanzik.db-wal", "")
	},
}

// wantDenials makes calls of each kind that [ownPolicy] denies, with the reason
// anywhere among harmless parts. The hook has the default mode, which fails open.
func wantDenials(t *testing.T, h *testkit.Home, random *rand.Rand) {
	t.Helper()
	among := func(harmless []string, denied string) []string {
		return slices.Insert(harmless, random.IntN(len(harmless)+1), denied)
	}
	files := func() []string { return among(harmlessFiles(random.IntN(120)), "certs/site.pem") }
	paths, _ := json.Marshal(files())
	for _, call := range []struct{ agent, scope, payload string }{
		{"codex", "filesystem", patch(h, files())},
		{"claude-code", "filesystem", bash(h, "tar cf a.tar "+strings.Join(files(), " "))},
		{"claude-code", "shell", bash(h, strings.Join(among(slices.Repeat([]string{"ls src/*"}, random.IntN(50)), "make deploy"), " && "))},
		{"claude-code", "filesystem", mcp(h, "mcp__fs__read_multiple_files", `{"paths":`+string(paths)+`}`)},
	} {
		wantBlock(t, h.Start(call.payload, "hook", call.agent).Wait(), "[rule deny:"+call.scope)
	}
}

func TestNoFaultTurnsADenialIntoAPass(t *testing.T) {
	t.Parallel()
	names := slices.Sorted(maps.Keys(faults))
	seeded := rand.New(rand.NewPCG(1, 2))
	var trials [][]string
	// Each fault befalls a running server, and then the one that a hook starts.
	for _, name := range names {
		trials = append(trials, []string{name, "killed server"})
	}
	for range 6 {
		order := seeded.Perm(len(names))
		trials = append(trials, []string{names[order[0]], names[order[1]], names[order[2]]})
	}
	for i, trial := range trials {
		t.Run(strings.Join(trial, ", "), func(t *testing.T) {
			t.Parallel()
			h, random := inBackground(t), rand.New(rand.NewPCG(uint64(i), 0))
			for _, name := range trial {
				faults[name](t, h)
				wantDenials(t, h, random)
			}
		})
	}
}

func TestServerStartedOnAFullDiskComesBack(t *testing.T) {
	t.Parallel()
	h := inBackground(t)
	h.MustRun("server", "stop")
	program := h.Program
	limited(t, h, "-f 0")
	h.MustRun("server", "start")
	wantBlock(t, claude(h, bash(h, "make deploy")).Wait(), "deny:shell:make deploy", "may be full")
	wantWarning(t, claude(h, bash(h, allowed)).Wait(), "may be full")

	h.Program = program
	gone, err := h.State.EvictServer()
	testkit.Must(t, err)
	testkit.Eventually(t, "the server has gone", gone)
	wantSilence(t, claude(h, bash(h, allowed)).Wait())
}

func TestDenialsHoldOverASlowLink(t *testing.T) {
	t.Parallel()
	for _, released := range []bool{false, true} {
		h, random := inBackground(t), rand.New(rand.NewPCG(3, 4))
		requests := distant(t, h, released)
		if !released {
			large := patch(h, append(harmlessFiles(999), "certs/site.pem"))
			wantBlock(t, h.Start(large, "hook", "codex").Wait(), "site.pem")
			if requests.Load() != 1 {
				t.Errorf("a patch of 1,000 files took %d requests", requests.Load())
			}
		}
		wantDenials(t, h, random)
		fillDisk(t, h)
		wantDenials(t, h, random)
	}
}

func TestDenialsHoldWhileTheServerIsFrozen(t *testing.T) {
	t.Parallel()
	h := inBackground(t)
	running, _ := h.State.Running()
	testkit.Must(t, syscall.Kill(running.PID, syscall.SIGSTOP))
	defer crash(t, h)
	denied, harmless := claude(h, bash(h, "make deploy")), claude(h, bash(h, allowed))
	wantBlock(t, denied.Wait(), "deny:shell:make deploy")
	wantWarning(t, harmless.Wait(), "did not answer")
}

func TestMoreHeldCallsThanDescriptors(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.Write(".vanzik/policy.yaml", ownPolicy)
	program := h.Program
	limited(t, h, "-n 64")
	h.StartServer()
	h.Program = program
	// One call with 70 held files polls for each of them.
	var files []string
	for i := range 70 {
		files = append(files, fmt.Sprint(i, ".lock"))
	}
	waiting := h.Start(patch(h, files), "hook", "codex")
	ids := h.Pending(70)
	wantBlock(t, claude(h, bash(h, "make deploy")).Wait(), "deny:shell:make deploy")
	wantSilence(t, claude(h, bash(h, allowed)).Wait())
	h.MustRun("deny", ids[69])
	wantBlock(t, waiting.Wait(), "A person denied it")
}

// writeAtOnce has twenty hooks check a write of 10 MB each.
func writeAtOnce(t testing.TB, h *testkit.Home) {
	payload := fmt.Sprintf(`{"cwd":%q,"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"file_path":"big.txt","content":"%s"}}`,
		h.Project, strings.Repeat("a", 10<<20))
	var hooks sync.WaitGroup
	for range 20 {
		hooks.Go(func() {
			if r := claude(h, payload).Wait(); r != (testkit.Result{}) {
				t.Errorf("got %+v", r)
			}
		})
	}
	hooks.Wait()
}

// BenchmarkLargeWrites reports the server's memory around twenty large writes at once.
func BenchmarkLargeWrites(b *testing.B) {
	h := installed(b)
	server := h.StartServer()
	idle := testkit.MemoryMB(server.Pid, "VmRSS")
	for b.Loop() {
		writeAtOnce(b, h)
	}
	time.Sleep(20 * time.Second)
	b.ReportMetric(idle, "idle-MB")
	b.ReportMetric(testkit.MemoryMB(server.Pid, "VmHWM"), "peak-MB")
	b.ReportMetric(testkit.MemoryMB(server.Pid, "VmRSS"), "after-20s-MB")
}

// BenchmarkDistantPatch times the hook on a patch of 1,000 files, with a server 40 ms away.
func BenchmarkDistantPatch(b *testing.B) {
	h := installed(b)
	h.StartServer()
	distant(b, h, false)
	payload := patch(h, harmlessFiles(1000))
	for b.Loop() {
		if r := h.Start(payload, "hook", "codex").Wait(); r != (testkit.Result{}) {
			b.Fatalf("got %+v", r)
		}
	}
}

// BenchmarkRevival times a hook that finds the server killed, and starts it.
func BenchmarkRevival(b *testing.B) {
	h := installed(b)
	h.MustRun("server", "start")
	for b.Loop() {
		b.StopTimer()
		crash(b, h)
		b.StartTimer()
		if r := claude(h, bash(h, allowed)).Wait(); r != (testkit.Result{}) {
			b.Fatalf("got %+v", r)
		}
	}
}
