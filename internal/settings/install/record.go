package install

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/settingsedit"
)

const (
	// RecordsFile is the list, in the state folder, of the files that Vanzik has edited.
	RecordsFile    = "installs.json"
	recordsVersion = 1
)

// record is what Vanzik remembers of a file that it wrote to: enough to find
// the file again, and to undo the edit exactly.
type record struct {
	Agent   string       `json:"agent,omitempty"`
	Scope   agents.Scope `json:"scope,omitempty"`
	Project string       `json:"project,omitempty"`
	Program string       `json:"program,omitempty"`
	// Backup outlives the entries, until a purge.
	Backup string `json:"backup,omitempty"`
	// Companion is set for a file that holds no hooks.
	Companion *companionOf `json:"companion,omitempty"`
	// Excludes marks a git exclude file with lines that outlive the entries too.
	Excludes bool `json:"excludes,omitempty"`
	// Undo is nil once nothing that Vanzik added is left in the file.
	Undo *undo `json:"undo,omitempty"`
}

type undo struct {
	Ledger  settingsedit.Ledger `json:"ledger,omitzero"`
	Created bool                `json:"created,omitempty"`
	Dirs    []string            `json:"dirs,omitempty"`
	// BehindLink is true for a file that was created where a link already pointed.
	BehindLink bool `json:"behind_link,omitempty"`
	// Added are hooks of the user's that Vanzik put in for them.
	Added []Key `json:"added,omitempty"`
	// Ours has the arguments of Vanzik's own hooks, so that one that vanishes is missed.
	Ours map[feature.Kind][]string `json:"ours,omitempty"`
	// Items are the strings that were added to lists for those hooks.
	Items []item `json:"items,omitempty"`
	// Values are the servers, permissions and settings that Vanzik wrote.
	Values []Owned `json:"values,omitempty"`
	// Wrapped is true while `mcp-gateway wrap` has the gateway in front of a server.
	Wrapped bool `json:"wrapped,omitempty"`
	// Others counts the hooks that the file had before.
	Others int `json:"others,omitempty"`
	// Gaps are the empty groups left in place of removed ones, by event.
	Gaps map[string][]int `json:"gaps,omitempty"`
}

// records is the content of the state folder's list of written files.
type records struct {
	Version int               `json:"version"`
	Files   map[string]record `json:"files"`
}

func loadRecords(dir state.Dir) (map[string]record, error) {
	all := records{Files: map[string]record{}}
	if err := dir.ReadJSON(RecordsFile, &all); err != nil {
		return nil, err
	}
	if all.Version > recordsVersion {
		return nil, hint.Wrap(fmt.Errorf("%s was written by a newer Vanzik", dir.Path(RecordsFile)), "upgrade Vanzik")
	}
	files := maps.Collect(maps.All(all.Files))
	// A project that was deleted is forgotten. One whose parent is gone too may be on a disk that is not mounted.
	maps.DeleteFunc(files, func(_ string, r record) bool { return r.isAway() && paths.Exists(filepath.Dir(r.Project)) })
	return files, nil
}

// isAway reports whether the file's project is not there, as after `git worktree remove`.
func (r record) isAway() bool { return r.Project != "" && !paths.Exists(r.Project) }

// text is empty for a file that nothing is remembered of.
func (r record) text() string {
	data, _ := json.Marshal(r) // It was read from JSON.
	return strings.TrimPrefix(string(data), "{}")
}

// commit applies a plan and brings the records up to date. Whatever a new entry
// needs for its undo is saved first, and records are dropped last, so that a
// run that is killed at any point can be finished by the next.
func (s *Session) commit(plan settingsedit.Plan, updates map[string]record) error {
	dir := s.dir
	if len(updates) == 0 && !plan.Changed() {
		return plan.Apply()
	}
	if err := dir.Create(); err != nil {
		return err
	}
	lock := flock.New(dir.Path("installs.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	before, err := loadRecords(dir)
	if err != nil {
		return err
	}
	// A file that was read after another run changed it would be undone by that run's older ledger.
	for path := range updates {
		if before[path].text() != s.opened[path] {
			return &settingsedit.Error{File: path, Msg: "another run of Vanzik changed the file meanwhile", Err: settingsedit.ErrChanged}
		}
	}
	save := func(files map[string]record) error { return dir.WriteJSON(RecordsFile, records{recordsVersion, files}) }
	files := maps.Clone(before)
	for path, r := range updates {
		isFirst := before[path].Undo == nil
		if r.Undo != nil && (isFirst || adds(plan, path)) {
			files[path] = r
		}
	}
	if err := save(files); err != nil {
		return err
	}
	if err := applyAfter(s.early, plan); err != nil {
		_ = save(before) // Records of entries that are not there do no harm.
		return err
	}
	maps.Copy(files, updates)
	maps.DeleteFunc(files, func(_ string, r record) bool { return r.Undo == nil && r.Backup == "" && !r.Excludes })
	return save(files)
}

// adds reports whether the plan makes the file at path longer.
func adds(plan settingsedit.Plan, path string) bool {
	for _, c := range plan {
		if c.File.Path == path || sameFile(c.File.Path, path) {
			return len(c.New) > len(c.File.Data)
		}
	}
	return false
}

// madeDirs returns the folders above a new file that Vanzik creates now, or created for another.
func (s *Session) madeDirs(change settingsedit.Change) []string {
	dirs := change.NewDirs()
	for _, r := range s.records {
		if r.Undo == nil {
			continue
		}
		for _, dir := range r.Undo.Dirs {
			if strings.HasPrefix(change.File.Target, dir+string(filepath.Separator)) && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}
