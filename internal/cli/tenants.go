package cli

import (
	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/server/api"
)

func newTenantsCmd(a *app) *cobra.Command {
	f := &serverFlags{a: a}
	list := f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
		tenants, err := server.Tenants(cmd.Context())
		if err != nil || f.asJSON {
			return f.done(tenants, err, "")
		}
		var rows [][]string
		for _, t := range tenants {
			policy := "its own"
			if t.Policy == "" {
				policy = "the server's"
			}
			rows = append(rows, []string{t.ID, policy, localTime(t.CreatedAt)})
		}
		return a.printTable([]string{"TENANT", "POLICY", "CREATED"}, rows)
	})
	cmd := &cobra.Command{
		Use: "tenants", Short: "Manage groups with their own policy, keys and data", Example: "  vanzik tenants", Args: cobra.NoArgs, RunE: list,
	}
	cmd.PersistentFlags().BoolVar(&f.asJSON, "json", false, "print JSON")
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the tenants", Args: cobra.NoArgs, RunE: list},
		newTenantsAddCmd(f), newTenantsPolicyCmd(f), newTenantsRemoveCmd(f))
	return cmd
}

// readValidPolicy checks a policy here, so that a fault is reported with the file's name.
func readValidPolicy(file string) (string, error) {
	text, err := policyfile.Read(file)
	if err == nil {
		_, err = engine.Load(file, text)
	}
	return string(text), err
}

func tenantWithPolicy(id, file string) (api.Tenant, error) {
	if file == "" {
		return api.Tenant{ID: id}, nil
	}
	text, err := readValidPolicy(file)
	return api.Tenant{ID: id, Policy: text}, err
}

func newTenantsAddCmd(f *serverFlags) *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:     "add ID",
		Aliases: []string{"create"},
		Short:   "Make a tenant",
		Example: "  vanzik tenants add payments --policy payments.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			tenant, err := tenantWithPolicy(args[0], file)
			if err == nil {
				tenant, err = server.AddTenant(cmd.Context(), tenant)
			}
			return f.done(tenant, err, "Added tenant %[1]s. Invite a laptop with `vanzik invites add --tenant %[1]s`.", tenant.ID)
		}),
	}
	cmd.Flags().StringVar(&file, "policy", "", "`file` to copy the tenant's policy from (default: follow the server's policy)")
	return cmd
}

func newTenantsPolicyCmd(f *serverFlags) *cobra.Command {
	var reset bool
	cmd := &cobra.Command{
		Use:     "policy ID [FILE]",
		Short:   "Print a tenant's policy, or replace it with a file's",
		Example: "  vanzik tenants policy payments > payments.yaml\n  vanzik tenants policy payments payments.yaml",
		Args:    cobra.RangeArgs(1, 2),
		PreRun:  func(_ *cobra.Command, args []string) { f.tenant = args[0] },
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) (err error) {
			tenant := api.Tenant{ID: args[0]}
			switch {
			case reset && len(args) == 2:
				return usagef("give a file or --reset, not both")
			case len(args) == 2:
				if tenant, err = tenantWithPolicy(args[0], args[1]); err != nil {
					return err
				}
			case !reset:
				policy, err := server.Policy(cmd.Context())
				if err != nil || f.asJSON {
					return f.done(policy, err, "")
				}
				return f.a.printPolicy(policy.Text)
			}
			if tenant, err = server.SetPolicy(cmd.Context(), tenant); err == nil {
				f.a.warnOfPolicyInForce(cmd.Context(), server)
			}
			return f.done(tenant, err, "The new policy of tenant %s is in force.", args[0])
		}),
	}
	cmd.Flags().BoolVar(&reset, "reset", false, "follow the server's policy again")
	return cmd
}

func newTenantsRemoveCmd(f *serverFlags) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:     "remove ID --yes",
		Short:   "Delete a tenant with its keys and its audit log",
		Example: "  vanzik tenants remove payments --yes",
		Args:    cobra.ExactArgs(1),
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			if !yes {
				return usagef("this deletes the keys and the audit log of tenant %s for good: confirm with --yes", args[0])
			}
			tenant, err := server.RemoveTenant(cmd.Context(), args[0])
			return f.done(tenant, err, "Removed tenant %s.", args[0])
		}),
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "confirm the deletion")
	return cmd
}
