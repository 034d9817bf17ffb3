package hook

import (
	"context"
	"os"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/local/autostart"
	"github.com/vanzik/vanzik/internal/local/state"
)

// isMeantToRun tells a server in trouble from one that the user stopped, or never started.
// Stopping it does not lift a team's denials.
func isMeantToRun(dir state.Dir) bool {
	_, wanted := dir.Wanted()
	_, err := os.Stat(dir.Path(state.TeamPolicyFile))
	return wanted || err == nil || dir.ServerRuns()
}

// revive starts this machine's server again if it has gone, and finds it: it may have had to move.
func (in *invocation) revive(ctx context.Context, host agents.Host) error {
	if _, wanted := in.endpoint.Dir.Wanted(); !wanted {
		return nil
	}
	err := autostart.Revive(ctx, in.endpoint.Dir, host.Home, host.Env)
	if found, err := state.HookEndpoint(host.Home, state.Managed(), host.Getenv); err == nil {
		in.endpoint = found
	}
	return err
}

// keepReviving sees to it that a held call has a server to be answered on, until ctx ends.
func keepReviving(ctx context.Context, dir state.Dir, host agents.Host) {
	for tick := time.Tick(2 * time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			_ = autostart.Revive(ctx, dir, host.Home, host.Env) // The call is blocked if none comes back.
		}
	}
}
