package dashboard

import (
	"net/http"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
)

// OwnRules are the rules of the person whose machine a local server runs on.
// The errors of its methods are for that person to read.
type OwnRules interface {
	// Propose returns the exceptions that would end a hold, and a function that adds exactly those.
	Propose(req engine.Request) (proposal api.Proposal, add func() error, err error)
	Exceptions() ([]api.Exception, error)
	Remove(id string) error
	// PausedUntil is zero while holds are not paused.
	PausedUntil() (time.Time, error)
	Resume() error
}

// MountOwnRules lets the local tenant's admin add and remove exceptions, and end
// a pause. A server that others share must not offer that.
func MountOwnRules(srv *server.Server, rules OwnRules) {
	route := func(method, path string, handle func(*http.Request) (any, error)) {
		srv.Handle(method, path, api.RoleAdmin, func(r *http.Request, caller server.Caller) (any, error) {
			if caller.Tenant != api.LocalTenant {
				return nil, &api.Error{Code: http.StatusNotFound, Message: "only the local tenant has exceptions and a pause"}
			}
			return handle(r)
		})
	}
	route("GET", "exceptions", func(*http.Request) (any, error) {
		exceptions, err := rules.Exceptions()
		return exceptions, conflict(err)
	})
	route("POST", "exceptions", func(r *http.Request) (any, error) { return postException(r, rules) })
	route("DELETE", "exceptions/{id}", func(r *http.Request) (any, error) {
		return struct{}{}, conflict(rules.Remove(r.PathValue("id")))
	})
	route("GET", "pause", func(*http.Request) (any, error) {
		until, err := rules.PausedUntil()
		return api.Pause{Until: until}, conflict(err)
	})
	route("DELETE", "pause", func(*http.Request) (any, error) { return api.Pause{}, conflict(rules.Resume()) })
}

// postException proposes, and adds only a proposal that the caller has seen.
func postException(r *http.Request, rules OwnRules) (any, error) {
	var body api.ExceptionRequest
	if err := server.ReadJSON(r, &body); err != nil {
		return nil, err
	}
	proposal, add, err := rules.Propose(body.Request)
	switch {
	case err != nil || body.Proposal == "":
		return proposal, conflict(err)
	case body.Proposal != proposal.ID:
		return nil, &api.Error{Code: http.StatusConflict, Message: "the rules have changed since that exception was shown; nothing was written"}
	}
	return proposal, conflict(add())
}

// conflict keeps an error of the rules from being reported as the database's.
func conflict(err error) error {
	if err == nil {
		return nil
	}
	return &api.Error{Code: http.StatusConflict, Message: err.Error()}
}
