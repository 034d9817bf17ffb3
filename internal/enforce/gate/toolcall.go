package gate

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/internal/policy/toolscope"
)

// Checker checks the calls of one front end. It is safe for concurrent use.
type Checker struct {
	Server *client.Client
	// Agent has the id and the transport of the checks.
	Agent agents.Info
	// RulesOf is whose block applies if the policy has none for the agent.
	RulesOf   string
	Home, Cwd string
	FailOpen  bool
	Log       *slog.Logger

	scopes sync.Map // tool name -> knownScope
}

type knownScope struct {
	scope string
	until time.Time
}

// Scope returns the scope that the policy's tool_scope_map gives a tool, or "".
// An answer is kept for a second, so a change of the policy applies that soon.
func (c *Checker) Scope(ctx context.Context, tool string) (string, error) {
	if known, ok := c.scopes.Load(tool); ok && time.Now().Before(known.(knownScope).until) {
		return known.(knownScope).scope, nil
	}
	ctx, cancel := context.WithTimeout(ctx, CheckTimeout)
	defer cancel()
	scope, err := c.Server.ToolScope(ctx, tool)
	if err == nil {
		c.scopes.Store(tool, knownScope{scope, time.Now().Add(time.Second)})
	}
	return scope, err
}

// MappedRefusal is [Checker.Refusal] for a call whose checks depend on its tool's
// scope. A scope that is too old to rely on is nearly always still right, so the
// call is checked by it while it is asked for again, and anew if it has changed.
func (c *Checker) MappedRefusal(ctx context.Context, tool string, inScope func(scope string) agents.Call) string {
	stored, _ := c.scopes.Load(tool)
	last, known := stored.(knownScope)
	if !known || time.Now().Before(last.until) {
		scope, err := c.Scope(ctx, tool)
		return c.Refusal(ctx, inScope(scope), err)
	}
	guessing, abandon := context.WithCancel(ctx)
	defer abandon()
	guess := make(chan string, 1)
	go func() { guess <- c.Refusal(guessing, inScope(last.scope), nil) }()
	scope, err := c.Scope(ctx, tool)
	switch {
	case err != nil:
		if reason := <-guess; reason != "" {
			return reason
		}
		return c.noVerdict(tool, err)
	case scope == last.scope:
		return <-guess
	}
	abandon()
	<-guess
	return c.Refusal(ctx, inScope(scope), nil)
}

// Refusal checks a call and waits for any approvals. It returns why the call
// must not run, or "". A failure to work out all of the call's checks is passed
// as incomplete: the known ones are still made, and then the failure mode applies.
func (c *Checker) Refusal(ctx context.Context, call agents.Call, incomplete error) string {
	call.Cwd = c.Cwd
	checks := call.Requests(c.Agent)
	for i, req := range checks {
		if c.RulesOf != "" {
			req.Meta[engine.MetaRulesOf] = c.RulesOf
		}
		req.Meta[engine.MetaCwd] = toolscope.Folder(c.Cwd, req.Meta[engine.MetaCwd])
		checks[i] = engine.Observe(req, c.Home)
	}
	result, err := Run(ctx, c.Server, Call{Tool: call.Tool, Checks: checks})
	if err == nil && result.Verdict == engine.Allow {
		err = incomplete
	}
	if err != nil {
		return c.noVerdict(call.Tool, err)
	}
	return result.Reason
}

// noVerdict applies the failure mode.
func (c *Checker) noVerdict(tool string, err error) string {
	if c.FailOpen {
		c.Log.Warn("a call passes unchecked", "tool", tool, "error", err)
		return ""
	}
	return fmt.Sprintf("Vanzik blocked this %s call because it could not check it: %v [rule deny:%s:fail_closed]. "+
		"Start the server with `vanzik setup`, then try again.", tool, err, c.Agent.Transport)
}
