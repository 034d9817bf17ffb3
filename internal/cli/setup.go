package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/daemon"
	"github.com/vanzik/vanzik/internal/doctor"
	"github.com/vanzik/vanzik/internal/doctor/canary"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

type setupOptions struct {
	editFlags
	yes    bool
	agents []string
	mode   hookargs.Mode
	port   int

	server, tenant, keyFile          string
	noService, pinServer, askInAgent bool
	// given reports whether a flag was on the command line.
	given func(flag string) bool
}

func newSetupCmd(a *app) *cobra.Command {
	var o setupOptions
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Write the policy, start the server and connect your agents",
		Long: `Write the starter policy and the keys, start the server, connect your agents, and
send a harmless test call through each. On a terminal this is a menu; --yes takes
the defaults and connects every agent that looks installed.

A rerun keeps your earlier choices, and restarts a server from an older build.`,
		Example: `  vanzik setup
  vanzik setup --yes --fail-local
  vanzik setup --yes --server https://vanzik.example.com --key-file hook.key`,
		Args: cobra.NoArgs,
	}
	mode := registerModeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		o.mode, o.given = mode(), cmd.Flags().Changed
		switch {
		case o.port < 0 || o.port > 65535:
			return usagef("--port must be between 1 and 65535")
		case o.yes || o.dryRun:
			return a.setUp(cmd.Context(), o)
		case a.interactive():
			return a.menu(cmd.Context(), o)
		}
		return usagef("there is no terminal for the menu: pass --yes to take the defaults")
	}
	f := cmd.Flags()
	f.BoolVarP(&o.yes, "yes", "y", false, "take the defaults and ask nothing")
	f.StringSliceVar(&o.agents, "agent", nil, "connect only these `agents`, in reruns too; \"all\" goes back")
	f.IntVar(&o.port, "port", 0, "the server's port (default 8080, or any free one)")
	f.BoolVar(&o.noService, "no-service", false, "start a detached server, and register nothing with the system")
	f.BoolVar(&o.pinServer, "pin-server", false, "make the hook ignore the VANZIK_* variables, which a repository can set")
	f.BoolVar(&o.askInAgent, "ask-in-agent", false, "ask for approvals in the agent's own prompt, where that is enforced")
	f.StringVar(&o.server, "server", "", "use the team server at this `URL`; \"local\" goes back to your own")
	f.StringVar(&o.tenant, "tenant", "", "your tenant on the team server")
	f.StringVar(&o.keyFile, "key-file", "", "a `file` with your hook key for the team server (default: $VANZIK_API_KEY)")
	o.register(cmd)
	return cmd
}

// setUp is setup without questions.
func (a *app) setUp(ctx context.Context, o setupOptions) error {
	s, _, err := a.session(o.editFlags)
	if err != nil {
		return err
	}
	named, err := namedAgents(o.agents, s.Host, agents.User)
	if err != nil {
		return err
	}
	choices, err := a.choices(ctx, s, o)
	if err != nil {
		return err
	}
	c := connection{agents: choices.Agents(s, named), scope: agents.User, mode: o.mode}
	if err := c.plan(a, s); err != nil {
		if _, refused := errors.AsType[*install.RefusedError](err); refused && len(c.agents) > 1 {
			err = hint.Wrap(err, "to set up the other agents first, name them with --agent")
		}
		return err
	}
	describe, err := a.commit(s, o.editFlags)
	if err != nil || o.dryRun {
		return err
	}
	if describe {
		c.report(a, s)
	} else {
		// Standard output holds the JSON alone.
		a = &app{a.stdin, a.stderr, a.stderr, a.getenv}
	}
	if err := a.startServer(ctx, s, choices); err != nil {
		return err
	}
	if len(choices.LeftOut) > 0 {
		a.say("note: as you chose, these are not connected: %s; `vanzik setup --yes --agent all` connects them", strings.Join(choices.LeftOut, ", "))
	} else if len(c.agents) == 0 {
		a.say("No coding agent was found. Once one is installed, run `vanzik connect all`.")
	}
	if err := a.prove(ctx, s); err != nil {
		return err
	}
	a.say("Next: answer held calls with `vanzik dashboard` or `vanzik approvals --watch`.")
	return nil
}

