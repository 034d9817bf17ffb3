package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// checking is one check on its way to a verdict.
type checking struct {
	s      *Server
	caller Caller
	policy *engine.Policy
	// req is as the caller sent it, and seen as the policy judges it.
	req, seen engine.Request
	// ruled is the policy's decision, and decision the one that stands so far.
	ruled, decision engine.Decision
	// laptopsHold is what the rules on the caller's laptop add to the policy.
	laptopsHold engine.Decision
	// record is masked. Its Result holds the masked text of ruled.
	record api.Record
	// held is what a person would be shown.
	held api.Approval
	// isRepeat is true when the log has this step of the call already, from another hook.
	isRepeat bool
}

// judge has the policy decide a request. It writes nothing.
func (s *Server) judge(caller Caller, policy *engine.Policy, req engine.Request, past *history) *checking {
	hold := takeLaptopsHold(&req)
	c := &checking{s: s, caller: caller, policy: policy, req: req, seen: req, laptopsHold: hold, ruled: api.DenyTooLarge()}
	if !api.TooLarge(req) {
		c.seen = s.observe(req)
		c.ruled = s.layered(caller, policy, c.seen).Decide(c.seen, engine.Env{Prior: past.allowed})
	}
	byPolicy := c.ruled.Decision
	c.ruled = tighten(c.ruled, hold)
	heldByLaptop := c.ruled.Decision != byPolicy
	if past.err != nil && c.ruled.Decision != engine.Deny {
		// A rule that denies after some earlier request could not be tried.
		c.ruled.Decision, c.ruled.MatchedRule = engine.Deny, "deny:history:unreadable"
		c.ruled.Reason = "A rule depends on earlier requests, and the audit log cannot be read"
	}
	c.decision, c.record = c.ruled, newRecord(caller, c.seen, c.ruled)
	c.record.DropUnusedSnapshot()
	c.record.ByLaptop = heldByLaptop
	delete(c.record.Request.Meta, api.MetaTakesNote)
	if c.ruled.Decision == engine.RequireApproval && req.ApprovalID == "" {
		c.held.Request, c.held.Result = redact(c.seen, c.ruled, maxHeldText)
	}
	return c
}

// Explain says what the policy makes of a request, short of limits and
// approvals. It holds, counts and audits nothing.
func (s *Server) Explain(ctx context.Context, caller Caller, req engine.Request) (engine.Explanation, error) {
	policy, _, err := s.Policy(ctx, caller.Tenant)
	if err := cmp.Or(validate(req), err); err != nil {
		return engine.Explanation{}, err
	}
	past := history{ctx: ctx, store: s.store, caller: caller, agent: req.AgentID}
	explanation := s.layered(caller, policy, req).Explain(s.observe(req), engine.Env{Prior: past.allowed})
	return explanation, past.err
}

// layered returns the policy with the layers around it that judge a request.
func (s *Server) layered(caller Caller, policy *engine.Policy, req engine.Request) *engine.Policy {
	if s.opts.Local && s.opts.InForce != nil && caller.Tenant == api.LocalTenant {
		layered := s.opts.InForce(policy, req)
		if team := policy.Team(); team != nil {
			return layered.Under(team) // It is newer than the copy on disk, or on trial.
		}
		return layered
	}
	return policy.With(engine.Layers{Now: time.Now()})
}

// observe returns a request as the policy judges it.
func (s *Server) observe(req engine.Request) engine.Request {
	if s.opts.Local && s.opts.Observe != nil && req.Meta[engine.MetaHome] == "" {
		return s.opts.Observe(req)
	}
	return req
}

func validate(req engine.Request) error {
	switch {
	case req.SchemaVersion != "" && req.SchemaVersion != engine.SchemaVersion:
		return refuse(http.StatusBadRequest, "schema_version must be %q", engine.SchemaVersion)
	case strings.TrimSpace(req.Scope) == "":
		return refuse(http.StatusBadRequest, "scope is missing")
	case !(req.EstCost >= 0) || math.IsInf(req.EstCost, 0):
		return refuse(http.StatusBadRequest, "est_cost must be a number of dollars, 0 or more")
	case len(req.Meta) > maxMeta:
		return refuse(http.StatusBadRequest, "meta has more than %d entries", maxMeta)
	}
	for name := range req.Meta {
		if len(name) > maxName {
			return refuse(http.StatusBadRequest, "a name in meta is longer than %d bytes", maxName)
		}
	}
	return nil
}

