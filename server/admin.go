package server

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// Handle is [Server.Route] for a handler whose result is sent as JSON.
func (s *Server) Handle(method, path string, role api.Role, handle func(*http.Request, Caller) (any, error)) {
	s.Route(method, path, role, func(w http.ResponseWriter, r *http.Request, caller Caller) error {
		result, err := handle(r, caller)
		if p, paged := result.(page); paged && err == nil {
			result = p.announce(w.Header())
		}
		if err == nil {
			Reply(w, http.StatusOK, result)
		}
		return err
	})
}

// Refuse returns the error with which a handler turns a request down.
func Refuse(status int, format string, args ...any) error { return refuse(status, format, args...) }

// AdminRecord returns the audit record of something that the caller did to a
// key, a tenant or a policy. It belongs in the transaction that makes the change.
// The reason is the caller's name, followed by the formatted words.
func AdminRecord(caller Caller, action, target, format string, args ...any) api.Record {
	record := adminRecord(action, target, caller.Name()+" "+fmt.Sprintf(format, args...))
	record.Key, record.Person = caller.Key, caller.Person
	return record
}

func adminRecord(action, target, reason string) api.Record {
	return api.Record{
		Kind: api.KindAdmin, Request: engine.Request{Scope: api.KindAdmin, Action: action, Command: target},
		Result: engine.Decision{SchemaVersion: engine.SchemaVersion, Decision: engine.Allow, MatchedRule: "allow:admin:" + action, Reason: reason},
	}
}

// endedKeyPause is the least time between two records of one revoked key on a
// replica, since its laptop keeps trying.
const endedKeyPause = time.Hour

// refuseEnded refuses a key that is revoked or has expired, and audits its use.
func (s *Server) refuseEnded(caller Caller) error {
	now := time.Now()
	state := "revoked"
	if !caller.revoked {
		if caller.expires.IsZero() || now.Before(caller.expires) {
			return nil
		}
		state = "expired"
	}
	if caller.Key == "" {
		return refuse(http.StatusUnauthorized, "the sign-in has expired")
	}
	last, seen := load[time.Time](&s.lastKnown.refused, caller.keyHash)
	if !seen || now.Sub(last) > endedKeyPause {
		s.lastKnown.refused.Store(caller.keyHash, now)
		record := AdminRecord(caller, "key.refused", caller.Key, "was used, though it is %s", state)
		record.Result.Decision, record.Result.MatchedRule = engine.Deny, "deny:admin:key."+state
		if err := s.store.Write(caller.Tenant, func(tx *store.Tx) error { tx.Append(record); return nil }); err != nil {
			s.lastKnown.refused.Delete(caller.keyHash)
		}
	}
	return refuse(http.StatusUnauthorized, "the key %s is %s", caller.Key, state)
}

// noteRetention audits a change in how long the tenant's records are kept.
func noteRetention(tx *store.Tx, keep time.Duration) error {
	const day = 24 * time.Hour
	var now string
	if keep > 0 && keep%day == 0 {
		now = fmt.Sprintf("%dd", keep/day)
	} else if keep > 0 {
		now = keep.String()
	}
	before, err := tx.SwapRetention(now)
	if err == nil && before != now {
		before, now = cmp.Or(before, "forever"), cmp.Or(now, "forever")
		tx.Append(adminRecord("retention.set", now, "The retention changed from "+before+" to "+now))
	}
	return err
}

// Reported returns a decision that the caller made itself, as the audit log may
// hold it. Whose it is comes from the caller's key, never from the record.
func Reported(caller Caller, sent api.Record) (api.Record, error) {
	kind := cmp.Or(sent.Kind, api.KindCheck)
	switch {
	case kind != api.KindCheck && kind != api.KindGuard && kind != api.KindTest:
		return sent, refuse(http.StatusBadRequest, "kind must be check or guard")
	case sent.Result.Decision.Severity() == 0:
		return sent, refuse(http.StatusBadRequest, "result.decision must be ALLOW, DENY or REQUIRE_APPROVAL")
	}
	sent.Result.SchemaVersion, sent.Result.ApprovalID, sent.Result.ApprovalURL = engine.SchemaVersion, "", ""
	record := newRecord(caller, sent.Request, sent.Result)
	if kind == api.KindGuard {
		record.Kind = kind
	}
	record.Offline, record.Timestamp, record.DurationMS = sent.Offline, sent.Timestamp.UTC(), sent.DurationMS
	record.PolicyVersion = clip(sent.PolicyVersion, maxName)
	if t := sent.Trial; t != nil && t.Was.Severity() > 0 && t.Decision.Severity() > 0 {
		record.Trial = &api.TrialResult{Version: clip(t.Version, maxName), Was: t.Was, Decision: t.Decision, Rule: clip(t.Rule, maxName)}
	}
	return record, nil
}
