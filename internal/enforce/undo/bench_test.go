//go:build unix

package undo_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
)

// timeHook reports the median time of the whole hook process for a harmless call
// and for one that is saved, and their difference. Before each, change writes
// content that the store has not seen.
func timeHook(b *testing.B, u *user, command string, change func(round int)) {
	u.Program = testkit.Copy(b, u.Program)
	u.configure(func(c *state.Config) { c.AskInAgent = true })
	u.StartServer()
	timed := func(command string) time.Duration {
		start := time.Now()
		u.hook(command).Wait()
		return time.Since(start)
	}
	var harmless, saving []time.Duration
	for b.Loop() {
		change(len(saving))
		harmless, saving = append(harmless, timed("git status --short")), append(saving, timed(command))
	}
	if saved := len(u.snapshots()); saved != b.N {
		b.Fatalf("%d of %d calls were saved", saved, b.N)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(testkit.Millis(harmless), "harmless-ms")
	b.ReportMetric(testkit.Millis(saving)-testkit.Millis(harmless), "added-ms")
}

func source(round, file int) string {
	return fmt.Sprintf("// round %d, file %d\n%4000s\n", round, file, "")
}

func BenchmarkSaveOneFile(b *testing.B) {
	u := newProject(b)
	timeHook(b, u, "git restore a.txt", func(round int) { u.Write("project/a.txt", source(round, 0)) })
}

func BenchmarkSave1000Of50000(b *testing.B) {
	u := newProject(b)
	name := func(file int) string { return fmt.Sprintf("project/src/%d/%d.go", file/25, file) }
	for file := range 50000 {
		u.Write(name(file), "package src\n")
	}
	u.sh("git add src; git commit -qm many")
	timeHook(b, u, "git reset --hard", func(round int) {
		for file := 0; file < 50000; file += 50 {
			u.Write(name(file), source(round, file))
		}
	})
}
