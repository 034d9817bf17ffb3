// Package canary proves that a stored hook command really blocks, by running it
// as its agent would with a call that the policy denies.
package canary

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/server/api"
)

// Command is the call that is sent. It is never run, and would be harmless.
const Command = api.TestCommand

// patience is longer than the hook waits for a server, and shorter than it waits for a person.
const patience = 15 * time.Second

// ErrAllowed means that the hook worked, but the policy does not deny [Command].
var ErrAllowed = errors.New("the test call `" + Command + "` was not denied")

// Send runs a handler from an agent's settings, and returns nil if the policy
// blocked the call.
func Send(ctx context.Context, agent agents.Agent, host agents.Host, handler []byte) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	argv, payload := agent.Canary(host, handler, Command)
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = host.Dir, bytes.NewReader(payload), &stdout, &stderr
	cmd.WaitDelay = time.Second
	err := cmd.Run()

	said := strings.TrimSpace(cmp.Or(stderr.String(), firstMessage(gjson.ParseBytes(stdout.Bytes()))))
	switch {
	case ctx.Err() != nil:
		return hint.Wrap(ErrAllowed, "the hook did not answer; the policy may hold the call for approval")
	case strings.Contains(said, "deny:hook:fail_closed") || strings.HasPrefix(said, "Vanzik did not check"):
		return errors.New(said)
	case strings.HasPrefix(said, "Vanzik blocked"):
		// The shell, or an ending such as `|| exit 0`, can change the status.
		if got, want := cmd.ProcessState.ExitCode(), agent.Reply(agents.Payload{}, agents.Outcome{Block: true}).Exit; got != want {
			return fmt.Errorf("the stored command denied the test call but exited with status %d, and %s blocks only on %d", got, agent.Info().Name, want)
		}
		return nil
	case err != nil || said != "":
		return fmt.Errorf("the stored command failed: %s", cmp.Or(said, fmt.Sprint(err)))
	}
	return hint.Wrap(ErrAllowed, "see why with `vanzik explain --agent %s shell '%s'`", agent.Info().ID, Command)
}

// firstMessage returns the first text of Vanzik's in a reply of any agent's format.
func firstMessage(reply gjson.Result) (message string) {
	if !reply.IsObject() {
		if strings.HasPrefix(reply.Str, "Vanzik ") {
			return reply.Str
		}
		return ""
	}
	reply.ForEach(func(_, value gjson.Result) bool {
		message = firstMessage(value)
		return message == ""
	})
	return message
}
