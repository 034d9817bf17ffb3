package cli

import (
	"context"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/codeguard/guard"
	"github.com/vanzik/vanzik/internal/settings/install"
)

type guardStatus struct {
	Scanner struct {
		Path    string `json:"path,omitempty"`
		Version string `json:"version,omitempty"`
		Error   string `json:"error,omitempty"`
	} `json:"scanner"`
	Index struct {
		Project string `json:"project"`
		Running bool   `json:"running"`
		Files   int    `json:"files"`
	} `json:"index"`
	Entries []guardEntry `json:"entries"`
}

type guardEntry struct {
	Agent       string       `json:"agent"`
	Scope       agents.Scope `json:"scope"`
	File        string       `json:"file"`
	CodeGuard   bool         `json:"code_guard"`
	ReadOutline bool         `json:"read_outline"`
	Skill       bool         `json:"skill"`
}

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
			status := a.guardStatus(cmd.Context(), s)
			if asJSON {
				return a.printJSON(status)
			}
			return a.printGuardStatus(s.Host, status)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) guardStatus(ctx context.Context, s *install.Session) guardStatus {
	status := guardStatus{Entries: []guardEntry{}}
	for _, place := range placesOf(s, registry.All(), agents.Scopes()) {
		f, err := s.File(place)
		if err != nil {
			a.say("warning: %v", err)
			continue
		}
		e := guardEntry{Agent: place.Agent.Info().ID, Scope: place.Scope, File: place.Path}
		_, e.CodeGuard = f.Ours(install.CodeGuard)
		_, e.ReadOutline = f.Ours(install.ReadOutline)
		_, err = os.Stat(guard.SkillPath(place))
		if e.Skill = err == nil; e.CodeGuard || e.ReadOutline {
			status.Entries = append(status.Entries, e)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	status.Index.Project = guard.FindProject(".", ".", s.Host.Home).Root
	scanner, err := a.scanner()
	if status.Scanner.Path = scanner.Program; err == nil {
		status.Scanner.Version, err = scanner.Version(ctx)
	}
	if err != nil {
		status.Scanner.Error = err.Error()
	} else if answer, err := scanner.Ping(ctx, status.Index.Project); err == nil {
		status.Index.Running, status.Index.Files = true, answer.Files
	}
	return status
}

func (a *app) printGuardStatus(host agents.Host, status guardStatus) error {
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
