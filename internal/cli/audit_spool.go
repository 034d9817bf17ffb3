package cli

import (
	"context"

	"github.com/vanzik/vanzik/internal/enforce/hook"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
)

// unaudited returns the calls that hooks decided alone, if no server runs here
// to take them. One that runs gets them now, so that its log is whole.
func (a *app) unaudited(ctx context.Context) []api.Record {
	endpoint, err := a.endpoint()
	if err != nil || endpoint.Config.Remote || a.getenv("VANZIK_URL") != "" {
		return nil
	}
	if endpoint.Dir.ServerRuns() {
		_ = hook.HandOver(ctx, endpoint.Dir, client.New(endpoint)) // The server tries again by itself.
		return nil
	}
	records := hook.Spooled(endpoint.Dir)
	if len(records) > 0 {
		a.say("No server is running, so these are only the calls that hooks decided alone. `vanzik server start` adds them to its log.")
	}
	return records
}
