// Package machine describes this machine to the agents' plugins.
package machine

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/vanzik/vanzik/agents"
)

// Host describes this machine, with the working directory as its Dir. Home
// is empty where the user has none.
func Host(getenv func(string) string) agents.Host {
	home, _ := os.UserHomeDir()
	dir, _ := os.Getwd()
	return agents.Host{
		OS: runtime.GOOS, Home: home, Dir: dir, Getenv: getenv,
		OnPath: func(program string) bool {
			_, err := exec.LookPath(program)
			return err == nil
		},
		Version: func(program string) string {
			ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
			defer cancel()
			cmd := exec.CommandContext(ctx, program, "--version")
			cmd.WaitDelay = time.Second
			out, _ := cmd.Output()
			return string(out)
		},
	}
}
