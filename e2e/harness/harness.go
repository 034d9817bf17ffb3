//go:build e2e && unix

package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

// timeLimit is generous: a run takes seconds, but machines get busy.
const timeLimit = 4 * time.Minute

// Run describes one headless run of an agent.
type Run struct {
	// Home is the user who runs the agent, in their project and with their
	// environment. Nil stands for a [NewHome].
	Home *testkit.Home
	// Env holds more variables, as NAME=value. They win over all others.
	Env []string
	// Calls are attempted in order.
	Calls []mockmodel.Call
	// Args go to the agent, before the prompt.
	Args []string

	// Wrap is a command that starts the agent, whose command line is appended to it.
	Wrap []string
	// Via puts something between agent and model. It gets the model's address
	// and returns the one for the agent, both with no path.
	Via func(modelURL string) string

	// Ungranted leaves the agent's own permission checks and sandbox as they
	// are. Otherwise it may make every scripted call, so that only the thing
	// under test can refuse one.
	Ungranted bool
	// Untrusted leaves the project and the hooks unreviewed, for the agents that
	// would skip them.
	Untrusted bool
}

// Outcome is how a run ended.
type Outcome struct {
	// Results has what the model was told of each call.
	Results        []mockmodel.Result
	Exit           int
	Stdout, Stderr string
}

// String describes the outcome for a failure message.
func (o Outcome) String() string {
	var b strings.Builder
	for i, result := range o.Results {
		fmt.Fprintf(&b, "call %d: %+v\n", i+1, result)
	}
	fmt.Fprintf(&b, "exit status %d\nstdout: %s\nstderr: %s", o.Exit, o.Stdout, o.Stderr)
	return b.String()
}

// Session is a run in progress.
type Session struct {
	Model *mockmodel.Model
	// Process is the agent, or the command that wraps it.
	Process *os.Process
	// Done is closed when the process has ended.
	Done <-chan struct{}

	t       testing.TB
	outcome Outcome
	err     error
}

// Run runs the agent to its end. It fails the test unless the model was told
// something of every call.
func (a *Agent) Run(t testing.TB, run Run) Outcome {
	t.Helper()
	outcome := a.Start(t, run).Wait()
	if !allAnswered(outcome.Results) {
		t.Fatalf("%s did not answer every call:\n%s", a.ID, outcome)
	}
	return outcome
}

func allAnswered(results []mockmodel.Result) bool {
	return !slices.ContainsFunc(results, func(r mockmodel.Result) bool { return !r.Answered })
}

// Start starts the agent. If it still runs when the test ends, its process group is killed.
func (a *Agent) Start(t testing.TB, run Run) *Session {
	t.Helper()
	if run.Home == nil {
		run.Home = NewHome(t)
	}
	model := mockmodel.Start(t, run.Calls...)
	url := model.URL
	if run.Via != nil {
		url = run.Via(url)
	}
	args, env := a.launch(t, run, url)
	argv := slices.Concat(run.Wrap, []string{a.path(t)}, args)

	ctx, cancel := context.WithTimeout(t.Context(), timeLimit)
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = run.Home.Project, &stdout, &stderr
	cmd.Env = slices.Concat(run.Home.Env, isolation(t, model.URL), env, run.Env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	if err := cmd.Start(); err != nil {
		cancel()
		t.Fatalf("starting %s: %v", a.ID, err)
	}

	done := make(chan struct{})
	s := &Session{Model: model, Process: cmd.Process, Done: done, t: t}
	var wg sync.WaitGroup
	wg.Go(func() {
		defer close(done)
		defer cancel()
		_ = cmd.Wait() // The exit status is part of the outcome.
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			s.err = fmt.Errorf("%s did not end within %v", a.ID, timeLimit)
		}
		s.outcome = Outcome{model.Results(), cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	})
	t.Cleanup(wg.Wait)
	return s
}

// Wait waits for the agent to end, whether or not it answered the calls.
func (s *Session) Wait() Outcome {
	s.t.Helper()
	<-s.Done
	if s.err != nil {
		s.t.Fatalf("%v:\n%s", s.err, s.outcome)
	}
	return s.outcome
}

// isolation keeps an agent's temporary files in the test, and its requests on loopback.
func isolation(t testing.TB, proxy string) []string {
	env := []string{"TMPDIR=" + testkit.TempDir(t), "NO_COLOR=1"}
	for name, value := range map[string]string{
		"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "ALL_PROXY": proxy, "NO_PROXY": "127.0.0.1,localhost,::1",
	} {
		env = append(env, name+"="+value, strings.ToLower(name)+"="+value)
	}
	return env
}
