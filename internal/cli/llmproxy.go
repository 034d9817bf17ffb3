package cli

import (
	"net"
	"net/url"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/enforce/llmproxy"
)

func newLLMProxyCmd(a *app) *cobra.Command {
	var f frontEndFlags
	var port int
	var anthropic, openAI, cwd string
	cmd := &cobra.Command{
		Use:   "llm-proxy",
		Short: "Check the tool calls in a model's replies, on their way to the agent",
		Long: `Relay the Anthropic Messages API and OpenAI's Chat Completions and Responses on
loopback. Text streams through; each tool call is held until it is complete, checked,
and released or replaced by the reason. Without a verdict, calls are refused.

Point the agent at it with the ANTHROPIC_BASE_URL or OPENAI_BASE_URL that it prints.
Codex reads neither, so start it with the option that is printed for it.`,
		Example: "  vanzik llm-proxy --port 8081",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			var opts llmproxy.Options
			if opts.Anthropic, err = providerURL(anthropic); err != nil {
				return err
			}
			if opts.OpenAI, err = providerURL(openAI); err != nil {
				return err
			}
			if opts.Checker, err = a.checker(f, "llm-proxy", "llm_api_proxy"); err != nil {
				return err
			}
			if opts.Checker.Cwd, err = filepath.Abs(cwd); err != nil {
				return err
			}
			listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
			if err != nil {
				return hint.Wrap(err, "choose another port with --port; 0 picks a free one")
			}
			a.report("ANTHROPIC_BASE_URL=http://%s", listener.Addr())
			a.report("OPENAI_BASE_URL=http://%s/v1", listener.Addr())
			a.say("Codex does not read that variable. Start it with: codex -c openai_base_url=http://%s/v1", listener.Addr())
			return serve(cmd.Context(), listener, llmproxy.New(opts))
		},
	}
	cmd.Flags().IntVar(&port, "port", 8081, "the port to listen on; 0 picks a free one")
	cmd.Flags().StringVar(&anthropic, "anthropic-url", "https://api.anthropic.com", "where Messages requests go")
	cmd.Flags().StringVar(&openAI, "openai-url", "https://api.openai.com/v1", "where Chat Completions and Responses requests go")
	cmd.Flags().StringVar(&cwd, "cwd", ".", "the agent's working `folder`, where relative paths start")
	f.register(cmd)
	return cmd
}

func providerURL(address string) (*url.URL, error) {
	u, ok := webAddress(address)
	if !ok {
		return nil, usagef("%q is not a provider's URL, such as https://api.example.com", address)
	}
	return u, nil
}
