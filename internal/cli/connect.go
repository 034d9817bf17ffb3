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
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

func newConnectCmd(a *app) *cobra.Command {
	var flags editFlags
	var noPolicy bool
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
		list, err := namedAgents(args, s.Host, scope)
		if err != nil {
			return err
		}
		c := connection{agents: list, scope: scope, mode: mode(), noPolicy: noPolicy || scope == agents.Managed}
		if err := c.plan(a, s); err != nil {
			return err
		}
		describe, err := a.commit(s, flags)
		if err != nil || flags.dryRun {
			return err
		}
		if describe {
			c.report(a, s)
			a.sayNextSteps(s)
		}
		for _, f := range s.Files() {
			a.warnSwitchedOff(s, f)
		}
		if config, _ := s.Dir().Config(); !config.Remote && flags.root == "" && !s.Dir().ServerRuns() {
			a.say("Next: the server is not running. Start it with `vanzik setup`.")
		}
		return nil
	}
	flags.register(cmd)
	flags.registerScope(cmd, agents.User)
	flags.registerProgram(cmd)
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

// connection is the connecting of some agents, which connect, setup and the menu share.
type connection struct {
	agents   []agents.Agent
	scope    agents.Scope
	mode     hookargs.Mode
	noPolicy bool

	rules setup.Rules
}

func (c *connection) plan(a *app, s *install.Session) error {
	config, err := s.Dir().Config()
	if err != nil {
		return err
	}
	// What is committed or managed does not depend on one person's choice in setup.
	var fallback hookargs.Mode
	if c.scope == agents.User || c.scope == agents.Local {
		fallback = hookargs.Mode(config.FailMode)
	}
	for _, agent := range c.agents {
		if err := setup.Connect(s, agent, c.scope, c.mode, fallback); err != nil {
			return a.byHand(err)
		}
	}
	if !c.noPolicy && s.Dir() != "" {
		c.rules, err = setup.PlanPolicy(s, c.agents)
	}
	return err
}

func (c *connection) report(a *app, s *install.Session) {
	c.reportRules(a, s)
	for _, f := range s.Files() {
		entry, ok := f.Ours(install.Firewall)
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

func (c *connection) reportRules(a *app, s *install.Session) {
	policy := tilde(s.Host, s.Dir().Policy())
	if c.rules.Created {
		a.report("Wrote the starter policy to %s", policy)
	} else {
		for _, id := range c.rules.Added {
			a.report("Added the rules for %s to %s", id, policy)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.rules.ByHand)) {
		block, _ := configs.Block(id)
		a.say("warning: %v\nUntil you add this under `agents:`, the base rules apply:", c.rules.ByHand[id])
		fmt.Fprintf(a.stdout, "%s", block)
	}
}

// warnSwitchedOff names the settings that keep a file's firewall entry from running, and reports whether there are any.
func (a *app) warnSwitchedOff(s *install.Session, f *install.File) bool {
	switches := doctor.Switches(s, f.Place)
	for _, c := range switches {
		a.say("warning: %s will not run the hook: %s\n  fix: %s", f.Agent.Info().Name, describeCheck(s.Host, c), c.Fix)
	}
	return len(switches) > 0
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
		if _, ours := f.Ours(install.Firewall); ours && f.Scope == agents.Project && !s.Host.OnPath("vanzik") {
			a.say("warning: %s runs plain `vanzik`, which is not on your PATH", tilde(s.Host, f.Path))
		}
	}
}
