package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
)

func newInvitesCmd(a *app) *cobra.Command {
	f := &serverFlags{a: a}
	list := f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
		invites, err := server.Invites(cmd.Context())
		if err != nil || f.asJSON || len(invites) == 0 {
			return f.done(invites, err, "Tenant %s has no invites. Make one with `vanzik invites add`.", server.Tenant())
		}
		var rows [][]string
		for _, i := range invites {
			used := fmt.Sprintf("%d of %d", i.Used, i.Uses)
			rows = append(rows, []string{i.ID, cmp.Or(i.Person, "anyone"), used, i.CreatedBy, localTime(i.ExpiresAt), localTime(i.RevokedAt)})
		}
		return a.printTable([]string{"ID", "PERSON", "USED", "BY", "EXPIRES", "REVOKED"}, rows)
	})
	cmd := f.serverCmd(&cobra.Command{
		Use: "invites", Short: "Let laptops join a team server", Example: "  vanzik invites --tenant payments", Args: cobra.NoArgs, RunE: list,
	})
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the invites", Args: cobra.NoArgs, RunE: list}, newInvitesAddCmd(f), &cobra.Command{
		Use:     "revoke ID",
		Short:   "End an invite; laptops that have joined keep their keys",
		Example: "  vanzik invites revoke inv_k3v7q2m5xa",
		Args:    cobra.ExactArgs(1),
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			invite, err := server.RevokeInvite(cmd.Context(), args[0])
			return f.done(invite, err, "Revoked the invite %s.", invite.ID)
		}),
	})
	return cmd
}

func newInvitesAddCmd(f *serverFlags) *cobra.Command {
	var asked api.NewInvite
	cmd := &cobra.Command{
		Use:     "add",
		Aliases: []string{"create"},
		Short:   "Print a token that a laptop trades for a key of its own",
		Example: "  vanzik invites add --tenant payments --person dev@example.com\n  vanzik invites add --for 2d --uses 200",
		Args:    cobra.NoArgs,
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
			if asked.Uses < 1 {
				return usagef("--uses must be 1 or more")
			}
			if _, err := positiveDuration("--for", asked.For); err != nil {
				return err
			}
			invite, err := server.AddInvite(cmd.Context(), asked)
			if err == nil && !f.asJSON {
				_, err = fmt.Fprintln(f.a.stdout, term.Line(invite.Token))
			}
			return f.done(invite, err, "Made the invite %s for tenant %s, valid until %s. On the laptop, run `vanzik setup --yes --server URL --invite TOKEN`.",
				invite.ID, invite.TenantID, localTime(invite.ExpiresAt))
		}),
	}
	cmd.Flags().StringVar(&asked.For, "for", "7d", "how long the invite lasts, as a `duration`")
	cmd.Flags().Int64Var(&asked.Uses, "uses", 1, "how many laptops can join with it")
	cmd.Flags().StringVar(&asked.Person, "person", "", "the `email` address that its keys belong to (default: each laptop names its own, unconfirmed)")
	return cmd
}
