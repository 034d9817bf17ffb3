package server

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// Team is a team's server, as the server of a laptop that has joined it sees it.
// The laptop decides by itself, and asks only for approvals and shared limits.
type Team interface {
	api.Checker
	api.CallChecker
	// SendDiff adds to a held write what it would change.
	SendDiff(ctx context.Context, id, diff string) error
	// Policies returns the laptop's copy of the team's policy, and of its trial. Either may be nil.
	Policies() (inForce, trial *Versioned)
	// Sent returns the last record of the laptop's log that the team's server has.
	Sent() int64
}

// teamWait leaves the laptop time to block the call before its caller gives up.
const teamWait = 5 * time.Second

// metaHeld carries, to the team's server, a hold that the laptop's own rules make.
const metaHeld = "held_by_laptop"

func (s *Server) teamPolicies() (inForce, trial *Versioned) {
	if s.opts.Team == nil {
		return nil, nil
	}
	return s.opts.Team.Policies()
}

// needsTeam reports whether the verdict on a check is for the team's server to give.
func (c *checking) needsTeam() bool {
	if c.ruled.Decision == engine.RequireApproval {
		return true
	}
	team := c.policy.Team()
	return team != nil && team.Limits(c.seen)
}

// consult has the team's server decide those checks of a call that need it. If
// it cannot, they are denied; but a caller that spends an approval gets an
// error, and tries again.
func (s *Server) consult(ctx context.Context, parts toolCall) error {
	if s.opts.Team == nil || parts.worst() == engine.Deny {
		return nil
	}
	var asked toolCall
	var checks []engine.Request
	for _, c := range parts {
		if c.needsTeam() {
			asked, checks = append(asked, c), append(checks, c.forTeam(ctx))
		}
	}
	if len(asked) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, teamWait)
	defer cancel()
	decisions, err := s.opts.Team.CheckCall(ctx, checks)
	if err != nil && checks[0].ApprovalID != "" {
		return teamFailed(err)
	}
	for i, c := range asked {
		if err != nil {
			c.withoutTeam(err)
		} else {
			c.adopt(decisions[i])
		}
	}
	return nil
}

// forTeam returns the check with all that the team's server cannot see for itself.
func (c *checking) forTeam(ctx context.Context) engine.Request {
	req := c.seen
	if c.ruled.Decision != engine.RequireApproval {
		return req
	}
	past := history{ctx: ctx, store: c.s.store, caller: c.caller, agent: req.AgentID}
	own := c.s.layered(c.caller, c.policy, req).Under(nil).Decide(req, engine.Env{Prior: past.allowed})
	if own.Decision == engine.RequireApproval {
		text, _ := json.Marshal(own) // Plain strings always encode.
		req.Meta = maps.Collect(maps.All(req.Meta))
		req.Meta[metaHeld] = string(text)
	}
	return req
}

// adopt takes the team server's verdict. The laptop's record is sent only if that server could not log it.
func (c *checking) adopt(d engine.Decision) {
	d.Snapshot = d.Decision != engine.Deny && (d.Snapshot || c.ruled.Snapshot)
	if d.Decision != engine.Allow {
		d.Layer = engine.LayerTeam // Only the team can lift it.
	}
	c.record.Forwarded, d.Unaudited = !d.Unaudited, false
	c.decision = d
	_, c.record.Result = redact(c.seen, d, maxText)
	if d.Decision == engine.Deny {
		c.ruled = d
	}
}

// withoutTeam denies a check that the team's server had to decide.
func (c *checking) withoutTeam(cause error) {
	needs := "counts against a limit that the team shares"
	if c.ruled.Decision == engine.RequireApproval {
		needs = "needs approval under the rule " + c.record.Result.MatchedRule
	}
	c.overrule(engine.Deny, api.RuleTeamUnreachable, "This %s, and the team's server gave no answer (%.300s)", needs, cause)
	c.ruled = c.decision
}

// forward makes a request about a call that the team's server holds.
func (s *Server) forward(request func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), teamWait)
	defer cancel()
	return teamFailed(request(ctx))
}

// teamFailed passes on the team server's refusal, and words any other failure.
func teamFailed(err error) error {
	if err == nil || isRefusal(err) {
		return err
	}
	return refuse(http.StatusServiceUnavailable, "%v", err)
}

// takeLaptopsHold removes a laptop's own hold from a request, and returns it. It
// is no part of what is approved, since a rule's line can move meanwhile.
func takeLaptopsHold(req *engine.Request) (hold engine.Decision) {
	if text, ok := req.Meta[metaHeld]; ok {
		req.Meta = maps.Clone(req.Meta)
		delete(req.Meta, metaHeld)
		_ = json.Unmarshal([]byte(text), &hold) // What does not parse holds nothing.
	}
	return hold
}

// tighten adds a laptop's own hold to the policy's decision. It never makes one milder.
func tighten(d, hold engine.Decision) engine.Decision {
	switch {
	case hold.Decision != engine.RequireApproval:
	case d.Decision == engine.RequireApproval:
		d.SecondPerson = d.SecondPerson || hold.SecondPerson
	case d.Decision == engine.Allow:
		d.Decision, d.Reason, d.MatchedRule, d.Matched = hold.Decision, hold.Reason, hold.MatchedRule, hold.Matched
		d.Layer, d.RuleFile, d.RuleLine = clip(hold.Layer, maxName), clip(hold.RuleFile, maxName), hold.RuleLine
		d.SecondPerson = hold.SecondPerson
	}
	return d
}

// spareUnsent moves a cutoff back, so that a laptop prunes no record that its team lacks.
func (s *Server) spareUnsent(ctx context.Context, cutoff time.Time) (time.Time, error) {
	if s.opts.Team == nil {
		return cutoff, nil
	}
	unsent, err := s.store.Records(ctx, api.LocalTenant, api.Filter{After: s.opts.Team.Sent(), Ascending: true, Limit: 1})
	if len(unsent) > 0 && unsent[0].Timestamp.Before(cutoff) {
		cutoff = unsent[0].Timestamp
	}
	return cutoff, err
}
