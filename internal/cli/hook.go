package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/enforce/hook"
	"github.com/vanzik/vanzik/internal/enforce/relay"
	"github.com/vanzik/vanzik/internal/local/machine"
)

func newHookCmd(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "hook AGENT [--fail-closed|--fail-local|--policy FILE]",
		Short: "Check one tool call: what agents run",
		Long: `Read one tool call from an agent on standard input, and answer in that agent's
format. "vanzik connect" writes this command into the agent's settings.

When the server gives no verdict the call passes with a warning. With
--fail-closed it is blocked; with --fail-local the hook decides from the local policy.

With --policy FILE the hook decides alone, for CI jobs and containers with no
server. What would be held is denied, and "vanzik audit" shows what it decided.

Claude Code also runs it with --prompt while its own prompt is on screen, so that
an answer from elsewhere closes that, and with --ended after a call, for the log.`,
		Example: `  echo '{"tool_name":"Bash","tool_input":{"command":"ls"}}' | vanzik hook claude-code`,
		// A usage error exits 2, which agents take for a block.
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args, "--help") || slices.Equal(args, []string{"-h"}) {
				return cmd.Help()
			}
			return a.answer(hook.Run(cmd.Context(), args, a.stdin, a.stdout, machine.Host(a.getenv), relay.Handover))
		},
	}
}

// answer gives an agent the reply of one of Vanzik's hooks.
func (a *app) answer(reply agents.Reply) error {
	// An agent that has stopped listening cannot be told.
	_, _ = a.stdout.Write(reply.Stdout)
	_, _ = io.WriteString(a.stderr, reply.Stderr)
	return exitStatus(reply.Exit)
}
