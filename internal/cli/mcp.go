package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/mcpconfig"
	"github.com/vanzik/vanzik/internal/settings/setup"
)

func newMCPCmd(a *app) *cobra.Command {
	return parentCmd("mcp", "List, add and remove MCP servers, in any agent",
		newMCPListCmd(a), newMCPAddCmd(a), newMCPRemoveCmd(a))
}

func newMCPListCmd(a *app) *cobra.Command {
	flags := editFlags{dryRun: true}
	cmd := &cobra.Command{
		Use:               "list [AGENT...]",
		Short:             "List the MCP servers that apply here, and where agents disagree",
		Example:           "  vanzik mcp list\n  vanzik mcp list codex --scope user --json",
		ValidArgsFunction: completeAgents,
		RunE: func(_ *cobra.Command, args []string) error {
			s, list, scopes, err := a.toList(flags, args)
			if err != nil {
				return err
			}
			servers, unreadable := mcpconfig.List(s, list, scopes)
			switch {
			case flags.asJSON:
				err = a.printJSON(servers)
			case len(servers) > 0:
				err = a.printServers(s.Host, servers)
			default:
				a.say("No MCP servers.")
			}
			return errors.Join(append(unreadable, err)...)
		},
	}
	flags.registerScope(cmd, "")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print JSON")
	return cmd
}

func (a *app) printServers(host agents.Host, servers []mcpconfig.Listed) error {
	slices.SortStableFunc(servers, func(x, y mcpconfig.Listed) int { return cmp.Compare(x.Name, y.Name) })
	var rows [][]string
	for _, s := range servers {
		var notes []string
		if len(s.DiffersFrom) > 0 {
			notes = append(notes, "differs from "+strings.Join(s.DiffersFrom, ", "))
		}
		if len(s.MissingIn) > 0 {
			notes = append(notes, "not in "+strings.Join(s.MissingIn, ", "))
		}
		server := strings.Join(append([]string{cmp.Or(s.Command, s.URL)}, s.Args...), " ")
		if s.Gateway {
			server += " (through the gateway)"
		}
		rows = append(rows, []string{s.Name, s.Agent, string(s.Scope), fmt.Sprintf("%s:%d", tilde(host, s.File), s.Line), cmp.Or(strings.Join(notes, "; "), "-"), server})
	}
	return a.printTable([]string{"NAME", "AGENT", "SCOPE", "FILE", "NOTE", "SERVER"}, rows)
}

func newMCPAddCmd(a *app) *cobra.Command {
	var flags editFlags
	var server feature.Server
	var env, headers []string
	cmd := &cobra.Command{
		Use:   "add AGENT... --name NAME (--url URL | -- COMMAND...)",
		Short: "Add an MCP server, in each agent's own format",
		Long: `Add a server to each agent's list. ${NAME} becomes that agent's way to name an
environment variable, and is never expanded here; put it in single quotes. Nothing
else in those files changes, and a repeat writes nothing.`,
		Example: `  vanzik mcp add all --name db --env 'DB_URL=${DB_URL}' -- npx -y db-server@2
  vanzik mcp add codex cursor --name docs --url https://mcp.example.com/mcp --header 'Authorization: Bearer ${DOCS_TOKEN}'`,
		ValidArgsFunction: completeAgents,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 && dash < len(args) {
				args, server.Command, server.Args = args[:dash], args[dash], args[dash+1:]
			}
			if (server.Command == "") == (server.URL == "") {
				return usagef("give the server either as --url URL, or as a command after --")
			}
			var envErr, headerErr error
			server.Env, envErr = pairs(env, "=", "--env needs NAME=VALUE")
			server.Headers, headerErr = pairs(headers, ":", "--header needs 'NAME: VALUE'")
			if err := cmp.Or(needAgents(cmd, args), envErr, headerErr, server.Check()); err != nil {
				return usageError{err}
			}
			return a.addServer(flags, args, server)
		},
	}
	cmd.Flags().StringVar(&server.Name, "name", "", "the server's name")
	cmd.Flags().StringVar(&server.URL, "url", "", "the address of a server that is not started here")
	cmd.Flags().BoolVar(&server.SSE, "sse", false, "the address speaks the older SSE transport")
	cmd.Flags().StringArrayVar(&env, "env", nil, "a variable for the command, as `NAME=VALUE`")
	cmd.Flags().StringArrayVar(&headers, "header", nil, "a header for the address, as `NAME:VALUE`")
	cmd.Flags().BoolVar(&server.Gateway, "gateway", false, "route it through Vanzik's MCP gateway")
	cobra.CheckErr(cmd.MarkFlagRequired("name"))
	flags.register(cmd)
	flags.registerScope(cmd, agents.User)
	flags.registerProgram(cmd)
	return cmd
}

func pairs(texts []string, separator, mistake string) (map[string]string, error) {
	byName := map[string]string{}
	for _, text := range texts {
		name, value, ok := strings.Cut(text, separator)
		if !ok || name == "" {
			return nil, errors.New(mistake)
		}
		byName[name] = strings.TrimPrefix(value, " ")
	}
	return byName, nil
}

func (a *app) addServer(flags editFlags, ids []string, server feature.Server) error {
	s, scope, list, err := a.sessionFor(flags, ids, namedAgents)
	if err != nil {
		return err
	}
	skipped, err := mcpconfig.Add(s, list, scope, server)
	for _, reason := range skipped {
		a.say("warning: %v", reason)
	}
	var rules setup.Rules
	if err == nil && server.Gateway {
		rules, err = setup.ExtendPolicy(s, scope, feature.GatewayID)
	}
	if err != nil {
		return err
	}
	describe, err := a.commit(s, flags)
	if describe {
		a.reportRules(s, rules)
		a.reportFiles(s, "The server is there already")
	}
	return err
}

func newMCPRemoveCmd(a *app) *cobra.Command {
	var flags editFlags
	var name string
	cmd := &cobra.Command{
		Use:               "remove [AGENT...] --name NAME",
		Short:             "Remove an MCP server, whoever added it",
		Example:           "  vanzik mcp remove --name db\n  vanzik mcp remove cursor --name docs --scope project",
		ValidArgsFunction: completeAgents,
		RunE: func(_ *cobra.Command, args []string) error {
			s, scope, list, err := a.sessionFor(flags, args, agentsOrAll)
			if err != nil {
				return err
			}
			if err := mcpconfig.Remove(s, list, scope, name); err != nil {
				return err
			}
			describe, err := a.commit(s, flags)
			if describe {
				a.reportFiles(s, fmt.Sprintf("No server in the %s scope is named %q; see `vanzik mcp list`", scope, name))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&name, "name", "", "the server's name")
	cobra.CheckErr(cmd.MarkFlagRequired("name"))
	flags.register(cmd)
	flags.registerScope(cmd, agents.User)
	return cmd
}
