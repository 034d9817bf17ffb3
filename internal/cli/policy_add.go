package cli

import (
	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

func newPolicyAddCmd(a *app) *cobra.Command {
	var flags editFlags
	cmd := &cobra.Command{
		Use:       "add ID...",
		Short:     "Add the built-in block of an agent, the gateway or the proxy to your policy",
		Example:   "  vanzik policy add llm-proxy --dry-run",
		Args:      cobra.MinimumNArgs(1),
		ValidArgs: configs.Agents(),
		RunE: func(_ *cobra.Command, ids []string) error {
			for _, id := range ids {
				if _, err := hint.OneOf("block", id, configs.Agents()); err != nil {
					return usageError{err}
				}
			}
			s, _, err := a.session(flags)
			if err != nil {
				return err
			}
			var rules setup.Rules
			if rules, err = setup.PlanBlocks(s, ids...); err != nil {
				return err
			}
			if describe, err := a.commit(s, flags); err != nil || !describe {
				return err
			}
			if a.reportRules(s, rules); len(rules.ByHand) > 0 {
				return exitStatus(exitFailure)
			} else if !rules.Created && len(rules.Added) == 0 {
				a.report("The policy has those rules already")
			}
			return nil
		},
	}
	flags.register(cmd)
	return cmd
}
