package server

import (
	"context"
	"errors"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

const stalePolicy = "the policy file is broken; the last good policy stays in force"

// watchPolicy follows the policy while no check comes, and keeps its last good copy, until ctx ends.
func (s *Server) watchPolicy(ctx context.Context) {
	failing := false
	every(ctx, tick, func() {
		s.reloadPolicy(true)
		s.file.mu.Lock()
		err := s.file.keep()
		s.file.mu.Unlock()
		if err != nil && !failing {
			s.log.Warn("cannot keep a copy of the policy", "error", err)
		}
		failing = err != nil
	})
}

// reloadPolicy returns the server's own policy, or the last good one if the file is broken.
func (s *Server) reloadPolicy(thorough bool) *loaded {
	f := &s.file
	if last := f.current.Load(); !f.changed(last, thorough) || !f.settle(last) {
		return f.current.Load()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	last := f.current.Load()
	if !f.changed(last, thorough) {
		return last
	}
	next, err := f.read(last)
	if errors.Is(err, errSaving) {
		return last
	} else if err != nil {
		next.about.Error = err.Error()
	}
	f.current.Store(next)
	_ = f.keep() // [Server.watchPolicy] tries again, and reports it.
	if next.about == last.about {
		return next
	}
	if err != nil {
		s.log.Error(stalePolicy, "error", err)
	} else {
		s.log.Info("reloaded the policy", "file", f.path)
	}
	s.store.Publish(store.Event{Kind: store.PolicyChanged})
	return next
}

// Policy returns the policy that decides a tenant's checks.
func (s *Server) Policy(ctx context.Context, tenant string) (*engine.Policy, api.Policy, error) {
	l, err := s.tenantPolicy(ctx, tenant)
	if err != nil {
		return nil, api.Policy{}, err
	} else if l == nil {
		l = s.reloadPolicy(false)
	}
	if team, _ := s.teamPolicies(); team != nil {
		return l.policy.Under(team.Policy), l.about, nil
	}
	return l.policy, l.about, nil
}

// tenantPolicy returns nil for a tenant that follows the server's policy.
func (s *Server) tenantPolicy(ctx context.Context, id string) (*loaded, error) {
	if id == api.LocalTenant {
		return nil, nil
	}
	return cached(&s.known.Load().tenants, &s.lastKnown.tenants, id, func() (*loaded, error) {
		tenant, err := s.store.Tenant(ctx, id)
		if err != nil || tenant.Policy == "" {
			return nil, missing(err, "tenant", id)
		}
		about := api.Policy{Source: "tenant " + id, Text: tenant.Policy, Version: api.VersionOf(tenant.Policy), LoadedAt: time.Now().UTC()}
		policy, err := engine.Load(about.Source, []byte(tenant.Policy))
		return &loaded{policy: policy, about: about}, err
	})
}
