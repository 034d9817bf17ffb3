package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// Caller is who made a request.
type Caller struct {
	// Tenant is the one that the request is for.
	Tenant string
	// Key is the name of the caller's key. It is empty for the server's own keys.
	Key  string
	Role api.Role
	// Person is whom the key belongs to, or who signed in. It may be empty.
	Person string

	keyHash string
	expires time.Time
	revoked bool
}

// Name returns the caller as the audit log names it.
func (c Caller) Name() string {
	if c.Role == api.RoleHook {
		return cmp.Or(c.Key, string(api.RoleHook))
	}
	return cmp.Or(c.Key, c.Person, string(api.RoleAdmin))
}

// NewKey returns a new secret key.
func NewKey() string { return "vzk_" + rand.Text() + rand.Text()[:14] }

// hashKey returns what is stored of a key. Keys are random, so it needs no salt.
func hashKey(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:])
}

// directory remembers the keys, tenants and trials that were looked up. A change to
// any of them, on any replica, replaces it with an empty one.
type directory struct {
	keys, tenants, trials sync.Map
	// refused has, for each key that has ended, when its use was last audited.
	refused sync.Map
}

func load[T any](m *sync.Map, key string) (T, bool) {
	stored, _ := m.Load(key)
	value, ok := stored.(T)
	return value, ok
}

// cached looks in m before it calls find, and keeps find's last answer in last.
func cached[T any](m, last *sync.Map, key string, find func() (T, error)) (T, error) {
	if value, ok := load[T](m, key); ok {
		return value, nil
	}
	value, err := find()
	if err == nil {
		m.Store(key, value)
		last.Store(key, value)
	} else if isRefusal(err) || errors.Is(err, store.ErrNotFound) {
		last.Delete(key)
	}
	return value, err
}

// keyless is the role of a route that a local caller may use without a key.
const keyless api.Role = ""

// keyless reports whether a check may go without a key, and does.
func (s *Server) keyless(r *http.Request) bool {
	return s.opts.Local && r.Header.Get("Authorization") == ""
}

// bearer returns the key that a request carries, or "".
func bearer(r *http.Request) string {
	if scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(key)
	}
	return ""
}

// Authorize returns who made a request, if they may act in that role for the
// tenant that the request's path names.
func (s *Server) Authorize(r *http.Request, role api.Role) (Caller, error) {
	ctx, tenant := context.WithoutCancel(r.Context()), cmp.Or(r.PathValue("tenant"), api.LocalTenant)
	caller := Caller{Tenant: tenant, Role: api.RoleHook}
	if role != keyless || !s.keyless(r) {
		key := bearer(r)
		if key == "" {
			return Caller{}, refuse(http.StatusUnauthorized, "this route needs a key, sent as Authorization: Bearer KEY")
		}
		var err error
		if caller, err = s.identify(ctx, key); err != nil {
			return Caller{}, err
		}
	}
	if _, err := s.tenantPolicy(ctx, tenant); err != nil {
		return Caller{}, err
	}
	if caller.Role != api.RoleOperator {
		if caller.Tenant != tenant && role != api.RoleOperator {
			return Caller{}, refuse(http.StatusForbidden, "this key is for tenant %q", caller.Tenant)
		}
		if err := permit(caller, role); err != nil {
			return Caller{}, err
		}
	}
	caller.Tenant = tenant
	return caller, nil
}

// Identify returns whose key a request carries, in the key's own tenant. It
// grants nothing: that is for [Server.Authorize].
func (s *Server) Identify(r *http.Request) (Caller, error) {
	return s.identify(r.Context(), bearer(r))
}

func (s *Server) identify(ctx context.Context, key string) (Caller, error) {
	caller, err := s.keyOwner(ctx, hashKey(key))
	if errors.Is(err, store.ErrNotFound) {
		var hash string
		if hash, err = s.store.Token(ctx, hashKey(PurposeBearer+" "+key)); err == nil {
			caller, err = s.keyOwner(ctx, hash)
		}
	}
	return caller, wrongKey(err)
}

func wrongKey(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return refuse(http.StatusUnauthorized, "the key is wrong, revoked or expired")
	}
	return err
}

// keyOwner compares hashes, so that its timing tells nothing of a key.
func (s *Server) keyOwner(ctx context.Context, hash string) (Caller, error) {
	caller, err := cached(&s.known.Load().keys, &s.lastKnown.keys, hash, func() (Caller, error) {
		switch hash {
		case hashKey(s.opts.HookKey):
			return Caller{Tenant: api.LocalTenant, Role: api.RoleHook, keyHash: hash}, nil
		case hashKey(s.opts.AdminKey):
			return Caller{Tenant: api.LocalTenant, Role: api.RoleOperator, keyHash: hash}, nil
		}
		key, err := s.store.Holder(ctx, hash)
		return Caller{
			Tenant: key.TenantID, Key: key.Name, Role: key.Role, Person: key.Person,
			keyHash: hash, expires: key.ExpiresAt, revoked: !key.RevokedAt.IsZero(),
		}, err
	})
	if err != nil {
		return Caller{}, err
	}
	if err := s.refuseEnded(caller); err != nil {
		s.lastKnown.keys.Delete(hash)
		return Caller{}, err
	}
	return caller, nil
}

// The purposes of tokens.
const (
	// PurposeBearer is that of a token that is accepted in place of its key.
	PurposeBearer = "bearer"
	// PurposeSignIn is that of a token that the dashboard trades, once, for one of PurposeBearer.
	PurposeSignIn = "sign-in"
)

// IssueToken returns a token that stands for the caller's key, on every replica
// that knows the key, until ttl has passed or the key is revoked.
func (s *Server) IssueToken(caller Caller, purpose string, ttl time.Duration) (string, error) {
	token := NewKey()
	return token, s.store.AddToken(hashKey(purpose+" "+token), caller.keyHash, time.Now().Add(ttl))
}

// RedeemToken ends a token, and returns whom it was issued to, in their key's own tenant.
func (s *Server) RedeemToken(ctx context.Context, purpose, token string) (caller Caller, err error) {
	hash, err := s.store.TakeToken(hashKey(purpose + " " + token))
	if err == nil {
		caller, err = s.keyOwner(ctx, hash)
	}
	return caller, wrongKey(err)
}
