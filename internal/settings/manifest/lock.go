package manifest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/settingsedit"
)

const lockVersion = 1

// lockFile says what apply added, so that a later run can remove exactly that.
type lockFile struct {
	Comment string    `json:"comment"`
	Version int       `json:"version"`
	Applied []applied `json:"applied"`
}

type applied struct {
	Agent string         `json:"agent"`
	Scope agents.Scope   `json:"scope"`
	Kinds []feature.Kind `json:"vanzik,omitempty"`
	Hooks []install.Key  `json:"hooks,omitempty"`
}

// locks are a manifest's two lock files. The one beside it is committed with
// the project's settings, so that any teammate's run knows what another's added.
// The one in the state folder is about this machine's files.
type locks struct {
	committed, private settingsedit.File
	applied            []applied
}

// LockPath returns the lock file beside a manifest. Its name always has
// "vanzik" in it, so that it is never another tool's, such as flake.lock.
func LockPath(manifestPath string) string {
	stem := strings.TrimSuffix(manifestPath, filepath.Ext(manifestPath))
	if !strings.Contains(filepath.Base(stem), "vanzik") {
		stem += ".vanzik"
	}
	return stem + ".lock"
}

func readLocks(dir state.Dir, manifestPath string) (*locks, error) {
	path, err := filepath.Abs(manifestPath)
	if err != nil {
		return nil, err
	}
	l := &locks{}
	if l.committed, err = l.read(LockPath(path), true); err != nil || dir == "" {
		return l, err
	}
	sum := sha256.Sum256([]byte(path))
	l.private, err = l.read(dir.Path("applied", fmt.Sprintf("%x.json", sum[:8])), false)
	return l, err
}

func (l *locks) read(path string, committed bool) (settingsedit.File, error) {
	file, err := settingsedit.Read(path)
	if err != nil {
		return file, err
	}
	doc, err := settingsedit.ParseJSON(path, file.Data)
	var lock lockFile
	if err == nil {
		if err = json.Unmarshal(doc.JSON(), &lock); err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}
	if err != nil {
		return file, hint.Wrap(err, "restore the file, or delete it: hooks that the manifest no longer declares then stay")
	}
	if lock.Version > lockVersion {
		return file, hint.Wrap(fmt.Errorf("%s was written by a newer Vanzik", path), "upgrade Vanzik")
	}
	// A repository's lock file has no say over files outside the repository.
	l.applied = append(l.applied, only(lock.Applied, committed)...)
	return file, nil
}

func only(all []applied, committed bool) []applied {
	return slices.DeleteFunc(slices.Clone(all), func(a applied) bool { return (a.Scope == agents.Project) != committed })
}

func (l *locks) find(agent string, scope agents.Scope) applied { return find(l.applied, agent, scope) }

func find(all []applied, agent string, scope agents.Scope) applied {
	for _, a := range all {
		if a.Agent == agent && a.Scope == scope {
			return a
		}
	}
	return applied{}
}

func (l *locks) write(s *install.Session, now []applied) error {
	for i, file := range []settingsedit.File{l.committed, l.private} {
		list := only(now, i == 0)
		if len(list) == 0 {
			if file.Exists {
				s.Write(settingsedit.Change{File: file, Remove: true})
			}
			continue
		}
		var data bytes.Buffer
		enc := json.NewEncoder(&data)
		enc.SetEscapeHTML(false)
		enc.SetIndent("", "  ")
		if err := enc.Encode(lockFile{"Written by `vanzik apply`: the hooks that it added. Do not edit.", lockVersion, list}); err != nil {
			return err
		}
		// Git may have checked the file out with other line endings.
		if file.Path != "" && !bytes.Equal(data.Bytes(), bytes.ReplaceAll(file.Data, []byte("\r\n"), []byte("\n"))) {
			s.Write(settingsedit.Change{File: file, New: data.Bytes()})
		}
	}
	return nil
}
