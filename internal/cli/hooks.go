package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/manifest"
	"github.com/vanzik/vanzik/internal/settings/userhook"
)

func newHooksCmd(a *app) *cobra.Command {
	return parentCmd("hooks", "List, add and remove anyone's hooks, in any agent",
		newHooksListCmd(a), newHooksAddCmd(a), newHooksRemoveCmd(a))
}

func newHooksListCmd(a *app) *cobra.Command {
	flags := editFlags{dryRun: true}
	cmd := &cobra.Command{
		Use:               "list [AGENT...]",
		Short:             "List the hooks that apply here, in every scope",
		Example:           "  vanzik hooks list\n  vanzik hooks list codex --scope user --json",
		ValidArgsFunction: completeAgents,
		RunE: func(_ *cobra.Command, args []string) error {
			s, list, scopes, err := a.toList(flags, args)
			if err != nil {
				return err
			}
			hooks, unreadable := userhook.List(s, list, scopes)
			var rows [][]string
			for i, h := range hooks {
				h.Command = feature.Hide("", h.Command)
				hooks[i] = h
				timeout := "-"
				if h.TimeoutSeconds > 0 {
					timeout = time.Duration(h.TimeoutSeconds * float64(time.Second)).String()
				}
				rows = append(rows, []string{
					h.Agent, string(h.Scope), fmt.Sprintf("%s:%d", tilde(s.Host, h.File), h.Line),
					h.Event, cmp.Or(term.Shorten(h.Matcher, 25), "-"), timeout, h.Command,
				})
			}
			switch {
			case flags.asJSON:
				err = a.printJSON(hooks)
			case len(rows) > 0:
				err = a.printTable([]string{"AGENT", "SCOPE", "FILE", "EVENT", "MATCHER", "TIMEOUT", "COMMAND"}, rows)
			default:
				a.say("No hooks.")
			}
			return errors.Join(append(unreadable, err)...)
		},
	}
	flags.registerScope(cmd, "")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print JSON")
	return cmd
}

func newHooksAddCmd(a *app) *cobra.Command {
	var flags editFlags
	var add feature.TeamHook
	var tools, timeout, file string
	cmd := &cobra.Command{
		Use:   "add AGENT... --event EVENT --command COMMAND",
		Short: "Add a hook, in each agent's own format",
		Long: `Add a hook to each agent's settings, translating the event's name and the
timeout's unit. Nothing else in those files changes, and a repeat writes nothing.

EVENT is before-tool, after-tool, prompt-submit, session-start, session-end or
stop, or an agent's own name for an event, such as PreToolUse.`,
		Example: `  vanzik hooks add all --event after-tool --tools edit --command 'make fmt' --timeout 30s
  vanzik hooks add codex --event Stop --command 'make lint' --file config.toml`,
		Args:              needAgents,
		ValidArgsFunction: completeAgents,
		RunE: func(_ *cobra.Command, args []string) (err error) {
			if tools != "" {
				add.Tools, err = hint.OneOf("kind of tool", tools, feature.ToolKinds())
			}
			if timeout != "" && err == nil {
				add.Timeout, err = manifest.ParseTimeout(timeout)
			}
			if strings.TrimSpace(add.Command) == "" {
				err = errors.New("the command is empty")
			}
			if err != nil {
				return usageError{err}
			}
			s, scope, list, err := a.sessionFor(flags, args, namedAgents)
			if err != nil {
				return err
			}
			for _, agent := range list {
				if event := feature.TranslateEvent(add.Event); slices.Contains(args, "all") && event != "" && agent.Layout().Events[event] == nil {
					a.say("warning: %s has no %s event, so it gets no hook", agent.Info().Name, event)
					continue
				}
				if err := userhook.Add(s, agent, scope, add, file); errors.As(err, new(feature.UnknownEventError)) {
					return usageError{err}
				} else if err != nil {
					return a.byHand(err)
				}
				if caveat := add.Caveat(agent); caveat != "" {
					a.say("warning: %s", caveat)
				}
			}
			describe, err := a.commit(s, flags)
			if describe {
				a.reportFiles(s, "The hook is there already")
			}
			return err
		},
	}
	cmd.Flags().StringVar(&add.Event, "event", "", "when the hook runs")
	cmd.Flags().StringVar(&add.Command, "command", "", "the command line to run")
	cmd.Flags().StringVar(&tools, "tools", "", "only for these tools: shell, read, edit or mcp")
	cmd.Flags().StringVar(&add.Matcher, "matcher", "", "only for tools that this matches, in the agent's own terms")
	cmd.Flags().StringVar(&timeout, "timeout", "", "how long the hook may run, such as 30s")
	cmd.Flags().BoolVar(&add.Async, "async", false, "run it in the background, in the agents that can")
	cmd.Flags().StringVar(&add.Name, "name", "", "a name, for agents that show one")
	cmd.Flags().StringVar(&file, "file", "", "another of the agent's files to edit, such as config.toml")
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("event"), cmd.MarkFlagRequired("command")))
	cmd.MarkFlagsMutuallyExclusive("tools", "matcher")
	flags.register(cmd)
	flags.registerScope(cmd, agents.User)
	return cmd
}

func newHooksRemoveCmd(a *app) *cobra.Command {
	var flags editFlags
	var command, event string
	cmd := &cobra.Command{
		Use:               "remove [AGENT...] --command COMMAND",
		Short:             "Remove the hooks that run a command",
		Example:           "  vanzik hooks remove --command 'make fmt'\n  vanzik hooks remove codex --event stop --command 'make lint'",
		ValidArgsFunction: completeAgents,
		RunE: func(_ *cobra.Command, args []string) error {
			if command == "" {
				return usagef("--command is required: the hook's exact command line, as `vanzik hooks list` shows it")
			}
			s, scope, list, err := a.sessionFor(flags, args, agentsOrAll)
			if err != nil {
				return err
			}
			for _, agent := range list {
				if err := userhook.Remove(s, agent, scope, command, event); err != nil {
					return err
				}
			}
			describe, err := a.commit(s, flags)
			if describe {
				none := fmt.Sprintf("No hook in the %s scope runs that command", scope)
				if event != "" {
					none += fmt.Sprintf(" under the event %q", event)
				}
				a.reportFiles(s, none+"; see `vanzik hooks list`")
			}
			return err
		},
	}
	cmd.Flags().StringVar(&command, "command", "", "the hook's exact command line")
	cmd.Flags().StringVar(&event, "event", "", "only under this event")
	flags.register(cmd)
	flags.registerScope(cmd, agents.User)
	return cmd
}
