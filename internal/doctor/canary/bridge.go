package canary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/vanzik/vanzik/agents"
)

// Try is [Send], and then does the same through the script that runs the hooks
// in file, if the agent has one. An agent skips a broken script in silence, so
// only running it shows that it works.
func Try(ctx context.Context, agent agents.Agent, host agents.Host, file string, handler []byte, hookCommand string) error {
	if err := Send(ctx, agent, host, handler); err != nil {
		return err
	}
	bridged, ok := agent.(agents.Bridged)
	if !ok {
		return nil
	}
	bridge := bridged.Bridge(file)
	for _, trial := range bridge.Trials(host, hookCommand, Command) {
		said, tried := strings.CutPrefix(run(ctx, host, trial), agents.BridgeTried)
		if !tried {
			continue
		}
		if strings.HasPrefix(said, "Vanzik blocked") {
			return nil
		}
		firstLine, _, _ := strings.Cut(strings.TrimSpace(said), "\n")
		return fmt.Errorf("the plugin %s did not block the test call: %s", bridge.Path, cmp.Or(firstLine, "it raised no objection"))
	}
	if data, _ := os.ReadFile(bridge.Path); !bridge.Is(data) {
		return errors.New("the plugin " + bridge.Path + " has changed, and nothing on your PATH can run it to find out whether it works")
	}
	return nil
}

// run returns a trial's output, which is empty if its runtime is not installed.
func run(ctx context.Context, host agents.Host, trial agents.Trial) string {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, trial.Argv[0], trial.Argv[1:]...)
	// A runtime loads its own settings from where it starts, and a project's could run code.
	cmd.Dir = host.Home
	cmd.Env = append(cmd.Environ(), trial.Env...)
	cmd.WaitDelay = time.Second
	out, _ := cmd.Output() // Only what it printed counts.
	return string(out)
}
