package install

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/natefinch/atomic"

	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/local/state"
)

// Program is the path that entries name Vanzik by.
type Program struct {
	Path string
	// CopyFrom is the running binary, when that lies where it will not last, and
	// has to be copied to Path first.
	CopyFrom string
	// Chosen is the user's own spelling of it for hooks, if they gave one.
	Chosen string
}

// buildCache matches the two places where `go run` leaves a binary.
var buildCache = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/go-build\d*/|/[0-9a-f]{2}/[0-9a-f]{64}-d/`)
})

// versionFolder matches the folder that a version manager keeps for one release,
// as in mise/installs/vanzik/1.0.0/. Its first group is the version.
var versionFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`/(?:installs|versions|Cellar|apps|pkgs|tools)/(?:[^/]+/)+?(v?\d+\.\d[^/]*)/`)
})

// FindProgram returns a path of the running program that outlasts upgrades: the
// link that it was started by, or one on PATH, rather than a versioned target.
func FindProgram(home string) (Program, error) {
	running, err := os.Executable()
	if err != nil {
		return Program{}, err
	}
	if buildCache().MatchString(filepath.ToSlash(running)) {
		return copyOf(running, home), nil
	}
	best := running
	for _, name := range []string{os.Args[0], "vanzik"} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		if path, err = filepath.Abs(path); err != nil || !sameFile(path, running) {
			continue
		}
		best = path
		if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
			break
		}
	}
	return lasting(best, home), nil
}

// lasting returns the program at path, or if that names one version, by the
// version manager's link to its newest. Without such a link it is copied. The
// manager's shim is no choice: it picks a version by the folder, and is slow.
func lasting(path, home string) Program {
	at := versionFolder().FindStringSubmatchIndex(filepath.ToSlash(path))
	if at == nil {
		return Program{Path: path}
	}
	before, after := path[:at[2]], path[at[3]:]
	homebrew := filepath.Clean(strings.Replace(before, "/Cellar/", "/opt/", 1) + after)
	for _, link := range []string{before + "latest" + after, before + "current" + after, homebrew} {
		if sameFile(link, path) {
			return Program{Path: link}
		}
	}
	return copyOf(path, home)
}

func copyOf(path, home string) Program {
	name := "vanzik"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return Program{Path: filepath.Join(home, ".local", "bin", name), CopyFrom: path}
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Keep copies the program to its lasting path, if it does not run from
// there, and notes a copy that is new for uninstall to remove.
func (p Program) Keep(dir state.Dir) error {
	if p.CopyFrom == "" {
		return nil
	}
	data, err := os.ReadFile(p.CopyFrom)
	if err != nil {
		return err
	}
	old, err := os.ReadFile(p.Path)
	// A run that was killed can leave the right bytes without the right mode.
	if _, notRunnable := exec.LookPath(p.Path); notRunnable == nil && bytes.Equal(old, data) {
		return nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		config, err := dir.Config()
		if err != nil {
			return err
		}
		config.CopiedProgram, config.CopiedDirs = p.Path, nil
		for parent := filepath.Dir(p.Path); !paths.Exists(parent); parent = filepath.Dir(parent) {
			config.CopiedDirs = append([]string{parent}, config.CopiedDirs...)
		}
		if err := dir.SaveConfig(config); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(p.Path), 0o755); err != nil {
		return err
	}
	// Renaming works while the old copy runs, and never shows half a program to an agent.
	if err := atomic.WriteFile(p.Path, bytes.NewReader(data)); err != nil {
		return err
	}
	return os.Chmod(p.Path, 0o755)
}

// isVanzik reports whether program is named vanzik, or is one of the known paths.
func isVanzik(program string, known []string) bool {
	slashed := func(p string) string { return strings.ReplaceAll(p, `\`, "/") }
	name := path.Base(slashed(program))
	return name == "vanzik" || strings.EqualFold(name, "vanzik.exe") ||
		slices.ContainsFunc(known, func(p string) bool { return p != "" && slashed(p) == slashed(program) })
}
