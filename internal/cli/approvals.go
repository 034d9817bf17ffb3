package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/cli/approvals"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
)

func newApprovalsCmd(a *app) *cobra.Command {
	f := serverFlags{a: a}
	var watch bool
	cmd := f.serverCmd(&cobra.Command{
		Use:   "approvals",
		Short: "List the calls that wait for approval, or answer them as they come",
		Long: `List the calls that wait for approval. With --watch on a terminal, each is shown
as it comes, for you to answer; without a terminal, each is only printed.`,
		Example: "  vanzik approvals\n  vanzik approvals --watch",
		Args:    cobra.NoArgs,
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
			if watch {
				w := approvals.Watcher{Server: server, Out: a.stdout, Say: a.say, Palette: a.palette(), JSON: f.asJSON}
				if a.interactive() && !f.asJSON {
					return w.Ask(cmd.Context(), a.stdin)
				}
				return w.Print(cmd.Context())
			}
			pending, err := server.Approvals(cmd.Context())
			if err != nil || f.asJSON || len(pending) == 0 {
				return f.done(pending, err, "No call is waiting for approval.")
			}
			for _, approval := range pending {
				if err := approvals.Show(a.stdout, a.palette(), approval, time.Now()); err != nil {
					return err
				}
			}
			a.say("Answer with `vanzik approve ID` or `vanzik deny ID`.")
			return nil
		}),
	})
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "wait for calls, and ask about each")
	return cmd
}

func newApproveCmd(a *app) *cobra.Command {
	f := serverFlags{a: a}
	var answer api.Answer
	cmd := f.serverCmd(&cobra.Command{
		Use:     "approve ID",
		Short:   "Let a held call run",
		Example: "  vanzik approve ap_k3x7q2m5vd4rw6ht\n  vanzik approve --session ap_k3x7q2m5vd4rw6ht",
		Args:    cobra.ExactArgs(1),

		ValidArgsFunction: f.completeApprovals,
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			answered, err := server.Approve(cmd.Context(), args[0], answer)
			if answer.ForSession {
				return f.done(answered, err, "Approved %s, and the same request for the rest of its session.", args[0])
			}
			return f.done(answered, err, "Approved %s.", args[0])
		}),
	})
	cmd.Flags().BoolVar(&answer.ForSession, "session", false, "also approve this exact request for the rest of the agent's session")
	cmd.Flags().StringVarP(&answer.Note, "note", "m", "", "a note for the audit log")
	return cmd
}

func newDenyCmd(a *app) *cobra.Command {
	f := serverFlags{a: a}
	var answer api.Answer
	cmd := f.serverCmd(&cobra.Command{
		Use:     "deny ID",
		Short:   "Block a held call",
		Example: `  vanzik deny ap_k3x7q2m5vd4rw6ht --note "Open a pull request instead"`,
		Args:    cobra.ExactArgs(1),

		ValidArgsFunction: f.completeApprovals,
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			answered, err := server.Deny(cmd.Context(), args[0], answer)
			return f.done(answered, err, "Denied %s.", args[0])
		}),
	})
	cmd.Flags().StringVarP(&answer.Note, "note", "m", "", "tell the agent why, or what to do instead")
	return cmd
}

// completeApprovals offers the shell the pending ids.
func (f *serverFlags) completeApprovals(cmd *cobra.Command, args []string, _ string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	// Without a server there is nothing to offer.
	_ = f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
		pending, err := server.Approvals(cmd.Context())
		for _, a := range pending {
			ids = append(ids, cobra.CompletionWithDesc(term.Line(a.ID), term.Line(fmt.Sprintf("%.60s", a.Request.Target()))))
		}
		return err
	})(cmd, args)
	return ids, cobra.ShellCompDirectiveNoFileComp
}
