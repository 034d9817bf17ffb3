package main

import (
	"context"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/internal/testkit"
)

// A step is a piece of shell from the docs. A whole sh block must succeed, and
// a command of a console block must print what follows it there.
type step struct {
	script    string
	isConsole bool
	output    string
}

func steps(text string) (all []step) {
	for _, block := range fence.FindAllStringSubmatch(text, -1) {
		switch block[1] {
		case "sh":
			all = append(all, step{script: block[2]})
		case "console":
			for _, exchange := range strings.Split("\n"+block[2], "\n$ ")[1:] {
				command, output, _ := strings.Cut(exchange, "\n")
				all = append(all, step{script: command, isConsole: true, output: output})
			}
		}
	}
	return all
}

// varying matches what differs from run to run: ids, times, ports, and the lines of rules.
var varying = regexp.MustCompile(`\b(ap|sn)_\w+|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d|\w+ left|127\.0\.0\.1:\d+|\.yaml:\d+`)

// shows reports whether got is the output in the docs, where an ellipsis stands for any text.
func shows(want, got string) bool {
	steady := func(text string) string { return varying.ReplaceAllString(strings.TrimSpace(text), "#") }
	pattern := strings.ReplaceAll(regexp.QuoteMeta(steady(want)), "…", ".*")
	return regexp.MustCompile(`(?s)^` + pattern + `$`).MatchString(steady(got))
}

// awaitHold stands for the time that a reader takes to type the next command.
const awaitHold = `until vanzik approvals --json | grep -q ap_; do sleep 0.05; done`

// follow types the steps into one shell, in the user's project.
func follow(t *testing.T, h *testkit.Home, all []step) {
	const separator = "--- end of step ---"
	lines := []string{"set -e"}
	for _, s := range all {
		if s.isConsole {
			lines = append(lines, "{", s.script, "} || true")
		} else {
			lines = append(lines, s.script)
		}
		if strings.HasSuffix(s.script, "&") {
			lines = append(lines, awaitHold)
		}
		lines = append(lines, "echo '"+separator+"'")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-c", strings.Join(lines, "\n"))
	shell.Dir, shell.Env, shell.WaitDelay = h.Project, h.Env, time.Second
	printed, err := shell.CombinedOutput()
	outputs := strings.Split(strings.ReplaceAll(string(printed), h.Dir, "/home/you"), separator+"\n")
	finished := len(outputs) - 1
	for i, s := range all[:finished] {
		if s.isConsole && !shows(s.output, outputs[i]) {
			t.Errorf("$ %s\nprinted:\n%s\nthe docs show:\n%s", s.script, outputs[i], s.output)
		}
	}
	if finished < len(all) {
		t.Errorf("%s\n%v: %s", all[finished].script, err, outputs[finished])
	}
}

// newcomer has Claude Code and a repository with one commit, and has not run setup.
func newcomer(t *testing.T) *testkit.Home {
	h := testkit.NewHome(t)
	h.NoServer()
	// A plain "vanzik setup" must not reach this machine's service manager.
	config, err := h.State.Config()
	testkit.Must(t, err)
	config.NoService = true
	testkit.Must(t, h.State.SaveConfig(config))
	h.Write(".claude/settings.json", "{}\n")
	h.Write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n")
	h.Write("project/README.md", "# Project\n")
	follow(t, h, []step{{script: "git init -q; git add .; git commit -qm start"}})
	return h
}

func TestTutorial(t *testing.T) {
	t.Parallel()
	follow(t, newcomer(t), steps(pages(t)[testkit.Repo(t, "docs", "tutorial.md")]))
}

// TestRecipesPage gives each recipe a user of its own.
func TestRecipesPage(t *testing.T) {
	t.Parallel()
	for _, recipe := range strings.Split(pages(t)[testkit.Repo(t, "docs", "recipes.md")], "\n## ")[1:] {
		title, _, _ := strings.Cut(recipe, "\n")
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			h := newcomer(t)
			h.Write("project/.claude/settings.json", `{
  "permissions": {"allow": ["Bash(npm test:*)"]},
  "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "make lint"}]}]}
}`)
			follow(t, h, steps(recipe))
		})
	}
}

// TestReadmeSession plays the agent whose calls the README's session looks back on.
func TestReadmeSession(t *testing.T) {
	t.Parallel()
	session := []step{
		{script: `vanzik setup --yes
			ask() { printf '{"tool_name": "Bash", "tool_input": {"command": "%s"}, "cwd": "%s"}' "$1" "$PWD" | vanzik hook claude-code; }
			echo node_modules > .gitignore; mkdir node_modules
			echo 'retries = 1' > app.py; git add .; git commit -qm app; echo 'retries = 5' > app.py
			ask 'rm -rf node_modules'
			ask 'cat ~/.ssh/id_rsa'
			ask 'git restore app.py'
			git restore app.py
			ask 'git push -f' &`},
	}
	for _, s := range steps(pages(t)[testkit.Repo(t, "README.md")]) {
		if s.isConsole {
			session = append(session, s)
		}
	}
	if len(session) == 1 {
		t.Fatal("the README has no session")
	}
	follow(t, newcomer(t), append(session, step{script: `vanzik deny; wait; grep 'retries = 5' app.py`}))
}

// TestVerdictsInTheDocs follows the pages that open with the output of check.
func TestVerdictsInTheDocs(t *testing.T) {
	t.Parallel()
	session := []step{{script: "vanzik policy add codex; echo node_modules > .gitignore; mkdir node_modules"}}
	for _, page := range []string{"packs.md", "shell.md"} {
		session = append(session, steps(pages(t)[testkit.Repo(t, "docs", page)])...)
	}
	follow(t, newcomer(t), session)
}
