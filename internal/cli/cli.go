// Package cli is the vanzik command: one small file for each subcommand. It
// parses flags and prints, and leaves the work to the other areas of internal.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/term"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// exitStatus ends a command with that status and no further message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a mistake in the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the process's command line and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// Only the first signal asks nicely.
	context.AfterFunc(ctx, stop)
	return run(ctx, &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv}, os.Args[1:])
}

// Commands returns the tree of commands, for the manuals and for tests of the docs.
func Commands() *cobra.Command { return newRoot(&app{getenv: os.Getenv}) }

func run(ctx context.Context, a *app, args []string) int {
	// Building every command would add a tenth to the time of a hook that the relay did not answer.
	root := &cobra.Command{Use: "vanzik", SilenceErrors: true, SilenceUsage: true}
	if len(args) > 1 && args[0] == "hook" {
		root.AddCommand(newHookCmd(a))
	} else {
		root = newRoot(a)
		replanning(root)
	}
	root.SetArgs(args)
	// Cobra rejects unknown commands, flags and arguments before any command starts.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if _, ok := errors.AsType[usageError](err); ok || !started {
		printError(a.stderr, hint.Wrap(explainArgCount(cmd, err), "see `%s --help`", cmd.CommandPath()))
		return exitUsage
	}
	printError(a.stderr, err)
	return exitFailure
}

// explainArgCount replaces Cobra's "accepts 2 arg(s), received 1", which does not say what they are.
func explainArgCount(cmd *cobra.Command, err error) error {
	if !strings.Contains(err.Error(), " arg(s), ") {
		return err
	}
	usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
	err = fmt.Errorf("wrong number of arguments (%d) for `%s`", cmd.Flags().NArg(), usage)
	if example, _, _ := strings.Cut(cmd.Example, "\n"); example != "" {
		return hint.Wrap(err, "for example: %s", strings.TrimSpace(example))
	}
	return err
}

func printError(w io.Writer, err error) {
	fmt.Fprintf(w, "vanzik: %s\n", term.Text(err.Error()))
	for _, text := range slices.Compact(hint.All(err)) {
		fmt.Fprintf(w, "hint: %s\n", term.Text(text))
	}
}
