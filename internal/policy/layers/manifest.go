package layers

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
)

// manifest is one version of a project's file. It never changes.
type manifest struct {
	path    string
	target  string // where path leads, if it is a link
	exists  bool
	text    []byte
	problem error
	// inForce has the file's rules. If it is broken, it has the last good ones,
	// and then those of the new text that do load.
	inForce []*engine.ProjectRules
}

// maxManifests is how many projects' rules are kept in memory.
const maxManifests = 256

// lastGoodDir holds a copy of each manifest with rules, from when it last loaded.
const lastGoodDir = "projects"

func (s *Source) manifestAt(path string) *manifest {
	info, err := os.Lstat(path)
	var target string
	if err == nil && !info.Mode().IsRegular() {
		target = repo.RealPath(path)
		info, err = os.Stat(path)
	}
	var text []byte
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return &manifest{path: path}
	case err == nil && !info.Mode().IsRegular():
		err = &engine.Error{File: path, Message: "this is not a regular file"}
	case err == nil:
		// Two saves can have one stamp, so the text itself is compared.
		text, err = policyfile.Read(path)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	last := s.manifests[path]
	unchanged := last != nil && last.target == target && bytes.Equal(last.text, text)
	if unchanged && (err == nil || last.problem != nil) {
		return last
	}
	m := s.load(path, text, err, last)
	if target != "" {
		m.target, m.inForce = target, append(m.inForce, engine.ManifestAt(target))
	}
	if s.manifests == nil || len(s.manifests) >= maxManifests {
		s.manifests = map[string]*manifest{}
	}
	s.manifests[path] = m
	return m
}

func (s *Source) load(path string, text []byte, readErr error, last *manifest) *manifest {
	rules, err := engine.LoadProject(path, text)
	if len(text) == 0 && readErr == nil {
		// An editor that saves in place passes through this state.
		err = &engine.Error{File: path, Line: 1, Message: "the manifest is empty", Suggestion: "delete the file if the project has no rules"}
	}
	m := &manifest{path: path, exists: true, text: text, problem: errors.Join(readErr, err)}
	copyName := filepath.Join(lastGoodDir, fmt.Sprintf("%x.yaml", sha256.Sum256([]byte(path))))
	var kept []byte
	if s.Dir != "" {
		kept, _ = os.ReadFile(s.Dir.Path(copyName)) // Without one, there is nothing to fall back on.
	}
	if m.problem == nil {
		m.inForce = []*engine.ProjectRules{rules}
		worthKeeping := kept != nil || len(rules.Rules()) > 0
		if worthKeeping && !bytes.Equal(kept, text) {
			s.keep(copyName, text)
		}
		return m
	}
	s.report(fmt.Errorf("%w (the project's last good rules stay in force)", m.problem))
	if last != nil && len(last.inForce) > 0 {
		m.inForce = append(m.inForce, last.inForce[0])
	} else if good, err := engine.LoadProject(path, kept); err == nil {
		m.inForce = append(m.inForce, good)
	}
	m.inForce = append(m.inForce, rules)
	return m
}

// keep saves a last good copy, unless Vanzik has no folder yet or cannot write there.
func (s *Source) keep(name string, text []byte) {
	if s.Dir == "" {
		return
	}
	if err := os.Mkdir(s.Dir.Path(lastGoodDir), 0o700); err == nil || errors.Is(err, fs.ErrExist) {
		_ = s.Dir.Write(name, text)
	}
}

// File returns the path of the project's manifest, which may not exist.
func (p *Project) File() string { return p.manifest.path }

// Problem returns why the manifest does not load, or nil.
func (p *Project) Problem() error {
	if p.manifest.exists {
		return p.manifest.problem
	}
	misnamed := filepath.Join(p.Root, ".vanzik.yml")
	if _, err := os.Stat(misnamed); err == nil {
		return &engine.Error{File: misnamed, Line: 1, Message: "this name is not read", Suggestion: "rename the file to " + ManifestName}
	}
	return nil
}

// Rules returns the project's rules: its last good ones, if it has a [Project.Problem].
func (p *Project) Rules() *engine.ProjectRules {
	if len(p.manifest.inForce) == 0 {
		return &engine.ProjectRules{}
	}
	return p.manifest.inForce[0]
}
