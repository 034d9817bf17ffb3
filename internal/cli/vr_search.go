package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/tracing/vr"
)

func newVRGrepCmd(a *app) *cobra.Command {
	var s vr.Search
	var around int
	cmd := a.readerStep(&cobra.Command{
		Use:     "grep PATTERN [PATH...]",
		Short:   "Search files with a regular expression",
		Long:    "Search the files that are not ignored. The exit status is 1 when nothing matches.",
		Example: `  vanzik vr grep -i 'token|secret' src -g '*.go' -C 2`,
		Args:    cobra.MinimumNArgs(1),
	}, func(ctx context.Context, r *vr.Reader, args []string) (vr.Result, error) {
		if min(s.Before, s.After, around) < 0 || s.Max < 1 {
			return nil, usagef("numbers of lines start at 0, and --max at 1")
		}
		s.Pattern, s.Paths, s.Before, s.After = args[0], args[1:], max(s.Before, around), max(s.After, around)
		if err := s.Check(); err != nil {
			return nil, usageError{err}
		}
		return r.Grep(ctx, s)
	})
	flags := cmd.Flags()
	flags.BoolVarP(&s.IgnoreCase, "ignore-case", "i", false, "ignore case")
	flags.BoolVarP(&s.Literal, "fixed-strings", "F", false, "take the pattern as plain text")
	flags.BoolVarP(&s.Words, "word-regexp", "w", false, "match whole words")
	flags.BoolVarP(&s.NamesOnly, "files-with-matches", "l", false, "print only the files' names")
	flags.StringArrayVarP(&s.Globs, "glob", "g", nil, "search only the files that match a `glob`; !glob leaves them out")
	flags.IntVarP(&around, "context", "C", 0, "show `N` lines around each match")
	flags.IntVarP(&s.Before, "before-context", "B", 0, "show `N` lines before each match")
	flags.IntVarP(&s.After, "after-context", "A", 0, "show `N` lines after each match")
	flags.IntVarP(&s.Max, "max", "m", 200, "stop after `N` matches")
	// Models type these from habit, and they say what happens anyway.
	for name, letter := range map[string]string{"line-number": "n", "recursive": "r", "extended-regexp": "E"} {
		flags.BoolP(name, letter, true, "")
		_ = flags.MarkHidden(name)
	}
	return cmd
}

func newVRListCmd(a *app) *cobra.Command {
	var all bool
	cmd := a.readerStep(&cobra.Command{
		Use:     "ls [PATH...]",
		Short:   "List the files that are not ignored",
		Example: `  vanzik vr ls src --rev v1.2.0`,
	}, func(ctx context.Context, r *vr.Reader, args []string) (vr.Result, error) {
		return r.List(ctx, args, all)
	})
	cmd.Flags().BoolVarP(&all, "all", "a", false, "list every file, however many there are")
	return cmd
}

func newVRLogCmd(a *app) *cobra.Command {
	var limit int
	cmd := a.readerStep(&cobra.Command{
		Use:     "log [PATH...]",
		Short:   "List commits, the newest first",
		Example: `  vanzik vr log src/auth.go -n 5`,
	}, func(ctx context.Context, r *vr.Reader, args []string) (vr.Result, error) {
		if limit < 1 {
			return nil, usagef("--limit starts at 1")
		}
		return r.Log(ctx, args, limit)
	})
	cmd.Flags().IntVarP(&limit, "limit", "n", 20, "stop after `N` commits")
	return cmd
}

func newVRDiffCmd(a *app) *cobra.Command {
	var c vr.Comparison
	cmd := a.readerStep(&cobra.Command{
		Use:   "diff [PATH...]",
		Short: "Show what changed",
		Long:  "Show the uncommitted changes, new files included, or with --rev those of one commit.",
		Example: `  vanzik vr diff
  vanzik vr diff --rev HEAD~2
  vanzik vr diff --from main src`,
	}, func(ctx context.Context, r *vr.Reader, args []string) (vr.Result, error) {
		c.Paths = args
		return r.Diff(ctx, c)
	})
	cmd.Flags().StringVar(&c.From, "from", "", "the older `revision` (default: the parent)")
	cmd.Flags().BoolVar(&c.NamesOnly, "name-only", false, "print only the files' names")
	return cmd
}
