package manifest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/settings/install"
)

// Open reads the manifest to apply, and makes its repository the session's project.
// Without a file, that is the one in the working folder, or else the project's.
func Open(s *install.Session, file string) (*Manifest, error) {
	candidates := []string{file}
	if file == "" {
		candidates = []string{FileName, filepath.Join(s.Host.Dir, FileName)}
	}
	var err error
	for _, path := range candidates {
		var m *Manifest
		m, err = Load(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = checkRules(m)
		}
		if err != nil {
			return nil, hint.Wrap(err, "nothing was written")
		}
		path, err = filepath.Abs(path)
		SetProject(s, path)
		return m, err
	}
	return nil, hint.Wrap(err, "create it, starting with `agents: [claude-code]`, or run `vanzik import`")
}

// checkRules finds the faults in the one section that apply writes nowhere.
func checkRules(m *Manifest) error {
	if m.Lines[engine.ProjectKey] == 0 {
		return nil
	}
	text, err := os.ReadFile(m.File)
	if err == nil {
		_, err = engine.LoadProject(m.File, text)
	}
	return err
}
