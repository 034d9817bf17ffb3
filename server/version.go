package server

import (
	"context"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// AddVersion adds a policy that has come into force to its tenant's history,
// unless it is the newest there already, and audits the change. It sets the
// entry's Number, Version, By and CreatedAt. A tenant's first policy is no change.
func AddVersion(tx *store.Tx, caller Caller, action string, v store.Version) (store.Version, error) {
	newest, err := tx.NewestVersion()
	v.Number, v.Version, v.By, v.CreatedAt = newest.Number+1, api.VersionOf(v.Text), caller.Name(), tx.Now
	if err != nil || newest.Version == v.Version {
		return newest, err
	}
	if newest.Number > 0 {
		record := AdminRecord(caller, action, v.Version, "replaced policy %s with %s (%s)", newest.Version, v.Version, v.Note)
		record.PolicyVersion = v.Version
		tx.Append(record)
	}
	return v, tx.AddVersion(v)
}

// Versioned is a loaded policy, with its version.
type Versioned struct {
	api.PolicyText
	Policy *engine.Policy
}

// Trial returns the policy that runs beside the tenant's, or nil.
func (s *Server) Trial(ctx context.Context, tenant string) (*Versioned, error) {
	return cached(&s.known.Load().trials, &s.lastKnown.trials, tenant, func() (*Versioned, error) {
		stored, err := s.store.Trial(ctx, tenant)
		if err != nil || stored.Version == "" {
			return nil, err
		}
		policy, err := engine.Load("trial", []byte(stored.Text))
		return &Versioned{api.PolicyText{Version: stored.Version, Text: stored.Text}, policy}, err
	})
}

// deciding returns the policy that decides a tenant's checks, and its trial or nil.
// On a laptop that has joined a team, the version and the trial are the team's.
func (s *Server) deciding(ctx context.Context, tenant string) (inForce Versioned, trial *Versioned, err error) {
	policy, about, err := s.Policy(ctx, tenant)
	if err != nil {
		return inForce, nil, err
	}
	team, teamTrial := s.teamPolicies()
	if team == nil {
		trial, _ = s.Trial(ctx, tenant) // A trial changes no verdict, not even by failing.
		return Versioned{api.PolicyText{Version: about.Version}, policy}, trial, nil
	}
	if teamTrial != nil {
		trial = &Versioned{teamTrial.PolicyText, policy.Under(teamTrial.Policy)}
	}
	return Versioned{team.PolicyText, policy.Under(team.Policy)}, trial, nil
}

// try notes in the record what a trial makes of the check, if that is another verdict.
func (c *checking) try(trial *Versioned, past history) {
	if trial == nil || api.TooLarge(c.req) || c.req.ApprovalID != "" { // A replay was tried when it was held.
		return
	}
	d := c.s.layered(c.caller, trial.Policy, c.seen).Decide(c.seen, engine.Env{Prior: past.allowed})
	d = tighten(d, c.laptopsHold)
	if d.Decision != c.ruled.Decision && past.err == nil {
		c.record.Trial = &api.TrialResult{Version: trial.Version, Was: c.ruled.Decision, Decision: d.Decision, Rule: clip(d.MatchedRule, maxName)}
	}
}

// setTenantPolicy gives a tenant a policy of its own or, with no text, the server's.
func (s *Server) setTenantPolicy(caller Caller, tenant, text string) error {
	v := store.Version{PolicyVersion: api.PolicyVersion{Text: text, Note: "set"}}
	if text == "" {
		v.Text, v.Note, v.Shared = s.reloadPolicy(false).about.Text, "follows the server's policy", true
	}
	err := s.store.Write(tenant, func(tx *store.Tx) error {
		if err := tx.SetPolicy(text); err != nil {
			return err
		}
		_, err := AddVersion(tx, caller, "policy.set", v)
		return err
	})
	return missing(err, "tenant", tenant)
}