// choices returns the saved configuration with this run's flags applied.
func (a *app) choices(ctx context.Context, s *install.Session, o setupOptions) (setup.Choices, error) {
	config, err := s.Dir().Config()
	if err != nil {
		return setup.Choices{}, err
	}
	c := setup.Choices{Config: config}
	c.FailMode = cmp.Or(string(o.mode), c.FailMode)
	if o.given("no-service") {
		c.NoService = o.noService
	}
	if o.given("ask-in-agent") {
		c.AskInAgent = o.askInAgent
	}
	if o.given("pin-server") {
		if c.Pinned = o.pinServer; c.Pinned && s.Dir() != state.Default(s.Host.Home) {
			return c, usagef("a pinned hook ignores VANZIK_HOME, so --pin-server needs it unset")
		}
	}
	switch {
	case o.server == "local":
		c.Remote, c.Tenant = false, ""
	case o.server != "" || c.Remote && (o.given("tenant") || o.given("key-file")):
		key := a.getenv("VANZIK_API_KEY")
		if o.keyFile != "" {
			var err error
			if key, err = daemon.ReadKey(o.keyFile); err != nil {
				return c, err
			}
		}
		if o.given("tenant") || o.server != "" && o.server != c.URL {
			c.Tenant = o.tenant
		}
		if err := c.Join(ctx, s.Dir(), cmp.Or(o.server, c.URL), strings.TrimSpace(key), !o.dryRun); err != nil {
			return c, err
		}
	case o.given("tenant") || o.given("key-file"):
		return c, usagef("--tenant and --key-file go with --server")
	}
	if c.Remote {
		return c, nil
	}
	return c, setup.ChoosePort(s.Dir(), &c.Config, o.port)
}

// startServer saves the choices, and brings the server into line with them.
func (a *app) startServer(ctx context.Context, s *install.Session, c setup.Choices) error {
	svc := a.service(s.Dir(), s.Program)
	if err := c.Save(s.Dir()); err != nil {
		return err
	}
	if err := s.Program.Keep(s.Dir()); err != nil {
		return err
	}
	if s.Program.CopyFrom != "" {
		a.report("Installed the program as %s", tilde(s.Host, s.Program.Path))
		if !s.Host.OnPath("vanzik") {
			a.say("note: that folder is not on your PATH; add it, to type plain `vanzik`")
		}
	}
	before, _ := s.Dir().Running()
	ran := s.Dir().ServerRuns()
	if err := setup.EnsureServer(ctx, svc, c.Config); err != nil {
		return err
	}
	if now, _ := s.Dir().Running(); ran && !c.Remote && now.PID != before.PID {
		a.report("Restarted the server")
	}
	switch {
	case c.Remote:
		a.report("Using the team server at %s", c.URL)
	case svc.Manager() != "":
		a.report("The server runs at %s, and starts at sign-in (%s)", c.URL, svc.Manager())
	default:
		a.report("The server runs at %s", c.URL)
		a.say("note: no service starts it after a reboot; run `vanzik server start` then")
	}
	return nil
}

// prove sends a denied call through each stored command, and says what is left to do.
func (a *app) prove(ctx context.Context, s *install.Session) error {
	var failures []error
	for _, f := range s.Files() {
		entry, ok := f.Ours(install.Firewall)
		if !ok {
			continue
		}
		info := f.Agent.Info()
		switch err := canary.Send(ctx, f.Agent, s.Host, entry.Handler); {
		case errors.Is(err, canary.ErrAllowed):
			a.say("warning: %s: %v; %s", info.Name, err, strings.Join(hint.All(err), "; "))
		case err != nil:
			failures = append(failures, fmt.Errorf("%s: %w", info.Name, err))
		case a.warnSwitchedOff(s, f):
		case info.NeedsTrust && !doctor.Trusted(s, f.Place):
			a.report("%s: its hook blocked a test call, but is not yet enforcing until you %s", info.Name, info.NextStep)
		default:
			a.report("%s: its hook blocked a test call", info.Name)
			if info.NextStep != "" && f.Changed() && !info.NeedsTrust {
				a.say("Next: %s", info.NextStep)
			}
		}
	}
	return hint.Wrap(errors.Join(failures...), "run `vanzik doctor`")
}
