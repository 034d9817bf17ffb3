package taint

import (
	"testing"

	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

func TestAFactCoversItsData(t *testing.T) {
	for _, c := range []struct {
		fact, data string
		want       bool
	}{
		{"query.id", "query.id", true},
		{"query.id", "query.id~trim", true},
		{"query.id", "query.idle", false},
		{"query", "query.id", false},
		{"query.*", "query.id", true},
		{"*.id", "body.id~trim", true},
		{"*.id", "body.id.name", false},
	} {
		if got := (fact{id: c.fact}).covers(c.data); got != c.want {
			t.Errorf("%s covers %s: %v", c.fact, c.data, got)
		}
	}
}

func TestPathsKeepOnlyWhatBothChecked(t *testing.T) {
	one := facts{{"a", safeFor(rules.All)}, {"b", safeFor(rules.SQL)}}
	other := facts{{"a", safety{safe: rules.Path, maybe: rules.Path | rules.SQL}}}
	both := one.common(other)
	if both.of("a") != other[0].safety || both.of("b") != (safety{}) {
		t.Errorf("got %v", both)
	}
}

func TestJoinKeepsTheWorseData(t *testing.T) {
	raw := &taint{id: "q"}
	for _, milder := range []*taint{{id: "q", safety: safeFor(rules.SQL)}, {id: "q", guessed: "a guess"}} {
		a, b := holding([]*taint{raw}), holding([]*taint{milder})
		for _, v := range []*value{join(a, b), join(b, a)} {
			if len(v.taints) != 1 || v.taints[0] != raw {
				t.Errorf("joined with %+v: %+v", milder, v.taints)
			}
		}
	}
}

func TestWhatAPatternAllows(t *testing.T) {
	for source, want := range map[string]rules.Kinds{
		`^\d+$`:                    rules.All,
		`\d+`:                      0,
		`^\d+|x$`:                  0,
		`^https://example\.com/`:   urls,
		`^[\w./]+$`:                rules.All &^ (rules.Path | urls),
		`^(?=unreadable for Go)\w`: rules.All,
	} {
		if got := allowedBy(source); got != want {
			t.Errorf("%s: got %08b, want %08b", source, got, want)
		}
	}
}

func TestIsTest(t *testing.T) {
	for name, want := range map[string]bool{
		"src/__tests__/a.ts": true, "a_test.go": true, "e2e/server.js": true, "test_views.py": true,
		"src/contest.ts": false, "app/test/route.ts": false, "pages/api/test/run.ts": false,
	} {
		if IsTest(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
