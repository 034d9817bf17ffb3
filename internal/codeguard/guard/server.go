package guard

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/layers"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/server/api"
)

// serverTimeout is all the time that a slow server may cost a hook.
const serverTimeout = time.Second

// endpoint returns the hook's server, and whether there is one to expect an answer from.
func (in *invocation) endpoint() (state.Endpoint, bool, error) {
	e, err := state.HookEndpoint(in.host.Home, state.Managed(), in.host.Getenv)
	return e, err == nil && (e.Config.Remote || in.host.Env("VANZIK_URL") != "" || e.Dir.ServerRuns()), err
}

// audit records findings if the server is up. They say where, and quote no code.
func (in *invocation) audit(ctx context.Context, call agents.Call, project Project, list []protocol.Finding, took time.Duration) {
	if len(list) == 0 {
		return
	}
	endpoint, up, _ := in.endpoint()
	if !up {
		return
	}
	var records []api.Record
	for _, f := range list {
		source, sink := f.Source(), f.Sink()
		call.Checks = []engine.Request{{
			Scope: engine.ScopeFilesystem, Action: engine.ActionWrite, Path: filepath.Join(project.Root, filepath.FromSlash(sink.File)),
		}}
		result := engine.Decision{
			Decision: engine.Allow, MatchedRule: "review:guard:" + f.Rule,
			Reason: fmt.Sprintf("%s at %s:%d", headline(f), sink.File, sink.Line),
		}
		if f.Blocks() {
			result.Decision, result.MatchedRule = engine.Deny, "deny:guard:"+f.Rule
		}
		if len(f.Hops) > 1 {
			result.Reason += fmt.Sprintf(", from %s:%d", source.File, source.Line)
		}
		records = append(records, api.Record{
			ID: rand.Text(), Kind: api.KindGuard, Timestamp: time.Now(), DurationMS: took.Seconds() * 1000,
			Request: call.Requests(in.agent.Info())[0], Result: result,
		})
	}
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	_ = client.New(endpoint).Record(ctx, records) // The verdict stands without it.
}

// allowed reports whether the call is sure to pass the policy: the user's own,
// and that of the server, which may have another.
func (in *invocation) allowed(ctx context.Context) bool {
	endpoint, up, err := in.endpoint()
	if err != nil {
		return false
	}
	policy, _, err := policyfile.Current(endpoint.Dir)
	if err != nil {
		return false
	}
	call, err := in.agent.Translate(in.payload)
	if err != nil || len(call.Checks) == 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	observe, source := policyfile.Observer(in.host, endpoint.Dir), layers.New(endpoint.Dir, in.host.Home)
	for _, req := range call.Requests(in.agent.Info()) {
		if id := in.installedFor.Info().ID; req.AgentID != id {
			req.Meta[engine.MetaRulesOf] = id
		}
		req = observe(req)
		if source.InForce(policy, req).Decide(req, engine.Env{}).Decision != engine.Allow {
			return false
		}
		if !up {
			continue
		}
		server := client.New(endpoint)
		decision, err := server.Check(ctx, req)
		if err == nil && decision.Decision == engine.RequireApproval {
			_ = server.Withdraw(ctx, decision.ApprovalID) // The firewall's hook raises its own.
		}
		if err != nil || decision.Decision != engine.Allow {
			return false
		}
	}
	return true
}
