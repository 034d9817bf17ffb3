package cli

import (
	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/codeguard/guard"
)

func newGuardStatusCmd(a *app) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show where the code guard is installed",
		Example: "  vanzik guard status --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, _, err := a.session(editFlags{dryRun: true})
			if err != nil {
				return err
			}
			status, unreadable := guard.StatusOf(cmd.Context(), s)
			for _, err := range unreadable {
				a.say("warning: %v", err)
			}
			if asJSON {
				return a.printJSON(status)
			}
			return a.printGuardStatus(s.Host, status)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) printGuardStatus(host agents.Host, status guard.Status) error {
	switch project := tilde(host, status.Index.Project); {
	case status.Scanner.Error != "":
		a.report("No edit is checked: %s", status.Scanner.Error)
		a.say("hint: %s", guard.HowToGetScanner)
	case status.Index.Running:
		a.report("vanzik-scan %s is running for %s, with %d source files indexed", status.Scanner.Version, project, status.Index.Files)
	default:
		a.report("vanzik-scan %s is not running for %s; the next edit starts it", status.Scanner.Version, project)
	}
	if len(status.Entries) == 0 {
		a.report("The code guard is not installed for any agent. Add it with `vanzik guard install`.")
		return nil
	}
	word := map[bool]string{true: "yes", false: "no"}
	var rows [][]string
	for _, e := range status.Entries {
		rows = append(rows, []string{e.Agent, string(e.Scope), word[e.CodeGuard], word[e.ReadOutline], word[e.Skill], tilde(host, e.File)})
	}
	return a.printTable([]string{"AGENT", "SCOPE", "GUARD", "OUTLINE", "SKILL", "FILE"}, rows)
}
