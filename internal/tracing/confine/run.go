package confine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/tracing/trace"
	"github.com/vanzik/vanzik/internal/tracing/vr"
)

// Run is one headless run of an agent.
type Run struct {
	Agent Agent
	// Command is the agent's program and the user's arguments.
	Command []string
	Log     string
	Strict  bool
	// Site is where it starts.
	Site agents.Site

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// AgentOf returns the agent that a program's name or path stands for.
func AgentOf(program string) (Agent, bool) {
	name := strings.ToLower(filepath.Base(program))
	for _, agent := range Agents() {
		if strings.TrimSuffix(name, filepath.Ext(name)) == agent.Program() {
			return agent, true
		}
	}
	return nil, false
}

// Do runs the agent confined, and returns its exit status. It writes only the
// trace. It fails, without starting the run, if the hook would not be in force.
func (r Run) Do(ctx context.Context) (status int, err error) {
	signals, stop := catchSignals()
	defer stop()
	program, err := exec.LookPath(r.Command[0])
	if err != nil {
		return 0, err
	}
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	env, err := r.readerEnv(self)
	if err != nil {
		return 0, err
	}
	hook := hookFor(r.Agent, r.Strict)
	hook.Program = self
	entries, err := r.Agent.Entries(r.Site.Host, hook)
	if err != nil {
		return 0, err
	}

	log := trace.Log(env[vr.EnvLog])
	started := false
	made := slices.DeleteFunc([]string{string(log), log.Store()}, paths.Exists)
	defer func() {
		if alias := env[vr.EnvLog]; alias != string(log) {
			err = errors.Join(err, os.Remove(alias))
		}
		if info, statErr := os.Stat(string(log)); !started && statErr == nil && info.Size() == 0 {
			for _, path := range made {
				_ = os.Remove(path) // Another run may have begun to use it.
			}
		}
	}()
	if err := log.Create(); err != nil {
		return 0, hint.Wrap(err, "give --log a file in a folder that exists")
	}
	args, err := r.Agent.ConfineRun(ctx, agents.ConfinedRun{
		Site: r.Site, Args: r.Command[1:], Entry: entries[0], Reader: readerCommand(), Env: env,
		Writable: func() (string, error) {
			alias, err := log.Alias()
			if err != nil {
				return "", fmt.Errorf("the trace cannot be opened up to its sandbox: %w", err)
			}
			env[vr.EnvLog] = string(alias)
			return log.Store(), nil
		},
		Converse: converser(program),
	})
	if err != nil {
		return 0, fmt.Errorf("%s was not started, as it would not be confined: %w", r.Agent.Info().Name, err)
	}
	if len(signals) > 0 {
		return 0, errors.New("interrupted")
	}

	cmd := exec.Command(program, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = r.Stdin, r.Stdout, r.Stderr, environment(env)
	started = true
	return supervise(cmd, signals)
}

// readerEnv returns the variables by which the agent's shell finds the reader,
// and the reader its trace.
func (r Run) readerEnv(self string) (map[string]string, error) {
	host := r.Site.Host
	log, err := filepath.Abs(r.Log)
	if err != nil {
		return nil, err
	}
	in, err := repo.Find(host.Dir)
	if err != nil {
		return nil, err
	}
	path := host.Env("PATH")
	if found, err := exec.LookPath("vanzik"); err != nil || !sameFile(found, self) {
		beside, besideErr := exec.LookPath(filepath.Join(filepath.Dir(self), "vanzik"))
		if besideErr == nil && sameFile(beside, self) {
			path = filepath.Dir(self) + string(os.PathListSeparator) + path
		} else if err != nil {
			return nil, hint.Wrap(errors.New("the agent would not find `vanzik`"), "put this program on PATH under that name")
		}
	}
	return map[string]string{
		"PATH":      path,
		vr.EnvLog:   log,
		vr.EnvRoot:  in.Root,
		vr.EnvAgent: cmp.Or(host.Env(vr.EnvAgent), r.Agent.Info().ID),
	}, nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// environment is this process's with more variables. If an agent started this
// process, its session is left out, or the new one's steps would be taken for its own.
func environment(more map[string]string) []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc(Agents(), func(a Agent) bool { return strings.HasPrefix(variable, a.SessionVariable()+"=") })
	})
	for name, value := range more {
		env = append(env, name+"="+value)
	}
	return env
}
