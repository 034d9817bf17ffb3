package policytest

import (
	"iter"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// Change is an audited call that a policy would decide differently.
type Change struct {
	Timestamp time.Time       `json:"timestamp"`
	Request   engine.Request  `json:"request"`
	Before    engine.Decision `json:"before"`
	After     engine.Decision `json:"after"`
}

// Replayed is the outcome of [Replay].
type Replayed struct {
	Checked int      `json:"checked"`
	Changes []Change `json:"changes"`
}

// Replay decides audited calls again, oldest first, by another policy.
func Replay(p *engine.Policy, records iter.Seq2[api.Record, error]) (Replayed, error) {
	h, result := newHistory(), Replayed{Changes: []Change{}}
	for r, err := range records {
		switch {
		case err != nil:
			return result, err
		case r.Kind != api.KindCheck:
		case r.Approval != nil || r.Request.ApprovalID != "":
			// A person decided this one. The check that was held has its own record.
			if r.Result.Decision == engine.Allow {
				h.allow(r.Request, r.Timestamp)
			}
		case byAnotherLayer(r):
		default:
			result.Checked++
			if d := h.decide(p, r.Request, r.Timestamp); d.Decision != r.Result.Decision {
				result.Changes = append(result.Changes, Change{r.Timestamp, r.Request, r.Result, d})
			}
		}
	}
	return result, nil
}

// byAnotherLayer reports whether a check was decided by something that a candidate does
// not replace. In a team's log the candidate is the team's policy, and elsewhere the user's.
func byAnotherLayer(r api.Record) bool {
	d := r.Result
	if r.ByLaptop {
		isLaptopsOwn := d.Decision != engine.Allow && d.Layer != engine.LayerTeam
		return isLaptopsOwn || d.MatchedRule == api.RuleTeamUnreachable
	}
	return d.Layer == engine.LayerProject || d.Layer == engine.LayerTeam || d.Paused()
}
