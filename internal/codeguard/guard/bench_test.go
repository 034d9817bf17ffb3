//go:build cgo && linux

package guard_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/internal/codeguard/guard"
	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/resolve"
	"github.com/vanzik/vanzik/internal/testkit"
)

// realTree returns the source files under $VANZIK_BENCH_TREE, or else those of
// the Go toolchain, and the files that say what their imports mean.
func realTree(b *testing.B) (root string, names, configs []string) {
	if root = os.Getenv("VANZIK_BENCH_TREE"); root == "" {
		out, err := exec.Command("go", "env", "GOROOT").Output()
		testkit.Must(b, err)
		root = filepath.Join(string(bytes.TrimSpace(out)), "src")
	}
	testkit.Must(b, fs.WalkDir(os.DirFS(root), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if d.IsDir() && (d.Name() == "vendor" || d.Name() == "node_modules") {
			return fs.SkipDir
		}
		if d.Type().IsRegular() && ir.LanguageOf(name) != "" {
			names = append(names, name)
		} else if d.Type().IsRegular() && resolve.IsConfig(name) {
			configs = append(configs, name)
		}
		return nil
	}))
	if len(names) < 5000 {
		b.Fatalf("%s has only %d source files", root, len(names))
	}
	return root, names, configs
}

func (u user) copyFrom(root string, names []string) {
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(root, name))
		testkit.Must(u.t, err)
		u.save(name, string(data))
	}
}

func percentile(times []time.Duration, p int) float64 {
	slices.Sort(times)
	return times[(len(times)-1)*p/100].Seconds() * 1000
}

// unfinished matches the answers to a harmless edit whose time would mean nothing.
var unfinished = regexp.MustCompile(`refused|did not check|not checked|being indexed|no time`)

// BenchmarkEdit times the whole hook process on a real tree, and in turn on 500
// of its files, for edits of those 500. Each round also writes a cross-file
// injection, and checks that it is refused.
func BenchmarkEdit(b *testing.B) {
	root, names, configs := realTree(b)
	var sample []string
	for i := range 500 {
		sample = append(sample, names[i*len(names)/500])
	}
	big, small := newUser(b), newUser(b)
	big.copyFrom(root, slices.Concat(names, configs))
	small.copyFrom(root, slices.Concat(sample, configs))
	time.Sleep(2 * time.Second) // Files that have only just been written are read twice.

	cold, start := big.Command("guard", "check"), time.Now()
	summary, _ := cold.CombinedOutput()
	coldTime := time.Since(start)
	b.Logf("%s", summary[bytes.LastIndexByte(bytes.TrimSpace(summary), '\n')+1:])

	users := []user{big, small}
	for _, u := range users {
		u.want(u.write("db.js", bad), 0, "refused")
	}
	time.Sleep(2 * time.Second) // for the background processes to save their indexes
	var edits, refusals [2][]time.Duration
	for round := 0; b.Loop(); round++ {
		name := sample[round*7%len(sample)]
		data, err := os.ReadFile(filepath.Join(root, name))
		testkit.Must(b, err)
		added := map[ir.Language]string{ir.Go: "\nfunc added() {}\n", ir.Python: "\ndef added(): pass\n", ir.JavaScript: "\nfunction added() {}\n"}
		// The edit changes a string in an existing call, and adds a function.
		edited := strings.Replace(strings.Replace(string(data), `("`, `("x`, 1), `('`, `('x`, 1) + added[ir.LanguageOf(name)]
		for i, u := range users {
			start := time.Now()
			r := u.write(name, edited)
			edits[i], start = append(edits[i], time.Since(start)), time.Now()
			u.want(u.write("db.js", bad), 0, "refused")
			refusals[i] = append(refusals[i], time.Since(start))
			if r.Exit != 0 || unfinished.MatchString(r.Stdout) {
				b.Errorf("%s: %+v", name, r)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(coldTime.Seconds(), "cold-s")
	b.ReportMetric((cold.ProcessState.UserTime() + cold.ProcessState.SystemTime()).Seconds(), "cold-cpu-s")
	b.ReportMetric(float64(cold.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "cold-MiB")
	b.ReportMetric(percentile(edits[0], 50), "edit-p50-ms")
	b.ReportMetric(percentile(edits[0], 95), "edit-p95-ms")
	b.ReportMetric(percentile(edits[0], 100), "edit-max-ms")
	b.ReportMetric(percentile(edits[1], 50), "500-edit-p50-ms")
	b.ReportMetric(percentile(edits[1], 95), "500-edit-p95-ms")
	b.ReportMetric(percentile(edits[1], 100), "500-edit-max-ms")
	b.ReportMetric(percentile(refusals[1], 95), "500-refusal-p95-ms")
	b.ReportMetric(percentile(edits[0], 95)/percentile(edits[1], 95), "edit-p95/500-files")
	b.ReportMetric(percentile(refusals[0], 95), "refusal-p95-ms")
	timeSemgrep(b, big)
}

const semgrepRule = `rules:
  - id: sql-from-parameter
    mode: taint
    languages: [javascript]
    severity: ERROR
    message: SQL injection
    pattern-sources: [pattern: name]
    pattern-sinks: [pattern: pool.query(...)]
`

// timeSemgrep reports the median of three runs on the file that the guard refused.
func timeSemgrep(b *testing.B, u user) {
	program, err := exec.LookPath("semgrep")
	if err != nil {
		b.Log("semgrep is not on PATH")
		return
	}
	u.save("db.js", bad)
	rule := u.Write("rule.yaml", semgrepRule)
	var times []time.Duration
	for range 3 {
		cmd := exec.Command(program, "scan", "--config", rule, "--metrics=off", "--disable-version-check", "--json", "--quiet", "db.js")
		cmd.Dir, cmd.Env = u.Project, append(slices.Clone(u.Env), "PATH="+filepath.Dir(program)+":/usr/bin:/bin")
		start := time.Now()
		out, err := cmd.Output()
		if times = append(times, time.Since(start)); err != nil || gjson.GetBytes(out, "results.#").Int() == 0 {
			b.Fatalf("semgrep: %v: %s", err, out)
		}
	}
	b.ReportMetric(percentile(times, 50), "semgrep-ms")
}

// BenchmarkOutline reports how much of the size of the tree's long files their outlines take.
func BenchmarkOutline(b *testing.B) {
	root, names, _ := realTree(b)
	u := newUser(b)
	var shares []float64
	var times []time.Duration
	for next := 0; b.Loop(); {
		var data []byte
		for ; bytes.Count(data, []byte("\n")) < guard.DefaultMinLines; next++ {
			data, _ = os.ReadFile(filepath.Join(root, names[next*31%len(names)]))
		}
		name := "file" + filepath.Ext(names[(next-1)*31%len(names)])
		u.save(name, string(data))
		start := time.Now()
		r := u.send(u.call("Read", object{"file_path": u.path(name)}), "read-outline", "--hook-format", "claude-code")
		if reason := gjson.Get(r.Stdout, "hookSpecificOutput.permissionDecisionReason").Str; reason != "" {
			shares, times = append(shares, 100*float64(len(reason))/float64(len(data))), append(times, time.Since(start))
		}
	}
	slices.Sort(shares)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(shares)), "outlined")
	b.ReportMetric(shares[len(shares)/2], "median-%")
	b.ReportMetric(slices.Max(shares), "max-%")
	b.ReportMetric(percentile(times, 50), "p50-ms")
}
