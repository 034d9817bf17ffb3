// Package people lets laptops join by invite, and people sign in through their
// company's identity provider.
package people

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
	"github.com/vanzik/vanzik/server/versions"
)

type invites struct {
	srv      *server.Server
	versions *versions.Service
}

// Mount adds the routes of invites, and of the keys that they give.
func Mount(srv *server.Server, policies *versions.Service) {
	in := invites{srv, policies}
	srv.Handle("GET", "invites", api.RoleAdmin, in.getInvites)
	srv.Handle("POST", "invites", api.RoleAdmin, in.postInvite)
	srv.Handle("DELETE", "invites/{id}", api.RoleAdmin, in.deleteInvite)
	srv.Handle("PUT", "keys/{name}/person", api.RoleAdmin, in.putPerson)
	// The token is the authority, and names the tenant.
	srv.Mount("POST /v1/join", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		joined, err := in.join(r)
		if err != nil {
			srv.Fail(w, err)
			return
		}
		server.Reply(w, http.StatusOK, joined)
	}))
}

// hashToken returns what is stored of a token. Tokens are random, so it needs no salt.
func hashToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

func (in invites) getInvites(r *http.Request, caller server.Caller) (any, error) {
	return in.srv.Store().Invites(r.Context(), caller.Tenant)
}

func (in invites) postInvite(r *http.Request, caller server.Caller) (any, error) {
	var asked api.NewInvite
	err := server.ReadJSON(r, &asked)
	if err != nil {
		return nil, err
	}
	invite := api.Invite{
		ID: "inv_" + strings.ToLower(rand.Text()[:10]), TenantID: caller.Tenant, Uses: cmp.Or(asked.Uses, 1),
		CreatedBy: caller.Name(), CreatedAt: time.Now().UTC(), Token: server.NewKey(),
	}
	if invite.Uses < 0 {
		return nil, server.Refuse(http.StatusBadRequest, "uses must be 1 or more")
	}
	if invite.Person, err = server.ParsePerson(asked.Person); err != nil {
		return nil, err
	}
	if invite.ExpiresAt, err = server.ParseLifetime(cmp.Or(asked.For, "7d")); err != nil {
		return nil, err
	}
	return invite, in.srv.Store().Write(caller.Tenant, func(tx *store.Tx) error {
		tx.Append(server.AdminRecord(caller, "invite.add", invite.ID, "invited %s with %s (uses: %d), valid until %s",
			cmp.Or(invite.Person, "anyone"), invite.ID, invite.Uses, invite.ExpiresAt.Format(time.RFC3339)))
		return tx.AddInvite(invite, hashToken(invite.Token))
	})
}

func (in invites) deleteInvite(r *http.Request, caller server.Caller) (any, error) {
	id := r.PathValue("id")
	var invite api.Invite
	err := in.srv.Store().Write(caller.Tenant, func(tx *store.Tx) (err error) {
		invite, err = tx.Invite(id)
		if err != nil || !invite.RevokedAt.IsZero() {
			return err
		}
		invite.RevokedAt = tx.Now
		tx.Append(server.AdminRecord(caller, "invite.revoke", id, "revoked the invite %s", id))
		return tx.UpdateInvite(invite)
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil, server.Refuse(http.StatusNotFound, "tenant %q has no invite %.64q", caller.Tenant, id)
	}
	return invite, err
}

// usable refuses an invite that can let no more laptops in.
func usable(invite api.Invite) error {
	switch {
	case !invite.RevokedAt.IsZero():
		return server.Refuse(http.StatusUnauthorized, "the invite was revoked")
	case invite.Used >= invite.Uses:
		return server.Refuse(http.StatusUnauthorized, "the invite is used up")
	case !time.Now().Before(invite.ExpiresAt):
		return server.Refuse(http.StatusUnauthorized, "the invite has expired")
	}
	return nil
}

func (in invites) join(r *http.Request) (joined api.Joined, err error) {
	var asked api.Join
	if err := server.ReadJSON(r, &asked); err != nil {
		return joined, err
	}
	invite, err := in.srv.Store().Invite(r.Context(), hashToken(strings.TrimSpace(asked.Token)))
	if errors.Is(err, store.ErrNotFound) {
		return joined, server.Refuse(http.StatusUnauthorized, "there is no such invite")
	} else if err := cmp.Or(err, usable(invite)); err != nil {
		return joined, err
	}
	key := api.Key{TenantID: invite.TenantID, Role: api.RoleHook, Host: namePart(asked.Host), CreatedAt: time.Now().UTC()}
	if key.Person, err = server.ParsePerson(cmp.Or(invite.Person, asked.Person)); err != nil {
		return joined, err
	}
	key.Unconfirmed = invite.Person == ""
	if key.Person == "" || key.Host == "" {
		return joined, server.Refuse(http.StatusBadRequest, "a laptop joins with a person and a host")
	}
	if joined.Policy, err = in.versions.Bundle(r.Context(), invite.TenantID); err != nil {
		return joined, err
	}
	if !asked.DryRun {
		key, err = in.redeem(invite.ID, key)
	}
	joined.Key = key
	return joined, err
}

// redeem uses an invite once, and gives the key a name and a secret.
func (in invites) redeem(id string, key api.Key) (api.Key, error) {
	user, _, _ := strings.Cut(key.Person, "@")
	name := cmp.Or(namePart(user), "user") + "@" + key.Host
	name = name[:min(len(name), mostName)]
	key.Name, key.Secret = name, server.NewKey()
	var refusal error
	err := in.srv.Store().Write(key.TenantID, func(tx *store.Tx) error {
		invite, err := tx.Invite(id)
		if err != nil {
			return err
		}
		// Another laptop may have taken the last use since the invite was looked up.
		if refusal = usable(invite); refusal != nil {
			return nil
		}
		err = server.AddKey(tx, key)
		for n := 2; errors.Is(err, store.ErrConflict); n++ {
			key.Name = fmt.Sprintf("%s-%d", name, n)
			err = server.AddKey(tx, key)
		}
		if err != nil {
			return err
		}
		invite.Used++
		laptop := server.Caller{Key: key.Name, Person: key.Person}
		tx.Append(server.AdminRecord(laptop, "key.add", key.Name, "joined from %s with the invite %s", key.Host, id))
		return tx.UpdateInvite(invite)
	})
	return key, cmp.Or(err, refusal)
}

// mostName leaves room, in a key's name, for a number that tells two apart.
const mostName = 56

// namePart returns as much of a text as can stand in a key's name.
func namePart(text string) string {
	text = strings.Map(func(r rune) rune {
		if strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789._-", r) {
			return r
		}
		return '-'
	}, strings.ToLower(text))
	return strings.Trim(text[:min(len(text), mostName)], "._-")
}
