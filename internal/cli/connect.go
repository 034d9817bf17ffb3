package cli

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/internal/doctor"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

func newConnectCmd(a *app) *cobra.Command {
	var flags editFlags
	var noPolicy bool
	var team state.Team
	cmd := &cobra.Command{
		Use:   "connect AGENT...",
		Short: "Add Vanzik's hook to agents' settings",
		Long: `Add Vanzik's hook to each agent's settings, and the agent's rules to your policy.
Nothing else in those files changes. AGENT is an agent's id, or "all" for those
that look installed.`,
		Example: `  vanzik connect claude-code --dry-run
  vanzik connect all --fail-local
  vanzik connect codex gemini-cli --scope project`,
		Args:              needAgents,
		ValidArgsFunction: completeAgents,
	}
	mode := registerModeFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		s, scope, err := a.session(flags)
		if err != nil {
			return err
		}
		if team != (state.Team{}) && (scope != agents.Managed || team.URL == "") {
			return usagef("--server goes with --scope managed, and --tenant with --server; to join a team yourself, run `vanzik setup --server URL`")
		}
		list, err := namedAgents(args, s.Host, scope)
		if err != nil {
			return err
		}
		if scope != agents.Managed {
			if err := setup.RequireTeamBlocks(s.Dir(), list); err != nil {
				return err
			}
		}
		c := setup.Connection{Agents: list, Scope: scope, Mode: mode(), NoPolicy: noPolicy, Team: team}
		rules, err := c.Plan(s)
		if err != nil {
			return a.byHand(err)
		}
		describe, err := a.commit(s, flags)
		if err != nil || flags.dryRun {
			return err
		}
		if describe {
			a.reportConnected(s, rules)
			a.sayNextSteps(s)
		}
		for _, f := range s.Files() {
			a.warnSwitchedOff(s, f, doctor.Switches(s, f.Place))
		}
		if config, _ := s.Dir().Config(); !config.Remote && flags.root == "" && !s.Dir().ServerRuns() {
			a.say("Next: the server is not running. Start it with `vanzik setup`.")
		}
		return nil
	}
	flags.register(cmd)
	flags.registerScope(cmd, agents.User)
	flags.registerProgram(cmd)
	cmd.Flags().StringVar(&team.URL, "server", "", "with --scope managed: bind every user to the team server at this `URL`")
	cmd.Flags().StringVar(&team.Tenant, "tenant", "", "their tenant on that server")
	cmd.Flags().BoolVar(&noPolicy, "no-policy", false, "leave the policy as it is")
	return cmd
}

// registerModeFlags adds the failure modes' flags, and returns how to read the
// chosen one, which is empty without a flag.
func registerModeFlags(cmd *cobra.Command) func() hookargs.Mode {
	cmd.Flags().Bool("fail-open", false, "without a server, calls pass with a warning (default for a new entry)")
	cmd.Flags().Bool("fail-local", false, "without a server, the hook decides from the local policy")
	cmd.Flags().Bool("fail-closed", false, "without a server, calls are blocked")
	cmd.MarkFlagsMutuallyExclusive("fail-open", "fail-local", "fail-closed")
	return func() hookargs.Mode {
		for _, mode := range hookargs.Modes() {
			if set, _ := cmd.Flags().GetBool("fail-" + string(mode)); set {
				return mode
			}
		}
		return ""
	}
}

func (a *app) reportConnected(s *install.Session, rules setup.Rules) {
	a.reportRules(s, rules)
	for _, f := range s.Files() {
		entry, ok := f.Ours(feature.Firewall)
		if !ok {
			continue
		}
		verb := "Already connected:"
		if f.Changed() {
			verb = "Connected"
		}
		a.report("%s %s in %s (fail-%s)", verb, f.Agent.Info().Name, tilde(s.Host, f.Path), entry.Mode())
	}
}

func (a *app) reportRules(s *install.Session, rules setup.Rules) {
	policy := tilde(s.Host, rules.File)
	if rules.Created {
		a.report("Wrote the starter policy to %s", policy)
	} else {
		for _, id := range rules.Added {
			a.report("Added the rules for %s to %s", id, policy)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(rules.ByHand)) {
		block, _ := configs.Block(id)
		a.say("warning: %v\nUntil you add this under `agents:`, the base rules apply:", rules.ByHand[id])
		fmt.Fprintf(a.stdout, "%s", block)
	}
	// A block that was there already may hide a rule that the user relies on.
	if current, err := policyfile.LoadFile(s.Dir().Policy()); err == nil {
		for _, warning := range current.Warnings() {
			a.say("warning: %v", warning)
		}
	}
}

// warnSwitchedOff names the settings that keep a file's firewall entry from running.
func (a *app) warnSwitchedOff(s *install.Session, f *install.File, switches []doctor.Check) {
	for _, c := range switches {
		a.say("warning: %s will not run the hook: %s\n  fix: %s", f.Agent.Info().Name, describeCheck(s.Host, c), c.Fix)
	}
}

// sayNextSteps says what the user must do before changed settings take effect.
func (a *app) sayNextSteps(s *install.Session) {
	said := map[string]bool{}
	for _, f := range s.Files() {
		if !f.Changed() || !f.Gained() {
			continue
		}
		if info := f.Agent.Info(); info.NextStep != "" && f.Scope != agents.Managed && !said[info.ID] {
			said[info.ID] = true
			a.say("Next: %s", info.NextStep)
		}
		if _, ours := f.Ours(feature.Firewall); ours && f.Scope == agents.Project && !s.Host.OnPath("vanzik") {
			a.say("warning: %s runs plain `vanzik`, which is not on your PATH", tilde(s.Host, f.Path))
		}
	}
}
