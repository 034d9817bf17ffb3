package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/daemon"
	"github.com/vanzik/vanzik/internal/doctor"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

type setupOptions struct {
	editFlags
	setup.Request
	yes     bool
	agents  []string
	keyFile string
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
  vanzik setup --yes --server https://vanzik.example.com --invite TOKEN`,
		Args: cobra.NoArgs,
	}
	mode := registerModeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		o.Mode = mode()
		o.NoService = given(cmd, "no-service", cmd.Flags().GetBool)
		o.Pinned = given(cmd, "pin-server", cmd.Flags().GetBool)
		o.AskInAgent = given(cmd, "ask-in-agent", cmd.Flags().GetBool)
		o.Tenant = given(cmd, "tenant", cmd.Flags().GetString)
		if o.keyFile != "" {
			o.ReadKey = func() (string, error) { return daemon.ReadKey(o.keyFile) }
		}
		switch {
		case o.Port < 0 || o.Port > 65535:
			return usagef("--port must be between 1 and 65535")
		case o.yes || o.dryRun || o.Invite != "":
			return a.setUp(cmd.Context(), o)
		case a.interactive():
			return a.menu(cmd.Context(), o)
		}
		return usagef("there is no terminal for the menu: pass --yes to take the defaults")
	}
	f := cmd.Flags()
	f.BoolVarP(&o.yes, "yes", "y", false, "take the defaults and ask nothing")
	f.StringSliceVar(&o.agents, "agent", nil, "connect only these `agents`, in reruns too; \"all\" goes back")
	f.IntVar(&o.Port, "port", 0, "the server's port (default 8080, or any free one)")
	f.Bool("no-service", false, "start a detached server, and register nothing with the system")
	f.Bool("pin-server", false, "make the hook ignore the VANZIK_* variables, which a repository can set")
	f.Bool("ask-in-agent", false, "leave held calls to the agent's own prompt even when nobody attends it; =false: never ask there")
	f.StringVar(&o.Server, "server", "", "use the team server at this `URL`; \"local\" goes back to your own")
	f.StringVar(&o.Invite, "invite", "", "join the team server with this `token`, from \"vanzik invites add\"")
	f.StringVar(&o.Person, "person", "", "your `email` address, for an invite that names nobody (default: git's user.email)")
	f.String("tenant", "", "your tenant on the team server")
	f.StringVar(&o.keyFile, "key-file", "", "a `file` with your hook key for the team server (default: $VANZIK_API_KEY)")
	o.register(cmd)
	return cmd
}

// given returns a flag's value, or nil if it was not on the command line.
func given[T any](cmd *cobra.Command, flag string, get func(string) (T, error)) *T {
	value, err := get(flag)
	if err != nil || !cmd.Flags().Changed(flag) {
		return nil
	}
	return &value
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
	choices, err := choose(ctx, s, o)
	if err != nil {
		return err
	}
	if err := choices.RequireBlocks(ctx, s, named); err != nil {
		return err
	}
	plan, err := setup.PlanSetup(s, a.service(s.Dir(), s.Program), choices, named, o.Mode)
	if err != nil {
		return a.byHand(err)
	}
	o.also = plan.Steps.Preview()
	describe, err := a.commit(s, o.editFlags)
	if err != nil || o.dryRun {
		return err
	}
	if describe {
		a.reportConnected(s, plan.Rules)
	} else {
		a = a.withoutStdout()
	}
	if err := plan.Steps.Run(ctx, a.console()); err != nil {
		return err
	}
	if err := a.prove(ctx, s); err != nil {
		return err
	}
	a.offerUpgrade()
	if choices.Team.URL != "" || choices.Remote {
		a.say("Next: held calls wait at the team's server for an approver; `vanzik approvals` lists yours.")
	} else {
		a.say("Next: answer held calls with `vanzik dashboard` or `vanzik approvals --watch`.")
	}
	return nil
}

func choose(ctx context.Context, s *install.Session, o setupOptions) (setup.Choices, error) {
	choices, err := setup.Choose(ctx, s, o.Request, !o.dryRun)
	if _, ok := errors.AsType[setup.RequestError](err); ok {
		err = usageError{err}
	}
	return choices, err
}

// withoutStdout returns an app that reports on standard error, since standard output holds the JSON alone.
func (a *app) withoutStdout() *app {
	quiet := *a
	quiet.stdout = a.stderr
	return &quiet
}

func (a *app) console() setup.Console { return setup.Console{Report: a.report, Say: a.say} }

// prove says what a denied call showed of each stored command, and what is left to do.
func (a *app) prove(ctx context.Context, s *install.Session) error {
	proofs, err := doctor.Prove(ctx, s)
	for _, proof := range proofs {
		info := proof.File.Agent.Info()
		switch {
		case proof.Allowed != nil:
			a.say("warning: %s: %v; %s", info.Name, proof.Allowed, strings.Join(hint.All(proof.Allowed), "; "))
		case len(proof.Switches) > 0:
			a.warnSwitchedOff(s, proof.File, proof.Switches)
		case proof.Untrusted:
			a.report("%s: its hook blocked a test call, but is not yet enforcing until you %s", info.Name, info.NextStep)
		default:
			a.report("%s: its hook blocked a test call", info.Name)
			if info.NextStep != "" && proof.File.Changed() && !info.NeedsTrust {
				a.say("Next: %s", info.NextStep)
			}
		}
	}
	return err
}
