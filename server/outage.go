package server

import (
	"cmp"
	"net/http"
	"path"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// answerFromMemory answers a hook whose key or tenant cannot be looked up. A
// caller may let a call through when there is no verdict, so the policy that
// was last seen still denies. The key may have been revoked since, so this
// allows and writes nothing.
func (s *Server) answerFromMemory(r *http.Request, cause error) (any, error) {
	policy := s.rememberedPolicy(r)
	if policy == nil {
		return nil, cause
	}
	deny := func(checks ...engine.Request) ([]engine.Decision, error) {
		if err := validateAll(checks); err != nil {
			return nil, err
		}
		parts := make(toolCall, len(checks))
		for i, req := range checks {
			parts[i] = s.judge(Caller{}, policy, req, &history{})
		}
		return s.unaudited(parts, cause)
	}
	switch path.Base(r.URL.Path) {
	case "check":
		req, err := readCheck(r)
		if err != nil {
			return nil, err
		}
		return only(deny(req))
	case "checks":
		var body api.Call
		if err := readJSON(r, &body, api.MaxCallBody); err != nil {
			return nil, err
		}
		decisions, err := deny(body.Checks...)
		return api.Decisions{Decisions: decisions}, err
	case "tool-scope":
		scope, _ := policy.ToolScope(r.URL.Query().Get("tool"))
		return api.ToolScope{Scope: scope}, nil
	}
	return nil, cause
}

// rememberedPolicy returns the policy that last applied to a request's key and tenant, or nil.
func (s *Server) rememberedPolicy(r *http.Request) *engine.Policy {
	tenant := cmp.Or(r.PathValue("tenant"), api.LocalTenant)
	if !s.keyless(r) {
		caller, known := load[Caller](&s.lastKnown.keys, hashKey(bearer(r)))
		mayAct := caller.Tenant == tenant || caller.Role == api.RoleOperator
		if !known || !mayAct {
			return nil
		}
	}
	own, known := load[*loaded](&s.lastKnown.tenants, tenant)
	if !known && tenant != api.LocalTenant {
		return nil
	}
	return cmp.Or(own, s.reloadPolicy(false)).policy
}
