package policytest

import (
	"fmt"
	"slices"
	"time"

	"github.com/vanzik/vanzik/engine"
)

// history stands in for the server's memory of earlier requests: what was
// allowed, what each session has spent, and what counts against a rate limit.
type history struct {
	allowed map[string][]event // by agent
	spent   map[string]float64 // by session
	counted map[[2]string][]time.Time
}

type event struct {
	at  time.Time
	req engine.Request
}

func newHistory() *history {
	return &history{map[string][]event{}, map[string]float64{}, map[[2]string][]time.Time{}}
}

// decide judges a request as a server would that had seen the earlier ones.
func (h *history) decide(p *engine.Policy, req engine.Request, now time.Time) engine.Decision {
	if limit, ok := p.RateLimit(req); ok {
		key := [2]string{req.AgentID, req.Scope}
		recent := h.counted[key]
		for len(recent) > 0 && now.Sub(recent[0]) >= limit.Window {
			recent = recent[1:]
		}
		if len(recent) >= limit.MaxRequests {
			return engine.Decision{
				SchemaVersion: engine.SchemaVersion, Decision: engine.Deny, MatchedRule: "deny:ratelimit:" + req.Scope,
				Reason: fmt.Sprintf("More than %d requests in %s", limit.MaxRequests, limit.Window),
			}
		}
		h.counted[key] = append(recent, now)
	}
	prior := func(window time.Duration, match func(engine.Request) bool) bool {
		for _, e := range slices.Backward(h.allowed[req.AgentID]) {
			if window > 0 && now.Sub(e.at) > window {
				break
			}
			if match(e.req) {
				return true
			}
		}
		return false
	}
	d := p.With(engine.Layers{Now: now}).Decide(req, engine.Env{Prior: prior, Spent: h.spent[req.SessionID]})
	if d.Decision == engine.Allow {
		h.allow(req, now)
	}
	return d
}

func (h *history) allow(req engine.Request, now time.Time) {
	h.allowed[req.AgentID] = append(h.allowed[req.AgentID], event{now, req})
	if req.Scope == engine.ScopeCost && req.SessionID != "" {
		h.spent[req.SessionID] += req.EstCost
	}
}
