package engine_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomProject returns a project's rules and exceptions about some commands.
func randomProject(r *rand.Rand, commands []string) string {
	lines := []string{"\n  rules:\n"}
	for range 4 {
		program, _, _ := strings.Cut(pick(r, commands...), " ")
		rule := pick(r,
			[2]string{"shell", fmt.Sprintf("pattern: %q", program+"*")}, [2]string{"shell", `pattern: "*"`}, [2]string{"shell", "flags: [f]"},
			[2]string{"shell", `pattern: "* | *"`}, [2]string{"shell", "branch: topic"}, [2]string{"filesystem", "action: write"},
			[2]string{"filesystem", `paths: ["**"], unless: {paths: ["<project>/**"]}`}, [2]string{"network", `domain: "*"`},
		)
		entry := fmt.Sprintf("    - {scope: %s, %s: [{%s}]}\n", rule[0], pick(r, "deny", "require_approval", "require_approval", "save"), rule[1])
		if _, err := engine.LoadProject("", []byte("policy:\n  rules:\n"+entry)); err == nil {
			lines = append(lines, entry)
		}
	}
	lines = append(lines, "  exceptions:\n    - {scope: filesystem, allow: \"**\", force: true}\n    - {scope: network, allow: \"*\", force: true}\n")
	for _, command := range commands {
		entry := fmt.Sprintf("    - {scope: shell, allow: %q, force: true}\n", command)
		if _, err := engine.LoadProject("", []byte("policy:\n  exceptions:\n"+entry)); err == nil {
			lines = append(lines, entry)
		}
	}
	return strings.Join(lines, "")
}

func TestUntrustedRulesNeverLoosen(t *testing.T) {
	t.Parallel()
	r, cases := rand.New(rand.NewPCG(1, 2)), ownCases(t)
	policies := []*engine.Policy{starter(t), load(t, "name: nothing is allowed"), load(t, `rules: [{scope: shell, allow: [{command: "ls|git"}]}]`)}
	for range 100 {
		var commands []string
		for range 10 {
			commands = append(commands, pick(r, cases...).Command)
		}
		section, layers := randomProject(r, commands), engine.Layers{Now: noon}
		if r.IntN(3) == 0 {
			paused(&layers)
		}
		p := pick(r, policies...).With(layers)
		projectWith(t, section, false)(&layers)
		for _, text := range commands {
			req := command(text)
			req.AgentID = pick(r, "claude-code", "my-agent")
			before, after := p.Decide(req, engine.Env{}), p.With(layers).Decide(req, engine.Env{})
			if after.Decision.Severity() < before.Decision.Severity() || before.Snapshot && !after.Snapshot && after.Decision != engine.Deny {
				t.Errorf("%s, %q: %+v became %+v under%s", req.AgentID, text, before, after, section)
			}
		}
	}
}

func TestExceptionNeverCoversOneMoreOperand(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(3, 4))
	const holdAll = `rules: [{scope: shell, require_approval: [{pattern: "*"}]}, {scope: filesystem, allow: [{paths: ["**"]}]}]`
	for range 1000 {
		words := strings.Fields(pick(r, "rm -rf", "rm", "git push -f", "git clean -fd", "mv", "cp -r", "kubectl delete", "sudo rm -r", "find", "docker rm", "unknown", "ssh host rm -r"))
		program := len(words)
		for range 1 + r.IntN(3) {
			words = append(words, pick(r, "out", "./dist/", "a/b", "'my notes'", "~/cache", "/tmp/x", "log-*", "origin"))
		}
		allowed := strings.Join(words, " ")
		p := load(t, fmt.Sprintf("%s\nall_agents: {exceptions: [{scope: shell, allow: %q}]}", holdAll, allowed))
		expect(t, p, command(allowed), "allow")

		extra := pick(r, "src", "~/Documents", "/", "..", ".", "*", "out/../src", "out2", "$X", "$(pwd)", "a", "{out,src}", "''", "-- -x", "~")
		at := program + r.IntN(len(words)-program+1)
		if strings.Contains(allowed, "my notes") {
			at = len(words)
		}
		longer := strings.Join(words[:at], " ") + " " + extra + " " + strings.Join(words[at:], " ")
		if d := p.Decide(command(longer), engine.Env{}); d.Decision == engine.Allow {
			t.Errorf("%q covers %q", allowed, longer)
		}
	}
}

func FuzzLoadProject(f *testing.F) {
	f.Add("policy: {rules: [{scope: shell, deny: [{words: ['a|b ...'], branch: main, project: a/b}]}]}", "git push a b")
	f.Add("policy: {exceptions: [{scope: shell, allow: 'rm -rf a/*', dir: b}, {scope: filesystem, allow: '<project>/.env'}]}", "cd b; rm -rf a/b; cat ../.env")
	p := layered(f, "{}")
	f.Fuzz(func(t *testing.T, manifest, text string) {
		rules, _ := engine.LoadProject(".vanzik.yaml", []byte(manifest))
		layers := engine.Layers{Project: []*engine.ProjectRules{rules}}
		before, after := p.With(engine.Layers{}).Decide(command(text), engine.Env{}), p.With(layers).Decide(command(text), engine.Env{})
		if after.Decision.Severity() < before.Decision.Severity() {
			t.Errorf("%s became %s", before.Decision, after.Decision)
		}
		layers.Trusted = func(engine.Exception) bool { return true }
		if d := p.With(layers).Decide(command("vanzik trust\n"+text), engine.Env{}); d.Decision == engine.Allow {
			t.Errorf("an agent may trust: %+v", d)
		}
	})
}

// A released policy has no packs, and so keeps the verdicts that the corpus was labelled with.
func TestReleasedPolicyKeepsItsVerdicts(t *testing.T) {
	data, err := os.ReadFile("../testdata/compat/0.1/home/.vanzik/policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	p := load(t, string(data))
	expectAll(t, p, map[string][]string{"allow": {"terraform destroy", "npm publish"}, "require_approval:shell:rm-rf": {"rm -rf /tmp/a"}})
	for _, c := range sharedCases(t, "shell.jsonl") {
		if d := p.Decide(command(c.Command), engine.Env{}); !strings.Contains(c.Expect, string(d.Decision)) {
			t.Errorf("%q: want %s, got %s", c.Command, c.Expect, d.MatchedRule)
		}
	}
}
