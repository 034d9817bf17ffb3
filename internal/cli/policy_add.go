package cli

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

func newPolicyAddCmd(a *app) *cobra.Command {
	var flags editFlags
	var file string
	cmd := &cobra.Command{
		Use:       "add ID...",
		Short:     "Add the built-in block of an agent, the gateway or the proxy to your policy",
		Long:      "Add built-in blocks to a policy. ID is a block's id, or \"all\". A file that does not exist begins as the starter policy.",
		Example:   "  vanzik policy add llm-proxy --dry-run\n  vanzik policy add all --policy team.yaml",
		Args:      cobra.MinimumNArgs(1),
		ValidArgs: configs.Agents(),
		RunE: func(_ *cobra.Command, ids []string) error {
			if slices.Equal(ids, []string{"all"}) {
				ids = configs.Agents()
			}
			for _, id := range ids {
				if _, err := hint.OneOf("block", id, configs.Agents()); err != nil {
					return usageError{err}
				}
			}
			s, _, err := a.session(flags)
			if err != nil {
				return err
			}
			path, err := filepath.Abs(cmp.Or(file, s.Dir().Policy()))
			if err != nil {
				return err
			}
			rules, err := setup.PlanBlocksIn(s, path, ids)
			if err != nil {
				return err
			}
			if describe, err := a.commit(s, flags); err != nil || !describe {
				return err
			}
			a.reportRules(s, rules)
			if len(rules.ByHand) > 0 {
				return exitStatus(exitFailure)
			} else if !rules.Created && len(rules.Added) == 0 {
				a.report("The policy has those rules already")
			}
			return nil
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&file, "policy", "", "the policy's `file` (default: yours)")
	return cmd
}
