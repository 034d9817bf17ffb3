package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func newExplainCmd(a *app) *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:     "explain SCOPE TARGET",
		Short:   "Show each piece of an action, and the rule that decides it",
		Long:    "Show each command, file and URL of an action, and the rule that decides it.\n\n" + checkHelp,
		Example: `  vanzik explain --agent claude-code shell 'cd api && grep KEY .env > /tmp/keys'`,
		Args:    cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			e, err := a.inquire(f, args[0], args[1])
			if err != nil {
				return err
			}
			if f.asJSON {
				return cmp.Or(a.printJSON(e), verdictStatus(e.Decision))
			}
			a.printDecision(e.Decision)
			fmt.Fprintln(a.stdout)
			var rows [][]string
			for _, piece := range e.Pieces {
				rule := cmp.Or(piece.Rule, "no deny or approval rule matches")
				if piece.Line > 0 {
					rule += fmt.Sprintf(" (%s:%d)", piece.File, piece.Line)
				} else if piece.Reason != "" && piece.Reason != e.Reason {
					rule += " (" + piece.Reason + ")" // The policy has no line to look it up in.
				}
				kind := strings.TrimSpace(piece.Scope + " " + piece.Action)
				rows = append(rows, []string{cmp.Or(string(piece.Verdict), "-"), kind, piece.Target, rule, piece.Layer})
			}
			return cmp.Or(a.printTable([]string{"VERDICT", "SCOPE", "PIECE", "RULE", "LAYER"}, rows), verdictStatus(e.Decision))
		},
	}
	f.register(cmd)
	return cmd
}
