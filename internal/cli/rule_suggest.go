package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
)

func newRuleSuggestCmd(a *app) *cobra.Command {
	f := &serverFlags{a: a, ownLog: true}
	var least int
	var since string
	cmd := f.serverCmd(&cobra.Command{
		Use:   "suggest",
		Short: "Show the calls that you keep approving, each with an exception",
		Long: `Read the audit log for calls that you have approved again and again, and never
denied. Print for each the command that adds a narrow exception. Nothing is changed.`,
		Example: "  vanzik rule suggest --since 7d --min 3",
		Args:    cobra.NoArgs,
	})
	cmd.RunE = f.run(func(cmd *cobra.Command, server *client.Client, _ []string) error {
		age, err := positiveDuration("--since", since)
		if err != nil {
			return err
		}
		book, _, err := a.rulebook()
		if err != nil {
			return err
		}
		records := server.Records(cmd.Context(), api.Filter{Kind: api.KindApproval, Since: time.Now().Add(-age), Ascending: true})
		suggestions, err := book.Suggest(records, max(least, 1))
		switch {
		case err != nil:
			return err
		case f.asJSON:
			return a.printJSON(suggestions)
		case len(suggestions) == 0:
			a.say("No call that is still held was approved %d times in the last %s.", least, since)
		}
		for _, s := range suggestions {
			a.report("# Approved %d times, last on %s; held by %s", s.Approved, s.Last.Local().Format(time.DateOnly), s.Rule)
			for _, command := range s.Commands {
				a.report("%s", command)
			}
		}
		return nil
	})
	cmd.Flags().IntVar(&least, "min", 2, "how often a call must have been approved")
	cmd.Flags().StringVar(&since, "since", "30d", "how far back to look, as a `duration`")
	return cmd
}
