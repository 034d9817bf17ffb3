package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
)

// benchmarkMedian times each everyday command, and reports the median command.
func benchmarkMedian(b *testing.B, work func(engine.Request)) {
	var requests []engine.Request
	for _, c := range sharedCases(b, "everyday.jsonl") {
		requests = append(requests, command(c.Command))
	}
	reportMedian(b, requests, work)
}

func reportMedian(b *testing.B, cases []engine.Request, work func(engine.Request)) {
	const repeats = 10
	rounds := make([][]time.Duration, len(cases))
	for b.Loop() {
		for i, req := range cases {
			start := time.Now()
			for range repeats {
				work(req)
			}
			rounds[i] = append(rounds[i], time.Since(start)/repeats)
		}
	}
	times := make([]time.Duration, len(cases))
	for i, round := range rounds {
		slices.Sort(round)
		times[i] = round[len(round)/2]
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1e6, "median-µs")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1e6, "p99-µs")
}

func BenchmarkEveryday(b *testing.B) {
	var rules [3]strings.Builder
	for i := range 250 {
		fmt.Fprintf(&rules[0], "      - {pattern: \"tool%d run *\"}\n      - {command: git, args: [task%d], flags: [\"f|force\"]}\n", i, i)
		fmt.Fprintf(&rules[1], "      - {paths: [\"**/secret%d/**\"]}\n", i)
		fmt.Fprintf(&rules[2], "      - {domain: \"*.host%d.example\"}\n", i)
	}
	large := fmt.Sprintf("rules:\n  - scope: shell\n    allow: [{pattern: '*'}]\n    deny:\n%s  - scope: filesystem\n    allow: [{paths: ['**']}]\n    deny:\n%s  - scope: network\n    deny:\n%s",
		&rules[0], &rules[1], &rules[2])
	for _, c := range []struct {
		name string
		p    *engine.Policy
	}{{"starter", starter(b)}, {"1000-rules", load(b, large)}} {
		b.Run(c.name, func(b *testing.B) { benchmarkMedian(b, func(req engine.Request) { c.p.Decide(req, engine.Env{}) }) })
	}
	b.Run("observe", func(b *testing.B) { benchmarkMedian(b, func(req engine.Request) { engine.Observe(req, "/home/you") }) })
}

// BenchmarkLength shows that the cost of a byte does not grow with the command.
func BenchmarkLength(b *testing.B) {
	p := starter(b)
	for _, size := range []int{1 << 10, 1 << 15, 1 << 20} {
		const line = "grep -n \"$NAME\" src/main.go | sort > out.txt && echo done\n"
		req := command(strings.Repeat(line, size/len(line)))
		b.Run(fmt.Sprintf("%dKiB", size>>10), func(b *testing.B) {
			for b.Loop() {
				p.Decide(req, engine.Env{})
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(req.Command)), "ns/byte")
		})
	}
}

// BenchmarkDegenerate observes and decides the costliest megabytes that are known.
func BenchmarkDegenerate(b *testing.B) {
	p := starter(b)
	for _, c := range [][3]string{
		{"operands", "rm ", "a "}, {"globs", "rm ", "* "}, {"pipes", "", "a|b;"}, {"substitutions", "echo ", "$(a)"},
		{"assignments", "export ", "a=1 "}, {"eval", "eval ", "a;"}, {"powershell", "Remove-Item ", "a "},
	} {
		b.Run(c[0], func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				req := command(c[1] + strings.Repeat(c[2], 1<<20/len(c[2])+i))
				p.Decide(engine.Observe(req, "/home/you"), engine.Env{})
			}
		})
	}
}

func BenchmarkLoadStarter(b *testing.B) {
	for b.Loop() {
		starter(b)
	}
}
