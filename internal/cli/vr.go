package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/tracing/trace"
	"github.com/vanzik/vanzik/internal/tracing/vr"
)

func newVRCmd(a *app) *cobra.Command {
	cmd := parentCmd("vr", "Read a repository, leaving a trace of what was read",
		newVRReadCmd(a), newVRGrepCmd(a), newVRListCmd(a), newVROutlineCmd(a), newVRLogCmd(a), newVRDiffCmd(a), newVRNoteCmd(a),
		&cobra.Command{
			Use:   "doc",
			Short: "Print a one-screen guide for a model",
			Args:  cobra.NoArgs,
			RunE: func(*cobra.Command, []string) error {
				_, err := io.WriteString(a.stdout, vr.Guide)
				return err
			},
		})
	// Notes and patterns often start with a dash.
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return hint.Wrap(err, "if that is text and not a flag, put it last, after --")
	})
	cmd.Long = `Read a git or jj repository, or a plain folder. Each step is added to the trace
at $VR_LOG, or else to the repository's own under ~/.vanzik/traces. Files outside
the repository, and those that the policy keeps from coding agents, are refused.`
	cmd.Example = `  vanzik vr doc
  VR_LOG=~/audit.jsonl vanzik vr read src/auth.go:40-80`
	return cmd
}

// readerStep makes cmd take one step of reading, and print its result.
func (a *app) readerStep(cmd *cobra.Command, step func(ctx context.Context, r *vr.Reader, args []string) (vr.Result, error)) *cobra.Command {
	var o vr.Options
	var asJSON bool
	cmd.Flags().StringVar(&o.Rev, "rev", "", "a git `revision` or jj revset (default: the working copy)")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if o.Dir, err = os.Getwd(); err != nil {
			return err
		}
		// Reading works without a home folder, by the starter policy.
		o.Home, _ = os.UserHomeDir()
		o.State, _ = a.stateDir()
		o.Getenv = a.getenv
		r, err := vr.Open(cmd.Context(), o)
		if err != nil {
			return err
		}
		defer r.Close()
		result, err := step(cmd.Context(), r, args)
		if err != nil {
			return err
		}
		if asJSON {
			err = a.printJSON(result)
		} else {
			_, err = io.WriteString(a.stdout, result.String())
			for _, remark := range result.Remarks() {
				a.say("%s", remark)
			}
		}
		if found, ok := result.(*vr.Found); ok && err == nil && len(found.Hits) == 0 {
			return exitStatus(exitFailure) // As grep does.
		}
		return err
	}
	return cmd
}

func newVRReadCmd(a *app) *cobra.Command {
	return a.readerStep(&cobra.Command{
		Use:   "read FILE[:START-END]",
		Short: "Print a file's lines, numbered",
		Long:  "Print a file's lines, numbered. Without an END, a long file comes in pages.",
		Example: `  vanzik vr read src/auth.go:40-80
  vanzik vr read go.mod --rev HEAD~3`,
		Args: cobra.ExactArgs(1),
	}, func(_ context.Context, r *vr.Reader, args []string) (vr.Result, error) {
		target, err := vr.ParseTarget(args[0])
		if err != nil {
			return nil, usageError{err}
		}
		return r.Read(target)
	})
}

func newVROutlineCmd(a *app) *cobra.Command {
	return a.readerStep(&cobra.Command{
		Use:     "outline FILE",
		Short:   "List a file's definitions, with their lines",
		Example: `  vanzik vr outline src/auth.go`,
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, r *vr.Reader, args []string) (vr.Result, error) {
		return r.Outline(ctx, args[0], a.getenv)
	})
}

func newVRNoteCmd(a *app) *cobra.Command {
	var place, kind string
	cmd := a.readerStep(&cobra.Command{
		Use:     "note -f FILE:START-END [-t KIND] TEXT",
		Short:   "Pin a note to lines",
		Long:    `Pin a note to lines, and print its id. A TEXT of "-" is read from standard input.`,
		Example: `  vanzik vr note -f src/auth.go:52-55 -t finding "The token's expiry is never checked."`,
		Args:    cobra.MinimumNArgs(1),
	}, func(_ context.Context, r *vr.Reader, args []string) (vr.Result, error) {
		target, err := vr.ParseTarget(place)
		if err != nil {
			return nil, usageError{err}
		}
		text := strings.Join(args, " ")
		if text == "-" {
			data, err := io.ReadAll(io.LimitReader(a.stdin, trace.MaxNoteSize+1))
			if err != nil {
				return nil, fmt.Errorf("reading the note: %w", err)
			}
			text = string(data)
		}
		if err := trace.CheckNote(kind, text); err != nil {
			return nil, usageError{err}
		}
		return r.Note(target, kind, text)
	})
	cmd.Flags().StringVarP(&place, "file", "f", "", "the lines, as `FILE:START-END`")
	cmd.Flags().StringVarP(&kind, "type", "t", "note", "one word for the `KIND` of note, such as finding, question or summary")
	_ = cmd.MarkFlagRequired("file")
	return cmd
}
