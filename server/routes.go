package server

import (
	"cmp"
	"context"
	_ "embed" // for the OpenAPI document
	"net/http"
	"strconv"
	"time"

	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/internal/policytext"
	"github.com/vanzik/vanzik/server/store"
)

//go:embed openapi.yaml
var openAPI []byte

// route is one operation under /v1. Its result is sent as JSON.
type route struct {
	method, path string
	role         api.Role
	handle       func(*http.Request, Caller) (any, error)
}

func (s *Server) routes() []route {
	return []route{
		{"POST", "check", keyless, s.postCheck},
		{"POST", "checks", keyless, s.postChecks},
		{"GET", "status/{id}", api.RoleHook, s.getStatus},
		{"POST", "withdraw/{id}", api.RoleHook, s.postWithdraw},
		{"POST", "diff/{id}", api.RoleHook, s.postDiff},
		{"POST", "fate/{id}", api.RoleHook, s.postFate},
		{"POST", "records", api.RoleHook, s.postRecords},
		{"GET", "tool-scope", keyless, s.getToolScope},

		{"GET", "approvals", Anyone, s.getApprovals},
		{"GET", "approvals/{id}", Anyone, s.getApproval},
		{"POST", "approve/{id}", api.RoleMember, s.postAnswer(api.OutcomeApproved)},
		{"POST", "deny/{id}", api.RoleMember, s.postAnswer(api.OutcomeDenied)},
		{"GET", "grants", Anyone, s.getGrants},
		{"DELETE", "grants/{id}", api.RoleMember, s.deleteGrant},

		{"GET", "audit", Anyone, s.getAudit},
		{"GET", "audit/verify", api.RoleViewer, s.getVerify},
		{"POST", "audit/prune", api.RoleAdmin, s.postPrune},
		{"GET", "stats", api.RoleViewer, s.getStats},
		{"GET", "sessions", api.RoleViewer, s.getSessions},
		{"GET", "policy", api.RoleViewer, s.getPolicy},

		{"GET", "identity", Anyone, getIdentity},
		{"GET", "keys", api.RoleAdmin, s.getKeys},
		{"POST", "keys", api.RoleAdmin, s.postKey},
		{"DELETE", "keys/{name}", api.RoleAdmin, s.deleteKey},
		{"GET", "tenants", api.RoleOperator, s.getTenants},
		{"POST", "tenants", api.RoleOperator, s.postTenant},
		{"PUT", "tenants/{id}", api.RoleOperator, s.putTenant},
		{"DELETE", "tenants/{id}", api.RoleOperator, s.deleteTenant},
	}
}

func (s *Server) addRoutes() {
	for _, each := range s.routes() {
		s.Handle(each.method, each.path, each.role, each.handle)
	}
	s.Route("GET", "openapi.yaml", api.RoleHook, func(w http.ResponseWriter, _ *http.Request, _ Caller) error {
		w.Header().Set("Content-Type", "application/yaml")
		_, _ = w.Write(openAPI) // Only a caller that has gone makes this fail.
		return nil
	})
	s.Mount(noRouteUnderV1, http.HandlerFunc(s.noRoute))
	s.Mount("GET /health", http.HandlerFunc(s.getHealth))
	s.Mount("GET /metrics", s.authorized(api.RoleAdmin, func(w http.ResponseWriter, r *http.Request, _ Caller) error {
		s.metrics.handler.ServeHTTP(w, r)
		return nil
	}))
}

func (s *Server) getHealth(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 5*time.Second)
	defer cancel()
	code, health := http.StatusOK, api.Health{Status: api.HealthOK, Version: s.opts.Version, PolicyStale: s.reloadPolicy(false).about.Error != ""}
	if err := s.store.Check(ctx); err != nil {
		code, health.Status = s.unavailable("cannot use the database", err).Code, api.HealthFailing
	}
	Reply(w, code, health)
}

