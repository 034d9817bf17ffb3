package cli

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/enforce/undo"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/server/mask"
)

type undoOptions struct {
	asJSON, all, dryRun, yes, forget bool
}

func newUndoCmd(a *app) *cobra.Command {
	var o undoOptions
	cmd := &cobra.Command{
		Use:   "undo [ID|last [PATH...]]",
		Short: "Bring back what an agent's call destroyed",
		Long: `Before a call destroys work that git could not give back, the hook saves it as a
snapshot. With no arguments, undo lists this project's snapshots.

With an id, or "last", it shows what would change and then restores the files,
what was staged, and any deleted branch or stash. Paths narrow it to those files.
It first saves what it replaces, so an undo can be undone.`,
		Example: "  vanzik undo\n  vanzik undo last\n  vanzik undo sn_k3x7q2m5vd src/app.js --dry-run",

		ValidArgsFunction: a.completeSnapshots,
		RunE: func(cmd *cobra.Command, args []string) error {
			snapshots, err := a.snapshots()
			switch {
			case err != nil:
				return err
			case len(args) == 0 && (o.dryRun || o.yes || o.forget):
				return usagef("name a snapshot: its id, or last")
			case len(args) == 0:
				return a.listSnapshots(snapshots, o)
			case o.all:
				return usagef("--all is for the list; an id works from any folder")
			case o.forget && (len(args) > 1 || o.dryRun):
				return usagef("--forget deletes a whole snapshot, and takes no path or --dry-run")
			}
			dir, home := a.undoPlace()
			snapshot, err := undo.Find(snapshots, args[0], dir, home)
			if err != nil {
				return err
			}
			if o.forget {
				return a.forgetSnapshot(cmd.Context(), snapshots, snapshot, o)
			}
			return a.restoreSnapshot(cmd.Context(), snapshots, snapshot, args[1:], o)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.asJSON, "json", false, "print JSON")
	flags.BoolVar(&o.all, "all", false, "list the snapshots of every project")
	flags.BoolVar(&o.dryRun, "dry-run", false, "show what would change, and change nothing")
	flags.BoolVarP(&o.yes, "yes", "y", false, "do not ask")
	flags.BoolVar(&o.forget, "forget", false, "delete the snapshot instead of restoring it")
	return cmd
}

func (a *app) snapshots() (*store.Store, error) {
	dir, err := a.stateDir()
	if err != nil {
		return nil, err
	}
	config, err := dir.Config()
	if err != nil {
		a.say("warning: %v", err) // That must not keep anyone from their work.
	}
	return store.Open(dir, config), nil
}

// undoPlace returns the working directory, even if that is what was deleted, and the home folder.
func (a *app) undoPlace() (dir, home string) {
	host := machine.Host(a.getenv)
	return cmp.Or(host.Dir, a.getenv("PWD"), host.Home), host.Home
}

func (a *app) snapshotList(snapshots *store.Store, all bool) ([]store.Summary, error) {
	list, err := snapshots.List()
	if !all {
		dir, home := a.undoPlace()
		list = undo.InProject(list, dir, home)
	}
	for i := range list {
		list[i].Command = mask.Text(list[i].Command)
	}
	return append([]store.Summary{}, list...), err
}

func (a *app) listSnapshots(snapshots *store.Store, o undoOptions) error {
	list, err := a.snapshotList(snapshots, o.all)
	switch {
	case err != nil:
		return err
	case o.asJSON:
		return a.printJSON(list)
	case len(list) == 0 && o.all:
		a.say("There is no snapshot.")
		return nil
	case len(list) == 0:
		a.say("This project has no snapshot. `vanzik undo --all` lists those of every project.")
		return nil
	}
	header := []string{"ID", "TIME", "AGENT", "COMMAND", "SAVED"}
	if o.all {
		header = append(header, "PROJECT")
	}
	var rows [][]string
	for _, s := range list {
		row := []string{s.ID, s.Time.Local().Format(time.DateTime), cmp.Or(s.Agent, "-"), term.Shorten(s.Command, 50), s.Saved}
		if s.Routine {
			row[len(row)-1] += " (routine)"
		}
		if o.all {
			row = append(row, string(cmp.Or(s.Project, s.Folder)))
		}
		rows = append(rows, row)
	}
	return a.printTable(header, rows)
}

func (a *app) completeSnapshots(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	snapshots, err := a.snapshots()
	if len(args) > 0 || err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	list, _ := a.snapshotList(snapshots, false) // Without them there is less to offer.
	ids := []cobra.Completion{undo.Last}
	for _, s := range list {
		ids = append(ids, cobra.CompletionWithDesc(s.ID, term.Line(term.Shorten(s.Command, 60))))
	}
	return ids, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
