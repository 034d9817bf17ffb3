package dashboard

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
)

// An admin key gets a link's token, and the browser trades that, once, for a
// session's. Both are kept as hashes in the database, so any replica takes them.
const (
	linkTTL    = 5 * time.Minute
	sessionTTL = 7 * 24 * time.Hour
)

func (d dashboard) issue(w http.ResponseWriter, caller server.Caller, purpose string, ttl time.Duration) error {
	token, err := d.srv.IssueToken(caller, purpose, ttl)
	if err == nil {
		server.Reply(w, http.StatusOK, api.Token{Token: token, ExpiresAt: time.Now().Add(ttl).UTC()})
	}
	return err
}

func (d dashboard) postLink(w http.ResponseWriter, _ *http.Request, caller server.Caller) error {
	return d.issue(w, caller, server.PurposeSignIn, linkTTL)
}

// getKeyOwner tells the holder of a key which tenant to sign in to.
func (d dashboard) getKeyOwner(w http.ResponseWriter, r *http.Request) {
	caller, err := d.srv.Identify(r)
	if err != nil {
		d.srv.Fail(w, err)
		return
	}
	server.Reply(w, http.StatusOK, api.Identity{TenantID: caller.Tenant, Role: caller.Role, Key: caller.Key, Person: caller.Person})
}

func (d dashboard) postSignIn(w http.ResponseWriter, r *http.Request) {
	if err := d.signIn(w, r); err != nil {
		d.srv.Fail(w, err)
	}
}

func (d dashboard) signIn(w http.ResponseWriter, r *http.Request) error {
	var link api.Token
	if err := server.ReadJSON(r, &link); err != nil {
		return err
	}
	caller, err := d.srv.RedeemToken(r.Context(), server.PurposeSignIn, link.Token)
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		return &api.Error{Code: refusal.Code, Message: "This link was used before, or has expired."}
	} else if err != nil {
		return err
	}
	return d.issue(w, caller, server.PurposeBearer, sessionTTL)
}

// postSignOut ends the session that the request came with.
func (d dashboard) postSignOut(w http.ResponseWriter, r *http.Request, _ server.Caller) error {
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	_, err := d.srv.RedeemToken(r.Context(), server.PurposeBearer, strings.TrimSpace(token))
	if err == nil {
		w.WriteHeader(http.StatusNoContent)
	}
	return err
}
