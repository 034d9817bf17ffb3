package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/enforce/relay"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/notify/desktop"
)

const wayOut = "Start the server with `vanzik setup`, then ask the agent to try again."

// serverFailed answers a call that was understood, but not checked by the server.
func (in *invocation) serverFailed(ctx context.Context, cause error) agents.Reply {
	if errors.Is(cause, context.DeadlineExceeded) {
		cause = fmt.Errorf("the server did not answer within %v", relay.AnswerTimeout)
	}
	if in.mode != hookargs.FailLocal {
		return in.noVerdict(cause)
	}
	var scopes []string
	for _, req := range in.call.Checks {
		scopes = append(scopes, req.Scope)
	}
	first := in.call.Checks[0]
	policy, _, err := policyfile.Part(in.endpoint.Dir, []string{first.AgentID, cmp.Or(first.Meta[engine.MetaRulesOf], first.AgentID)}, scopes...)
	if first.Meta[engine.MetaArguments] != "" {
		// Its tool_scope_map can lead to any scope.
		policy, err = policyfile.Load(in.endpoint.Dir)
	}
	if err != nil {
		return in.noVerdict(fmt.Errorf("%w, and the local policy does not load: %w", cause, err))
	}
	local := &offline{policy: policy}
	result, err := in.decide(ctx, local)
	if err == nil {
		err = spool(in.endpoint.Dir, local.records)
	}
	if err != nil {
		return in.noVerdict(fmt.Errorf("%w, and the decision cannot be kept for the audit log: %w", cause, err))
	}
	return in.verdict(result)
}

// noVerdict answers a call that nothing has decided.
func (in *invocation) noVerdict(cause error) agents.Reply {
	tool, server := cmp.Or(in.call.Tool, "tool"), cmp.Or(in.endpoint.URL, state.DefaultURL)
	toBlocked, toWarned := wayOut, "Run `vanzik doctor`, or `vanzik setup` to start the server."
	if in.endpoint.Config.Remote || api.KeyRefused(cause) { // Starting a server would not help.
		toBlocked, toWarned = "Run `vanzik doctor`, then ask the agent to try again.", "Run `vanzik doctor`."
	}
	if in.mode != hookargs.FailOpen {
		return in.reply(agents.Outcome{Block: true, Reason: fmt.Sprintf(
			"Vanzik blocked this %s call because it could not check it: %v (server %s) [rule deny:hook:fail_closed]. %s",
			tool, cause, server, toBlocked)})
	}
	warning := fmt.Sprintf("Vanzik did not check this %s call: %v (server %s). %s", tool, cause, server, toWarned)
	warnOnDesktop(in.endpoint.Dir, in.agent.Info().Name)
	reply := in.reply(agents.Outcome{Warning: warning})
	reply.Stderr = cmp.Or(reply.Stderr, warning+"\n")
	return reply
}

// warnOnDesktop says at most once an hour that calls are passing unchecked,
// because several agents hide the hook's own warning.
func warnOnDesktop(dir state.Dir, agent string) {
	stamp := dir.Path("unchecked.stamp")
	if info, err := os.Stat(stamp); dir == "" || err == nil && time.Since(info.ModTime()) < time.Hour {
		return
	}
	if os.WriteFile(stamp, []byte(time.Now().Format(time.RFC3339)+"\n"), 0o600) != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	_ = desktop.Show(ctx, "Vanzik is not checking calls", agent+"'s tool calls are passing unchecked. Run vanzik doctor.")
}
