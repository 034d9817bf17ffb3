package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// objectionWait is how long a denial or a hold waits for the log. It is well
// within the time after which a caller gives up, and may let the call through.
const objectionWait = 5 * time.Second

// toolCall is the checks of one tool call, all decided by the policy.
type toolCall []*checking

// check is [Server.checkCall] for a call with one check.
func (s *Server) check(ctx context.Context, caller Caller, req engine.Request) (engine.Decision, error) {
	return only(s.checkCall(ctx, caller, []engine.Request{req}))
}

func only(decisions []engine.Decision, err error) (engine.Decision, error) {
	if err != nil {
		return engine.Decision{}, err
	}
	return decisions[0], nil
}

// checkCall decides the checks of one tool call, and returns once they are in
// the audit log. The policy sees all of them before anything is written, so
// its objection to any one stands whatever happens to the log.
func (s *Server) checkCall(ctx context.Context, caller Caller, checks []engine.Request) ([]engine.Decision, error) {
	start := time.Now()
	if err := validateAll(checks); err != nil {
		return nil, err
	}
	inForce, trial, err := s.deciding(ctx, caller.Tenant)
	if err != nil {
		return nil, err
	}
	// The slow parts, parsing and masking, happen before the tenant's lock is taken.
	parts := make(toolCall, len(checks))
	for i, req := range checks {
		past := history{ctx: ctx, store: s.store, caller: caller, agent: req.AgentID}
		parts[i] = s.judge(caller, inForce.Policy, req, &past)
		parts[i].listPieces(&past)
		parts[i].offerToPrompt(&past)
		parts[i].record.PolicyVersion = inForce.Version
		parts[i].try(trial, past)
	}
	if err := s.consult(ctx, parts); err != nil {
		return nil, err
	}
	err = s.audit(caller.Tenant, parts, start)
	s.metrics.duration.Observe(time.Since(start).Seconds())
	if err != nil {
		return s.unaudited(parts, err)
	}
	decisions := make([]engine.Decision, len(parts))
	for i, c := range parts {
		decisions[i] = c.decision
	}
	return decisions, nil
}

func validateAll(checks []engine.Request) error {
	switch {
	case len(checks) == 0:
		return refuse(http.StatusBadRequest, "checks is empty")
	case len(checks) > api.MaxCallChecks:
		return refuse(http.StatusRequestEntityTooLarge, "a call can have %d checks at most", api.MaxCallChecks)
	}
	for i, req := range checks {
		err := validate(req)
		if err != nil && len(checks) > 1 {
			return refuse(http.StatusBadRequest, "check %d: %v", i+1, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// worst returns the policy's most severe verdict on the call.
func (parts toolCall) worst() engine.Verdict {
	worst := engine.Allow
	for _, c := range parts {
		if c.ruled.Decision.Severity() > worst.Severity() {
			worst = c.ruled.Decision
		}
	}
	return worst
}

// audit settles a call's checks and appends their records, in one transaction.
func (s *Server) audit(tenant string, parts toolCall, start time.Time) error {
	worst := parts.worst()
	write := func() error {
		return s.store.Write(tenant, func(tx *store.Tx) error {
			for _, c := range parts {
				if err := c.settle(tx, worst == engine.Deny); err != nil {
					return err
				}
				c.record.DurationMS = float64(time.Since(start).Microseconds()) / 1000
				if !c.isRepeat {
					tx.Append(c.record)
				}
			}
			return nil
		})
	}
	if !parts.objects() {
		return write()
	}
	// A write that ends late changes only what [Server.unaudited] does not read.
	written := make(chan error, 1)
	go func() { written <- write() }()
	select {
	case err := <-written:
		return err
	case <-time.After(objectionWait):
		return errors.New("the database does not answer")
	}
}

// objects reports whether the policy denies or holds a part of a new call. A
// caller that spends an approval is waiting already, and tries again.
func (parts toolCall) objects() bool {
	for _, c := range parts {
		if c.ruled.Decision != engine.Allow && c.req.ApprovalID == "" {
			return true
		}
	}
	return false
}

// unaudited answers a call that could not be written. A caller may let a call
// through when there is no verdict, so what the policy objects to is denied.
func (s *Server) unaudited(parts toolCall, cause error) ([]engine.Decision, error) {
	s.metrics.failures.Inc()
	refusal := s.unavailable("cannot write the audit log", cause)
	if !parts.objects() {
		return nil, refusal
	}
	decisions := make([]engine.Decision, len(parts))
	for i, c := range parts {
		decisions[i] = c.ruled
		decisions[i].Unaudited = true
		if c.ruled.Decision != engine.Allow {
			decisions[i].Decision = engine.Deny
			decisions[i].Reason = fmt.Sprintf("%s (and Vanzik %v)", c.ruled.Reason, refusal)
		}
	}
	return decisions, nil
}
