package vr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/tracing/trace"
	"github.com/vanzik/vanzik/internal/tracing/vr"
)

func TestParallelWriters(t *testing.T) {
	const writers, size = 32, 64 << 10
	u := newUser(t)
	u.Write("project/a.go", "package a\n")
	var running []testkit.Process
	for i := range writers {
		running = append(running, u.Start(strings.Repeat(fmt.Sprintf("%02d", i), size/2), "vr", "note", "-f", "a.go:1", "-"))
	}
	for _, p := range running {
		if r := p.Wait(); r.Exit != 0 {
			t.Fatalf("%+v", r)
		}
	}
	records, damage, err := u.log.Read()
	testkit.Must(t, err)
	ids, texts := map[string]bool{}, map[string]bool{}
	for i, r := range records {
		ids[r.ID], texts[r.Text] = true, true
		if r.Text != strings.Repeat(r.Text[:2], size/2) || i > 0 && r.Time.Before(records[i-1].Time) {
			t.Errorf("record %d is mixed or out of order", i+1)
		}
	}
	if lines := strings.Count(u.Read("trace.jsonl"), "\n"); len(damage) > 0 || lines != writers || len(ids) != writers || len(texts) != writers {
		t.Errorf("%d lines, %d ids, %d texts, damage %v", lines, len(ids), len(texts), damage)
	}
}

func TestLongResultsAreCut(t *testing.T) {
	u := newUser(t)
	for i := range 400 {
		u.Write(fmt.Sprintf("project/deep/%s%d.txt", strings.Repeat("n", 80), i), "x\n")
	}
	u.Write("project/min.js", strings.Repeat("é", 5000)+"needle"+strings.Repeat("é", 5000))
	u.expect("ls", "deep/\t(400 files)\nmin.js\n")
	u.expect("grep needle", "min.js:1:…"+strings.Repeat("é", 50)+"needle"+strings.Repeat("é", 147)+"…\n")
	if all := u.MustRun("vr", "ls", "--all").Stdout; strings.Count(all, "\n") != 401 {
		t.Errorf("ls --all printed %d lines", strings.Count(all, "\n"))
	}
}

func TestOneLargeResultKeepsToThePage(t *testing.T) {
	u := newUser(t)
	filler := strings.Repeat("some filler\n", 5000)
	u.sh("git init -q")
	u.Write("project/big.txt", filler+"needle\n"+filler)
	r := u.MustRun("vr", "grep", "-C", "5000", "needle")
	if len(r.Stdout) > 25_000 || !strings.Contains(r.Stdout, "big.txt:5001:needle\n") || !strings.Contains(r.Stderr, "context") {
		t.Errorf("grep printed %d bytes, and %q", len(r.Stdout), r.Stderr)
	}
	if record := u.expect("diff", "added big.txt\n"); len(record.Shown) > 0 {
		t.Errorf("record: %+v", record)
	}
	if lines := strings.Count(u.MustRun("vr", "diff", "big.txt").Stdout, "\n+some"); lines != 10000 {
		t.Errorf("the file's own diff has %d lines", lines)
	}
}

func TestALineLongerThanAPageDoesNotCountAsRead(t *testing.T) {
	u := newUser(t)
	line := strings.Repeat("é", 80_000)
	u.Write("project/min.js", line+"\nend\n")
	r := u.MustRun("vr", "read", "min.js")
	if len(r.Stdout) > 25_000 || !strings.Contains(r.Stderr, "vr read min.js:1\n") || !strings.Contains(r.Stderr, "vr read min.js:2-") {
		t.Errorf("read printed %d bytes, and %q", len(r.Stdout), r.Stderr)
	}
	record := u.expect("read min.js", r.Stdout)
	if seen := record.Seen(); len(seen) != 1 || len(seen[0].Ranges) > 0 || len(seen[0].Clipped) != 1 {
		t.Errorf("the trace has %+v", seen)
	}
	u.expect("read min.js:1", "     1\t"+line+"\n")
}

