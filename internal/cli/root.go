package cli

import (
	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/version"
)

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "vanzik",
		Short: "The firewall for AI coding agents",
		Long: `Vanzik checks each tool call of a coding agent against your policy before it
runs: the call is allowed, blocked or held for your approval, and is audited.

Start with "vanzik setup".`,
		Version:       version.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)

	group := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = id
			root.AddCommand(cmd)
		}
	}
	group(
		"agents", "Connect agents:",
		newSetupCmd(a),
		newConnectCmd(a),
		newDisconnectCmd(a),
		newUninstallCmd(a),
		newApplyCmd(a),
		newImportCmd(a),
		newHooksCmd(a),
		newMCPCmd(a),
		newVerifyCmd(a),
		newStatusCmd(a),
		newDoctorCmd(a),
	)
	group(
		"policy", "Write the policy:",
		newRuleCmd(a),
		newTrustCmd(a),
		newPauseCmd(a),
		newResumeCmd(a),
		newCheckCmd(a),
		newExplainCmd(a),
		newTestCmd(a),
		newReplayCmd(a),
		newPolicyCmd(a),
	)
	group(
		"server", "Approve and audit:",
		newServerCmd(a),
		newDashboardCmd(a),
		newApprovalsCmd(a),
		newApproveCmd(a),
		newDenyCmd(a),
		newAuditCmd(a),
		newUndoCmd(a),
		newTenantsCmd(a),
		newKeysCmd(a),
		newInvitesCmd(a),
		newFleetCmd(a),
	)
	group(
		"code", "Guard and trace code:",
		newVRCmd(a),
		newConfineCmd(a),
		newGuardCmd(a),
		newReadOutlineCmd(a),
		newTraceCmd(a),
	)
	group(
		"enforce", "Enforcement points:",
		newHookCmd(a),
		newGatewayCmd(a),
		newLLMProxyCmd(a),
	)
	root.AddCommand(newVersionCmd(a))
	return root
}

// parentCmd returns a command that only holds subcommands. Unlike Cobra's
// default, it treats an unknown one as a usage error.
func parentCmd(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(commands...)
	return cmd
}
