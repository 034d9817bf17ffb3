package cli

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"
)

// stalePlanError says that nothing was written, because someone else changed a file after it was planned for.
type stalePlanError struct{ error }

func (e stalePlanError) Unwrap() error { return e.error }

// maxPlans bounds the attempts. One fails only where another writer has succeeded.
const maxPlans = 100

// replanning makes each command below cmd start again, on the fresh files, when its plan turns out stale.
func replanning(cmd *cobra.Command) {
	for _, below := range cmd.Commands() {
		replanning(below)
	}
	run := cmd.RunE
	if run == nil {
		return
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for attempt := 1; ; attempt++ {
			err := run(cmd, args)
			_, stale := errors.AsType[stalePlanError](err)
			if !stale || attempt == maxPlans || cmd.Context().Err() != nil {
				return err
			}
			// Writers that wait for different times do not meet again.
			time.Sleep(rand.N(time.Duration(min(attempt, 10)) * 20 * time.Millisecond)) //nolint:gosec // It only spreads the retries.
		}
	}
}
