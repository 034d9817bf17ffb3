package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/importer"
	"github.com/vanzik/vanzik/internal/settings/manifest"
)

func newImportCmd(a *app) *cobra.Command {
	var flags editFlags
	var file string
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Write a manifest from the agents' existing settings",
		Long: `Declare the hooks, MCP servers, permissions and other settings that the agents
have, in a new manifest or in the one that exists. No settings file changes, and no
secret is copied. From then on, dropping an entry from the manifest removes it.`,
		Example: "  vanzik import --dry-run\n  vanzik import --scope user --file ~/dotfiles/vanzik.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, scope, err := a.session(flags)
			if err != nil {
				return err
			}
			path, err := filepath.Abs(cmp.Or(file, importer.Path(s)))
			if err != nil {
				return err
			}
			manifest.SetProject(s, path)
			result, err := importer.Plan(cmd.Context(), s, path, scope)
			if err != nil {
				return err
			}
			a.sayLeftOut(s.Host, result.LeftOut)
			describe, err := a.commit(s, flags)
			if describe {
				a.reportImport(filepath.Base(path), result)
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&file, "file", "f", "", "the manifest (default: "+manifest.FileName+" here or at the top of the repository)")
	cmd.Flags().StringVar(&flags.scope, "scope", "", "whose settings: user, project, local or managed (default: the manifest's, or project)")
	flags.register(cmd)
	flags.registerRoot(cmd)
	return cmd
}

func (a *app) sayLeftOut(host agents.Host, all []importer.LeftOut) {
	for _, left := range all {
		place := tilde(host, left.File)
		if name, err := filepath.Rel(host.Dir, left.File); err == nil && filepath.IsLocal(name) {
			place = name
		}
		if left.File != "" {
			place = fmt.Sprintf("%s:%d: ", place, max(left.Line, 1))
		}
		a.say("left out: %s%s: %s", place, left.What, left.Why)
	}
}

func (a *app) reportImport(name string, result importer.Result) {
	var ids, counts []string
	for _, agent := range result.Agents {
		ids = append(ids, agent.Info().ID)
	}
	if len(ids) > 0 {
		counts = append(counts, "agents: "+strings.Join(ids, ", "))
	}
	for _, row := range feature.All() {
		if n := result.Counts[row.Kind]; n > 0 {
			counts = append(counts, fmt.Sprintf("%s: %d", row.Key, n))
		}
	}
	if len(counts) == 0 {
		a.report("There is nothing new to import")
		return
	}
	a.report("Imported into %s (%s)", name, strings.Join(counts, "; "))
	if result.Unguarded {
		a.say("note: not every agent has Vanzik's firewall, so the manifest says `firewall: false`; to turn it on, change that to true and run `vanzik apply`")
	}
	if result.Pending {
		a.say("note: the manifest already declared something that is not in force; `vanzik apply --dry-run` shows it")
	}
	if result.Scope == agents.Project {
		a.say("Next: commit %s and %s", name, manifest.LockPath(name))
	}
}
