package daemon_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
)

var soakTime = flag.Duration("soak", 0, "how long TestSoak runs, such as 10m")

// node is a server process with a home folder of its own.
type node struct {
	*testkit.Home
	testkit.Server
	api *client.Client
}

func startNode(t testing.TB, flags ...string) *node {
	n := &node{Home: testkit.NewHome(t)}
	n.start(t, flags...)
	return n
}

func (n *node) start(t testing.TB, flags ...string) {
	n.Server = n.StartServer(flags...)
	endpoint, err := n.State.Endpoint(func(string) string { return "" })
	testkit.Must(t, err)
	n.api = client.New(endpoint)
}

// megabytes returns a line of the process's status, such as VmRSS.
func (n *node) megabytes(t testing.TB, name string) float64 {
	size := testkit.MemoryMB(n.Pid, name)
	if size == 0 {
		t.Skip("measuring a process needs /proc")
	}
	return size
}

// cpuSeconds returns the processor time that the server has used.
func (n *node) cpuSeconds(t testing.TB) float64 {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", n.Pid))
	testkit.Must(t, err)
	fields := strings.Fields(string(stat))
	user, _ := strconv.Atoi(fields[13])
	system, _ := strconv.Atoi(fields[14])
	return float64(user+system) / 100
}

func shell(command string) engine.Request {
	return engine.Request{Scope: "shell", Command: command, AgentID: "claude-code", SessionID: "s", Meta: map[string]string{"home": "/home/you", "cwd": "/home/you/project"}}
}

// load has clients send the checks of a hook, each over its own connection and
// one after another, until ctx ends or the server stops answering.
type load struct {
	answered atomic.Int64
	mu       sync.Mutex
	times    []time.Duration // of each answered check
	counts   []int           // how many of each client's were answered
	failure  error
}

func command(client, i int) string {
	return fmt.Sprintf("%s src/client%d/file%d.go", [...]string{"git diff --stat", "cat", "grep -n TODO", "go vet"}[i%4], client, i)
}

func (l *load) run(ctx context.Context, clients int, pause time.Duration, nodes ...*node) {
	l.counts = make([]int, clients)
	var all sync.WaitGroup
	for c := range clients {
		all.Go(func() {
			times, err := l.client(ctx, strings.TrimPrefix(nodes[c%len(nodes)].URL, "http://"), c, pause)
			l.mu.Lock()
			defer l.mu.Unlock()
			if l.times, l.counts[c] = append(l.times, times...), len(times); err != nil {
				l.failure = err
			}
		})
	}
	all.Wait()
}

// client writes its requests by hand, to leave the processors to the server.
func (l *load) client(ctx context.Context, host string, c int, pause time.Duration) (times []time.Duration, err error) {
	conn, err := net.Dial("tcp", host)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	replies := bufio.NewReader(conn)
	var body []byte
	var reply bytes.Buffer
	for i := 0; ctx.Err() == nil; i++ {
		body = fmt.Appendf(body[:0], `{"scope":"shell","command":%q,"agent_id":"claude-code","session_id":"session-%d-%d","meta":{"transport":"claude_code",`+
			`"tool":"Bash","home":"/home/you","cwd":"/home/you/project","call_id":"toolu_%012d%012d","waits":"true"}}`, command(c, i), c, i/500, c, i)
		start := time.Now()
		if _, err := fmt.Fprintf(conn, "POST /v1/check HTTP/1.1\r\nHost: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", host, len(body), body); err != nil {
			return times, err
		}
		resp, err := http.ReadResponse(replies, nil)
		if err != nil {
			return times, err
		}
		reply.Reset()
		if _, err := io.Copy(&reply, resp.Body); err != nil || !bytes.Contains(reply.Bytes(), []byte(`"decision":"ALLOW"`)) {
			return times, fmt.Errorf("%s: %s %w", resp.Status, &reply, err)
		}
		times = append(times, time.Since(start))
		l.answered.Add(1)
		time.Sleep(pause)
	}
	return times, nil
}

func report(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}

// eachSetup runs bench on SQLite, on PostgreSQL, and on two replicas that share PostgreSQL.
func eachSetup(b *testing.B, bench func(*testing.B, []*node)) {
	for _, name := range []string{"sqlite", "postgres", "postgres_2_replicas"} {
		b.Run(name, func(b *testing.B) {
			kind, _, replicated := strings.Cut(name, "_")
			database := testdb.Kinds[kind](b)
			nodes := []*node{startNode(b, "--database", database)}
			if replicated {
				nodes = append(nodes, startNode(b, "--database", database))
			}
			bench(b, nodes)
		})
	}
}

