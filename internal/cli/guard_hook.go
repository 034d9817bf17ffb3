package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/codeguard/guard"
	"github.com/vanzik/vanzik/internal/local/machine"
)

func newGuardHookCmd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook --hook-format AGENT",
		Short: "Check one edit: what agents run",
		Long: `Read one tool call from an agent on standard input, apply its edits in memory,
and refuse them if they introduce a vulnerability. It needs no server. An edit
that cannot be checked goes through with a warning.`,
		Example: "  vanzik guard hook --hook-format claude-code < payload.json",
	}
	shell := cmd.Flags().Bool("shell", false, "check only the files that a shell command writes from heredocs")
	return asHook(cmd, func(agent agents.Agent) error {
		if *shell {
			return a.answer(guard.ShellHook(cmd.Context(), agent, a.stdin, machine.Host(a.getenv)))
		}
		return a.answer(guard.Hook(cmd.Context(), agent, a.stdin, machine.Host(a.getenv)))
	})
}

func newReadOutlineCmd(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "read-outline --hook-format AGENT",
		Short: "Answer a read of a long file with its outline: what agents run",
		Long: `Read one tool call from an agent on standard input. If it reads the whole of a
long source or Markdown file that the policy lets it read, answer with the file's
outline and how to read a range. "vanzik guard install --read-outline" adds this hook.`,
		Example: "  vanzik read-outline --hook-format claude-code --min-lines 600 < payload.json",
	}
	minLines := cmd.Flags().Int("min-lines", guard.DefaultMinLines, "outline files of at least this many `lines`")
	return asHook(cmd, func(agent agents.Agent) error {
		return a.answer(guard.ReadOutline(cmd.Context(), agent, *minLines, a.stdin, machine.Host(a.getenv)))
	})
}

// asHook makes cmd run for the agent that --hook-format names. A mistake in its
// command line exits 1, because agents take 2 for a block.
func asHook(cmd *cobra.Command, run func(agents.Agent) error) *cobra.Command {
	format := cmd.Flags().String("hook-format", "", "the `agent` that runs the hook: "+strings.Join(registry.IDs(), ", "))
	cmd.DisableFlagParsing, cmd.DisableFlagsInUseLine = true, true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := cmd.Flags().Parse(args)
		switch help, _ := cmd.Flags().GetBool("help"); {
		case help:
			return cmd.Help()
		case err != nil:
		case cmd.Flags().NArg() > 0:
			err = fmt.Errorf("unexpected argument %q", cmd.Flags().Arg(0))
		case *format == "":
			err = errors.New("--hook-format is required")
		default:
			if _, err = hint.OneOf("agent", *format, registry.IDs()); err == nil {
				agent, _ := registry.Lookup(*format)
				return run(agent)
			}
		}
		return hint.Wrap(err, "see `%s --help`", cmd.CommandPath())
	}
	return cmd
}
