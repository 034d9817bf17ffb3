package setup

import (
	"context"
	"fmt"

	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/local/teamlink"
)

const sendFirst = "To send them first, stay in the team and run `vanzik server start`: they go up as soon as `vanzik doctor` finds the team's server."

// unsentRecords looks at what the team that is being left still lacks. The function
// that it returns words that, or returns "" if all has been sent by then.
func unsentRecords(ctx context.Context, dir state.Dir, team state.Team) func() string {
	ctx, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	backlog, err := teamlink.ReadBacklog(ctx, dir)
	return func() string {
		switch n := backlog.Unsent(); {
		case err != nil:
			return "This machine's server does not answer, so it may have records that " + team.URL + " lacks."
		case n > 0:
			return fmt.Sprintf("The team's server at %s lacks %d of this machine's records.", team.URL, n)
		}
		return ""
	}
}
