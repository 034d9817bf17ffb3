// Package hook answers one tool call of a coding agent: payload to checks,
// checks to a verdict, verdict to the agent's own kind of reply.
//
// An invocation is the one implementation of that. [Run] drives it in the
// hook's own process, and [Serve] drives it inside the server, for the relay.
package hook

import (
	"context"
	"fmt"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/enforce/gate"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/server/api"
)

// invocation is one run of the hook.
type invocation struct {
	// agent is the one that the hook was installed for, until translate finds
	// the one that really sent the payload.
	agent    agents.Agent
	mode     hookargs.Mode
	endpoint state.Endpoint
	payload  agents.Payload
	call     gate.Call
}

// translate reads the payload.
func (in *invocation) translate(raw []byte, host agents.Host) error {
	payload, err := agents.NewPayload(raw, host)
	if err != nil {
		return fmt.Errorf("its input is unreadable: %w", err)
	}
	installedFor, observe := in.agent.Info().ID, policyfile.Observer(host, in.endpoint.Dir)
	in.payload, in.agent = payload, registry.Sender(in.agent, payload)
	call, err := in.agent.Translate(payload)
	in.call.Tool = call.Tool
	if err != nil {
		return fmt.Errorf("its input is unreadable: %w", err)
	}
	for _, req := range call.Requests(in.agent.Info()) {
		if req.AgentID != installedFor {
			req.Meta[engine.MetaRulesOf] = installedFor
		}
		in.call.Checks = append(in.call.Checks, observe(req))
	}
	return nil
}

// begin makes the call's checks. It returns the reply, or the approvals to wait for.
func (in *invocation) begin(ctx context.Context, server api.Checker) (agents.Reply, []gate.Held, error) {
	result, err := gate.Begin(ctx, server, in.call)
	if err != nil {
		return agents.Reply{}, nil, err
	}
	if result.Verdict != engine.RequireApproval {
		return in.verdict(result), nil, nil
	}
	if asker, ok := in.agent.(agents.Asker); ok && in.endpoint.Config.AskInAgent {
		if reply, ok := asker.Ask(in.payload, result.Reason); ok {
			gate.Withdraw(ctx, server, result.Held)
			return reply, nil, nil
		}
	}
	return agents.Reply{}, result.Held, nil
}

func (in *invocation) verdict(result gate.Result) agents.Reply {
	return in.reply(agents.Outcome{Block: result.Verdict != engine.Allow, Reason: result.Reason})
}

func (in *invocation) reply(o agents.Outcome) agents.Reply { return in.agent.Reply(in.payload, o) }
