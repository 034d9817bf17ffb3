// Package gate checks one tool call and waits for its approvals. The hook, the
// MCP gateway and the LLM proxy all enforce through it.
package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// CheckTimeout is how long a server may take over one check.
const CheckTimeout = 10 * time.Second

// Call is one tool call, as the checks that it needs.
type Call struct {
	Tool   string
	Checks []engine.Request
}

// Result is the verdict on a call.
type Result struct {
	// Verdict is RequireApproval only between [Begin] and [Wait].
	Verdict engine.Verdict
	// Reason says why the call is blocked or held, in words that a model can act on.
	Reason string
	// Held lists the checks that wait for a person.
	Held []Held
}

// Held is a check that waits for a person.
type Held struct {
	Request  engine.Request
	Decision engine.Decision
}

// Run returns Allow or Deny for a call, after waiting for any approvals. An
// error means that there is no verdict, and the caller's failure mode applies.
func Run(ctx context.Context, server api.Checker, call Call) (Result, error) {
	deadline := time.Now().Add(api.ApprovalTTL)
	result, err := Begin(ctx, server, call)
	if err != nil || result.Verdict != engine.RequireApproval {
		return result, err
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return Wait(ctx, server, call.Tool, result.Held), nil
}

// Begin makes every check of a call, and the most severe verdict wins. An
// error means that there is no verdict: it is never returned once a check was
// denied or held, so that such a call cannot pass for lack of an answer.
func Begin(ctx context.Context, server api.Checker, call Call) (Result, error) {
	var held []Held
	var denial string
	var failure error
	for _, req := range call.Checks {
		req.Meta = maps.Collect(maps.All(req.Meta))
		req.Meta[api.MetaWaits] = "true"
		decision, err := check(ctx, server, req)
		if err != nil {
			failure = err
			break
		}
		if decision.Decision == engine.RequireApproval {
			held = append(held, Held{req, decision})
		} else if decision.Decision == engine.Deny && denial == "" {
			denial = Blocked(call.Tool, req, decision)
		}
	}
	if denial == "" && failure != nil && len(held) > 0 {
		denial = fmt.Sprintf("Vanzik blocked this %s call: part of it needs approval, and the rest could not be checked (%v). Try again.", call.Tool, failure)
	}
	switch {
	case denial != "":
		Withdraw(ctx, server, held)
		return Result{Verdict: engine.Deny, Reason: denial}, nil
	case failure != nil:
		return Result{}, failure
	case len(held) > 0:
		reason := "Vanzik needs approval for " + describe(call.Tool, held[0].Request, held[0].Decision)
		return Result{Verdict: engine.RequireApproval, Reason: reason, Held: held}, nil
	}
	return Result{Verdict: engine.Allow}, nil
}

func check(ctx context.Context, server api.Checker, req engine.Request) (engine.Decision, error) {
	ctx, cancel := context.WithTimeout(ctx, CheckTimeout)
	defer cancel()
	decision, err := server.Check(ctx, req)
	if err == nil && decision.Decision.Severity() == 0 {
		err = errors.New("the server's answer holds no verdict")
	}
	return decision, err
}

// Withdraw takes back approvals that nobody should answer any more. One that
// cannot be reached expires by itself.
func Withdraw(ctx context.Context, server api.Checker, held []Held) {
	if len(held) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	for _, h := range held {
		_ = server.Withdraw(ctx, h.Decision.ApprovalID)
	}
}

// Blocked words a denial for the model.
func Blocked(tool string, req engine.Request, d engine.Decision) string {
	return "Vanzik blocked " + describe(tool, req, d) +
		" Do not try another way to the same end; if it is needed, ask the user."
}

func describe(tool string, req engine.Request, d engine.Decision) string {
	const most = 300
	piece := d.Matched
	if piece == "" {
		piece = req.Target()
	}
	if len(piece) > most {
		piece = strings.ToValidUTF8(piece[:most], "") + "…"
	}
	text := fmt.Sprintf("this %s call (`%s`): %s", tool, piece, strings.TrimSuffix(d.Reason, "."))
	if d.MatchedRule != "" {
		text += " [rule " + d.MatchedRule + "]"
	}
	return text + "."
}
