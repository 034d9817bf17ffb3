package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// offerToPrompt marks a new hold that the person at the agent may answer alone:
// one on their own machine, which they could as well lift with a pause.
func (c *checking) offerToPrompt(past *history) {
	isOwn := c.s.opts.Local && c.s.opts.Team == nil && c.caller.Tenant == api.LocalTenant && c.caller.Key == ""
	if c.held.Result.Decision != engine.RequireApproval || c.ruled.SecondPerson || !isOwn {
		return
	}
	liftable := c.s.layered(c.caller, c.policy, c.seen).Liftable(c.seen, engine.Env{Prior: past.allowed})
	c.decision.Promptable, c.held.Result.Promptable = liftable, liftable
	if liftable {
		c.decision.AlsoHeld = alsoHeld(c.held)
	}
}

// alsoHeld words the pieces of an approval that its decision does not name, as many as suit a prompt.
func alsoHeld(a api.Approval) string {
	const mostPieces = 5
	var lines []string
	for _, piece := range a.Pieces {
		isNamed := piece.Rule == a.Result.MatchedRule && piece.Target == a.Result.Matched
		if len(a.Pieces) == 1 || isNamed {
			continue
		}
		target := strings.Join(strings.Fields(piece.Action+" "+piece.Target), " ")
		lines = append(lines, fmt.Sprintf("Also held (`%s`): %s.", clip(target, maxName), strings.TrimSuffix(piece.Reason, ".")))
	}
	if len(lines) > mostPieces {
		lines = append(lines[:mostPieces], "More is held: `vanzik approvals` lists it all.")
	}
	return strings.Join(lines, "\n")
}

func (s *Server) postFate(r *http.Request, caller Caller) (any, error) {
	var fate api.Fate
	if err := ReadJSON(r, &fate); err != nil {
		return nil, err
	}
	id := r.PathValue("id")
	return api.Answered{ID: id, Status: fate.Outcome}, s.reportFate(r.Context(), caller, id, fate.Outcome)
}

func (p inProcess) ReportFate(ctx context.Context, id, outcome string) error {
	return p.s.reportFate(ctx, localHook, id, outcome)
}

// reportFate takes the caller's word for what became of its own held call.
func (s *Server) reportFate(ctx context.Context, caller Caller, id, outcome string) error {
	if outcome != api.OutcomeRan && outcome != api.OutcomeDenied && outcome != api.OutcomeExpired {
		return refuse(http.StatusBadRequest, "outcome must be ran, denied or expired")
	}
	if team, ok := s.opts.Team.(api.FateReporter); ok {
		ctx, cancel := context.WithTimeout(ctx, teamWait)
		defer cancel()
		return teamFailed(team.ReportFate(ctx, id, outcome))
	}
	return s.change(caller.Tenant, id, func(tx *store.Tx, claim store.Claim) error {
		a := claim.Approval
		isPending := a.Outcome == ""
		var err error
		switch {
		case caller.Key != a.Key:
			return store.ErrNotFound
		case !isPending:
		case outcome == api.OutcomeExpired:
			_, err = expire(tx, a)
		case !a.Result.Promptable:
			return refuse(http.StatusForbidden, "approval %s cannot be answered in the agent's prompt", a.ID)
		case outcome == api.OutcomeDenied:
			_, err = resolve(tx, a, api.Resolution{Outcome: outcome, ResolvedBy: api.ByPrompt}, "Denied in the agent's prompt")
		default:
			a, err = approveInPrompt(tx, a)
		}
		if err != nil || outcome != api.OutcomeRan {
			return err
		}
		return auditRun(tx, a)
	})
}

// approveInPrompt ends an approval whose call is running already. Its claims
// are withdrawn, so that a hook key can never approve a call that still waits.
func approveInPrompt(tx *store.Tx, a api.Approval) (api.Approval, error) {
	const reason = "Approved in the agent's prompt"
	a, err := resolve(tx, a, api.Resolution{Outcome: api.OutcomeApproved, ResolvedBy: api.ByPrompt}, reason)
	if err != nil {
		return a, err
	}
	record, err := recordOf(tx, a, engine.Allow, reason)
	if err != nil {
		return a, err
	}
	record.Result.MatchedRule, record.Approval = "allow:approval:approved", &a.Resolution
	tx.Append(record)
	return a, tx.WithdrawClaims(a.ID)
}

// auditRun notes, once, that a held call ran.
func auditRun(tx *store.Tx, a api.Approval) error {
	reason := "The call ran"
	switch {
	case a.Outcome == api.OutcomeApproved:
	case a.Outcome == api.OutcomeWithdrawn && a.Result.Promptable:
		reason = "Approved in the agent's prompt, and the call ran"
	default:
		reason = "The call ran, though its approval had ended as " + a.Outcome
	}
	record, err := recordOf(tx, a, engine.Allow, reason)
	if err != nil {
		return err
	}
	record.ID, record.Kind = "ran/"+a.ID, api.KindRun
	_, err = tx.AppendOnce(record)
	return err
}
