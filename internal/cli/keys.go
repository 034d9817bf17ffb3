package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
)

func newKeysCmd(a *app) *cobra.Command {
	f := &serverFlags{a: a}
	list := f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
		keys, err := server.Keys(cmd.Context())
		if err != nil || f.asJSON || len(keys) == 0 {
			return f.done(keys, err, "Tenant %s has no named keys. Make one with `vanzik keys add NAME`, or name another tenant with --tenant.", server.Tenant())
		}
		var rows [][]string
		for _, k := range keys {
			rows = append(rows, []string{k.Name, string(k.Role), k.TenantID, localTime(k.CreatedAt), localTime(k.RevokedAt)})
		}
		return a.printTable([]string{"NAME", "ROLE", "TENANT", "CREATED", "REVOKED"}, rows)
	})
	var role string
	add := &cobra.Command{
		Use:     "add NAME",
		Aliases: []string{"create"},
		Short:   "Make a key, and print it this once",
		Example: "  vanzik keys add laptop-17 --tenant payments\n  vanzik keys add on-call --role admin",
		Args:    cobra.ExactArgs(1),
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			if role != string(api.RoleHook) && role != string(api.RoleAdmin) {
				return usagef("--role must be hook or admin")
			}
			key, err := server.AddKey(cmd.Context(), args[0], api.Role(role))
			if err == nil && !f.asJSON {
				_, err = fmt.Fprintln(a.stdout, term.Line(key.Secret))
			}
			return f.done(key, err, "Made the %s key %s for tenant %s. It cannot be shown again.", key.Role, key.Name, key.TenantID)
		}),
	}
	add.Flags().StringVar(&role, "role", string(api.RoleHook), "hook (checks and waits) or admin (also approves, reads the log and manages keys)")
	cmd := f.serverCmd(&cobra.Command{
		Use: "keys", Short: "List, make and revoke a tenant's keys", Example: "  vanzik keys --tenant payments", Args: cobra.NoArgs, RunE: list,
	})
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the keys", Args: cobra.NoArgs, RunE: list}, add, &cobra.Command{
		Use:     "revoke NAME",
		Short:   "End a key's use, at once and on every replica",
		Example: "  vanzik keys revoke laptop-17 --tenant payments",
		Args:    cobra.ExactArgs(1),
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			key, err := server.RevokeKey(cmd.Context(), args[0])
			return f.done(key, err, "Revoked the key %s.", key.Name)
		}),
	})
	return cmd
}

// localTime returns a time for a table.
func localTime(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Local().Format("2006-01-02 15:04")
}
