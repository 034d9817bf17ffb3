package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/mcpconfig"
)

// PlanUninstall plans the removal of every entry of Vanzik's: those in the files
// that it remembers, and those that were added by hand to the user's own.
func PlanUninstall(s *install.Session) error {
	places := s.Remembered()
	for _, agent := range registry.All() {
		if place, err := s.Place(agent, agents.User); err == nil {
			places = append(places, install.WithOtherFiles(s.Host, place)...)
		}
	}
	failures := []error{mcpconfig.UnwrapAll(s)}
	seen := map[string]bool{}
	for _, place := range places {
		if seen[place.Path] {
			continue
		}
		seen[place.Path] = true
		if _, err := s.RemoveOurs(place, install.Kinds()...); err != nil {
			failures = append(failures, fmt.Errorf("cannot remove %s's entry: %w", place.Agent.Info().Name, err))
		}
	}
	_, err := s.Plan()
	return hint.Wrap(errors.Join(append(failures, err)...),
		"nothing was removed, and the program stays so that no agent is left calling a missing hook; mend the file or take the entry out by hand, then run `vanzik uninstall` again")
}

// RemoveCopy deletes the program, if setup made that copy.
func RemoveCopy(dir state.Dir) (path string, err error) {
	config, err := dir.Config()
	if path = config.CopiedProgram; err != nil || path == "" {
		return "", err
	}
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", hint.Wrap(err, "everything else is removed; delete that file yourself")
	}
	removeEmpty(config.CopiedDirs)
	config.CopiedProgram, config.CopiedDirs = "", nil
	return path, dir.SaveConfig(config)
}

func removeEmpty(dirs []string) {
	for _, dir := range slices.Backward(dirs) {
		_ = os.Remove(dir) // A folder that holds anything stays.
	}
}

// CheckPurge refuses to delete a folder that is plainly not Vanzik's alone, as
// when VANZIK_HOME was pointed at the home folder or a project.
func CheckPurge(dir state.Dir, home string) error {
	path, err := filepath.Abs(string(dir))
	if err != nil {
		return err
	}
	within, _ := filepath.Rel(path, home)
	if _, err := os.Stat(dir.Path(".git")); dir != state.Default(home) && err == nil || filepath.IsLocal(within) {
		return hint.Wrap(fmt.Errorf("%s holds more than Vanzik's files", path), "run `vanzik uninstall` without --purge, and delete what you no longer need")
	}
	return nil
}
