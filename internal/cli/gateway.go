package cli

import (
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/shell"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/enforce/mcpgateway"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/mcpconfig"
)

type gatewayFlags struct {
	frontEndFlags
	commands, urls           []string
	headers, variableHeaders []string
	name, mode               string
}

func newGatewayCmd(a *app) *cobra.Command {
	var f gatewayFlags
	cmd := &cobra.Command{
		Use:   "mcp-gateway --upstream NAME:COMMAND...",
		Short: "Serve other MCP servers' tools, checking each call",
		Long: `Be an MCP server on standard input and output that offers its upstreams' tools,
as NAME__TOOL, and checks each call as NAME:TOOL. Without a verdict, calls are refused.

With --name, the one upstream's tools keep their names. Its command follows "--",
or it is the --upstream-http of that name.`,
		Example: `  vanzik mcp-gateway --upstream 'files:mcp-server-filesystem .'
  vanzik mcp-gateway --upstream-http docs:https://mcp.example.com/mcp
  vanzik mcp-gateway wrap .mcp.json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := hint.OneOf("policy mode", f.mode, []string{"strict", "fast"}); err != nil {
				return usageError{err}
			}
			namesAddress := len(f.urls) == 1 && strings.HasPrefix(f.urls[0], f.name+":")
			lacksCommand := f.name != "" && len(args) == 0 && !namesAddress
			strayArguments := len(args) > 0 && (f.name == "" || cmd.ArgsLenAtDash() != 0)
			if lacksCommand || strayArguments {
				return usagef("give a command as --upstream NAME:COMMAND, or as --name NAME -- COMMAND")
			}
			upstreams, err := a.upstreams(f, args)
			if err != nil {
				return err
			}
			checker, err := a.checker(f.frontEndFlags, feature.GatewayID, "mcp_gateway")
			if err != nil {
				return err
			}
			in, restore := mcpgateway.Stdin()
			defer restore()
			return mcpgateway.Run(cmd.Context(), mcpgateway.Options{
				In: in, Out: os.Stdout, Upstreams: upstreams, Checker: checker, Log: checker.Log,
				Strict: f.mode == "strict", KeepNames: f.name != "" && len(upstreams) == 1,
			})
		},
	}
	cmd.Flags().StringArrayVar(&f.commands, "upstream", nil, "a server to start, as `NAME:COMMAND`")
	cmd.Flags().StringArrayVar(&f.urls, "upstream-http", nil, "a server on streamable HTTP, as `NAME:URL`")
	cmd.Flags().StringArrayVar(&f.headers, "upstream-header", nil, "a header for such a server, as `NAME:HEADER:VALUE`; $VARIABLES are expanded")
	cmd.Flags().StringArrayVar(&f.variableHeaders, "upstream-header-env", nil, "a header whose value is in a variable, as `NAME:HEADER:VARIABLE`")
	cmd.Flags().StringVar(&f.name, "name", "", "the name of the one server, whose tools then keep their names")
	cmd.Flags().StringVar(&f.mode, "policy-mode", "strict", "strict also checks paths, URLs and commands in arguments; fast only names")
	cmd.Flags().String(mcpconfig.WasFlag, "", "how the entry was written before it was wrapped")
	_ = cmd.Flags().MarkHidden(mcpconfig.WasFlag)
	f.register(cmd)
	cmd.AddCommand(newWrapCmd(a), newUnwrapCmd(a))
	return cmd
}

func (a *app) upstreams(f gatewayFlags, argv []string) ([]mcpgateway.Upstream, error) {
	var all []mcpgateway.Upstream
	if len(argv) > 0 {
		all = append(all, commandUpstream(f.name, argv, a.stderr))
	}
	for _, flag := range f.commands {
		name, line, _ := strings.Cut(flag, ":")
		argv, err := shell.Fields(line, a.getenv)
		if err != nil || len(argv) == 0 || name == "" {
			return nil, usagef("--upstream needs NAME:COMMAND, with a simple command, not %q", flag)
		}
		all = append(all, commandUpstream(name, argv, a.stderr))
	}
	headers := map[string]http.Header{}
	for _, flag := range f.urls {
		name, address, _ := strings.Cut(flag, ":")
		u, ok := webAddress(address)
		if !ok || name == "" {
			return nil, usagef("--upstream-http needs NAME:URL, not %q", flag)
		}
		headers[name] = http.Header{}
		client := &http.Client{Transport: withHeaders{u, headers[name]}}
		all = append(all, mcpgateway.Upstream{Name: name, Transport: func() mcp.Transport {
			return &mcp.StreamableClientTransport{Endpoint: address, HTTPClient: client, MaxEventSize: mcpgateway.MaxMessage}
		}})
	}
	expand := func(value string) string { return os.Expand(value, a.getenv) }
	if !addHeaders(headers, f.headers, expand) {
		return nil, usagef("--upstream-header needs NAME:HEADER:VALUE, with the name of an --upstream-http")
	}
	if !addHeaders(headers, f.variableHeaders, a.getenv) {
		return nil, usagef("--upstream-header-env needs NAME:HEADER:VARIABLE, with the name of an --upstream-http")
	}
	for i, u := range all {
		if slices.ContainsFunc(all[:i], func(other mcpgateway.Upstream) bool { return other.Name == u.Name }) {
			return nil, usagef("two upstreams are named %q", u.Name)
		}
	}
	if len(all) == 0 {
		return nil, usagef("name at least one server, with --upstream or --upstream-http")
	}
	return all, nil
}

// addHeaders adds each NAME:HEADER:TEXT to the headers of that server, unless
// its value is empty. It returns false for a flag of another form.
func addHeaders(headers map[string]http.Header, flags []string, valueOf func(text string) string) bool {
	for _, flag := range flags {
		parts := strings.SplitN(flag, ":", 3)
		if len(parts) < 3 || headers[parts[0]] == nil {
			return false
		}
		if value := valueOf(strings.TrimSpace(parts[2])); value != "" {
			headers[parts[0]].Add(parts[1], value)
		}
	}
	return true
}

func commandUpstream(name string, argv []string, stderr io.Writer) mcpgateway.Upstream {
	return mcpgateway.Upstream{Name: name, Transport: func() mcp.Transport {
		env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "VANZIK_API_KEY=") })
		return &mcpgateway.Program{Argv: argv, Env: env, Stderr: stderr}
	}}
}

// withHeaders adds headers to the requests for one host, and not to a redirect elsewhere or out of TLS.
type withHeaders struct {
	origin *url.URL
	header http.Header
}

func (w withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	leavesTLS := w.origin.Scheme == "https" && r.URL.Scheme != "https"
	if r.URL.Host == w.origin.Host && !leavesTLS {
		r = r.Clone(r.Context())
		maps.Copy(r.Header, w.header)
	}
	return http.DefaultTransport.RoundTrip(r)
}
