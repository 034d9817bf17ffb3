package cli

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/doctor"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/manifest"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

func newApplyCmd(a *app) *cobra.Command {
	var flags editFlags
	var file string
	var check, noPolicy bool
	cmd := &cobra.Command{
		Use:   "apply",
		Short: "Make agents' settings match a manifest",
		Long: `Make the agents' hooks, MCP servers, permissions and other settings match a
manifest: add what it declares, undo what it no longer declares, and touch nothing
else. All files change or none do. "vanzik import" writes a manifest from the
settings that exist, and one can be as short as:

  agents: [claude-code, codex]`,
		Example: `  vanzik apply --dry-run
  vanzik apply --check`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			flags.dryRun = flags.dryRun || check
			s, _, err := a.session(flags)
			if err != nil {
				return err
			}
			m, err := manifest.Open(s, file)
			if err != nil {
				return err
			}
			result, err := manifest.Plan(s, m)
			if err != nil {
				return a.byHand(err)
			}
			for _, warning := range result.Warnings {
				a.say("warning: %s", warning)
			}
			drift := len(result.Changed) > 0
			if check && !drift && !flags.asJSON {
				a.report("The settings match %s", filepath.Base(m.File))
				return nil
			}
			var rules setup.Rules
			if !check && !noPolicy {
				if rules, err = manifest.PlanPolicy(s, m); err != nil {
					return err
				}
			}
			describe, err := a.commit(s, flags)
			if err == nil && check && drift {
				return hint.Wrap(errors.New("the settings differ from the manifest"), "run `vanzik apply`")
			}
			if describe {
				a.reportRules(s, rules)
				a.reportChanged(s, result.Changed, "The settings already match "+filepath.Base(m.File))
				a.warnIdleHooks(s)
				if drift && m.Scope == agents.Project && len(m.Agents) > 0 {
					a.say("Next: commit those files, %s and %s", filepath.Base(m.File), filepath.Base(manifest.LockPath(m.File)))
				}
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&file, "file", "f", "", "the manifest (default: "+manifest.FileName+" here or at the top of the repository)")
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and exit 1 if the settings differ from the manifest")
	cmd.Flags().BoolVar(&noPolicy, "no-policy", false, "do not add the agents' rules to your policy")
	flags.register(cmd)
	flags.registerRoot(cmd)
	flags.registerProgram(cmd)
	return cmd
}

// warnIdleHooks names what keeps the firewall entries in the session's files from running.
func (a *app) warnIdleHooks(s *install.Session) {
	for _, f := range s.Files() {
		if _, ok := f.Ours(feature.Firewall); ok {
			a.warnSwitchedOff(s, f, doctor.Switches(s, f.Place))
		}
	}
}

// reportFiles names the settings files that changed, or prints unchanged.
func (a *app) reportFiles(s *install.Session, unchanged string) {
	var changed []string
	for _, f := range s.Files() {
		if f.Changed() {
			changed = append(changed, f.Path)
		}
	}
	a.reportChanged(s, changed, unchanged)
}

func (a *app) reportChanged(s *install.Session, paths []string, unchanged string) {
	for _, path := range paths {
		if i := slices.IndexFunc(s.Files(), func(f *install.File) bool { return f.Path == path }); i >= 0 {
			a.report("Updated %s (%s)", tilde(s.Host, path), s.Files()[i].Agent.Info().Name)
		} else {
			a.report("Updated %s", tilde(s.Host, path))
		}
	}
	if len(paths) == 0 {
		a.report("%s", unchanged)
	}
	a.sayNextSteps(s)
}
