package confine

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

const (
	// gracePeriod is how long an agent has to end once it is asked to.
	gracePeriod = 10 * time.Second
	// answerTimeout is how long an agent has to answer a question about its settings.
	answerTimeout = time.Minute
)

// catchSignals keeps this process alive to clean up, however often it is interrupted.
func catchSignals() (signals chan os.Signal, stop func()) {
	signals = make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	return signals, func() { signal.Stop(signals) }
}

// supervise runs a command, passes signals on to it, and returns its status as a shell would.
func supervise(cmd *exec.Cmd, signals <-chan os.Signal) (int, error) {
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	var interrupted syscall.Signal
	var overdue <-chan time.Time
	for {
		select {
		case s := <-signals:
			_ = cmd.Process.Signal(s) // It may have ended. On Windows the console has told it.
			if overdue == nil {
				interrupted, _ = s.(syscall.Signal)
				overdue = time.After(gracePeriod)
			}
		case <-overdue:
			_ = cmd.Process.Kill()
		case err := <-done:
			if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
				return 0, err
			}
			if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() && interrupted == 0 {
				interrupted = status.Signal()
			}
			// An agent may exit 0 when it is interrupted, but its work is not done.
			if interrupted != 0 {
				return 128 + int(interrupted), nil
			}
			return cmd.ProcessState.ExitCode(), nil
		}
	}
}

// converser returns [agents.ConfinedRun.Converse] for a program.
func converser(program string) func(context.Context, []string, string, func([]byte) bool) ([]byte, error) {
	return func(ctx context.Context, args []string, input string, wanted func([]byte) bool) ([]byte, error) {
		ctx, cancel := context.WithTimeout(ctx, answerTimeout)
		defer cancel()
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Stderr, cmd.WaitDelay = &stderr, gracePeriod
		in, inErr := cmd.StdinPipe()
		out, outErr := cmd.StdoutPipe()
		if err := errors.Join(inErr, outErr); err != nil {
			return nil, err
		}
		// The end of its input is the request to stop, so that stays open until the answer.
		cmd.Cancel = func() error { return errors.Join(in.Close(), out.Close()) }
		if err := cmd.Start(); err != nil {
			return nil, err
		}
		_, _ = io.WriteString(in, input) // If it has ended, its messages say why.
		var answer []byte
		var err error
		for lines := bufio.NewReader(out); err == nil && !wanted(answer); {
			answer, err = lines.ReadBytes('\n')
		}
		cause := ctx.Err()
		cancel()
		_ = cmd.Wait()
		if err != nil {
			return nil, errors.Join(cause, fmt.Errorf("it gave no answer: %s", strings.TrimSpace(stderr.String())))
		}
		return answer, nil
	}
}
