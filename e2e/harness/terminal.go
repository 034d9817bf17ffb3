//go:build e2e && unix

package harness

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

// Terminal is an agent that runs interactively, in a tmux server of its own.
type Terminal struct {
	Model *mockmodel.Model

	t    testing.TB
	tmux func(args ...string) *exec.Cmd
}

// StartClaudeCode starts Claude Code at a terminal, past its first-run questions. It skips the test without tmux.
func StartClaudeCode(t testing.TB, run Run) *Terminal {
	t.Helper()
	tmux, err := exec.LookPath("tmux")
	if err != nil {
		t.Skip("tmux is not installed")
	}
	home := run.Home
	answers, err := json.Marshal(input{
		"hasCompletedOnboarding": true, "bypassPermissionsModeAccepted": true, "theme": "dark",
		"customApiKeyResponses": input{"approved": []string{dummyKey}},
		"projects":              input{home.Project: input{"hasTrustDialogAccepted": true}},
	})
	testkit.Must(t, err)
	home.Write(".claude.json", string(answers))

	model := mockmodel.Start(t, run.Calls...)
	url := model.URL
	if run.Via != nil {
		url = run.Via(url)
	}
	args, env := ClaudeCode.launch(t, run, url)
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "-p" })
	env = slices.Concat(home.Env, isolation(t, model.URL), env, []string{"TERM=xterm"}, run.Env)
	term := &Terminal{Model: model, t: t, tmux: func(args ...string) *exec.Cmd {
		cmd := exec.Command(tmux, append([]string{"-S", filepath.Join(home.Dir, "tmux.sock"), "-f", os.DevNull}, args...)...)
		cmd.Dir, cmd.Env = home.Project, env
		return cmd
	}}
	testkit.Must(t, term.tmux(slices.Concat([]string{"new-session", "-d", "-x", "200", "-y", "50", ClaudeCode.path(t)}, args)...).Run())
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the screen:\n%s", strings.Join(strings.Fields(term.Screen()), " "))
		}
		term.Quit()
	})
	return term
}

// Screen returns what the terminal shows.
func (term *Terminal) Screen() string {
	screen, _ := term.tmux("capture-pane", "-p").Output() // It is empty once the agent has ended.
	return string(screen)
}

// WaitFor waits until the terminal shows a text.
func (term *Terminal) WaitFor(text string) {
	term.t.Helper()
	testkit.Eventually(term.t, "the screen shows "+text, func() bool {
		time.Sleep(200 * time.Millisecond) // Each look starts a process.
		return strings.Contains(term.Screen(), text)
	})
}

// WaitForEnd waits until the model has been told of every call, and its last
// word is on the screen. That word alone may also stand in one of the agent's tips.
func (term *Terminal) WaitForEnd() {
	term.t.Helper()
	testkit.Eventually(term.t, "every call is answered", func() bool { return allAnswered(term.Model.Results()) })
	term.WaitFor(mockmodel.FinalText)
}

// Answer presses a key, by tmux's name for it, until the question has gone: a new prompt ignores keys for a moment.
func (term *Terminal) Answer(question, key string) {
	term.t.Helper()
	testkit.Eventually(term.t, "the prompt takes "+key, func() bool {
		term.Press(key)
		time.Sleep(time.Second)
		return !strings.Contains(term.Screen(), question)
	})
}

// Press presses a key once.
func (term *Terminal) Press(key string) {
	term.t.Helper()
	testkit.Must(term.t, term.tmux("send-keys", key).Run())
}

// Quit closes the terminal, and waits until the agent has ended.
func (term *Terminal) Quit() {
	out, err := term.tmux("display-message", "-p", "#{pane_pid}").Output()
	if err != nil {
		return // It has been closed.
	}
	_ = term.tmux("kill-server").Run()
	testkit.Eventually(term.t, "the agent has ended", func() bool {
		state, _ := exec.Command("ps", "-o", "stat=", "-p", strings.TrimSpace(string(out))).Output()
		return len(state) == 0 || state[0] == 'Z'
	})
}
