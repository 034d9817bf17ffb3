//go:build unix

package teamlink_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/enforce/hook"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the faults")
	faults = flag.Int("faults", 10, "how many faults to inject")
)

// mostCalls bounds what each caller sends.
const mostCalls = 5000

// caller makes numbered checks, of which every third is one that the team
// denies, until ctx ends. It returns the commands that got a verdict.
func caller(ctx context.Context, t *testing.T, l laptop, name string) (answered []string) {
	server := clientOf(t, l.Home)
	for n := 0; n < mostCalls && ctx.Err() == nil; n++ {
		command, want := fmt.Sprintf("echo %s %d", name, n), engine.Allow
		if n%3 == 0 {
			command, want = fmt.Sprintf("terraform %s %d", name, n), engine.Deny
		}
		d, err := server.Check(t.Context(), engine.Request{Scope: engine.ScopeShell, Command: command, AgentID: "claude-code"})
		if err == nil {
			answered = append(answered, command)
		}
		if err == nil && d.Decision != want {
			t.Errorf("%s: %+v", command, d)
		}
		time.Sleep(10 * time.Millisecond)
	}
	return answered
}

func TestEachAnsweredCallArrivesOnceWhateverFails(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		tm := newTeam(t, 0, "--database", database)
		l := newLaptop(t).join(tm)
		l.MustRun("server", "stop")
		config, err := l.State.Config()
		testkit.Must(t, err)
		port := []string{"--port", strconv.Itoa(config.Port)}
		own := l.StartServer(port...)

		ctx, stop := context.WithCancel(t.Context())
		answered := make([][]string, 3)
		var callers sync.WaitGroup
		for i := range answered {
			callers.Go(func() { answered[i] = caller(ctx, t, l, "caller"+strconv.Itoa(i)) })
		}
		defer callers.Wait()
		defer stop()
		random := rand.New(rand.NewPCG(*seed, 0))
		var kinds []int
		var hooks []string
		for n := range *faults {
			if len(kinds) == 0 {
				kinds = random.Perm(4)
			}
			mend := tm.wire.Mend
			switch kinds[0] {
			case 0:
				tm.wire.Cut()
			case 1:
				tm.wire.LoseReplies()
			case 2:
				tm.server.Stop()
				mend = tm.start
			case 3:
				own.Stop()
				mend = func() {
					own = l.StartServer(port...)
					// A server does not wait long for those, so the next hook's call could pass them.
					testkit.Eventually(t, "the calls decided alone are in the log", func() bool { return len(hook.Spooled(l.State)) == 0 })
				}
			}
			kinds, hooks = kinds[1:], append(hooks, fmt.Sprintf("terraform hook %d", n))
			l.want(l.hook(hooks[n]), "blocked", "deny:shell:terraform")
			time.Sleep(time.Duration(random.IntN(700)) * time.Millisecond)
			mend()
			time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		}
		stop()
		callers.Wait()
		l.want(l.hook("echo last"))

		var log []string
		testkit.Eventually(t, "the last call has arrived", func() bool {
			log = nil
			for _, r := range tm.records() {
				log = append(log, r.Request.Command)
			}
			return slices.Contains(log, "echo last")
		})
		position := map[string]int{}
		for i, command := range log {
			if position[command] != 0 {
				t.Errorf("%q arrived twice", command)
			}
			position[command] = i + 1
		}
		for _, commands := range append(answered, hooks) {
			last := 0
			for _, command := range commands {
				if position[command] <= last {
					t.Fatalf("%q is missing, or out of order (seed %d)", command, *seed)
				}
				last = position[command]
			}
		}
		for _, h := range []*testkit.Home{tm.Home, l.Home} {
			if out := h.MustRun("audit", "verify").Stdout; !strings.Contains(out, "intact") {
				t.Error(out)
			}
		}
		t.Logf("%d calls arrived through %d faults", len(log), *faults)
	})
}
