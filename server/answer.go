package server

import (
	"cmp"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/mask"
	"github.com/vanzik/vanzik/server/store"
)

const maxNote = 2000 // characters

// change runs fn on a claim, with the tenant's lock held. An [api.Error] from
// fn goes to the caller alone, and undoes nothing.
func (s *Server) change(tenant, id string, fn func(*store.Tx, store.Claim) error) error {
	var refusal error
	err := s.store.Write(tenant, func(tx *store.Tx) error {
		claim, err := tx.Claim(id)
		if err == nil && claim.Approval.Outcome == "" && !tx.Now.Before(claim.Approval.ExpiresAt) {
			claim.Approval, err = expire(tx, claim.Approval)
		}
		if err == nil {
			err = fn(tx, claim)
		}
		if isRefusal(err) {
			refusal, err = err, nil
		}
		return err
	})
	return cmp.Or(missing(err, "approval", id), refusal)
}

// answer approves or denies. The same answer can be given again.
func (s *Server) answer(caller Caller, id, outcome string, answer api.Answer) error {
	if utf8.RuneCountInString(answer.Note) > maxNote {
		return refuse(http.StatusBadRequest, "the note is longer than %d characters", maxNote)
	}
	// The log and the pages get the note masked. The agent gets what the person wrote to it.
	note := strings.TrimSpace(answer.Note)
	answer.Note = mask.Text(note)
	return s.change(caller.Tenant, id, func(tx *store.Tx, claim store.Claim) error {
		a, approving := claim.Approval, outcome == api.OutcomeApproved
		key, err := keyBehind(tx, a)
		switch {
		case err != nil:
			return err
		case !caller.SeesAll() && !caller.owns(key):
			return store.ErrNotFound
		case approving && a.Result.SecondPerson && caller.owns(key):
			return refuse(http.StatusForbidden, "a rule needs a second person, and this call is your own: ask an approver")
		case approving && a.Result.SecondPerson && key.Unconfirmed:
			return refuse(http.StatusForbidden, "a rule needs a second person, and only the laptop itself says whose it is: "+
				"an admin can run `vanzik keys confirm %s EMAIL --tenant %s`", key.Name, caller.Tenant)
		case answer.ForSession && !approving:
			return refuse(http.StatusBadRequest, "only an approval can be for the whole session")
		case a.Outcome == api.OutcomeApproved && answer.ForSession && !a.ForSession:
			return refuse(http.StatusConflict, "approval %s was already approved, for one call", a.ID)
		case a.Outcome == api.OutcomeApproved && answer.ForSession:
			return stillGranted(tx, claim)
		case a.Outcome != "" && approving == (a.Outcome == api.OutcomeApproved):
			return nil
		case a.Outcome == api.OutcomeExpired:
			return refuse(http.StatusConflict, "approval %s has expired", a.ID)
		case a.Outcome != "":
			return refuse(http.StatusConflict, "approval %s was already %s", a.ID, a.Outcome)
		case answer.ForSession && a.Request.SessionID == "":
			return refuse(http.StatusBadRequest, "the request names no session, so it can only be approved once")
		}
		reason := "Denied by " + caller.Name()
		if approving {
			reason = "Approved by " + caller.Name()
		}
		if answer.ForSession {
			reason += " for the rest of the session"
		}
		if answer.Note != "" {
			reason += ": " + answer.Note
		}
		if note != answer.Note {
			if err := tx.KeepNote(a.ID, note); err != nil {
				return err
			}
		}
		_, err = resolve(tx, a, api.Resolution{Outcome: outcome, ResolvedBy: caller.Name(), Answer: answer}, reason)
		return err
	})
}

// keyBehind returns the key that a held call came with. The server's own have no name.
func keyBehind(tx *store.Tx, a api.Approval) (api.Key, error) {
	if a.Key == "" {
		return api.Key{}, nil
	}
	return tx.Key(a.Key)
}

// withdraw gives up the caller's claim.
func (s *Server) withdraw(caller Caller, id string) error {
	if s.opts.Team != nil {
		return s.withdrawAtTeam(caller.Tenant, id)
	}
	return s.change(caller.Tenant, id, func(tx *store.Tx, claim store.Claim) error {
		if caller.Role == api.RoleHook && caller.Key != claim.Approval.Key {
			return refuse(http.StatusForbidden, "a hook key can withdraw only its own requests")
		} else if claim.State == store.Spent {
			return refuse(http.StatusConflict, "approval %s was already used", id)
		}
		return release(tx, claim, "The caller withdrew the request")
	})
}

// release closes a claim unspent. Its approval ends with its last claim.
func release(tx *store.Tx, claim store.Claim, reason string) error {
	a := claim.Approval
	if claim.State != store.Unspent || a.Outcome != "" && a.Outcome != api.OutcomeApproved {
		return nil
	}
	// A caller's time starts a little before its approval's, and so runs out first.
	lastMoments := a.ExpiresAt.Sub(a.CreatedAt) / 60
	if a.Outcome == "" && a.ExpiresAt.Sub(tx.Now) < lastMoments {
		_, err := expire(tx, a)
		return err
	}
	if err := tx.CloseClaim(claim, store.Withdrawn); err != nil {
		return err
	}
	_, left, err := tx.Claims(a.ID)
	if err == nil && left == 0 && a.Outcome == "" {
		_, err = resolve(tx, a, api.Resolution{Outcome: api.OutcomeWithdrawn}, reason)
	}
	return err
}

func expire(tx *store.Tx, a api.Approval) (api.Approval, error) {
	return resolve(tx, a, api.Resolution{Outcome: api.OutcomeExpired}, "Nobody answered in time")
}

// resolve ends a pending approval, and audits how.
func resolve(tx *store.Tx, a api.Approval, how api.Resolution, reason string) (api.Approval, error) {
	how.ResolvedAt = tx.Now
	a.Resolution = how
	if err := auditEnd(tx, a, how, reason); err != nil {
		return a, err
	}
	return a, tx.Resolve(a)
}

func auditEnd(tx *store.Tx, a api.Approval, how api.Resolution, reason string) error {
	record, err := recordOf(tx, a, verdictOf(how.Outcome), reason)
	if err != nil {
		return err
	}
	record.Kind, record.Approval = api.KindApproval, &how
	tx.Append(record)
	return nil
}

// recordOf returns a record about a held call.
func recordOf(tx *store.Tx, a api.Approval, verdict engine.Verdict, reason string) (api.Record, error) {
	result := a.Result
	result.Decision, result.Reason, result.ApprovalURL, result.Promptable = verdict, reason, "", false
	key, err := keyBehind(tx, a)
	return newRecord(Caller{Key: a.Key, Person: key.Person}, a.Request, result), err
}

func verdictOf(outcome string) engine.Verdict {
	if outcome == api.OutcomeApproved {
		return engine.Allow
	}
	return engine.Deny
}