func TestGrepGlobs(t *testing.T) {
	u := newUser(t)
	for _, name := range []string{"a.go", "a_test.go", "b.md", "src/c.go", "src/vendor/d.go"} {
		u.Write("project/"+name, "x\n")
	}
	u.expect("grep -l x -g !*.go", "b.md\n")
	u.expect("grep -l x -g *.go -g !*_test.go -g !vendor/", "a.go\nsrc/c.go\n")
	u.expect("grep -l x -g ./src/*.go", "src/c.go\n")
	u.expect("grep -l x -g !src/**", "a.go\na_test.go\nb.md\n")
}

func TestLogOfARevisionInPlaceOfAPath(t *testing.T) {
	u := newUser(t)
	u.Write("project/a.go", "package a\n")
	u.sh("git init -q; git add -A; git commit -qm First")
	u.expectRefusal("log HEAD", "a revision goes after --rev")
}

func TestOutline(t *testing.T) {
	testkit.Scanner(t)
	u := newUser(t)
	u.Write("project/lib/a.py", "def old():\n    pass\n")
	u.sh("git init -q; git add -A; git commit -qm First; rm -r lib; echo text > a.txt")
	u.Write("project/b.go", "package b\n\nfunc New(n int) {\n}\n")
	if r := u.expect("outline b.go", "b.go ends at line 4.\n3-4 func New(n int)\n"); r.Op != trace.OpOutline || r.Hash == "" || r.Seen() != nil {
		t.Errorf("record: %+v", r)
	}
	u.expect("outline lib/a.py --rev HEAD", "lib/a.py ends at line 2.\n1-2 def old()\n")
	u.expectRefusal("outline a.txt", "vanzik vr read")
}

func TestParseTarget(t *testing.T) {
	for arg, want := range map[string]vr.Target{
		"a.go":          {Path: "a.go"},
		"a.go:7":        {Path: "a.go", Range: trace.Range{Start: 7, End: 7}},
		"a.go:7-":       {Path: "a.go", Range: trace.Range{Start: 7}},
		"a.go:-9":       {Path: "a.go", Range: trace.Range{End: 9}},
		`C:\a.go:1-2`:   {Path: `C:\a.go`, Range: trace.Range{Start: 1, End: 2}},
		"at 12:30.txt":  {Path: "at 12:30.txt"},
		"backup-12:30:": {Path: "backup-12:30"},
	} {
		if got, err := vr.ParseTarget(arg); got != want || err != nil {
			t.Errorf("%s: %+v, %v", arg, got, err)
		}
	}
	for _, arg := range []string{"a:0", "a:3-2", "a:1-2-3", "a:1,5", "a:99999999999999999999"} {
		if got, err := vr.ParseTarget(arg); err == nil {
			t.Errorf("%s: %+v", arg, got)
		}
	}
}

func FuzzParseTarget(f *testing.F) {
	f.Add("a.go:1-2")
	f.Fuzz(func(t *testing.T, arg string) {
		got, err := vr.ParseTarget(arg)
		if err == nil && (!strings.HasPrefix(arg, got.Path) || got.Start < 0 || got.End != 0 && got.End < got.Start) {
			t.Errorf("%q: %+v", arg, got)
		}
	})
}

// BenchmarkRead times the whole process, in a git repository.
func BenchmarkRead(b *testing.B) {
	for _, name := range []string{"connected", "no-policy"} {
		b.Run(name, func(b *testing.B) {
			u := newUser(b)
			if name == "connected" {
				u.MustRun("connect", "claude-code", "codex", "cursor", "gemini-cli")
			}
			u.Write("project/main.go", strings.Repeat("\tresult = append(result, compute(input, options))\n", 400))
			u.sh("git init -q; git add -A; git commit -qm First")
			program := testkit.Copy(b, u.Program)
			u.AgainstEmptyProgram(b,
				testkit.Timed{Name: "read", Argv: []string{program, "vr", "read", "main.go:100-200"}},
				testkit.Timed{Name: "version", Argv: []string{program, "version"}})
		})
	}
}
