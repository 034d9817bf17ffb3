package server

import (
	"cmp"
	"errors"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

var namePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._@+-]{0,63}$`) })

func checkName(what, name string) error {
	if !namePattern().MatchString(name) {
		return refuse(http.StatusBadRequest, "%s must be 1 to 64 letters, digits or . _ @ + -, and start with a letter or digit", what)
	}
	return nil
}

func (s *Server) getTenants(r *http.Request, _ Caller) (any, error) {
	return s.store.Tenants(r.Context())
}

// tenantOf reads a tenant from a request's body, and makes sure that its policy loads.
func tenantOf(r *http.Request) (t api.Tenant, err error) {
	if err := ReadJSON(r, &t); err != nil || t.Policy == "" {
		return t, err
	}
	if _, err := engine.Load("policy", []byte(t.Policy)); err != nil {
		return t, refuse(http.StatusBadRequest, "%v", err)
	}
	return t, nil
}

func (s *Server) postTenant(r *http.Request, caller Caller) (any, error) {
	t, err := tenantOf(r)
	if err := cmp.Or(err, checkName("a tenant's id", t.ID)); err != nil {
		return nil, err
	}
	t.CreatedAt = time.Now().UTC()
	err = s.store.Write(api.LocalTenant, func(tx *store.Tx) error {
		if err := tx.AddTenant(t); err != nil {
			return err
		}
		tx.Append(AdminRecord(caller, "tenant.add", t.ID, "added the tenant %s", t.ID))
		return nil
	})
	if errors.Is(err, store.ErrConflict) {
		return nil, refuse(http.StatusConflict, "tenant %q exists already", t.ID)
	} else if err == nil {
		err = s.setTenantPolicy(caller, t.ID, t.Policy) // It begins the history.
	}
	return t, s.logged(err, caller, "added a tenant", "tenant", t.ID)
}

func (s *Server) putTenant(r *http.Request, caller Caller) (any, error) {
	id := r.PathValue("id")
	t, err := tenantOf(r)
	if err != nil {
		return nil, err
	} else if id == api.LocalTenant {
		return nil, refuse(http.StatusConflict, "the local tenant's policy is the server's file, %s", s.opts.PolicyFile)
	}
	if err := s.logged(s.setTenantPolicy(caller, id, t.Policy), caller, "set a tenant's policy", "tenant", id); err != nil {
		return nil, err
	}
	return s.store.Tenant(r.Context(), id)
}

func (s *Server) deleteTenant(r *http.Request, caller Caller) (any, error) {
	id := r.PathValue("id")
	if id == api.LocalTenant {
		return nil, refuse(http.StatusConflict, "the local tenant cannot be removed")
	}
	err := missing(s.store.RemoveTenant(r.Context(), id), "tenant", id)
	if err == nil { // Its own log went with it.
		err = s.store.Write(api.LocalTenant, func(tx *store.Tx) error {
			tx.Append(AdminRecord(caller, "tenant.remove", id, "removed the tenant %s, with its keys and its log", id))
			return nil
		})
	}
	return api.Tenant{ID: id}, s.logged(err, caller, "removed a tenant", "tenant", id)
}

// logged notes a change of access in the server's log, unless it failed.
func (s *Server) logged(err error, caller Caller, what string, args ...any) error {
	if err == nil {
		s.log.Info(what, append(args, "by", caller.Name())...)
	}
	return err
}
