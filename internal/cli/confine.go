package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/enforce/hook"
	"github.com/vanzik/vanzik/internal/enforce/relay"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/internal/tracing/confine"
	"github.com/vanzik/vanzik/internal/tracing/vr"
)

const strictUsage = "also block scripting runtimes, such as python and node"

func newConfineCmd(a *app) *cobra.Command {
	return parentCmd("confine", "Make an agent read only through vanzik vr",
		newConfineRunCmd(a), newConfineInstallCmd(a), newConfineUninstallCmd(a), newConfineHookCmd(a))
}

// confinable returns the agents with the given ids, or with none all that can be confined.
func confinable(ids ...string) ([]confine.Agent, error) {
	all := confine.Agents()
	var known []string
	for _, agent := range all {
		known = append(known, agent.Info().ID)
	}
	for _, id := range ids {
		if _, err := hint.OneOf("agent to confine", id, known); err != nil {
			return nil, usageError{err}
		}
	}
	return slices.DeleteFunc(all, func(agent confine.Agent) bool { return len(ids) > 0 && !slices.Contains(ids, agent.Info().ID) }), nil
}

// toConfine is [confinable], with "all" for those that look installed.
func toConfine(ids []string, host agents.Host) ([]confine.Agent, error) {
	if !slices.Equal(ids, []string{"all"}) {
		return confinable(ids...)
	}
	list := slices.DeleteFunc(confine.Agents(), func(agent confine.Agent) bool { return !agent.Detect(host) })
	if len(list) == 0 {
		return nil, hint.Wrap(errors.New("no agent that can be confined was found"), "name one with --agent")
	}
	return list, nil
}

func newConfineRunCmd(a *app) *cobra.Command {
	run := confine.Run{Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr}
	var id string
	cmd := &cobra.Command{
		Use:   "run --log FILE [--strict] -- COMMAND...",
		Short: "Confine one headless run",
		Long: `Run an agent headless, so that it can read only through "vanzik vr". No settings
file is changed. If the confinement would not be in force, the agent is not started.`,
		Example: `  vanzik confine run --log ~/audit.jsonl -- claude -p "Audit the login code"
  vanzik confine run --log ~/audit.jsonl --strict -- codex exec "Audit the login code"`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			run.Command = args
			if run.Log == "" {
				return usagef("--log needs a file")
			}
			var known bool
			run.Agent, known = confine.AgentOf(args[0])
			if id != "" {
				list, err := confinable(id)
				if err != nil {
					return err
				}
				run.Agent = list[0]
			} else if !known {
				var programs []string
				for _, agent := range confine.Agents() {
					programs = append(programs, agent.Program())
				}
				return usagef("%q is not %s; if it is one of them by another name, add --agent", args[0], strings.Join(programs, " or "))
			}
			host := machine.Host(a.getenv)
			run.Site = agents.OnDisk(host, repo.Project(host.Dir, host.Home))
			status, err := run.Do(cmd.Context())
			if err != nil {
				return err
			}
			return exitStatus(status)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&run.Log, "log", "", "the trace to append to, a `FILE` in a folder that exists")
	cmd.Flags().BoolVar(&run.Strict, "strict", false, strictUsage)
	cmd.Flags().StringVar(&id, "agent", "", "the agent's `id` (default: from the command's name)")
	_ = cmd.MarkFlagRequired("log")
	return cmd
}

func newConfineInstallCmd(a *app) *cobra.Command {
	var flags editFlags
	var o confine.Options
	var ids []string
	cmd := &cobra.Command{
		Use:   "install --agent AGENT",
		Short: "Confine an agent in this project",
		Long:  "Add the hook that blocks other readers to the project's settings. Nothing else in them changes.",
		Example: `  vanzik confine install --agent claude-code --agents-md
  vanzik confine install --agent codex --strict --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			list, err := toConfine(ids, machine.Host(a.getenv))
			if err != nil {
				return err
			}
			s, scope, err := a.session(flags)
			if err != nil {
				return err
			}
			o.Scope = scope
			if scope != agents.Project && scope != agents.Local {
				return usagef("--scope is project or local")
			}
			if s.Host.Dir == s.Host.Home {
				return hint.Wrap(fmt.Errorf("%s is your home folder, not a project", s.Host.Dir), "change to the project's folder")
			}
			for _, agent := range list {
				if err := confine.Install(s, agent, o); err != nil {
					return a.byHand(err)
				}
			}
			if describe, err := a.commit(s, flags); err != nil || !describe {
				return err
			}
			for _, f := range s.Files() {
				a.report("Confined %s in %s", f.Agent.Info().Name, tilde(s.Host, f.Path))
			}
			a.sayNextSteps(s)
			if !s.Host.OnPath("vanzik") {
				a.say("warning: agents run plain `vanzik`, which is not on your PATH. Until it is, they cannot work here.")
			}
			a.say("Set %s before you start the agent, or the trace goes to a file in %s.", vr.EnvLog, tilde(s.Host, s.Dir().Path("traces")))
			return nil
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&flags.scope, "scope", string(agents.Project), "project, or local for settings that are not committed")
	cmd.Flags().StringSliceVar(&ids, "agent", nil, "the `ids` of the agents to confine, or all for those that look installed")
	cmd.Flags().BoolVar(&o.Strict, "strict", false, strictUsage)
	cmd.Flags().BoolVar(&o.Instructions, "agents-md", false, "also add a marked section to AGENTS.md")
	_ = cmd.MarkFlagRequired("agent")
	return cmd
}

func newConfineUninstallCmd(a *app) *cobra.Command {
	var flags editFlags
	var ids []string
	cmd := &cobra.Command{
		Use:     "uninstall [--agent AGENT]",
		Short:   "Take out what install added",
		Example: `  vanzik confine uninstall --agent codex`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if slices.Equal(ids, []string{"all"}) {
				ids = nil
			}
			list, err := confinable(ids...)
			if err != nil {
				return err
			}
			s, _, err := a.session(flags)
			if err != nil {
				return err
			}
			released, err := confine.Uninstall(s, list)
			if err != nil {
				return err
			}
			if describe, err := a.commit(s, flags); err != nil || !describe {
				return err
			}
			for _, agent := range released {
				a.report("%s is no longer confined in %s", agent.Info().Name, tilde(s.Host, s.Host.Dir))
			}
			if len(released) == 0 {
				a.say("Nothing was confined in %s.", tilde(s.Host, s.Host.Dir))
			}
			return nil
		},
	}
	flags.register(cmd)
	cmd.Flags().StringSliceVar(&ids, "agent", nil, "the `ids` of the agents to release (default: all)")
	return cmd
}

func newConfineHookCmd(a *app) *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:     "hook AGENT [--strict]",
		Short:   "Check one tool call: what a confined agent runs",
		Example: `  echo '{"tool_name":"Bash","tool_input":{"command":"cat x"}}' | vanzik confine hook codex`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			list, err := confinable(args[0])
			if err != nil {
				return err
			}
			input, err := hook.ReadInput(cmd.Context(), a.stdin, relay.Progress{Start: time.Now()})
			host := machine.Host(a.getenv)
			reply, refusal := confine.Answer(list[0], strict, host, input, err)
			if refusal != nil {
				o := vr.Options{Dir: host.Dir, Getenv: a.getenv}
				o.State, _ = a.stateDir() // With VR_LOG, none is needed.
				if err := refusal.Record(o); err != nil {
					a.say("warning: this refusal is not in the trace: %v", err)
				}
			}
			return a.answer(reply)
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, strictUsage)
	return cmd
}
