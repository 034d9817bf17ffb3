package server

import (
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// grantTime is how long an approval for the whole session lasts: agents do not
// say when a session ends.
const grantTime = 24 * time.Hour

// A tool call arrives more than once when an agent runs several of our hooks.
// These bound how long after the last arrival, answer or use another arrival
// counts as the same call, and how many one answer can serve if they come after it.
const (
	sameCallTime, sameCallClaims   = time.Minute, 4 // by the call's id
	sameCheckTime, sameCheckClaims = time.Second, 2 // without one
)

// seekApproval settles a check that the policy holds.
func (c *checking) seekApproval(tx *store.Tx) error {
	if c.record.Forwarded { // The team's server holds it.
		return nil
	}
	fingerprint := c.s.fingerprint(c.caller, c.req)
	if c.req.ApprovalID != "" {
		return c.replay(tx, fingerprint)
	}
	grant, err := tx.Grant(fingerprint, tx.Now.Add(-grantTime))
	// The caller may have given it themselves, before the rule came to need a second person.
	outdated := c.ruled.SecondPerson && !grant.Approval.Result.SecondPerson
	if err == nil && !outdated {
		c.allow(grant, "allow:approval:session", "Approved for this session by %s")
		return nil
	} else if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	claim := store.Claim{
		Fingerprint: fingerprint, Twin: fingerprint,
		CallID: clip(c.req.Meta[engine.MetaCallID], maxName), Cwd: c.record.Request.Meta[engine.MetaCwd],
	}
	if c.req.Meta[api.MetaWaits] == "true" {
		claim.Twin, claim.LeaseUntil = c.s.twin(c.caller, c.req), tx.Now.Add(2*c.s.lease())
		if err := c.join(tx, &claim); err != nil {
			return err
		}
	}
	c.isRepeat = claim.ID != "" && claim.CallID != ""
	if claim.ID == "" {
		claim.ID = "ap_" + strings.ToLower(rand.Text()[:16])
		a := c.held
		a.ID, a.Key, a.CreatedAt, a.ExpiresAt = claim.ID, c.caller.Key, tx.Now, tx.Now.Add(c.s.opts.ApprovalTTL)
		a.Result.ApprovalID, a.Result.ApprovalURL = a.ID, c.s.approvalURL(c.caller.Tenant, a.ID)
		if err := tx.Raise(a); err != nil {
			return err
		}
		claim.Approval = a
	}
	c.hold(claim)
	return tx.AddClaim(claim)
}

// join gives claim an id and an approval, if the same call has raised one already.
func (c *checking) join(tx *store.Tx, claim *store.Claim) error {
	twins, err := tx.Twins(claim.Twin, tx.Now.Add(-sameCallTime))
	if err != nil {
		return err
	}
	for _, twin := range twins {
		a := twin.Approval
		within, most := sameCheckTime, sameCheckClaims
		same := c.req.SessionID != "" && (claim.Cwd == twin.Cwd || claim.Cwd == "" || twin.Cwd == "")
		if claim.CallID != "" && twin.CallID != "" {
			same, within, most = claim.CallID == twin.CallID, sameCallTime, sameCallClaims
		}
		pending := a.Outcome == "" && tx.Now.Before(a.ExpiresAt)
		answered := a.Outcome == api.OutcomeApproved || a.Outcome == api.OutcomeDenied
		recent := tx.Now.Sub(twin.ActiveAt) <= within || answered && tx.Now.Sub(a.ResolvedAt) <= within
		if !same || !pending && !answered || !recent && (answered || within == sameCheckTime) {
			continue
		}
		claims, _, err := tx.Claims(a.ID)
		if err != nil {
			return err
		}
		if pending || claims < most {
			claim.ID, claim.Approval = fmt.Sprintf("%s.%d", a.ID, claims+1), a
			break
		}
	}
	return nil
}

// replay spends the approval that the request names.
func (c *checking) replay(tx *store.Tx, fingerprint string) error {
	claim, err := tx.Claim(c.req.ApprovalID)
	deny := func(rule, reason string) { c.overrule(engine.Deny, "deny:approval:"+rule, "%s", reason) }
	switch a := claim.Approval; {
	case errors.Is(err, store.ErrNotFound):
		deny("unknown", "There is no such approval")
	case err != nil:
		return err
	case claim.Fingerprint != fingerprint:
		deny("mismatch", "The approval is for another request")
	case claim.State == store.Spent:
		deny("spent", "The approval was already used")
	case a.Outcome == api.OutcomeDenied:
		deny("denied", strings.TrimSuffix("The approval was denied: "+a.Note, ": "))
	case claim.State == store.Withdrawn || a.Outcome == api.OutcomeWithdrawn:
		deny("withdrawn", "The approval was withdrawn")
	case a.Outcome == "" && tx.Now.Before(a.ExpiresAt):
		c.hold(claim)
	case a.Outcome != api.OutcomeApproved || tx.Now.Sub(a.ResolvedAt) > c.s.opts.ApprovalTTL:
		deny("expired", "The approval has expired")
	default:
		c.allow(claim, "allow:approval:approved", "Approved by %s")
		wasSpent, err := tx.WasSpent(a.ID)
		if err != nil {
			return err
		}
		// Without the call's id, a second hook cannot be told from a second call for certain.
		c.isRepeat = wasSpent && claim.CallID != ""
		return tx.CloseClaim(claim, store.Spent)
	}
	return nil
}

// hold names the claim to its caller, and the approval in the log.
func (c *checking) hold(claim store.Claim) {
	link := c.s.approvalURL(c.caller.Tenant, claim.Approval.ID)
	c.decision.ApprovalID, c.decision.ApprovalURL = claim.ID, link
	c.record.Result.ApprovalID, c.record.Result.ApprovalURL = claim.Approval.ID, link
}

func (c *checking) allow(claim store.Claim, rule, format string) {
	c.overrule(engine.Allow, rule, format, claim.Approval.ResolvedBy)
	c.record.Result.ApprovalID, c.record.Approval = claim.Approval.ID, &claim.Approval.Resolution
}

// twin hashes what two hooks' checks of one call have in common. The hash is
// keyed, since the request is unmasked.
func (s *Server) twin(caller Caller, r engine.Request) string {
	parts := []string{caller.Tenant, caller.Key, r.AgentID, r.SessionID, r.Scope, r.Action, r.Command, r.Path, r.Domain, r.URL, fmt.Sprint(r.EstCost)}
	for _, name := range [...]string{engine.MetaArguments, engine.MetaArgumentsCut, engine.MetaUnsaved} {
		if value := r.Meta[name]; value != "" {
			parts = append(parts, name, value)
		}
	}
	return s.store.Sum("twin", parts...)
}

// fingerprint hashes all of a request that stays the same when it is made again.
func (s *Server) fingerprint(caller Caller, r engine.Request) string {
	parts := []string{s.twin(caller, r), r.ParentSessionID}
	varying := []string{api.MetaWaits, api.MetaTakesNote, engine.MetaCallID, engine.MetaSnapshot, engine.MetaAtStake}
	for _, name := range slices.Sorted(maps.Keys(r.Meta)) {
		if !slices.Contains(varying, name) {
			parts = append(parts, name, r.Meta[name])
		}
	}
	return s.store.Sum("fingerprint", parts...)
}
