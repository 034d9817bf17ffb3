package hook

import (
	"context"
	"fmt"
	"slices"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/enforce/gate"
	"github.com/vanzik/vanzik/internal/enforce/undo"
	"github.com/vanzik/vanzik/server/api"
)

// A call that destroys work goes ahead in only two ways: with its snapshot
// saved, or with the consent of a person who was told that there is none.

func (in *invocation) survey(ctx context.Context, checks []engine.Request) *undo.Pending {
	return undo.Survey(ctx, in.endpoint.Dir, in.endpoint.Config, in.call.Tool, checks)
}

// beginSaving is [gate.Begin], and takes the snapshot of a call that is allowed.
func (in *invocation) beginSaving(ctx context.Context, server api.Checker, call gate.Call) (gate.Result, error) {
	if in.snapshot == nil { // A second try, as without the server, needs no second survey.
		in.snapshot = in.survey(ctx, call.Checks)
	}
	call.Checks = in.snapshot.Describe(call.Checks)
	result, err := gate.Begin(ctx, server, call)
	if err != nil || result.Verdict != engine.Allow || !result.Snapshot || in.save(ctx) {
		return result, err
	}
	return in.decideUnsaved(ctx, server), nil
}

// save takes the snapshot. It returns false for a failure that the checks did not tell of.
func (in *invocation) save(ctx context.Context) bool {
	return in.snapshot.Failed() || in.snapshot.Save(ctx) == nil
}

// decideUnsaved checks a call again after its snapshot has failed. It always
// gives a verdict, so that no failure mode can let the call through.
func (in *invocation) decideUnsaved(ctx context.Context, server api.Checker) gate.Result {
	result, err := in.decide(ctx, server)
	if err == nil {
		return result
	}
	return gate.Result{Verdict: engine.Deny, Reason: fmt.Sprintf(
		"Vanzik blocked this %s call: no snapshot can be saved (%s), and nobody can be asked (%v) [rule %s]. Ask the user to run `vanzik doctor`.",
		in.call.Tool, in.snapshot.Failure(), err, engine.RuleUnsaved)}
}

// wait holds a call until it is answered, and takes the snapshot of one that is
// approved. The person was promised that copy, so without it they are asked again.
func (in *invocation) wait(ctx context.Context, server api.Checker, held []gate.Held) gate.Result {
	result := gate.Wait(ctx, server, in.call.Tool, held)
	if result.Verdict != engine.Allow || in.saveHeld(ctx, held) {
		return result
	}
	if result = in.decideUnsaved(ctx, server); result.Verdict == engine.RequireApproval {
		return gate.Wait(ctx, server, in.call.Tool, result.Held)
	}
	return result
}

// saveBeforePrompt is saveHeld for a call that has not waited, and so can use the survey that it was checked with.
func (in *invocation) saveBeforePrompt(ctx context.Context, held []gate.Held) bool {
	if !in.snapshot.Fresh() {
		return in.saveHeld(ctx, held)
	}
	return in.saveSurveyed(ctx, held)
}

// saveHeld surveys anew, and takes the snapshot that held checks were described
// with. It returns false for a failure that they did not tell of.
func (in *invocation) saveHeld(ctx context.Context, held []gate.Held) bool {
	in.snapshot = in.survey(context.WithoutCancel(ctx), in.call.Checks)
	return in.saveSurveyed(ctx, held)
}

func (in *invocation) saveSurveyed(ctx context.Context, held []gate.Held) bool {
	acceptsLoss := slices.ContainsFunc(held, func(h gate.Held) bool { return h.Request.Meta[engine.MetaUnsaved] != "" })
	// The time for an answer may be all but up, and the copy has a limit of its own.
	saving := context.WithoutCancel(ctx)
	in.snapshot.Resume(held[0].Request)
	return in.snapshot.Save(saving) == nil || acceptsLoss
}
