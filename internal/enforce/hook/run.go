package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/enforce/gate"
	"github.com/vanzik/vanzik/internal/enforce/relay"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/layers"
	"github.com/vanzik/vanzik/server/api"
)

// Run answers the payload on stdin, going on from wherever the relay stopped.
// It has an answer for everything, a panic included. Before that, it writes to
// stdout only for an agent that shows such lines while it waits.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout io.Writer, host agents.Host, from relay.Progress) (reply agents.Reply) {
	if hookargs.Has(args, hookargs.PromptFlag) || hookargs.Has(args, hookargs.EndedFlag) {
		return runExtra(ctx, args, stdin, host, from)
	}
	// Only waiting for the server counts against it. Were the time that a large
	// call takes to read and observe counted too, size could leave none.
	patience := relay.AnswerTimeout - (time.Since(from.Start) - from.Waited)
	in := &invocation{}
	var argsErr, endpointErr error
	args, policyFile, alone := hookargs.CutPolicy(args)
	in.agent, in.mode, argsErr = hookargs.ParseArgs(args)
	if in.agent == nil {
		return unknownAgent(argsErr, in.mode)
	}
	var held []gate.Held
	defer func() {
		if p := recover(); p != nil {
			if held != nil {
				in.mode = hookargs.FailClosed
			}
			reply = in.noVerdict(fmt.Errorf("it failed: %v", p))
		}
	}()
	in.endpoint, endpointErr = state.HookEndpoint(host.Home, state.Managed(), host.Getenv)
	if endpointErr != nil {
		in.endpoint.Dir = state.Default(host.Home)
	}
	in.layers = layers.New(in.endpoint.Dir, host.Home)
	raw, err := ReadInput(ctx, stdin, from)
	if _, cutShort := errors.AsType[limitError](err); cutShort {
		reason := fmt.Sprintf("Vanzik blocked this call: %v [rule deny:request:too_large]. Split it, or try again.", err)
		return in.reply(agents.Outcome{Block: true, Reason: reason})
	}
	if err == nil {
		err = in.translate(raw, host)
	}
	if err := errors.Join(argsErr, err); err != nil {
		return in.noVerdict(err)
	}
	if len(in.call.Checks) == 0 {
		return in.reply(agents.Outcome{})
	}
	if alone {
		return in.decideAlone(ctx, policyFile)
	}
	if endpointErr != nil {
		return in.withoutServer(ctx, endpointErr, isMeantToRun(in.endpoint.Dir))
	}

	own := in.endpoint.IsLocal(in.endpoint.Dir)
	var notRevived error
	if own {
		notRevived = in.revive(ctx, host)
	} else {
		// That server cannot see this disk, and its rules may ask about the project.
		for i, req := range in.call.Checks {
			in.call.Checks[i] = in.layers.Describe(req)
		}
	}
	server := client.New(in.endpoint)
	if json.Unmarshal(from.Held, &held) != nil {
		checking, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if reply, held, err = in.begin(checking, server); err != nil {
			return in.withoutServer(ctx, cmp.Or(notRevived, err), own && isMeantToRun(in.endpoint.Dir))
		}
		// A server that only VANZIK_URL names gets none of the user's history.
		if in.endpoint.Config.Remote && in.endpoint.URL == in.endpoint.Config.URL {
			flushSpoolBriefly(ctx, in.endpoint.Dir, server)
		}
		if held == nil {
			return reply
		}
	}
	in.sendDiffs(ctx, server, held)
	ctx, cancel := context.WithDeadline(ctx, from.Start.Add(api.ApprovalTTL))
	defer cancel()
	if own {
		go keepReviving(ctx, in.endpoint.Dir, host)
	}
	return in.hold(ctx, server, held, stdout)
}

// unknownAgent answers when no reply format is known. Most agents show exit
// status 1 as a notice, and take 2 as a block.
func unknownAgent(err error, mode hookargs.Mode) agents.Reply {
	reply := agents.Reply{Stderr: fmt.Sprintf("vanzik: %v\nhint: see `vanzik hook --help`\n", err), Exit: 1}
	if mode != hookargs.FailOpen {
		reply.Exit = 2
	}
	return reply
}
