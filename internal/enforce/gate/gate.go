// Package gate checks one tool call and waits for its approvals. The hook, the
// MCP gateway and the LLM proxy all enforce through it.
package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/mask"
)

// CheckTimeout is how long a server may take over the checks of one call.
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
	// Snapshot says of an allowed call that what it destroys is to be saved first.
	Snapshot bool
	// Note is what the person who approved the call wants the agent to know.
	Note string
	// Withdrawn says of a denial that the request was taken back before anyone answered.
	Withdrawn bool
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
	if len(call.Checks) > api.MaxCallChecks {
		return denied("Vanzik blocked this %s call: it has more than %d parts, too many to be checked [rule deny:request:too_large]. Split it.",
			call.Tool, api.MaxCallChecks), nil
	}
	checks := slices.Clone(call.Checks)
	for i := range checks {
		checks[i].Meta = maps.Collect(maps.All(checks[i].Meta))
		checks[i].Meta[api.MetaWaits] = "true"
	}
	shareArguments(checks)
	decisions, failure := Decide(ctx, server, checks)

	var held []Held
	var result Result
	answered := 0
	for i, decision := range decisions {
		switch {
		case undecided(decision):
			continue
		case decision.Decision == engine.RequireApproval:
			held = append(held, Held{checks[i], decision})
		case decision.Decision == engine.Deny && result.Verdict == "":
			result = denied("%s", Blocked(call.Tool, checks[i], decision))
		}
		answered++
	}
	switch {
	case result.Verdict == engine.Deny:
	case failure != nil && len(held) > 0:
		result = denied("Vanzik blocked this %s call: part of it needs approval, and the rest could not be checked (%v). Try again.", call.Tool, failure)
	case errors.Is(failure, context.DeadlineExceeded) && answered > 0:
		// The server works, so it is the call's size that used up the time.
		result = denied("Vanzik blocked this %s call: only %d of its %d parts could be checked in time. Split it.", call.Tool, answered, len(checks))
	case failure != nil:
		return Result{}, failure
	case len(held) > 0:
		return Result{Verdict: engine.RequireApproval, Reason: Question(call.Tool, held), Held: held}, nil
	default:
		return Result{Verdict: engine.Allow, Snapshot: slices.ContainsFunc(decisions, api.TakesSnapshot)}, nil
	}
	Withdraw(ctx, server, held)
	return result, nil
}

func denied(format string, args ...any) Result {
	return Result{Verdict: engine.Deny, Reason: fmt.Sprintf(format, args...)}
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
		if h.Decision.ApprovalID != "" {
			_ = server.Withdraw(ctx, h.Decision.ApprovalID)
		}
	}
}

// ReportFate tells a server what became of some approvals. An older one does not take that.
func ReportFate(ctx context.Context, server api.Checker, approvals []string, outcome string) error {
	reporter, ok := server.(api.FateReporter)
	if !ok {
		return errors.ErrUnsupported
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	var failures []error
	for _, id := range approvals {
		failures = append(failures, reporter.ReportFate(ctx, id, outcome))
	}
	return errors.Join(failures...)
}

// Approvals returns the ids of the approvals that some checks wait for.
func Approvals(held []Held) []string {
	ids := make([]string, len(held))
	for i, h := range held {
		ids[i] = h.Decision.ApprovalID
	}
	return ids
}

// Question words a held call for the person who is asked.
func Question(tool string, held []Held) string {
	const most = 5
	var lines []string
	for _, h := range held[:min(len(held), most)] {
		lines = append(lines, "Vanzik needs approval for "+describe(tool, h.Request, h.Decision))
		if h.Decision.AlsoHeld != "" {
			lines = append(lines, h.Decision.AlsoHeld)
		}
	}
	if more := len(held) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("It holds %d more parts of the call.", more))
	}
	return strings.Join(lines, "\n")
}

// Blocked words a denial for the model.
func Blocked(tool string, req engine.Request, d engine.Decision) string {
	return "Vanzik blocked " + describe(tool, req, d) +
		" Do not try another way to the same end; if it is needed, ask the user."
}

func describe(tool string, req engine.Request, d engine.Decision) string {
	const most = 300
	// The reason goes into transcripts and logs. It is masked before it is cut, while a token is whole.
	req, d = mask.Check(req, d)
	piece := term.Shorten(cmp.Or(d.Matched, req.Target()), most)
	text := fmt.Sprintf("this %s call (`%s`): %s", tool, piece, strings.TrimSuffix(d.Reason, "."))
	if d.MatchedRule != "" {
		text += " [rule " + d.MatchedRule + "]"
	}
	return text + "."
}
