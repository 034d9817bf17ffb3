package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Layers is what lies around a policy for one call. Its functions are only
// called when a verdict depends on them, so an allowed call pays for none.
type Layers struct {
	// Now tells which rules and exceptions have expired. Without it, those with
	// an end are read strictly: the rules hold, and the exceptions do not.
	Now time.Time
	// Project has the rules of the project around the call.
	Project []*ProjectRules
	// Trusted reports whether the user has trusted an exception of the project.
	Trusted func(Exception) bool
	// PausedUntil returns the end of the user's pause, which may be long past.
	PausedUntil func() time.Time
	// Surroundings is asked when the request has no [MetaProject].
	Surroundings Surroundings
	// Workspace has the Project, Trusted and Surroundings of the project around
	// [MetaWorkspace], if that is another. Its rules and the user's judge the call
	// as they would there, so that an agent cannot leave them by naming a folder.
	Workspace *Layers
}

// With returns the policy with other layers around it. The team's stays.
func (p *Policy) With(layers Layers) *Policy {
	layered := *p
	layered.layers = layers
	return &layered
}

// Under returns the policy beneath a team's, or beneath none if team is nil.
// Each judges a request alone and the more severe verdict wins, so nothing
// here can loosen the team's.
func (p *Policy) Under(team *Policy) *Policy {
	layered := *p
	layered.team = team
	return &layered
}

// Team returns the policy that was given to [Policy.Under], or nil.
func (p *Policy) Team() *Policy { return p.team }

// Limits reports whether a rate limit or a budget counts a request.
func (p *Policy) Limits(req Request) bool {
	_, limited := p.RateLimit(req)
	_, priced := p.CostLimits(req)
	return limited || priced
}

// above returns the team's policy as it judges this call: it sees the clock and
// the project, but none of the project's rules, and no pause.
func (p *Policy) above() *Policy {
	return p.team.With(Layers{Now: p.layers.Now, Surroundings: p.layers.Surroundings})
}

// underTeam joins the team's decision to the local one. The team's names a
// denial or a hold that both make, since only the team can answer for it.
func underTeam(local, team Decision) Decision {
	joined := local
	if team.Decision != Allow && team.Decision.Severity() >= local.Decision.Severity() {
		joined = team
		joined.Layer = LayerTeam
	}
	joined.Snapshot = joined.Decision != Deny && (local.Snapshot || team.Snapshot)
	joined.SecondPerson = joined.Decision == RequireApproval && (local.SecondPerson || team.SecondPerson)
	return joined
}

// expired reports whether a rule with an end has reached it.
func (l *Layers) expired(until time.Time) bool {
	return !until.IsZero() && !l.Now.IsZero() && !l.Now.Before(until)
}

// inForce reports whether an exception counts now.
func (l *Layers) inForce(e *exception) bool {
	if !e.Until.IsZero() && (l.Now.IsZero() || !l.Now.Before(e.Until)) {
		return false
	}
	return e.Layer != LayerProject || l.Trusted != nil && l.Trusted(e.Exception)
}

// guard returns what a rule guards. A policy's copy of a rule of the core pack
// guards what the original does.
func (r *rule) guard() string {
	if r.layer != LayerPolicy || r.guards != "" || !r.named {
		return r.guards
	}
	for _, original := range packNamed(corePack).sets().refusals() {
		if original.name() == r.name() {
			return original.guards
		}
	}
	return ""
}

// isBudget reports whether a hold says that the call could not be looked at in
// full. What was not seen may be denied, so nothing lifts such a hold.
func isBudget(ruleID string) bool { return strings.HasSuffix(ruleID, ":budget") }

// lift returns the piece that an exception or the pause makes of s, which r
// refuses. It reports false if neither lifts r.
func (j *judge) lift(r *rule, s *subject, refused Piece) (Piece, bool) {
	if isBudget(r.id) || r.guard() == guardsVanzik {
		return refused, false
	}
	if e := j.exceptionFor(r, s); e != nil {
		return refused.excepted(e), true
	}
	return j.pause(refused)
}

// recordLiftable records a verdict that no rule made. The pause lifts such a
// hold, and so does an exception for the very same script.
func (j *judge) recordLiftable(piece Piece) {
	if piece.Scope == ScopeShell && piece.Verdict == RequireApproval && !isBudget(piece.Rule) {
		for _, e := range j.policy.exceptions() {
			if e.Scope != ScopeShell || e.Allow != strings.TrimSpace(j.req.Command) {
				continue
			}
			if _, here := j.rootsFor(e); here && j.policy.layers.inForce(e) {
				j.record(piece.excepted(e))
				return
			}
		}
	}
	piece, _ = j.pause(piece)
	j.record(piece)
}

func (piece Piece) excepted(e *exception) Piece {
	piece.Lifted, piece.Verdict, piece.Rule = piece.Rule, Allow, e.ID
	piece.Reason = cmp.Or(e.Message, "Allowed by an exception")
	piece.Layer, piece.File, piece.Line = e.Layer, e.File, e.Line
	return piece
}

// pause lets a held piece pass while the user's pause lasts.
func (j *judge) pause(piece Piece) (Piece, bool) {
	layers := &j.policy.layers
	if piece.Verdict != RequireApproval || isBudget(piece.Rule) || layers.PausedUntil == nil {
		return piece, false
	}
	end := layers.PausedUntil()
	if layers.Now.IsZero() || !layers.Now.Before(end) {
		return piece, false
	}
	piece.Lifted, piece.Verdict, piece.Rule = piece.Rule, Allow, "allow:"+piece.Scope+":paused"
	piece.Reason = fmt.Sprintf("Holds are paused until %s (%s)", end.Local().Format("15:04"), piece.Reason)
	return piece, true
}

// Paused reports whether a call passed only because holds were paused.
func (d Decision) Paused() bool {
	return d.Lifted != "" && strings.HasSuffix(d.MatchedRule, ":paused")
}

// exceptions returns the user's exceptions, then the project's.
func (p *Policy) exceptions() []*exception {
	all := slices.Clip(p.user.exceptions)
	for _, project := range p.layers.Project {
		all = append(all, project.exceptions...)
	}
	return all
}

// Exceptions lists the exceptions that count now: the user's, then the project's.
func (p *Policy) Exceptions() []Exception {
	var all []Exception
	for _, e := range p.exceptions() {
		if p.layers.inForce(e) {
			all = append(all, e.Exception)
		}
	}
	return all
}

// Liftable reports whether a pause would let a request pass. It would not if a
// rule that protects Vanzik holds any part of it, or a team's, or a spent budget.
func (p *Policy) Liftable(req Request, env Env) bool {
	layers := p.layers
	layers.PausedUntil = func() time.Time { return layers.Now.Add(time.Hour) }
	return p.With(layers).Decide(req, env).Decision == Allow
}
