// Package routes lets the dashboard of a server on the user's own machine
// restore snapshots. Its replies name files, and never hold their content.
package routes

import (
	"context"
	"errors"
	"net/http"

	"github.com/vanzik/vanzik/internal/enforce/undo/restore"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
)

// Mount adds the routes. Only a server that no other machine can reach may have them.
// They need its own admin key, as a named key may be somebody else's.
func Mount(s *server.Server, open func() *store.Store) {
	s.Route(http.MethodGet, "snapshots/{id}", api.RoleOperator, handler(open, false))
	s.Route(http.MethodPost, "snapshots/{id}/restore", api.RoleOperator, handler(open, true))
}

func handler(open func() *store.Store, apply bool) func(http.ResponseWriter, *http.Request, server.Caller) error {
	return func(w http.ResponseWriter, r *http.Request, _ server.Caller) error {
		// A closed page must not stop a restore half way.
		report, err := run(context.WithoutCancel(r.Context()), open(), r.PathValue("id"), apply)
		switch {
		case errors.Is(err, store.ErrNotFound):
			return &api.Error{Code: http.StatusNotFound, Message: err.Error()}
		case err != nil:
			return &api.Error{Code: http.StatusConflict, Message: err.Error()}
		}
		server.Reply(w, http.StatusOK, report)
		return nil
	}
}

func run(ctx context.Context, snapshots *store.Store, id string, apply bool) (restore.Report, error) {
	snapshot, err := snapshots.Load(id)
	if err != nil {
		return restore.Report{}, err
	}
	plan, err := restore.New(ctx, snapshots, snapshot, nil)
	if err != nil {
		return restore.Report{}, err
	}
	defer plan.Close()
	report := plan.Report()
	if apply && !plan.Empty() {
		report.Replaced, err = plan.Apply(ctx)
	}
	return report, err
}
