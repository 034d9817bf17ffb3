package server

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// ParsePerson returns a person as keys and records have it: in lower case,
// since identity providers and people differ on the case of an address.
func ParsePerson(text string) (string, error) {
	person := strings.ToLower(strings.TrimSpace(text))
	unprintable := strings.ContainsFunc(person, func(r rune) bool { return !unicode.IsPrint(r) })
	if len(person) > maxName || unprintable {
		return "", refuse(http.StatusBadRequest, "a person must be at most %d bytes of printable text, such as an email address", maxName)
	}
	return person, nil
}

// ParseLifetime returns the end of something that lasts from now for a time such as "90d".
func ParseLifetime(text string) (time.Time, error) {
	lasts, err := api.ParseDuration(text)
	if err != nil || lasts <= 0 {
		return time.Time{}, refuse(http.StatusBadRequest, "for must be a duration such as 90d, 12h or 30m, not %q", clip(text, maxName))
	}
	return time.Now().UTC().Add(lasts).Truncate(time.Microsecond), nil
}

// AddKey stores a key whose Secret is set. It returns [store.ErrConflict] if the name is taken.
func AddKey(tx *store.Tx, key api.Key) error { return tx.AddKey(key, hashKey(key.Secret)) }

func (s *Server) getKeys(r *http.Request, caller Caller) (any, error) {
	return s.store.Keys(r.Context(), caller.Tenant)
}

// keyOf makes the key that a request asks for.
func keyOf(r *http.Request, tenant string) (key api.Key, err error) {
	var asked api.NewKey
	if err := ReadJSON(r, &asked); err != nil {
		return key, err
	}
	key = api.Key{Name: asked.Name, TenantID: tenant, Role: cmp.Or(asked.Role, api.RoleHook), CreatedAt: time.Now().UTC(), Secret: NewKey()}
	if asked.For != "" {
		if key.ExpiresAt, err = ParseLifetime(asked.For); err != nil {
			return key, err
		}
	}
	if key.Person, err = ParsePerson(asked.Person); err != nil {
		return key, err
	}
	switch {
	case !slices.Contains([]api.Role{api.RoleHook, api.RoleViewer, api.RoleApprover, api.RoleAdmin}, key.Role):
		return key, refuse(http.StatusBadRequest, "a key's role must be hook, viewer, approver or admin")
	case key.Name == string(api.RoleHook) || key.Name == string(api.RoleAdmin):
		return key, refuse(http.StatusConflict, "%q is the name of one of the server's own keys: choose another", key.Name)
	}
	return key, checkName("a key's name", key.Name)
}

func (s *Server) postKey(r *http.Request, caller Caller) (any, error) {
	key, err := keyOf(r, caller.Tenant)
	if err != nil {
		return nil, err
	}
	about := key.Name
	if key.Person != "" {
		about += " for " + key.Person
	}
	if !key.ExpiresAt.IsZero() {
		about += ", valid until " + key.ExpiresAt.Format(time.RFC3339)
	}
	err = s.store.Write(caller.Tenant, func(tx *store.Tx) error {
		if err := AddKey(tx, key); err != nil {
			return err
		}
		tx.Append(AdminRecord(caller, "key.add", key.Name, "made the %s key %s", key.Role, about))
		return nil
	})
	if errors.Is(err, store.ErrConflict) {
		return nil, refuse(http.StatusConflict, "a key has or had the name %q: choose another, so that the audit log stays unambiguous", key.Name)
	}
	return key, s.logged(err, caller, "made a key", "tenant", key.TenantID, "key", key.Name, "role", key.Role)
}

func (s *Server) deleteKey(r *http.Request, caller Caller) (any, error) {
	name := r.PathValue("name")
	var key api.Key
	err := s.store.Write(caller.Tenant, func(tx *store.Tx) (err error) {
		if key, err = tx.Key(name); err != nil || !key.RevokedAt.IsZero() {
			return err
		}
		key.RevokedAt = tx.Now
		tx.Append(AdminRecord(caller, "key.revoke", name, "revoked the key %s", name))
		return tx.RevokeKey(name)
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil, refuse(http.StatusNotFound, "tenant %q has no key %q", caller.Tenant, clip(name, maxName))
	}
	return key, s.logged(err, caller, "revoked a key", "tenant", caller.Tenant, "key", name)
}

// SignIn returns the caller that a person is for a time, once an identity
// provider has vouched for them. Tokens can then be issued to it.
func (s *Server) SignIn(tenant, person string, role api.Role, lasts time.Duration) (Caller, error) {
	caller := Caller{Tenant: tenant, Role: role, Person: person, keyHash: hashKey(NewKey()), expires: time.Now().Add(lasts)}
	if person == "" {
		return Caller{}, refuse(http.StatusBadRequest, "a sign-in needs a person")
	}
	err := s.store.Write(tenant, func(tx *store.Tx) error {
		tx.Append(AdminRecord(caller, "sign-in", person, "signed in as %s", role))
		return tx.AddSignIn(caller.keyHash, person, role, caller.expires)
	})
	return caller, missing(err, "tenant", tenant)
}
