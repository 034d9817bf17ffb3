package manifest

import (
	"crypto/sha256"
	"fmt"

	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/settingsedit"
)

// adoption is what an import is about to own. It is written before the manifest,
// and counts only once the manifest has the imported text: apply would remove
// what is owned and not declared, and would never remove what is declared and not owned.
type adoption struct {
	Manifest string    `json:"manifest_sha256"`
	Applied  []Applied `json:"applied"`
}

func digest(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text)) }

func (a *adoption) inForce(manifestPath string) []Applied {
	file, err := settingsedit.Read(manifestPath)
	if err != nil || digest(file.Data) != a.Manifest {
		return nil
	}
	return a.Applied
}

// Adopt plans the lock file by which apply answers for more than it wrote. The
// session must already have the manifest's new text.
func Adopt(s *install.Session, manifestPath string, text []byte, adopted []Applied) error {
	locks, err := readLocks(s.Dir(), manifestPath)
	if err != nil {
		return err
	}
	for i, file := range []settingsedit.File{locks.committed, locks.private} {
		committed := i == 0
		more := only(adopted, committed)
		if len(more) == 0 || file.Path == "" {
			continue
		}
		first, err := encodeLock(only(locks.applied, committed), &adoption{digest(text), more})
		if err != nil {
			return err
		}
		s.WriteAhead(settingsedit.Change{File: file, New: first})
	}
	return locks.write(s, union(locks.applied, adopted), false)
}

// FinishAdoption plans the last write of an import that was killed, if one was.
func FinishAdoption(s *install.Session, manifestPath string) error {
	locks, err := readLocks(s.Dir(), manifestPath)
	if err != nil || !locks.unfinished {
		return err
	}
	return locks.write(s, locks.applied, false)
}
