package cli

import (
	"cmp"
	"fmt"
	"slices"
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
			rows = append(rows, []string{k.Name, string(k.Role), k.TenantID, personCell(k.Person, k.Unconfirmed), localTime(k.CreatedAt), localTime(k.ExpiresAt), localTime(k.RevokedAt)})
		}
		return a.printTable([]string{"NAME", "ROLE", "TENANT", "PERSON", "CREATED", "EXPIRES", "REVOKED"}, rows)
	})
	cmd := f.serverCmd(&cobra.Command{
		Use: "keys", Short: "List, make and revoke a tenant's keys", Example: "  vanzik keys --tenant payments", Args: cobra.NoArgs, RunE: list,
	})
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the keys", Args: cobra.NoArgs, RunE: list}, newKeysAddCmd(f), newKeysConfirmCmd(f), &cobra.Command{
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

func newKeysAddCmd(f *serverFlags) *cobra.Command {
	var asked api.NewKey
	cmd := &cobra.Command{
		Use:     "add NAME",
		Aliases: []string{"create"},
		Short:   "Make a key, and print it this once",
		Long: `Make a key, and print it this once. Its role says what it may do:

  hook      check calls, wait for answers, and list its own calls
  viewer    read the approvals, the audit log, the policy and the fleet
  approver  read, and answer approvals
  admin     all of that, and manage keys, invites, the policy and the log`,
		Example: "  vanzik keys add build-agent --tenant payments\n  vanzik keys add on-call --role approver --for 90d",
		Args:    cobra.ExactArgs(1),
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			if !slices.Contains([]api.Role{api.RoleHook, api.RoleViewer, api.RoleApprover, api.RoleAdmin}, asked.Role) {
				return usagef("--role must be hook, viewer, approver or admin")
			}
			if _, err := positiveDuration("--for", asked.For); err != nil && cmd.Flags().Changed("for") {
				return err
			}
			asked.Name = args[0]
			key, err := server.AddKey(cmd.Context(), asked)
			if err == nil && asked.For != "" && key.ExpiresAt.IsZero() {
				f.a.say("warning: the server is too old to know --for, so this key lasts until it is revoked")
			}
			if err == nil && !f.asJSON {
				_, err = fmt.Fprintln(f.a.stdout, term.Line(key.Secret))
			}
			return f.done(key, err, "Made the %s key %s for tenant %s. It cannot be shown again.", key.Role, key.Name, key.TenantID)
		}),
	}
	cmd.Flags().StringVar((*string)(&asked.Role), "role", string(api.RoleHook), "hook, viewer, approver or admin")
	cmd.Flags().StringVar(&asked.For, "for", "", "how long the key lasts, as a `duration` such as 90d (default: until it is revoked)")
	cmd.Flags().StringVar(&asked.Person, "person", "", "the `email` address of the person whom it belongs to")
	return cmd
}

func newKeysConfirmCmd(f *serverFlags) *cobra.Command {
	return &cobra.Command{
		Use:     "confirm NAME EMAIL",
		Short:   "Say whom a key belongs to, as rules with second_person need",
		Example: "  vanzik keys confirm dev@laptop-17 dev@example.com --tenant payments",
		Args:    cobra.ExactArgs(2),
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			key, err := server.ConfirmKey(cmd.Context(), args[0], args[1])
			return f.done(key, err, "The key %s belongs to %s.", key.Name, key.Person)
		}),
	}
}

func personCell(person string, unconfirmed bool) string {
	if unconfirmed {
		return person + " (unconfirmed)"
	}
	return cmp.Or(person, "-")
}

// localTime returns a time for a table.
func localTime(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.Local().Format("2006-01-02 15:04")
}
