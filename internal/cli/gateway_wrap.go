package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/mcpconfig"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

func newWrapCmd(a *app) *cobra.Command {
	var flags editFlags
	var f frontEndFlags
	var noPolicy bool
	var except []string
	cmd := &cobra.Command{
		Use:   "wrap FILE",
		Short: "Route the servers of an MCP configuration file through the gateway",
		Long: `Put the gateway in front of each server of an MCP configuration file (JSON or
TOML), whether it is started or reached by URL. Tools keep their names, and
nothing else in the file changes.`,
		Example: "  vanzik mcp-gateway wrap .mcp.json --dry-run",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			var pass []string
			if f.agent != "" {
				pass = append(pass, "--agent", f.agent)
			}
			if f.failOpen {
				pass = append(pass, "--fail-open")
			}
			return a.editServers(flags, "Wrapped", func(s *install.Session, rules *setup.Rules) (mcpconfig.Result, error) {
				result, err := mcpconfig.Wrap(s, args[0], pass, except)
				needsBlock := len(result.Changed) > 0 && f.agent == "" && !noPolicy
				if err == nil && needsBlock && paths.Exists(s.Dir().Policy()) {
					*rules, err = setup.PlanBlocks(s, feature.GatewayID)
				}
				return result, err
			})
		},
	}
	cmd.Flags().BoolVar(&noPolicy, "no-policy", false, "do not add the gateway's rules to your policy")
	cmd.Flags().StringSliceVar(&except, "except", nil, "the `names` of servers to leave unwrapped, such as those that you sign in to")
	f.register(cmd)
	flags.register(cmd)
	flags.registerProgram(cmd)
	return cmd
}

func newUnwrapCmd(a *app) *cobra.Command {
	var flags editFlags
	cmd := &cobra.Command{
		Use:   "unwrap FILE",
		Short: "Give a wrapped file back as it was",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.editServers(flags, "Unwrapped", func(s *install.Session, _ *setup.Rules) (mcpconfig.Result, error) {
				return mcpconfig.Unwrap(s, args[0])
			})
		},
	}
	flags.register(cmd)
	return cmd
}

func (a *app) editServers(flags editFlags, verb string, plan func(*install.Session, *setup.Rules) (mcpconfig.Result, error)) error {
	s, _, err := a.session(flags)
	if err != nil {
		return err
	}
	var rules setup.Rules
	result, err := plan(s, &rules)
	if err != nil {
		return err
	}
	for _, reason := range result.Notes {
		a.say("note: %s", reason)
	}
	if describe, err := a.commit(s, flags); err != nil || !describe {
		return err
	}
	a.reportRules(s, rules)
	if len(result.Changed) == 0 {
		a.report("No server needed a change")
	}
	var changed []string
	for _, name := range result.Changed {
		if slices.Contains(result.Excepted, name) {
			a.report("Unwrapped %s; restart the client", name)
		} else {
			changed = append(changed, name)
		}
	}
	if len(changed) > 0 {
		a.report("%s %s; restart the client", verb, strings.Join(changed, ", "))
	}
	return nil
}
