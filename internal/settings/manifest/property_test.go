package manifest

import (
	"encoding/json"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/testkit"
)

type object = map[string]any

func pick[T any](t *rapid.T, options ...T) T { return rapid.SampledFrom(options).Draw(t, "pick") }

// some returns an object with some of the keys, each with one of its values.
func some(t *rapid.T, options map[string][]any) object {
	drawn := object{}
	for _, key := range slices.Sorted(maps.Keys(options)) {
		if pick(t, false, true) {
			drawn[key] = pick(t, options[key]...)
		}
	}
	return drawn
}

func drawManifest(t *rapid.T) string {
	ids := append([]string{"claude-code", "codex", pick(t, "cursor", "gemini-cli")}, rapid.SliceOfN(rapid.SampledFrom(registry.IDs()), 0, 3).Draw(t, "agents")...)
	servers := []any{
		object{"command": "db"},
		object{"command": "npx", "args": []string{"-y", "a && <b>", "é"}, "env": object{"TOKEN": "${TOKEN}", "MODE": "it's"}},
		object{"url": "https://example.com/mcp", "headers": object{"Authorization": "Bearer ${TOKEN}"}},
		object{"command": "db", "args": []string{"${DIR}"}, "gateway": true},
	}
	rule := rapid.SampledFrom([]object{
		{"shell": "npm test"}, {"shell": "git push"}, {"shell": "rm"}, {"shell": "make"}, {"shell": "go vet"},
		{"read": ".env"}, {"edit": "/etc/**"}, {"fetch": "example.com"}, {"mcp": "db:drop"},
	})
	rules := func() []any { return []any{rapid.SliceOfN(rule, 0, 6).Draw(t, "rules")} }
	data, _ := json.Marshal(object{
		"agents": ids, "firewall": pick(t, false, true),
		"mcp_servers": some(t, map[string][]any{"db": servers, "docs.v2": servers, "x": servers, "y": servers}),
		"permissions": some(t, map[string][]any{"allow": rules(), "ask": rules(), "deny": rules()}),
		"settings": object{
			"claude-code": some(t, map[string][]any{"model": {"opus", "haiku"}, "sandbox": {object{"enabled": true}, object{"network": object{"hosts": []string{"a", "b"}}}}}),
			"codex":       some(t, map[string][]any{"model": {"o3", "mini"}, "notify": {[]string{"say"}}, "features": {object{"web": true}, object{"a": object{"b": 1.5}}}}),
		},
	})
	return string(data)
}

func drawFiles(t *rapid.T) map[string]string {
	inLayout := func(value any) string {
		data, _ := json.Marshal(value)
		if indent := pick(t, "", " ", "  ", "\t"); indent != "" {
			data, _ = json.MarshalIndent(value, "", indent)
		}
		return string(data)
	}
	list := func() object {
		entries := []any{object{"command": "db"}, object{"args": []string{"1"}, "command": "old", "cwd": "."}}
		return some(t, map[string][]any{"mcpServers": {some(t, map[string][]any{"db": entries, "mine": entries})}})
	}
	files := map[string]string{
		".mcp.json":             inLayout(list()),
		".cursor/mcp.json":      inLayout(list()),
		".cursor/cli.json":      inLayout(some(t, map[string][]any{"permissions": {object{"allow": []string{}, "deny": []string{"Shell(rm)"}}, object{"allow": []string{}, "deny": []string{}}}})),
		".gemini/settings.json": pick(t, "", "// ours\n") + inLayout(list()),
		".claude/settings.json": inLayout(some(t, map[string][]any{
			"model": {"sonnet", "opus"}, "sandbox": {object{}, object{"enabled": false}},
			"permissions": {some(t, map[string][]any{"allow": {[]string{}, []string{"Bash(npm test *)", "WebSearch"}}, "deny": {[]string{"Read(.env)"}}})},
		})),
		".codex/config.toml": pick(t, "", "# ours\n\n") + pick(t, "", "model='o3'\n", "model = \"\"\"big\"\"\" # why\n") + pick(t, "", "notify = [\n  'a',\n  'b',\n]\n") +
			pick(t, "", "mcp_servers = { mine = { command = 'x' } }\n", "\n[mcp_servers]\n", "[mcp_servers.mine]\ncommand = 'x'\n",
				"\n[mcp_servers.db]\n  args = ['1'] # why\n  command = 'old'\n  enabled = true\n[mcp_servers.db.env]\nA = 'b'\n") +
			pick(t, "", "\n# switches\n[features]\nweb = false\n", "\n[other]\nkey = 1979-05-27\n"),
		".codex/rules/vanzik.rules": "# ours\n" + `prefix_rule(pattern=["rm"], decision="forbidden")`,
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		files[name] = strings.ReplaceAll(strings.TrimSuffix(files[name], "\n")+pick(t, "", "\n"), "\n", pick(t, "\n", "\r\n"))
		if pick(t, false, false, true) {
			delete(files, name)
		}
	}
	return files
}

// TestEveryByteComesBack applies one manifest after another, and then an empty one.
func TestEveryByteComesBack(t *testing.T) {
	testkit.Seed(t)
	if checks := flag.Lookup("rapid.checks"); checks.Value.String() == checks.DefValue {
		testkit.Must(t, checks.Value.Set("40"))
	}
	rapid.Check(t, func(rt *rapid.T) {
		original := drawFiles(rt)
		c := newCheckout(failsTrial{t, rt}, original)
		for range pick(rt, 1, 2, 3) {
			c.apply(drawManifest(rt))
		}
		c.apply(nothing)
		got := c.files()
		for _, name := range slices.Concat(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(original))) {
			text, exists := got[name]
			if want, existed := original[name]; text != want || exists != existed {
				rt.Fatalf("%s: got %q, want %q", name, text, want)
			}
		}
	})
}

// failsTrial has a test's folders, and reports to one trial of it so that rapid can shrink the case.
type failsTrial struct {
	testing.TB
	trial *rapid.T
}

func (f failsTrial) Fatal(args ...any)                 { f.trial.Fatal(args...) }
func (f failsTrial) Fatalf(format string, args ...any) { f.trial.Fatalf(format, args...) }
