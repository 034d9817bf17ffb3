// Package machine describes this machine to the agents' plugins.
package machine

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"

	"github.com/vanzik/vanzik/agents"
)

// Host describes this machine, with the working directory as its Dir. Home
// is empty where the user has none.
func Host(getenv func(string) string) agents.Host {
	home, _ := os.UserHomeDir()
	dir, _ := os.Getwd()
	return agents.Host{
		OS: runtime.GOOS, Home: home, Dir: dir, Getenv: getenv,
		OnPath: func(program string) bool {
			_, err := exec.LookPath(program)
			return err == nil
		},
		Version: func(program string) string {
			ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
			defer cancel()
			cmd := exec.CommandContext(ctx, program, "--version")
			cmd.WaitDelay = time.Second
			out, _ := cmd.Output()
			return string(out)
		},
	}
}

// ProjectDir returns the top of the repository that holds dir, or else dir. A
// home folder that is kept in git is not a project, nor is one like /tmp that all users share.
func ProjectDir(dir, home string) string {
	for at := dir; at != home && at != filepath.Dir(at); at = filepath.Dir(at) {
		if info, err := os.Stat(at); err == nil && info.Mode()&os.ModeSticky != 0 {
			break
		}
		if exists(filepath.Join(at, ".git")) || exists(filepath.Join(at, ".jj")) {
			return at
		}
	}
	return dir
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
