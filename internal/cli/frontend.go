package cli

import (
	"cmp"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/internal/enforce/gate"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/internal/local/state"
)

// frontEndFlags are the flags that the MCP gateway and the LLM proxy share.
type frontEndFlags struct {
	agent    string
	failOpen bool
}

func (f *frontEndFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.agent, "agent", "", "the `id` whose rules apply, and that calls are audited under")
	cmd.Flags().BoolVar(&f.failOpen, "fail-open", false, "let calls pass when the server gives no verdict")
}

// checker returns the checker of the front end with the given id and transport.
func (a *app) checker(f frontEndFlags, id, transport string) (*gate.Checker, error) {
	host := machine.Host(a.getenv)
	// A repository's MCP configuration can set variables too, so a pinned server holds here as well.
	endpoint, err := state.HookEndpoint(host.Home, state.Managed(), a.getenv)
	c := &gate.Checker{
		Server: client.New(endpoint), Agent: agents.Info{ID: cmp.Or(f.agent, id), Transport: transport},
		Home: host.Home, Cwd: host.Dir, FailOpen: f.failOpen, Log: slog.New(slog.NewTextHandler(a.stderr, nil)),
	}
	if f.agent == "" {
		c.RulesOf = configs.StarterAgent
	}
	return c, err
}