// BenchmarkChecks loads the real server for ten seconds. Run it with -benchtime 1x.
func BenchmarkChecks(b *testing.B) {
	for _, clients := range []int{1, 64} {
		b.Run(fmt.Sprint(clients, "_clients"), func(b *testing.B) {
			eachSetup(b, func(b *testing.B, nodes []*node) {
				idle := nodes[0].megabytes(b, "VmRSS")
				ctx, cancel := context.WithTimeout(b.Context(), 10*time.Second)
				defer cancel()
				var l load
				start := time.Now()
				l.run(ctx, clients, 0, nodes...)
				// The clock runs until the records can be searched, too.
				newest, err := nodes[0].api.Audit(b.Context(), api.Filter{Decision: engine.Allow, Limit: 1}, 0)
				if testkit.Must(b, l.failure); err != nil || newest[0].Seq != l.answered.Load() {
					b.Fatalf("%d checks were answered, but the log ends with %+v, %v", l.answered.Load(), newest, err)
				}
				b.ReportMetric(float64(len(l.times))/time.Since(start).Seconds(), "checks/s")
				report(b, l.times)
				b.ReportMetric(idle, "idle-MB")
				b.ReportMetric(nodes[0].megabytes(b, "VmHWM"), "peak-MB")
				var busy float64
				for _, n := range nodes {
					busy += n.cpuSeconds(b)
				}
				b.ReportMetric(busy*1e6/float64(len(l.times)), "server-cpu-µs/check")
			})
		})
	}
}

// BenchmarkWake times from sending an answer until its waiter has it, on another replica if there is one.
func BenchmarkWake(b *testing.B) {
	eachSetup(b, func(b *testing.B, nodes []*node) {
		var times []time.Duration
		for range 200 {
			held, err := nodes[0].api.Check(b.Context(), shell("sudo ls"))
			testkit.Must(b, err)
			woken := make(chan time.Time)
			go func() {
				if status, err := nodes[0].api.Status(b.Context(), held.ApprovalID, time.Minute); status.Decision != engine.Allow {
					b.Error(status, err)
				}
				woken <- time.Now()
			}()
			time.Sleep(10 * time.Millisecond)
			start := time.Now()
			_, err = nodes[len(nodes)-1].api.Approve(b.Context(), held.ApprovalID, api.Answer{})
			testkit.Must(b, err)
			times = append(times, (<-woken).Sub(start))
		}
		report(b, times)
	})
}

// TestSoak mixes checks, approvals, abandoned waits, queries and policy reloads,
// and compares the server's last third with its middle one.
func TestSoak(t *testing.T) {
	if *soakTime == 0 {
		t.Skip("run with -soak 10m -timeout 15m")
	}
	n := startNode(t)
	policy := n.Read(".vanzik/policy.yaml")
	ctx, cancel := context.WithTimeout(t.Context(), *soakTime)
	defer cancel()
	var l load
	var running sync.WaitGroup
	running.Go(func() { l.run(ctx, 8, 4*time.Millisecond, n) })
	var memory, files []float64
	for round := 0; ctx.Err() == nil; round++ {
		text := policy + fmt.Sprintf("# save %d\n", round)
		if round%5 == 4 {
			text += "broken: [\n"
		}
		testkit.Must(t, os.Rename(n.Write(".vanzik/policy.new", text), n.State.Policy()))
		if about, err := n.api.Policy(t.Context()); err != nil || (about.Text == text) == (round%5 == 4) {
			t.Fatalf("round %d: the reload went wrong: %q, %v", round, about.Error, err)
		}
		soakApproval(t, n, round)
		_, err := n.api.Audit(t.Context(), api.Filter{Search: fmt.Sprint("file", round), Since: time.Now().Add(-time.Minute)}, 0)
		testkit.Must(t, err)
		open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", n.Pid))
		memory, files = append(memory, n.megabytes(t, "VmRSS")), append(files, float64(len(open)))
		time.Sleep(200 * time.Millisecond)
	}
	running.Wait()
	testkit.Must(t, l.failure)
	for name, samples := range map[string][]float64{"memory (MB)": memory, "open files": files} {
		third := len(samples) / 3
		middle, last := slices.Sorted(slices.Values(samples[third : 2*third]))[third/2], slices.Sorted(slices.Values(samples[2*third:]))[third/2]
		t.Logf("%s: median %.1f in the middle third, %.1f in the last; at most %.1f", name, middle, last, slices.Max(samples))
		if last > middle*1.1+3 {
			t.Errorf("%s grew", name)
		}
	}
	v, err := n.api.Verify(t.Context())
	if summary, _ := json.Marshal(v); err != nil || !v.OK || v.Records < l.answered.Load() {
		t.Errorf("after %d checks: %s, %v", l.answered.Load(), summary, err)
	}
	t.Logf("%d checks, %d policy saves", l.answered.Load(), len(memory))
}

// soakApproval holds a call and breaks off its wait. Every other one is then approved and spent.
func soakApproval(t *testing.T, n *node, round int) {
	req := shell(fmt.Sprint("sudo ls ", round))
	req.Meta[api.MetaWaits] = "true"
	held, err := n.api.Check(t.Context(), req)
	testkit.Must(t, err)
	brief, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := n.api.Status(brief, held.ApprovalID, time.Minute); err == nil || round%2 == 0 {
		return
	}
	_, err = n.api.Approve(t.Context(), held.ApprovalID, api.Answer{})
	testkit.Must(t, err)
	req.ApprovalID = held.ApprovalID
	if d, err := n.api.Check(t.Context(), req); d.Decision != engine.Allow {
		t.Fatal(d, err)
	}
}
