// Package hook answers one tool call of a coding agent: payload to checks,
// checks to a verdict, verdict to the agent's own kind of reply.
//
// An invocation is the one implementation of that. [Run] drives it in the
// hook's own process, and [Serve] drives it inside the server, for the relay.
package hook

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/enforce/gate"
	"github.com/vanzik/vanzik/internal/enforce/undo"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/layers"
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
	// layers is only set in the hook's own process.
	layers *layers.Source
	// observe adds what this machine's disk says to a check.
	observe func(engine.Request) engine.Request
	// snapshot is nil for a call that destroys nothing.
	snapshot *undo.Pending
}

// translate reads the payload.
func (in *invocation) translate(raw []byte, host agents.Host) error {
	received, err := registry.Receive(in.agent, raw, host)
	var call agents.Call
	if err == nil {
		in.agent, in.payload = received.Sender, received.Payload
		call, err = received.Translate()
	}
	in.call.Tool = call.Tool
	if err != nil {
		return fmt.Errorf("its input is unreadable: %w", err)
	}
	in.observe = policyfile.Observer(host, in.endpoint.Dir)
	_, takesNote := in.agent.(agents.NoteTaker)
	for _, req := range call.Checks {
		if takesNote {
			req.Meta[api.MetaTakesNote] = "true"
		}
		in.call.Checks = append(in.call.Checks, in.observe(req))
	}
	return nil
}

// begin makes the call's checks. It returns the reply, or the approvals to wait for.
func (in *invocation) begin(ctx context.Context, server api.Checker) (agents.Reply, []gate.Held, error) {
	result, err := in.decide(ctx, server)
	if err != nil {
		return agents.Reply{}, nil, err
	}
	if result.Verdict == engine.RequireApproval {
		return agents.Reply{}, result.Held, nil
	}
	return in.verdict(result), nil, nil
}

// decide makes the call's checks, with those that the policy's tool_scope_map
// adds. If the map is out of reach, only an objection to the others is a verdict.
func (in *invocation) decide(ctx context.Context, server api.Checker) (gate.Result, error) {
	call := gate.Call{Tool: in.call.Tool, Checks: slices.Clone(in.call.Checks)}
	var incomplete error
	for _, req := range in.call.Checks {
		mapped, err := gate.Mapped(ctx, server, req)
		incomplete = cmp.Or(incomplete, err)
		for _, check := range mapped {
			call.Checks = append(call.Checks, in.observe(check))
		}
	}
	result, err := in.beginSaving(ctx, server, call)
	if err != nil || incomplete == nil || result.Verdict == engine.Deny {
		return result, err
	}
	if result.Verdict == engine.Allow {
		return gate.Result{}, incomplete
	}
	gate.Withdraw(ctx, server, result.Held)
	reason := fmt.Sprintf("Vanzik blocked this %s call: it needs approval, and its arguments could not be checked (%v). Try again.", call.Tool, incomplete)
	return gate.Result{Verdict: engine.Deny, Reason: reason}, nil
}

func (in *invocation) verdict(result gate.Result) agents.Reply {
	if taker, ok := in.agent.(agents.NoteTaker); ok && result.Note != "" {
		return taker.PassWithNote(in.payload, noteForModel(result.Note))
	}
	return in.reply(agents.Outcome{Block: result.Verdict != engine.Allow, Reason: result.Reason})
}

func noteForModel(note string) string {
	return "A person approved this call in Vanzik, with this note: " + note
}

func (in *invocation) reply(o agents.Outcome) agents.Reply { return in.agent.Reply(in.payload, o) }
