package hook

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/enforce/gate"
	"github.com/vanzik/vanzik/internal/enforce/relay"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server/api"
)

// watchEvery is how often the prompt's hook looks for an answer in the prompt.
const watchEvery = 100 * time.Millisecond

// extra is one run of a hook that comes with the firewall's. Whatever goes wrong
// in one, it says nothing: the prompt then stays, and the person answers there.
type extra struct {
	prompter agents.Prompter
	payload  agents.Payload
	call     agents.CallIdentity
	endpoint state.Endpoint
	box      mailbox
}

// newExtra returns false for a payload that concerns no held call.
func newExtra(agentID string, raw []byte, host agents.Host, endpoint state.Endpoint) (*extra, bool) {
	agent, _ := registry.Lookup(agentID)
	prompter, ok := agent.(agents.Prompter)
	payload, err := agents.NewPayload(raw, host)
	if !ok || err != nil {
		return nil, false
	}
	return &extra{prompter, payload, prompter.Identify(payload), endpoint, mailbox{endpoint.Dir}}, true
}

func runExtra(ctx context.Context, args []string, stdin io.Reader, host agents.Host, from relay.Progress) (reply agents.Reply) {
	defer func() {
		if p := recover(); p != nil {
			reply = agents.Reply{Stderr: fmt.Sprintf("vanzik: the hook failed: %v\n", p)}
		}
	}()
	raw, inputErr := ReadInput(ctx, stdin, from)
	endpoint, endpointErr := state.HookEndpoint(host.Home, state.Managed(), host.Getenv)
	x, ok := newExtra(args[0], raw, host, endpoint)
	switch {
	case !ok || inputErr != nil || endpointErr != nil:
		return agents.Reply{}
	case hookargs.Has(args, hookargs.EndedFlag):
		return x.ended(ctx)
	}
	return x.prompt(ctx)
}

// ended logs that a held call ran, and passes on the note of its approval.
func (x *extra) ended(ctx context.Context) agents.Reply {
	f, ok := x.box.finish(x.call)
	if !ok {
		return agents.Reply{}
	}
	var reply agents.Reply
	if f.Note != "" {
		reply = x.prompter.NoteAfterCall(x.payload, noteForModel(f.Note))
	}
	if err := gate.ReportFate(ctx, client.New(x.endpoint), f.Approvals, api.OutcomeRan); err != nil {
		reply.Stderr = fmt.Sprintf("Vanzik could not log that this call ran: %v\n", err)
	}
	return reply
}

// prompt closes the agent's prompt when the call is answered elsewhere.
func (x *extra) prompt(ctx context.Context) agents.Reply {
	q, ok := x.box.takeQuestion(x.call)
	if !ok {
		return agents.Reply{} // The agent asks for reasons of its own.
	}
	if q.Approved {
		return x.prompter.AnswerPrompt(agents.Outcome{})
	}
	x.call.ID = q.CallID
	if x.endpoint.IsLocal(x.endpoint.Dir) {
		go keepReviving(ctx, x.endpoint.Dir, x.payload.Host)
	}
	server := client.New(x.endpoint)
	held := x.renew(ctx, server, q)
	result, answered := x.race(ctx, server, q, held)
	if !answered {
		return agents.Reply{}
	}
	// A call that is denied stays followed too: the person may have said yes in the same instant.
	if result.Note != "" {
		_ = x.box.follow(x.call, followed{Approvals: gate.Approvals(held), Note: result.Note}) // The log has the note anyway.
	}
	return x.prompter.AnswerPrompt(agents.Outcome{Block: result.Verdict != engine.Allow, Reason: result.Reason})
}

// renew asks the server again if the approvals lapsed before the prompt came up, as behind someone's slow hook.
func (x *extra) renew(ctx context.Context, server api.Checker, q question) []gate.Held {
	asking, cancel := context.WithTimeout(ctx, gate.CheckTimeout)
	defer cancel()
	status, err := server.Status(asking, q.Held[0].Decision.ApprovalID, 0)
	if err != nil || status.Outcome != api.OutcomeWithdrawn {
		return q.Held
	}
	call := gate.Call{Tool: q.Tool}
	for _, h := range q.Held {
		call.Checks = append(call.Checks, h.Request)
	}
	result, err := gate.Begin(asking, server, call)
	if err != nil || result.Verdict != engine.RequireApproval {
		return q.Held
	}
	_ = x.box.follow(x.call, followed{Approvals: gate.Approvals(result.Held)}) // Else the run is logged under the first.
	return result.Held
}

// race waits for the first answer. It returns one from the server, or false once
// the prompt has been answered or has gone, which it tells the server.
func (x *extra) race(ctx context.Context, server api.Checker, q question, held []gate.Held) (gate.Result, bool) {
	// The wait withdraws its approvals when it is stopped, so it outlasts ctx until the true answer is in.
	waiting, stop := context.WithDeadline(context.WithoutCancel(ctx), q.Deadline)
	results := make(chan gate.Result, 1)
	go func() {
		defer close(results)
		results <- gate.Wait(waiting, server, q.Tool, held)
	}()
	defer func() {
		stop()
		<-results
	}()

	progress := x.prompter.Watch(x.payload, q.CallID)
	answeredInPrompt := func() bool {
		outcome, answered := map[agents.Progress]string{agents.Started: api.OutcomeRan, agents.Declined: api.OutcomeDenied}[progress()]
		if answered {
			_ = gate.ReportFate(ctx, server, gate.Approvals(held), outcome) // A run is reported again when it ends.
		}
		return answered
	}
	for tick := time.Tick(watchEvery); ; {
		select {
		case result := <-results:
			return result, !answeredInPrompt() && !result.Withdrawn
		case <-tick:
			if answeredInPrompt() {
				return gate.Result{}, false
			}
		case <-ctx.Done():
			// The agent ends this hook at a no, but also when a running call is interrupted.
			if !answeredInPrompt() {
				time.Sleep(2 * watchEvery)
				answeredInPrompt()
			}
			return gate.Result{}, false
		}
	}
}