// settle applies what depends on earlier checks: limits and approvals. A call
// that another of its checks denies asks nobody, and costs nothing.
func (c *checking) settle(tx *store.Tx, callDenied bool) error {
	// A request's ids are stored as the record has them, cut to size.
	session, parent := c.record.SessionID, c.record.Request.ParentSessionID
	if session != "" && parent != "" && session != parent {
		if err := tx.Adopt(session, parent); err != nil {
			return err
		}
	}
	if err := c.limitRate(tx); err != nil || callDenied {
		return err
	}
	payer := cmp.Or(session, parent)
	_, priced := c.policy.CostLimits(c.seen)
	if priced = priced && payer != ""; priced {
		if err := c.limitCost(tx, payer); err != nil {
			return err
		}
	}
	if c.decision.Decision == engine.RequireApproval {
		if err := c.seekApproval(tx); err != nil {
			return err
		}
	}
	if priced && c.decision.Decision == engine.Allow && c.req.EstCost > 0 {
		const most = 1e7 // dollars, so that no sum overflows
		return tx.Reserve(payer, max(1, int64(math.Round(min(c.req.EstCost, most)*1e6))))
	}
	return nil
}

// overrule replaces the verdict. The reason must hold nothing from the request.
func (c *checking) overrule(verdict engine.Verdict, rule, format string, args ...any) {
	c.record.Forwarded = false // The team's log does not have this verdict.
	for _, d := range []*engine.Decision{&c.decision, &c.record.Result} {
		d.Decision, d.MatchedRule, d.Reason = verdict, rule, fmt.Sprintf(format, args...)
	}
}

func (c *checking) limitRate(tx *store.Tx) error {
	limit, limited := c.policy.RateLimit(c.seen)
	// The replay of an approval was counted when it was held.
	if replay := c.req.ApprovalID != "" && c.ruled.Decision == engine.RequireApproval; !limited || replay {
		return nil
	}
	wait, err := tx.Take(fmt.Sprintf("%q %q %q", c.caller.Key, c.req.AgentID, c.req.Scope), int64(limit.MaxRequests), limit.Window)
	if wait > 0 && c.ruled.Decision != engine.Deny {
		c.overrule(engine.Deny, "deny:ratelimit:"+c.record.Request.Scope, "The rate limit of %d requests in %v is reached; try again in %v",
			limit.MaxRequests, limit.Window, (wait + time.Second - 1).Truncate(time.Second))
	}
	return err
}

func (c *checking) limitCost(tx *store.Tx, session string) error {
	if c.decision.Decision == engine.Deny {
		return nil
	}
	spent, err := tx.Spent(session)
	if d := c.policy.Decide(c.seen, engine.Env{Spent: float64(spent) / 1e6}); d.MatchedRule == "deny:cost:max_per_session" {
		c.overrule(d.Decision, d.MatchedRule, "%s", d.Reason)
	}
	return err
}

// approvalURL returns the dashboard's page for an approval.
func (s *Server) approvalURL(tenant, id string) string {
	page := s.opts.URL + "/dashboard"
	if tenant != api.LocalTenant {
		page += "?tenant=" + url.QueryEscape(tenant)
	}
	return page + "#/approvals/" + id
}

// history answers a rule's require_prior from the audit log. The zero history cannot be read.
type history struct {
	ctx    context.Context
	store  *store.Store
	caller Caller
	agent  string
	err    error
}

// historyDepth is how many of an agent's allowed checks with one key require_prior looks through.
const historyDepth = 5000

func (h *history) allowed(window time.Duration, match func(engine.Request) bool) bool {
	if h.store == nil {
		h.err = errors.New("the database is away")
		return false
	}
	agent := clip(h.agent, maxName)
	filter := api.Filter{AgentID: agent, Key: h.caller.Key, Kind: api.KindCheck, Decision: engine.Allow, Limit: api.DefaultLimit}
	if window > 0 {
		filter.Since = time.Now().Add(-window)
	}
	for range historyDepth / filter.Limit {
		records, err := h.store.Records(h.ctx, h.caller.Tenant, filter)
		h.err = cmp.Or(h.err, err)
		for _, r := range records {
			if filter.Before = r.Seq; r.AgentID == agent && r.Key == h.caller.Key && match(r.Request) {
				return true
			}
		}
		if int64(len(records)) < filter.Limit {
			break
		}
	}
	return false
}
