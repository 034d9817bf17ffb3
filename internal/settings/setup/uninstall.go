package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/local/autostart"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/mcpconfig"
)

// Removal says how far an uninstall goes.
type Removal struct {
	// Purge also deletes the state folder and the backups.
	Purge bool
	// StopScanners ends the code guard's processes that use a state folder.
	StopScanners func(state.Dir)
}

// PlanUninstall adds the removal of Vanzik's entries to the session, and returns what is left to do after that.
func PlanUninstall(s *install.Session, svc autostart.Service, r Removal) (Steps, error) {
	dir := s.Dir()
	if err := removeEntries(s); err != nil {
		return nil, err
	}
	if r.Purge {
		if err := errors.Join(checkPurge(dir, s.Host.Home), s.Purge()); err != nil {
			return nil, err
		}
	}
	steps := Steps{stopStep(svc, r.StopScanners)}
	// A configuration that cannot be read is for the step to report, once the entries are gone.
	if config, err := dir.Config(); err != nil || config.CopiedProgram != "" {
		steps = append(steps, removeCopyStep(dir, install.Tilde(s.Host, config.CopiedProgram)))
	}
	return append(steps, folderStep(dir, install.Tilde(s.Host, string(dir)), r.Purge)), nil
}

// removeEntries takes out every entry of Vanzik's: those in the files that it
// remembers, and those that were added by hand to the user's own.
func removeEntries(s *install.Session) error {
	places := append(s.Remembered(), s.Places(registry.All(), []agents.Scope{agents.User})...)
	failures := []error{mcpconfig.UnwrapAll(s)}
	seen := map[string]bool{}
	for _, place := range places {
		if seen[place.Path] {
			continue
		}
		seen[place.Path] = true
		_, err := s.RemoveOurs(place, feature.HookKinds()...)
		if err == nil {
			err = s.Release(place)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("cannot remove %s's entry: %w", place.Agent.Info().Name, err))
		}
	}
	_, err := s.Plan()
	return hint.Wrap(errors.Join(append(failures, err)...),
		"nothing was removed, and the program stays so that no agent is left calling a missing hook; mend the file or take the entry out by hand, then run `vanzik uninstall` again")
}

func stopStep(svc autostart.Service, stopScanners func(state.Dir)) Step {
	var would []string
	runs := svc.Dir.ServerRuns()
	if runs {
		would = append(would, "The server would be stopped.")
	}
	if manager := svc.Manager(); manager != "" {
		would = append(would, "The service would be removed from "+manager+".")
	}
	return Step{would, func(ctx context.Context, out Console) error {
		stopScanners(svc.Dir)
		err := errors.Join(svc.Unregister(ctx), svc.Stop(ctx))
		if err == nil && runs {
			out.Report("Stopped the server")
		}
		return err
	}}
}

// removeCopyStep deletes the copy of the program that setup made.
func removeCopyStep(dir state.Dir, name string) Step {
	return Step{[]string{cmp.Or(name, "Any copy of the program that setup made") + " would be deleted."}, func(_ context.Context, out Console) error {
		config, err := dir.Config()
		if err != nil {
			return err
		}
		if err := os.Remove(config.CopiedProgram); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return hint.Wrap(err, "everything else is removed; delete that file yourself")
		}
		for _, made := range slices.Backward(config.CopiedDirs) {
			_ = os.Remove(made) // A folder that holds anything stays.
		}
		out.Report("Removed %s", name)
		config.CopiedProgram, config.CopiedDirs = "", nil
		return dir.SaveConfig(config)
	}}
}

// folderStep deletes the state folder, or says that it stays.
func folderStep(dir state.Dir, name string, purge bool) Step {
	var would []string
	if purge && paths.Exists(string(dir)) {
		would = []string{"Your policy, keys and audit log in " + name + " would be deleted."}
		if paths.Exists(dir.Snapshots()) {
			would = append(would, "So would the snapshots that `vanzik undo` restores.")
		}
	}
	return Step{would, func(_ context.Context, out Console) error {
		// Removing an entry that was added by hand can have made the folder since.
		if !paths.Exists(string(dir)) {
			return nil
		}
		if !purge {
			out.Report("Kept your policy and audit log in %s (--purge deletes them)", name)
			if paths.Exists(dir.Snapshots()) {
				out.Report("Kept the snapshots there too, which hold copies of your files")
			}
			return nil
		}
		kept, err := dir.Purge()
		switch {
		case err != nil:
			return err
		case len(kept) > 0:
			out.Report("Removed Vanzik's files from %s, and kept the rest: %s", name, strings.Join(kept, ", "))
		default:
			out.Report("Removed %s", name)
		}
		return nil
	}}
}

// checkPurge refuses to delete a folder that is plainly not Vanzik's alone, as
// when VANZIK_HOME was pointed at the home folder or a project.
func checkPurge(dir state.Dir, home string) error {
	path, err := filepath.Abs(string(dir))
	if err != nil {
		return err
	}
	isProject := paths.Exists(dir.Path(".git")) && dir != state.Default(home)
	if isProject || paths.Within(home, path) {
		return hint.Wrap(fmt.Errorf("%s holds more than Vanzik's files", path), "run `vanzik uninstall` without --purge, and delete what you no longer need")
	}
	return nil
}
