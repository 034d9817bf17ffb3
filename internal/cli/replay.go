package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/internal/policy/policytest"
	"github.com/vanzik/vanzik/server/api"
)

func newReplayCmd(a *app) *cobra.Command {
	f := &serverFlags{a: a, ownLog: true}
	var policy string
	cmd := f.serverCmd(&cobra.Command{
		Use:     "replay --policy FILE",
		Short:   "Show the audited calls that a new policy would decide differently",
		Long:    "Decide the audited calls again by another policy, and list those whose verdict changes.\nNothing is run, and the policy in force stays.",
		Example: "  vanzik replay --policy new.yaml --since 7d",
		Args:    cobra.NoArgs,
	})
	cmd.RunE = auditFilterFlags(cmd, f)(func(cmd *cobra.Command, server *client.Client, filter api.Filter) error {
		p, err := policyfile.LoadFile(policy)
		if err != nil {
			return err
		}
		filter.Ascending, filter.Limit = true, 0
		result, err := policytest.Replay(p, server.Records(cmd.Context(), filter))
		if err != nil {
			return err
		}
		if f.asJSON {
			return a.printJSON(result)
		}
		defer a.say("%d of %d audited checks would be decided differently.", len(result.Changes), result.Checked)
		var rows [][]string
		for _, c := range result.Changes {
			rows = append(rows, []string{
				c.Timestamp.Local().Format(time.DateTime), c.Request.AgentID,
				fmt.Sprintf("%s -> %s", c.Before.Decision, c.After.Decision), c.After.MatchedRule, fmt.Sprintf("%.200s", c.Request.Target()),
			})
		}
		if rows == nil {
			return nil
		}
		return a.printTable([]string{"TIME", "AGENT", "CHANGE", "NEW RULE", "TARGET"}, rows)
	})
	cmd.Flags().StringVar(&policy, "policy", "", "the new policy's `file`")
	_ = cmd.MarkFlagRequired("policy") // The flag exists.
	return cmd
}
