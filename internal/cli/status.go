package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/doctor"
	"github.com/vanzik/vanzik/internal/settings/feature"
)

func newStatusCmd(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show which agents are connected",
		Long: `List Vanzik's hooks in the settings that apply here, and in every other file that
it wrote to. This only reads files; "vanzik doctor" also tries the hooks.`,
		Example: "  vanzik status\n  vanzik status --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			s, _, err := a.session(editFlags{})
			if err != nil {
				return err
			}
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			rows := doctor.Status(s, dir)
			if notice := pauseNotice(s.Dir()); notice != "" && asJSON {
				a.say("%s", notice)
			} else if notice != "" {
				a.report("%s", notice)
			}
			if asJSON {
				return a.printJSON(rows)
			}
			if len(rows) == 0 {
				a.say("No coding agent was found. Connect one with `vanzik connect AGENT`.")
				return nil
			}
			var table [][]string
			for _, row := range rows {
				if row.Hook != feature.Firewall {
					row.Agent += " (" + string(row.Hook) + ")"
				}
				table = append(table, []string{
					row.Agent, cmp.Or(string(row.Scope), "-"), cmp.Or(tilde(s.Host, row.File), "-"), cmp.Or(string(row.FailMode), "-"), row.State,
				})
			}
			if err := a.printTable([]string{"AGENT", "SCOPE", "FILE", "FAILURE MODE", "STATE"}, table); err != nil {
				return err
			}
			for _, row := range rows {
				for _, lack := range row.Lacks {
					a.say("%s: %s; %s.", row.Agent, lack.Message, lack.Fix)
				}
			}
			if config, _ := s.Dir().Config(); !config.Remote && a.getenv("VANZIK_URL") == "" && !s.Dir().ServerRuns() {
				a.say("The server is not running. Start it with `vanzik server start`.")
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
