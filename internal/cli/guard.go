package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/codeguard/guard"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
)

func newGuardCmd(a *app) *cobra.Command {
	return parentCmd("guard", "Refuse edits that introduce a vulnerability",
		newGuardInstallCmd(a), newGuardUninstallCmd(a), newGuardStatusCmd(a), newGuardCheckCmd(a), newGuardHookCmd(a))
}

func (a *app) scanner() (guard.Scanner, error) {
	dir, _ := a.stateDir() // Without one, no index is kept.
	return guard.FindScanner(dir, a.getenv)
}

func registerAgentFlag(cmd *cobra.Command, ids *[]string) {
	cmd.Flags().StringSliceVar(ids, "agent", []string{"all"}, "the agents' ids, or all")
	_ = cmd.RegisterFlagCompletionFunc("agent", completeAgents) // The flag exists.
}

func newGuardInstallCmd(a *app) *cobra.Command {
	var flags editFlags
	var ids []string
	var options guard.Options
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Add the code guard to agents' settings",
		Long: `Add the code guard's hook to agents' settings. Nothing else in those files
changes. The guard needs the program vanzik-scan, and no server.`,
		Example: `  vanzik guard install --agent claude-code --scope project
  vanzik guard install --agent all --skill --read-outline`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("min-lines") && (!options.Outline || options.MinLines < 1) {
				return usagef("--min-lines goes with --read-outline, and must be at least 1")
			}
			s, scope, list, err := a.sessionFor(flags, ids, namedAgents)
			if err != nil {
				return err
			}
			scanner, err := a.scanner()
			if err == nil {
				_, err = scanner.Version(cmd.Context())
			}
			if err != nil {
				return err
			}
			if err := a.planGuard(s, list, scope, options); err != nil {
				return err
			}
			if describe, err := a.commit(s, flags); err != nil || !describe {
				return err
			}
			a.reportGuard(s, options)
			return nil
		},
	}
	registerAgentFlag(cmd, &ids)
	flags.register(cmd)
	flags.registerScope(cmd, agents.User)
	flags.registerProgram(cmd)
	cmd.Flags().BoolVar(&options.Skill, "skill", false, "also add a skill that tells the agent when to run the check itself")
	cmd.Flags().BoolVar(&options.Outline, "read-outline", false, "also answer whole-file reads of long files with an outline")
	cmd.Flags().IntVar(&options.MinLines, "min-lines", 0, "outline files of at least this many `lines` (default 400)")
	return cmd
}

func (a *app) planGuard(s *install.Session, list []agents.Agent, scope agents.Scope, options guard.Options) error {
	for _, agent := range list {
		name := agent.Info().Name
		if _, ok := agent.(agents.Editor); !ok {
			return errors.New(name + " does not show its edits to hooks")
		}
		if _, ok := agent.(agents.Reader); options.Outline && !ok {
			a.say("note: %s gets no outlines, because its hooks do not see which lines it reads", name)
		}
		place, err := s.Place(agent, scope)
		if err != nil {
			return err
		}
		if err := guard.Install(s, place, options); err != nil {
			return a.byHand(err)
		}
	}
	return nil
}

func (a *app) reportGuard(s *install.Session, options guard.Options) {
	for _, f := range s.Files() {
		what, verb := "the code guard", "Already installed:"
		if _, ok := f.Ours(feature.ReadOutline); ok {
			what += " and outlines"
		}
		if f.Changed() {
			verb = "Installed"
		}
		a.report("%s %s for %s in %s", verb, what, f.Agent.Info().Name, tilde(s.Host, f.Path))
		if options.Skill {
			a.report("The skill is in %s", tilde(s.Host, guard.SkillPath(f.Place)))
		}
		if f.Changed() && f.Scope == agents.Project && !s.Host.OnPath("vanzik") {
			a.say("warning: %s runs plain `vanzik`, which is not on your PATH", tilde(s.Host, f.Path))
		}
	}
	a.sayNextSteps(s)
}

func newGuardUninstallCmd(a *app) *cobra.Command {
	var flags editFlags
	var ids []string
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Take the code guard out of agents' settings",
		Long: `Take the code guard, the outline hook and the skill out again, in one scope or
in the user's and the project's. The firewall's hook stays.`,
		Example: `  vanzik guard uninstall
  vanzik guard uninstall --agent cursor --scope project`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			s, scope, err := a.session(flags)
			if err != nil {
				return err
			}
			scopes := []agents.Scope{scope}
			if scope == "" {
				scopes = []agents.Scope{agents.User, agents.Project, agents.Local}
			}
			list, err := agentsOrAll(ids, s.Host, scopes[0])
			if err != nil {
				return err
			}
			for _, place := range s.Places(list, scopes) {
				if _, err := s.RemoveOurs(place, feature.CodeGuard, feature.ReadOutline); err != nil {
					return hint.Wrap(err, "nothing was written; mend the file, then run the command again")
				}
			}
			if describe, err := a.commit(s, flags); err != nil || !describe {
				return err
			}
			changed := slices.DeleteFunc(slices.Clone(s.Files()), func(f *install.File) bool { return !f.Changed() })
			for _, f := range changed {
				a.report("Removed the code guard for %s from %s", f.Agent.Info().Name, tilde(s.Host, f.Path))
			}
			if len(changed) == 0 {
				a.report("The code guard is not installed there. `vanzik guard status` lists every scope.")
			} else {
				guard.StopAll(s.Dir())
			}
			return nil
		},
	}
	registerAgentFlag(cmd, &ids)
	flags.register(cmd)
	flags.registerScope(cmd, "")
	return cmd
}
