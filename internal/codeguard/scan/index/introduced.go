package index

import (
	"cmp"
	"maps"
	"slices"

	"github.com/vanzik/vanzik/internal/codeguard/scan/taint"
)

// distinct returns the findings of some results in order, each flow once, as
// the surest of its reports.
func distinct(results map[string]taint.Result) []taint.Finding {
	var all []taint.Finding
	routed := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(results)) {
		all = append(all, results[name].Findings...)
		for _, handler := range results[name].Routed {
			routed[handler] = true
		}
	}
	all = slices.DeleteFunc(all, func(f taint.Finding) bool { return routed[f.Handler] })
	rank := func(f taint.Finding) int {
		if f.Proven {
			return len(f.Hops)
		}
		return 1<<20 + len(f.Hops)
	}
	slices.SortStableFunc(all, func(a, b taint.Finding) int {
		return cmp.Or(
			cmp.Compare(a.Sink().File, b.Sink().File), cmp.Compare(a.Sink().Line, b.Sink().Line), cmp.Compare(a.Sink().Text, b.Sink().Text),
			cmp.Compare(a.Source().File, b.Source().File), cmp.Compare(a.Source().Line, b.Source().Line),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Input, b.Input), cmp.Compare(rank(a), rank(b)))
	})
	return slices.CompactFunc(all, taint.Finding.Same)
}

// identities are the ways in which a finding is recognised after an edit, the
// strictest first. Lines are in none of them.
var identities = []func(taint.Finding) [6]string{
	func(f taint.Finding) [6]string {
		return [6]string{f.Source().File, f.Sink().File, f.Input, f.From, f.In, f.Shape}
	},
	// The code was moved, or its functions were renamed.
	func(f taint.Finding) [6]string { return [6]string{f.Input, f.Shape} },
	// The sink was rewritten.
	func(f taint.Finding) [6]string {
		return [6]string{f.Source().File, f.Sink().File, f.Input, f.From, f.In}
	},
	// The input was renamed.
	func(f taint.Finding) [6]string {
		return [6]string{f.Source().File, f.Sink().File, f.From, f.In, f.Shape}
	},
}

// introduced returns the findings in after that no finding in before accounts
// for. Each accounts for one, and never for a block if it was none itself.
func introduced(before, after []taint.Finding) []taint.Finding {
	for _, identity := range identities {
		after = slices.DeleteFunc(after, func(f taint.Finding) bool {
			id := identity(f)
			i := slices.IndexFunc(before, func(old taint.Finding) bool {
				return old.Rule == f.Rule && identity(old) == id && (old.Blocks() || !f.Blocks())
			})
			if i >= 0 {
				before = slices.Delete(before, i, i+1)
			}
			return i >= 0
		})
	}
	return after
}
