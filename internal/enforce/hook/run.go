package hook

import (
	"bytes"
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
// It has an answer for everything, a panic included.
func Run(ctx context.Context, args []string, stdin io.Reader, host agents.Host, from relay.Progress) (reply agents.Reply) {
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
	if errors.Is(err, errTooLarge) {
		// Were this no verdict, padding would get any call past a hook that fails open.
		return in.reply(agents.Outcome{Block: true, Reason: fmt.Sprintf("Vanzik blocked this call: %v [rule deny:request:too_large]. Split it.", err)})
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
		checking, cancel := context.WithDeadline(ctx, from.Start.Add(relay.AnswerTimeout))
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
	return in.verdict(in.wait(ctx, server, held))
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

var errTooLarge = errors.New("its input is over 64 MiB")

// ReadInput returns a hook's whole payload, within the limits of size and time.
func ReadInput(ctx context.Context, stdin io.Reader, from relay.Progress) ([]byte, error) {
	type result struct {
		data []byte
		err  error
	}
	done := make(chan result, 1)
	go func() {
		all := io.MultiReader(bytes.NewReader(bytes.Join(from.Input, nil)), stdin)
		data, err := io.ReadAll(io.LimitReader(all, relay.MaxPayload+1))
		done <- result{data, err}
	}()
	// The input may have ended just as the relay's time did.
	const grace = 500 * time.Millisecond
	select {
	case r := <-done:
		if len(r.data) > relay.MaxPayload {
			return nil, errTooLarge
		}
		return r.data, r.err
	case <-time.After(max(grace, relay.InputTimeout-from.Waited)):
		return nil, fmt.Errorf("its input did not end within %v", relay.InputTimeout)
	case <-ctx.Done():
		return nil, errors.New("it was interrupted")
	}
}
