package viewer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// BenchmarkRender runs `vanzik trace render` on 100,000 steps that eight
// agents took in 2,000 files of 400 lines, and reports its peak memory.
func BenchmarkRender(b *testing.B) {
	f := newFixture(b)
	const function = "// Charge takes money from an account.\nfunc Charge(id string, cents int) error {\n" +
		"\tif cents < 0 || id == \"\" {\n\t\treturn fmt.Errorf(\"bad charge of %d\", cents)\n\t}\n\treturn ledger.Add(id, -cents)\n}\n\n"
	files := make([]trace.Version, 2000)
	for i := range files {
		files[i] = f.file(fmt.Sprintf("service/part%d/file%d.go", i%50, i), fmt.Sprintf("// %d", i)+strings.Repeat(function, 50))
		files[i].Rev = strings.Repeat("ab", 20)
	}
	var log bytes.Buffer
	random, start := rand.New(rand.NewPCG(1, 2)), time.Now()
	excerpt := func() trace.Excerpt {
		first := 1 + random.IntN(360)
		return trace.Excerpt{Version: files[random.IntN(len(files))], Ranges: []trace.Range{{Start: first, End: first + random.IntN(40)}}}
	}
	for i := range 100_000 {
		e := excerpt()
		r := trace.Record{
			ID: fmt.Sprintf("%016x", i), Time: start.Add(time.Duration(i) * time.Second), Op: trace.OpRead,
			Agent: fmt.Sprint("agent-", i%8), Session: fmt.Sprint("session-", i/1000), Root: f.Repo.Root, Version: e.Version, Range: e.Ranges[0],
		}
		switch i % 10 {
		case 0:
			r.Op, r.Kind, r.Text = trace.OpNote, "finding", strings.Repeat("A negative amount is refused here. ", 6)
		case 1:
			r.Op, r.Query, r.Version, r.Range = trace.OpGrep, "Charge service", trace.Version{}, trace.Range{}
			r.Shown = []trace.Excerpt{e, excerpt(), excerpt()}
		}
		testkit.Must(b, json.NewEncoder(&log).Encode(r))
	}
	testkit.Must(b, os.WriteFile(string(f.Log), log.Bytes(), 0o600))
	home := testkit.NewHome(b)
	for b.Loop() {
		cmd := home.Command("trace", "render", "--log", string(f.Log), "--repo", f.Repo.Root, "--out", b.TempDir())
		if out, err := cmd.CombinedOutput(); err != nil || bytes.Contains(out, []byte("skipped")) {
			b.Fatalf("%v: %s", err, out)
		}
		b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MB")
		b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
	}
}
