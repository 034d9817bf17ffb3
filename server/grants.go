package server

import (
	"errors"
	"net/http"
	"time"

	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

func (s *Server) getGrants(r *http.Request, caller Caller) (any, error) {
	grants, err := s.store.Grants(r.Context(), caller.Tenant, time.Now().Add(-grantTime))
	if err != nil {
		return nil, err
	}
	return s.visible(r.Context(), caller, grants)
}

// stillGranted refuses to confirm an approval for a whole session that has ended.
func stillGranted(tx *store.Tx, claim store.Claim) error {
	_, err := tx.Grant(claim.Fingerprint, tx.Now.Add(-grantTime))
	if errors.Is(err, store.ErrNotFound) {
		return refuse(http.StatusConflict, "approval %s was revoked or has run out: answer the call when it is held again", claim.Approval.ID)
	}
	return err
}

// deleteGrant takes back an approval for a whole session, so that the request is held again.
func (s *Server) deleteGrant(r *http.Request, caller Caller) (any, error) {
	id := r.PathValue("id")
	return api.Answered{ID: id, Status: api.OutcomeRevoked}, s.change(caller.Tenant, id, func(tx *store.Tx, claim store.Claim) error {
		a := claim.Approval
		key, err := keyBehind(tx, a)
		switch {
		case err != nil:
			return err
		case !caller.SeesAll() && !caller.owns(key):
			return store.ErrNotFound
		case !a.ForSession:
			return refuse(http.StatusConflict, "approval %s is not one for a whole session", a.ID)
		}
		if revoked, err := tx.Revoke(a.ID); err != nil || !revoked {
			return err
		}
		how := api.Resolution{Outcome: api.OutcomeRevoked, ResolvedAt: tx.Now, ResolvedBy: caller.Name()}
		return auditEnd(tx, a, how, "The approval for the session was revoked by "+caller.Name())
	})
}
