package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/enforce/undo"
	"github.com/vanzik/vanzik/internal/enforce/undo/restore"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
	"github.com/vanzik/vanzik/server/mask"
)

func (a *app) restoreSnapshot(ctx context.Context, snapshots *store.Store, snapshot *store.Snapshot, paths []string, o undoOptions) error {
	dir, _ := a.undoPlace()
	for i, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		// A link that is named is restored as a link, so only the way to it is followed.
		path = filepath.Clean(path)
		paths[i] = filepath.Join(repo.RealPath(filepath.Dir(path)), filepath.Base(path))
	}
	plan, err := restore.New(ctx, snapshots, snapshot, paths)
	if err != nil {
		return err
	}
	defer plan.Close()
	report := plan.Report()
	if !o.asJSON {
		a.printRestore(plan, report)
	}
	if !o.dryRun && !plan.Empty() {
		if ok, err := a.confirmUndo(ctx, o, "Restore these?"); err != nil || !ok {
			return err
		}
		if report.Replaced, err = plan.Apply(ctx); err != nil {
			return err
		}
	}
	switch {
	case o.asJSON:
		err = a.printJSON(report)
	case report.Replaced != "":
		a.report("Restored. To take that back, run `vanzik undo %s`.", report.Replaced)
	case plan.Empty() && len(report.Kept) > 0:
		a.report("Nothing was restored. To restore such a file, name it: `vanzik undo %s FILE`.", snapshot.ID)
	case plan.Empty() && len(plan.Problems) == 0:
		a.report("There is nothing to restore.")
		if earlier, ok := undo.Before(snapshots, snapshot); ok && len(paths) == 0 {
			a.report("The snapshot before it is of `%s`; see `vanzik undo %s --dry-run`.", shortCommand(earlier.Command), earlier.ID)
		}
	}
	for _, problem := range plan.Problems {
		err = errors.Join(err, errors.New(problem))
	}
	return hint.Wrap(err, "put the repository back, as with `git clone`, then run `vanzik undo %s` again", snapshot.ID)
}

func (a *app) printRestore(plan *restore.Plan, report restore.Report) {
	s := plan.Snapshot
	a.report("%s, saved %s before `%s`", s.ID, s.Time.Local().Format(time.DateTime), shortCommand(s.Command))
	a.printDiff(plan.Diff())
	for _, step := range report.Files {
		if step.Note != "" {
			step.Note = " (" + step.Note + ")"
		}
		a.report("  %s %s%s", step.Action, step.Path, step.Note)
	}
	for _, step := range report.Git {
		a.report("  %s", step)
	}
	for _, name := range report.Kept {
		a.report("  keep %s, which the call or a later edit changed; name it to restore it", name)
	}
	for _, name := range report.Skipped {
		a.report("  %s was too large or unreadable, and was not saved", name)
	}
}

func shortCommand(command string) string { return term.Shorten(mask.Text(command), 200) }

func (a *app) forgetSnapshot(ctx context.Context, snapshots *store.Store, snapshot *store.Snapshot, o undoOptions) error {
	question := term.Line(fmt.Sprintf("Delete %s (%s) for good?", snapshot.ID, snapshot.Saved))
	if ok, err := a.confirmUndo(ctx, o, question); err != nil || !ok {
		return err
	}
	if err := snapshots.Forget(ctx, snapshot.ID); err != nil {
		return err
	}
	if o.asJSON {
		return a.printJSON(map[string]string{"id": snapshot.ID})
	}
	a.report("Deleted %s.", snapshot.ID)
	return nil
}

func (a *app) confirmUndo(ctx context.Context, o undoOptions, question string) (bool, error) {
	if o.yes {
		return true, nil
	}
	if !a.interactive() || o.asJSON {
		return false, usagef("there is no terminal to confirm on: pass --yes")
	}
	return a.confirm(ctx, question)
}