func (s *Server) postCheck(r *http.Request, caller Caller) (any, error) {
	req, err := readCheck(r)
	if err != nil {
		return nil, err
	}
	// A check that has arrived is answered even during shutdown.
	return s.check(context.WithoutCancel(r.Context()), caller, req)
}

func (s *Server) postChecks(r *http.Request, caller Caller) (any, error) {
	var body api.Call
	if err := readJSON(r, &body, api.MaxCallBody); err != nil {
		return nil, err
	}
	decisions, err := s.checkCall(context.WithoutCancel(r.Context()), caller, body.Checks)
	return api.Decisions{Decisions: decisions}, err
}

func (s *Server) getStatus(r *http.Request, caller Caller) (any, error) {
	wait, err := WaitOf(r)
	if err != nil {
		return nil, err
	}
	return s.status(r.Context(), caller, r.PathValue("id"), wait)
}

// WaitOf returns how long a long poll may be held.
func WaitOf(r *http.Request) (time.Duration, error) {
	seconds, err := strconv.ParseFloat(cmp.Or(r.URL.Query().Get("wait"), "0"), 64)
	if err != nil || !(seconds >= 0) {
		return 0, refuse(http.StatusBadRequest, "wait must be a number of seconds, 0 or more")
	}
	return time.Duration(min(seconds, maxWait.Seconds()) * float64(time.Second)), nil
}

func (s *Server) postWithdraw(r *http.Request, caller Caller) (any, error) {
	id := r.PathValue("id")
	return api.Answered{ID: id, Status: api.OutcomeWithdrawn}, s.withdraw(caller, id)
}

func (s *Server) getApprovals(r *http.Request, caller Caller) (any, error) {
	if r.URL.Query().Get("resolved") != "true" {
		return s.pendingPage(r.Context(), caller, r.URL.Query())
	}
	approvals, err := s.store.Resolved(r.Context(), caller.Tenant)
	if err != nil {
		return nil, err
	}
	return s.visible(r.Context(), caller, approvals)
}

func (s *Server) getApproval(r *http.Request, caller Caller) (any, error) {
	id := r.PathValue("id")
	claim, err := s.store.Claim(r.Context(), caller.Tenant, id)
	if err != nil {
		return nil, missing(err, "approval", id)
	}
	seen, err := s.visible(r.Context(), caller, []api.Approval{claim.Approval})
	if err == nil && len(seen) == 0 {
		err = missing(store.ErrNotFound, "approval", id)
	}
	return claim.Approval, err
}

func (s *Server) postAnswer(outcome string) func(*http.Request, Caller) (any, error) {
	return func(r *http.Request, caller Caller) (any, error) {
		var answer api.Answer
		if err := ReadJSON(r, &answer); err != nil {
			return nil, err
		}
		id := r.PathValue("id")
		return api.Answered{ID: id, Status: outcome}, s.answer(caller, id, outcome, answer)
	}
}

func (s *Server) getToolScope(r *http.Request, caller Caller) (any, error) {
	policy, _, err := s.Policy(r.Context(), caller.Tenant)
	if err != nil {
		return nil, err
	}
	scope, _ := policy.ToolScope(r.URL.Query().Get("tool"))
	return api.ToolScope{Scope: scope}, nil
}

func (s *Server) getPolicy(r *http.Request, caller Caller) (any, error) {
	_, about, err := s.Policy(r.Context(), caller.Tenant)
	serversOwn := about.Source == s.opts.PolicyFile
	switch {
	case err != nil || caller.SeesSecrets(serversOwn):
	case serversOwn && caller.Tenant != api.LocalTenant:
		// The server's own policy can hold the operator's webhook addresses and secrets.
		about = api.Policy{Source: "the server's policy", LoadedAt: about.LoadedAt, Version: about.Version}
	default:
		about.Text, err = policytext.WithoutNotifications(about.Text)
	}
	return about, err
}
