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
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/settingsedit"
)

const lockVersion = 1

// lockFile says what apply added, so that a later run can remove exactly that.
type lockFile struct {
	Comment string    `json:"comment"`
	Version int       `json:"version"`
	Applied []Applied `json:"applied"`
	// Adopting is there only while an import runs.
	Adopting *adoption `json:"adopting,omitempty"`
}

// Locked returns what apply answers for in an agent's committed settings.
func Locked(m *Manifest, agentID string) Applied {
	locks, err := readLocks("", m.File)
	if err != nil {
		return Applied{}
	}
	return find(locks.applied, agentID, agents.Project)
}

// locks are a manifest's two lock files. The one beside it is committed with
// the project's settings, so that any teammate's run knows what another's added.
// The one in the state folder is about this machine's files.
type locks struct {
	committed, private settingsedit.File
	applied            []Applied
	manifestPath       string
	// unfinished is true when an import was killed before its last write.
	unfinished bool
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
	l := &locks{manifestPath: path}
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
	lock, err := decodeLock(file)
	if err != nil {
		return file, hint.Wrap(err, "restore the file, or delete it: what the manifest no longer declares then stays")
	}
	if lock.Version > lockVersion {
		return file, hint.Wrap(fmt.Errorf("%s was written by a newer Vanzik", path), "upgrade Vanzik")
	}
	if lock.Adopting != nil {
		l.unfinished = true
		lock.Applied = union(lock.Applied, lock.Adopting.inForce(l.manifestPath))
	}
	// A repository's lock file has no say over files outside the repository.
	l.applied = append(l.applied, only(lock.Applied, committed)...)
	return file, nil
}

// decodeLock leaves the slower parser, which takes a BOM and names lines, for a file that needs it.
func decodeLock(file settingsedit.File) (lockFile, error) {
	var lock lockFile
	if json.Unmarshal(file.Data, &lock) == nil {
		return lock, nil
	}
	doc, err := settingsedit.ParseJSON(file.Path, file.Data)
	if err != nil {
		return lock, err
	}
	if err := json.Unmarshal(doc.JSON(), &lock); err != nil {
		return lock, fmt.Errorf("%s: %w", file.Path, err)
	}
	return lock, nil
}

func only(all []Applied, committed bool) []Applied {
	return slices.DeleteFunc(slices.Clone(all), func(a Applied) bool { return (a.Scope == agents.Project) != committed })
}

func find(all []Applied, agent string, scope agents.Scope) Applied {
	for _, a := range all {
		if a.Agent == agent && a.Scope == scope {
			return a
		}
	}
	return Applied{}
}

// write plans the lock files. With ahead, they list both the old and the new before
// any settings change, so that whenever a run is killed, the next can finish or undo it.
func (l *locks) write(s *install.Session, now []Applied, ahead bool) error {
	for i, file := range []settingsedit.File{l.committed, l.private} {
		committed := i == 0
		list := only(now, committed)
		if len(list) == 0 || file.Path == "" {
			if file.Exists {
				s.Write(settingsedit.Change{File: file, Remove: true})
			}
			continue
		}
		last, err := encodeLock(list, nil)
		if err != nil {
			return err
		}
		// Git may have checked the file out with other line endings.
		if ahead && bytes.Equal(last, bytes.ReplaceAll(file.Data, []byte("\r\n"), []byte("\n"))) {
			continue
		}
		s.Write(settingsedit.Change{File: file, New: last})
		if !ahead {
			continue
		}
		first := last
		if before := only(l.applied, committed); len(before) > 0 {
			if first, err = encodeLock(union(before, list), nil); err != nil {
				return err
			}
		}
		s.WriteAhead(settingsedit.Change{File: file, New: first})
	}
	return nil
}

// encodeLock gives each value one line, which keeps the diffs short.
func encodeLock(list []Applied, adopting *adoption) ([]byte, error) {
	var data bytes.Buffer
	enc := json.NewEncoder(&data)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	comment := "Written by `vanzik apply`: the hooks that it added. Do not edit."
	if slices.ContainsFunc(list, func(a Applied) bool { return len(a.Values)+len(a.Imported) > 0 }) {
		comment = "Written by `vanzik apply`: what it answers for in the agents' settings. Do not edit."
	}
	if err := enc.Encode(lockFile{comment, lockVersion, list, adopting}); err != nil {
		return nil, err
	}
	// A string holds no line break, so the indentation tells where a value starts and ends.
	const start, end = "{\n          \"kind\"", "\n        }"
	var out bytes.Buffer
	rest := data.Bytes()
	for i := bytes.Index(rest, []byte(start)); i >= 0; i = bytes.Index(rest, []byte(start)) {
		length := bytes.Index(rest[i:], []byte(end)) + len(end)
		out.Write(rest[:i])
		if err := json.Compact(&out, rest[i:i+length]); err != nil {
			return nil, err
		}
		rest = rest[i+length:]
	}
	return append(out.Bytes(), rest...), nil
}
