package gate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

const (
	longPoll = 25 * time.Second
	retry    = 250 * time.Millisecond
)

// Wait holds a call until all its approvals are given and spent, one is
// refused, or ctx ends. It reconnects when the server goes away, and returns
// Allow or Deny.
func Wait(ctx context.Context, server api.Checker, tool string, held []Held) Result {
	answer := awaitAll(ctx, server, tool, held)
	if answer.Verdict != engine.Allow {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			_ = ReportFate(ctx, server, Approvals(held), api.OutcomeExpired) // Else they end as withdrawn.
		}
		Withdraw(ctx, server, held)
		return answer
	}
	replays := make([]engine.Request, len(held))
	for i, h := range held {
		replays[i] = h.Request
		replays[i].ApprovalID = h.Decision.ApprovalID
	}
	// An approval can be spent only once, so a retry leaves out those that were.
	result, err := persist(ctx, func() (Result, error) {
		decisions, err := Decide(ctx, server, replays)
		var left []engine.Request
		for _, verdict := range []engine.Verdict{engine.Deny, engine.RequireApproval} {
			if i := slices.IndexFunc(decisions, func(d engine.Decision) bool { return d.Decision == verdict }); i >= 0 {
				return denied("%s", Blocked(tool, replays[i], decisions[i])), nil
			}
		}
		for i, decision := range decisions {
			if undecided(decision) {
				left = append(left, replays[i])
			}
		}
		replays = left
		return answer, err
	})
	if err != nil {
		return refusal(tool, held[0], "It was approved, but the server could not record that ("+err.Error()+"). Try again.")
	}
	return result
}

// awaitAll waits for the approvals side by side, so that a refusal of any one
// ends the wait. It returns Allow with the notes, or Deny.
func awaitAll(ctx context.Context, server api.Checker, tool string, held []Held) Result {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answers := make(chan Result, len(held))
	for _, h := range held {
		go func() { answers <- await(ctx, server, tool, h) }()
	}
	var notes []string
	for range held {
		answer := <-answers
		if answer.Verdict != engine.Allow {
			return answer
		}
		if answer.Note != "" && !slices.Contains(notes, answer.Note) {
			notes = append(notes, answer.Note)
		}
	}
	return Result{Verdict: engine.Allow, Note: strings.Join(notes, "\n")}
}

var errPending = errors.New("still pending")

func await(ctx context.Context, server api.Checker, tool string, h Held) Result {
	status, err := persist(ctx, func() (api.Status, error) {
		poll, cancel := context.WithTimeout(ctx, longPoll+CheckTimeout)
		defer cancel()
		status, err := server.Status(poll, h.Decision.ApprovalID, longPoll)
		if err == nil && status.Status != api.StatusResolved {
			err = errPending
		}
		return status, err
	})
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return refusal(tool, h, "The wait for an answer was interrupted.")
	case api.KeyRefused(err):
		return refusal(tool, h, "The server does not accept this machine's key ("+err.Error()+"). Ask the user to run `vanzik doctor`.")
	case err != nil || status.Outcome == api.OutcomeExpired:
		return refusal(tool, h, "Nobody answered in time. Ask the user to run `vanzik approvals --watch`, then try again.")
	case status.Decision == engine.Allow:
		return Result{Verdict: engine.Allow, Note: status.Note}
	case status.Outcome == api.OutcomeWithdrawn:
		result := refusal(tool, h, "The request was withdrawn before anyone answered.")
		result.Withdrawn = true
		return result
	case status.Note != "":
		return refusal(tool, h, "A person denied it, with this note: "+status.Note)
	}
	return refusal(tool, h, "A person denied it. Do not try another way to the same end.")
}

// refusal starts with the outcome, since agents show only the start of a long reason.
func refusal(tool string, h Held, outcome string) Result {
	return denied("%s\nVanzik blocked %s It needed approval.", outcome, describe(tool, h.Request, h.Decision))
}

// persist repeats try until it works, the key is refused or ctx ends, at most
// once in each retry period.
func persist[T any](ctx context.Context, try func() (T, error)) (T, error) {
	for {
		pause := time.After(retry)
		value, err := try()
		if err == nil || api.KeyRefused(err) {
			return value, err
		}
		select {
		case <-ctx.Done():
			return value, err
		case <-pause:
		}
	}
}
