package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/doctor"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

func newDisconnectCmd(a *app) *cobra.Command {
	var flags editFlags
	cmd := &cobra.Command{
		Use:   "disconnect [AGENT...]",
		Short: "Take Vanzik's hook out of agents' settings",
		Long: `Take Vanzik's hook out of the settings of the named agents, or of all. Each file
gets back the bytes that it had, with any edits that you made since.`,
		Example: `  vanzik disconnect
  vanzik disconnect codex --scope project`,
		ValidArgsFunction: completeAgents,
		RunE: func(_ *cobra.Command, args []string) error {
			s, scope, list, err := a.sessionFor(flags, args, agentsOrAll)
			if err != nil {
				return err
			}
			if err := setup.Disconnect(s, list, scope); err != nil {
				return err
			}
			if describe, err := a.commit(s, flags); err != nil || !describe {
				return err
			}
			if !a.reportRemovals(s) {
				a.report("Nothing is connected in the %s scope. `vanzik status` lists every scope.", scope)
			}
			for _, row := range doctor.Remaining(s, list, scope) {
				a.say("note: %s is still connected in %s; `vanzik disconnect %s --scope %s` there takes that out",
					row.Agent, tilde(s.Host, row.File), row.Agent, row.Scope)
			}
			return nil
		},
	}
	flags.register(cmd)
	flags.registerScope(cmd, agents.User)
	return cmd
}

// agentsOrAll is [namedAgents] for removals, where no name, like "all", means
// every agent, installed or not.
func agentsOrAll(ids []string, host agents.Host, scope agents.Scope) ([]agents.Agent, error) {
	if len(ids) == 0 || slices.Equal(ids, []string{"all"}) {
		return withScope(registry.All(), host, scope), nil
	}
	return namedAgents(ids, host, scope)
}

// reportRemovals names the files that lost an entry, and reports whether there were any.
func (a *app) reportRemovals(s *install.Session) (found bool) {
	for _, f := range s.Files() {
		if f.Changed() {
			a.report("Disconnected %s in %s", f.Agent.Info().Name, tilde(s.Host, f.Path))
			found = true
		}
	}
	return found
}
