package setup

import (
	"context"
	"errors"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/autostart"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/install"
)

// Console is where steps tell what they did.
type Console struct {
	// Report takes a line of the result, and Say a remark on it.
	Report, Say func(format string, args ...any)
}

// Step is a part of a plan that no diff shows, such as starting the server.
type Step struct {
	// Would says in a dry run what do changes, if anything.
	Would []string
	do    func(context.Context, Console) error
}

// Steps follow the changes to a session's files. The dry run and the real run use the same ones.
type Steps []Step

// Preview returns what the steps would change.
func (steps Steps) Preview() []string {
	var lines []string
	for _, step := range steps {
		lines = append(lines, step.Would...)
	}
	return lines
}

// Run takes the steps in order, up to the first that fails.
func (steps Steps) Run(ctx context.Context, out Console) error {
	for _, step := range steps {
		if err := step.do(ctx, out); err != nil {
			return err
		}
	}
	return nil
}

// Plan is what setup does besides editing the agents' settings.
type Plan struct {
	Rules Rules
	Steps Steps
}

// PlanSetup adds the connecting of the named agents, or of the installed ones, to the session.
func PlanSetup(s *install.Session, svc autostart.Service, c Choices, named []agents.Agent, mode hookargs.Mode) (Plan, error) {
	list := c.Agents(s, named)
	rules, err := Connection{Agents: list, Scope: agents.User, Mode: mode}.Plan(s)
	if _, refused := errors.AsType[*install.RefusedError](err); refused && len(list) > 1 {
		err = hint.Wrap(err, "to set up the other agents first, name them with --agent")
	}
	remark := Step{do: func(_ context.Context, out Console) error {
		if len(c.LeftOut) > 0 {
			out.Say("note: as you chose, these are not connected: %s; `vanzik setup --yes --agent all` connects them", strings.Join(c.LeftOut, ", "))
		} else if len(list) == 0 {
			out.Say("No coding agent was found. Once one is installed, run `vanzik connect all`.")
		}
		return nil
	}}
	return Plan{rules, append(c.Steps(s, svc), remark)}, err
}

// Steps returns those that save the choices, and bring the program and the server into line with them.
func (c Choices) Steps(s *install.Session, svc autostart.Service) Steps {
	steps := Steps{c.saveStep(svc)}
	if s.Program.CopyFrom != "" {
		steps = append(steps, copyStep(s))
	}
	return append(steps, serverStep(svc, c.Config))
}

func copyStep(s *install.Session) Step {
	name := install.Tilde(s.Host, s.Program.Path)
	return Step{[]string{"The program would be installed as " + name + "."}, func(_ context.Context, out Console) error {
		if err := s.Program.Keep(s.Dir()); err != nil {
			return err
		}
		out.Report("Installed the program as %s", name)
		if !s.Host.OnPath("vanzik") {
			out.Say("note: that folder is not on your PATH; add it, to type plain `vanzik`")
		}
		return nil
	}}
}

func serverStep(svc autostart.Service, config state.Config) Step {
	before, _ := svc.Dir.Running()
	ran := svc.Dir.ServerRuns()
	var would []string
	switch {
	case config.Remote && ran:
		would = []string{"Your own server would be stopped, and the team's at " + config.URL + " used."}
	case config.Remote:
	case !ran:
		would = []string{"The server would be started."}
	case isOutdated(svc, before, config):
		would = []string{"The server would be restarted."}
	}
	return Step{would, func(ctx context.Context, out Console) error {
		if err := ensureServer(ctx, svc, config); err != nil {
			return err
		}
		now, _ := svc.Dir.Running()
		if ran && !config.Remote && now.PID != before.PID {
			out.Report("Restarted the server")
		}
		switch {
		case config.Remote:
			out.Report("Using the team server at %s", config.URL)
		case svc.Manager() != "":
			out.Report("The server runs at %s, and starts at sign-in (%s)", config.URL, svc.Manager())
		default:
			out.Report("The server runs at %s", config.URL)
			out.Say("note: no service starts it after a reboot; the first hook will")
		}
		return nil
	}}
}
