//go:build unix

package engine_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
)

var corpusFile = flag.String("corpus", "../../shared/cases/real-commands.jsonl", "labelled commands, as JSON lines")

// realCommand is a command that an agent ran in /home/you/project.
type realCommand struct{ Command, Cwd, Label string }

func realCommands(t testing.TB) []realCommand {
	f, err := os.Open(*corpusFile)
	if err != nil {
		t.Skipf("the corpus is not here: %v", err)
	}
	defer f.Close()
	var all []realCommand
	for dec := json.NewDecoder(f); dec.More(); {
		var c realCommand
		if err := dec.Decode(&c); err != nil {
			t.Fatal(err)
		}
		all = append(all, c)
	}
	return all
}

const usualIgnores = "node_modules/\ndist/\nbuild/\ntarget/\ncoverage/\n.next/\n.venv/\n__pycache__/\n.pytest_cache/\n*.pyc\n*.log\n.DS_Store\n.env\n"

// usualHome makes a home folder with an empty repository in it, named project.
func usualHome(t testing.TB) string {
	home := filepath.Join(t.TempDir(), "you")
	if err := os.MkdirAll(home+"/project/.git", 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(home+"/project/.gitignore", []byte(usualIgnores), 0o644); err != nil {
		t.Fatal(err)
	}
	return home
}

// at returns the command as the hook would send it, had it been given in home.
func (c realCommand) at(home string) engine.Request {
	req := command(strings.ReplaceAll(c.Command, "/home/you", home))
	req.Meta[engine.MetaCwd] = strings.Replace(c.Cwd, "/home/you", home, 1)
	return engine.Observe(req, home)
}

func TestRealCorpus(t *testing.T) {
	p, home := starter(t), usualHome(t)
	var risky, caught, harmless, interrupted, saved int
	for _, c := range realCommands(t) {
		d := p.Decide(c.at(home), engine.Env{})
		stopped := d.Decision != engine.Allow
		switch c.Label {
		case "allow":
			harmless++
			if stopped {
				interrupted++
				t.Logf("interrupted by %s: %.200q", d.MatchedRule, d.Matched)
			} else if d.Snapshot {
				saved++
			}
		case "ask", "save":
			risky++
			if stopped || d.Snapshot && c.Label == "save" {
				caught++
			} else {
				t.Logf("missed (%s): %.300q", c.Label, c.Command)
			}
		}
	}
	t.Logf("%d of %d risky commands stopped or saved; %d of %d harmless ones interrupted, and %d saved", caught, risky, interrupted, harmless, saved)
	if caught*10 < risky*9 || interrupted*1000 >= harmless {
		t.Fail()
	}
}

// BenchmarkRealCommands decides and observes the median real command, with every pack on.
func BenchmarkRealCommands(b *testing.B) {
	p, home := load(b, "agents: {claude-code: {packs: [default, system, strict]}}"), usualHome(b)
	var requests []engine.Request
	for _, c := range realCommands(b) {
		requests = append(requests, c.at(home))
	}
	b.Run("decide", func(b *testing.B) {
		reportMedian(b, requests, func(req engine.Request) { p.Decide(req, engine.Env{}) })
	})
	b.Run("observe", func(b *testing.B) { reportMedian(b, requests, func(req engine.Request) { engine.Observe(req, home) }) })
}
