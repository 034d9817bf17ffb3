package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/local/client"
)

func newGrantsCmd(f *serverFlags) *cobra.Command {
	return &cobra.Command{
		Use:     "grants",
		Short:   "List the approvals that last for a whole session",
		Example: "  vanzik approvals grants",
		Args:    cobra.NoArgs,
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
			grants, err := server.Grants(cmd.Context())
			if err != nil || f.asJSON || len(grants) == 0 {
				return f.done(grants, err, "Nothing is approved for a whole session.")
			}
			rows := make([][]string, len(grants))
			for i, grant := range grants {
				req := grant.Request
				rows[i] = []string{grant.ID, grant.ResolvedAt.Local().Format(time.DateTime), req.AgentID, req.SessionID, fmt.Sprintf("%.200s", req.Target())}
			}
			return f.a.printTable([]string{"ID", "SINCE", "AGENT", "SESSION", "CALL"}, rows)
		}),
	}
}

func newRevokeCmd(f *serverFlags) *cobra.Command {
	return &cobra.Command{
		Use:     "revoke ID",
		Short:   "Take back an approval for a whole session",
		Example: "  vanzik approvals revoke ap_k3x7q2m5vd4rw6ht",
		Args:    cobra.ExactArgs(1),
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			revoked, err := server.RevokeGrant(cmd.Context(), args[0])
			return f.done(revoked, err, "Revoked %s. That request is held again from now on.", args[0])
		}),
	}
}
