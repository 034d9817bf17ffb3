package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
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

// withoutServer answers a call that was understood, but that the server did not decide.
//
// In trouble, which is when this machine's server is meant to run, the policy
// is at hand: so what it objects to is blocked, whatever the failure mode.
func (in *invocation) withoutServer(ctx context.Context, cause error, trouble bool) agents.Reply {
	if errors.Is(cause, context.DeadlineExceeded) {
		cause = fmt.Errorf("the server did not answer within %v", relay.AnswerTimeout)
	}
	if in.mode != hookargs.FailLocal && !trouble {
		return in.noVerdict(cause)
	}
	postponeCollection()
	policy, _, err := policyfile.Current(in.endpoint.Dir)
	if err != nil {
		return in.noVerdict(fmt.Errorf("%w, and the local policy does not load: %w", cause, err))
	}
	local := &offline{policy: policy, layers: in.layers, cannotAsk: "the server is not running. " + wayOut}
	if trouble {
		local.cannotAsk = fmt.Sprintf("the server gave no verdict (%v). Ask the user to run `vanzik doctor`.", cause)
	}
	result, err := in.decide(ctx, local)
	if err != nil {
		return in.noVerdict(fmt.Errorf("%w, and the local policy gave no verdict: %w", cause, err))
	}
	if result.Verdict == engine.Allow && in.mode == hookargs.FailClosed {
		return in.noVerdict(cause)
	}
	unkept := spool(in.endpoint.Dir, local.records)
	switch {
	case result.Verdict != engine.Allow:
		return in.verdict(result)
	case in.mode == hookargs.FailOpen:
		warnOnDesktop(in.endpoint.Dir, "Vanzik's server is in trouble", "Denials still hold, but nothing can be approved. Run vanzik doctor.")
		return in.warn(fmt.Sprintf("Vanzik checked this %s call without its server: %v. Run `vanzik doctor`.", in.call.Tool, cause))
	case unkept != nil:
		return in.reply(agents.Outcome{Block: true, Reason: in.cannotAudit(cause, unkept)})
	}
	return in.verdict(result)
}

// cannotAudit says why --fail-local blocks a call that the policy allows.
func (in *invocation) cannotAudit(cause, unkept error) string {
	advice := "Make room on the disk, or let the agent write to " + in.endpoint.Dir.Path(spoolDir) + "."
	if errors.Is(unkept, fs.ErrPermission) || errors.Is(unkept, syscall.EROFS) {
		advice = "If the agent runs in a sandbox, let that write to " + in.endpoint.Dir.Path(spoolDir) + ", or reach the server."
	}
	if in.endpoint.Dir.ServerRuns() {
		cause = fmt.Errorf("the server runs, but gave this hook no verdict (%w)", cause)
	} else if !in.endpoint.Config.Remote {
		advice += " Or start the server with `vanzik server start`."
	}
	return fmt.Sprintf("Vanzik blocked this %s call, which the policy allows, because it cannot be kept for the audit log: %v; and %v [rule deny:hook:fail_closed]. %s",
		in.call.Tool, unkept, cause, advice)
}

// noVerdict answers a call that nothing has decided.
func (in *invocation) noVerdict(cause error) agents.Reply {
	tool, server := cmp.Or(in.call.Tool, "tool"), cmp.Or(in.endpoint.URL, state.DefaultURL)
	toBlocked, toWarned := wayOut, "Run `vanzik doctor`, or `vanzik setup` to start the server."
	if in.endpoint.Config.Remote || api.KeyRefused(cause) || in.endpoint.Dir.ServerRuns() { // Starting a server would not help.
		toBlocked, toWarned = "Run `vanzik doctor`, then ask the agent to try again.", "Run `vanzik doctor`."
	}
	if in.mode != hookargs.FailOpen {
		return in.reply(agents.Outcome{Block: true, Reason: fmt.Sprintf(
			"Vanzik blocked this %s call because it could not check it: %v (server %s) [rule deny:hook:fail_closed]. %s",
			tool, cause, server, toBlocked)})
	}
	warnOnDesktop(in.endpoint.Dir, "Vanzik is not checking calls", in.agent.Info().Name+"'s tool calls are passing unchecked. Run vanzik doctor.")
	return in.warn(fmt.Sprintf("Vanzik did not check this %s call: %v (server %s). %s", tool, cause, server, toWarned))
}

// warn lets a call through.
func (in *invocation) warn(warning string) agents.Reply {
	reply := in.reply(agents.Outcome{Warning: warning})
	reply.Stderr = cmp.Or(reply.Stderr, warning+"\n")
	return reply
}

// warnOnDesktop shows a notice at most once an hour,
// because several agents hide the hook's own warning.
func warnOnDesktop(dir state.Dir, title, body string) {
	stamp := dir.Path("unchecked.stamp")
	if info, err := os.Stat(stamp); dir == "" || err == nil && time.Since(info.ModTime()) < time.Hour {
		return
	}
	if os.WriteFile(stamp, []byte(time.Now().Format(time.RFC3339)+"\n"), 0o600) != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	_ = desktop.Show(ctx, title, body)
}
