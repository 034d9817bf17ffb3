package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/cli/approvals"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
)

func newApprovalsCmd(a *app) *cobra.Command {
	f := serverFlags{a: a}
	var watch bool
	var after string
	var limit uint16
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
			pending, err := server.ApprovalsAfter(cmd.Context(), after, int(limit))
			if err != nil || f.asJSON || len(pending) == 0 {
				return f.done(pending, err, "No call is waiting for approval.")
			}
			for _, approval := range pending {
				if err := approvals.Show(a.stdout, a.palette(), approval, time.Now()); err != nil {
					return err
				}
			}
			if len(pending) == int(limit) {
				a.say("For any more, add --after %s.", pending[limit-1].ID)
			}
			a.say("Answer with `vanzik approve ID` or `vanzik deny ID`.")
			return nil
		}),
	})
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "wait for calls, and ask about each")
	cmd.Flags().Uint16Var(&limit, "limit", 0, "list only the oldest `number` of calls (default: all)")
	cmd.Flags().StringVar(&after, "after", "", "list the calls that came after the one with this `id`")
	cmd.MarkFlagsMutuallyExclusive("watch", "limit")
	cmd.MarkFlagsMutuallyExclusive("watch", "after")
	cmd.AddCommand(newGrantsCmd(&f), newRevokeCmd(&f))
	return cmd
}

func newApproveCmd(a *app) *cobra.Command {
	f := serverFlags{a: a}
	var answer api.Answer
	var always bool
	cmd := f.serverCmd(&cobra.Command{
		Use:     "approve [ID]",
		Short:   "Let a held call run",
		Long:    "Let a held call run. While only one call waits, the id can be left out: the call is then shown first.",
		Example: "  vanzik approve\n  vanzik approve --always\n  vanzik approve --session ap_k3x7q2m5vd4rw6ht",
		Args:    cobra.MaximumNArgs(1),

		ValidArgsFunction: f.completeApprovals,
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			if always {
				return f.approveAlways(cmd.Context(), server, args, answer)
			}
			id, err := f.heldCall(cmd.Context(), server, args, "Approve it?")
			if err != nil {
				return err
			}
			answered, err := server.Approve(cmd.Context(), id, answer)
			if answer.ForSession {
				return f.done(answered, err, "Approved %s, and the same request for the rest of its session.\n`vanzik approvals revoke %[1]s` takes that back.", id)
			}
			return f.done(answered, err, "Approved %s.", id)
		}),
	})
	cmd.Flags().BoolVar(&answer.ForSession, "session", false, "also approve this exact request for the rest of the agent's session")
	cmd.Flags().BoolVar(&always, "always", false, "also add the narrowest exception that allows this call in its project")
	cmd.MarkFlagsMutuallyExclusive("session", "always")
	cmd.Flags().StringVarP(&answer.Note, "note", "m", "", "a note for the audit log, and for an agent that can take one")
	return cmd
}

func (f *serverFlags) approveAlways(ctx context.Context, server *client.Client, args []string, answer api.Answer) error {
	id, err := f.heldCall(ctx, server, args, "")
	if err != nil {
		return err
	}
	call, err := server.Approval(ctx, id)
	if err != nil {
		return err
	}
	if call.Outcome != "" {
		return hint.Wrap(fmt.Errorf("approval %s has ended: %s", id, call.Outcome), "`vanzik rule allow` adds an exception at any time")
	}
	offer, err := approvals.Propose(ctx, server, f.a.stderr, call)
	if err != nil {
		return hint.Wrap(err, "nothing was done; `vanzik approve %s` lets the call run once", id)
	}
	if err := f.confirm("Add it, and approve?"); err != nil {
		return err
	}
	answered, done, err := offer.Accept(ctx, answer)
	return f.done(answered, err, "%s", done)
}

func newDenyCmd(a *app) *cobra.Command {
	f := serverFlags{a: a}
	var answer api.Answer
	cmd := f.serverCmd(&cobra.Command{
		Use:     "deny [ID]",
		Short:   "Block a held call",
		Example: `  vanzik deny ap_k3x7q2m5vd4rw6ht --note "Open a pull request instead"`,
		Args:    cobra.MaximumNArgs(1),

		ValidArgsFunction: f.completeApprovals,
		RunE: f.run(func(cmd *cobra.Command, server *client.Client, args []string) error {
			id, err := f.heldCall(cmd.Context(), server, args, "Deny it?")
			if err != nil {
				return err
			}
			answered, err := server.Deny(cmd.Context(), id, answer)
			return f.done(answered, err, "Denied %s.", id)
		}),
	})
	cmd.Flags().StringVarP(&answer.Note, "note", "m", "", "tell the agent why, or what to do instead")
	return cmd
}

// heldCall returns the id in args, or else that of the one call that waits. That
// need not be the call that the person has in mind, so it is shown, and on a terminal confirmed.
func (f *serverFlags) heldCall(ctx context.Context, server *client.Client, args []string, question string) (string, error) {
	if len(args) > 0 {
		return args[0], nil
	}
	pending, err := server.Approvals(ctx)
	switch {
	case err != nil:
		return "", err
	case len(pending) == 0:
		return "", errors.New("no call is waiting for approval")
	case len(pending) > 1:
		return "", hint.Wrap(fmt.Errorf("%d calls are waiting, so name one", len(pending)), "`vanzik approvals` lists their ids")
	}
	if err := approvals.Show(f.a.stderr, term.PaletteFor(f.a.stderr, f.a.getenv), pending[0], time.Now()); err != nil {
		return "", err
	}
	return pending[0].ID, f.confirm(question)
}

// confirm asks a person at a terminal, and returns an error unless they agree. "" asks nothing.
func (f *serverFlags) confirm(question string) error {
	if question == "" || !f.a.interactive() {
		return nil
	}
	fmt.Fprint(f.a.stderr, question, " [Y/n] ")
	line, err := bufio.NewReader(f.a.stdin).ReadString('\n')
	if err != nil || !slices.Contains([]string{"", "y", "yes"}, strings.ToLower(strings.TrimSpace(line))) {
		return errors.New("nothing was done")
	}
	return nil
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
