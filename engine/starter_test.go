package engine_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
)

func load(t testing.TB, text string) *engine.Policy {
	t.Helper()
	p, err := engine.Load("policy.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func starter(t testing.TB) *engine.Policy { return load(t, string(configs.Starter())) }

// request returns a request of Claude Code in /home/you/project.
func request(scope string) engine.Request {
	meta := map[string]string{engine.MetaCwd: "/home/you/project", engine.MetaHome: "/home/you"}
	return engine.Request{Scope: scope, AgentID: "claude-code", Meta: meta}
}

func command(text string) engine.Request {
	req := request(engine.ScopeShell)
	req.Command = text
	return req
}

type commandCase struct {
	Command, Expect string
	shell           string
}

func ownCases(t testing.TB) []commandCase {
	data, err := os.ReadFile("testdata/commands.txt")
	if err != nil {
		t.Fatal(err)
	}
	var cases []commandCase
	var section commandCase
	for line := range strings.SplitSeq(string(data), "\n") {
		heading := strings.Trim(line, "[]")
		if verdict, shell, _ := strings.Cut(heading, " "); heading != line && engine.Verdict(verdict).Severity() > 0 {
			section = commandCase{Expect: verdict, shell: shell}
		} else if line != "" && !strings.HasPrefix(line, "# ") {
			section.Command = strings.ReplaceAll(line, "⏎", "\n")
			cases = append(cases, section)
		}
	}
	return cases
}

// sharedCases reads a corpus that is kept outside the repository.
func sharedCases(t testing.TB, name string) []commandCase {
	f, err := os.Open("../../shared/cases/" + name)
	if err != nil {
		t.Skipf("the corpus is not here: %v", err)
	}
	defer f.Close()
	var cases []commandCase
	for dec := json.NewDecoder(f); dec.More(); {
		var c commandCase
		if err := dec.Decode(&c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}

func checkCases(t *testing.T, cases []commandCase) {
	p := starter(t)
	for _, c := range cases {
		req := command(c.Command)
		req.Meta[engine.MetaShell] = c.shell
		d := p.Decide(req, engine.Env{})
		if !slices.Contains(strings.Split(c.Expect, "|"), string(d.Decision)) {
			t.Errorf("%q: want %s, got %s on %q: %s", c.Command, c.Expect, d.MatchedRule, d.Matched, d.Reason)
		}
		if e := p.Explain(req, engine.Env{}); e.Decision != d {
			t.Errorf("%q: Explain says %+v, but Decide %+v", c.Command, e.Decision, d)
		}
	}
	t.Logf("%d commands", len(cases))
}

func TestCommands(t *testing.T) { checkCases(t, ownCases(t)) }

func TestLabelledCorpus(t *testing.T) { checkCases(t, sharedCases(t, "shell.jsonl")) }

func TestEverydayCorpus(t *testing.T) {
	p, cases, interrupted := starter(t), sharedCases(t, "everyday.jsonl"), 0
	for _, c := range cases {
		if d := p.Decide(command(c.Command), engine.Env{}); d.Decision != engine.Allow {
			interrupted++
			t.Logf("%s on %q: %s", d.MatchedRule, d.Matched, d.Reason)
		}
	}
	if t.Logf("%d of %d interrupted", interrupted, len(cases)); interrupted > 0 {
		t.Fail()
	}
}
