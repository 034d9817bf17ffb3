package rules_test

import (
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"python:\n  sink: []":                                            `:2: unknown key "sink"`,
		"python:\n  sinks:\n    kind: xss":                               `:3: sinks must be a list`,
		"python:\n  sinks:\n    - calls: a.b\n      kind: sqli":          `:4: unknown kind "sqli": use one of sql-injection`,
		"go:\n  sinks:\n    - {calls: a.b, kind: xss}\n    - calls: a.c": `:4: this entry needs kind`,
		"go:\n  sanitisers:\n    - calls: a.b()":                         `:3: name the function without its brackets`,
		"go:\n  sanitisers:\n    - calls: 'a..b'":                        `:3: "a..b" is not a name`,
		"go:\n  guards:\n    - {calls: a, matches: '('}":                 `:3: error parsing regexp`,
		"go:\n\tsinks: []":                                               `:2: not valid YAML`,
		"go: {}\n---\ngo: {}":                                            `:2: a second YAML document`,
		"rules:\n  xss: {title: a, fix: b, severity: low}":               `:2: the rule "xss" is built in`,
	} {
		if _, err := rules.Load([]byte(text)); err == nil || !strings.Contains(err.Error(), ".vanzik-guard.yaml"+want) {
			t.Errorf("%q: want %q, got %v", text, want, err)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{"", "# nothing yet\n", "---\n", "\ufeffgo:\r\n  sinks:\r\n    - {calls: a.b, kind: xss} # ours"} {
		if _, err := rules.Load([]byte(text)); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}
