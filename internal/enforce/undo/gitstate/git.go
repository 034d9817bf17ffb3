// Package gitstate reads and sets the parts of a git repository that a snapshot
// holds: the index, references, the stash and the objects behind them.
//
// Reading changes nothing and runs none of the repository's filters or hooks. So
// git is never asked to compare a file on disk, for which it may run a filter:
// [Git.Changed] does that here.
package gitstate

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/base/repo"
)

// Git is one working tree.
type Git struct {
	ctx context.Context
	// Root has the files, Dir has HEAD and the index, and Common has the objects
	// and branches. The last two differ in a linked worktree.
	Root, Dir, Common string
	// Format names the hash: sha1 or sha256.
	Format string
}

// Root returns the top of the working tree that holds a folder, or "".
func Root(dir string) string {
	r, err := repo.Find(dir)
	if err != nil || !r.Versioned() || !paths.Exists(filepath.Join(r.Root, ".git")) {
		return "" // A jj workspace has no index or stash.
	}
	return r.Root
}

// IsRoot reports whether a folder is the top of a working tree.
func IsRoot(dir string) bool { return Root(dir) == dir }

// Open returns the working tree whose top is root. Its commands end with ctx.
func Open(ctx context.Context, root string) (*Git, error) {
	g := &Git{ctx: ctx, Root: root}
	out, err := g.run("", "rev-parse", "--show-object-format", "--git-dir", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	lines := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if len(lines) != 3 {
		return nil, fmt.Errorf("cannot tell where git keeps the repository of %s", root)
	}
	absolute := func(path string) string {
		if !filepath.IsAbs(path) {
			path = filepath.Join(root, path)
		}
		return repo.RealPath(path)
	}
	g.Format, g.Dir, g.Common = lines[0], absolute(lines[1]), absolute(lines[2])
	return g, nil
}

// Create makes an empty repository at root.
func Create(ctx context.Context, root, format string) (*Git, error) {
	if err := os.MkdirAll(root, 0o777); err != nil {
		return nil, err
	}
	if _, err := (&Git{ctx: ctx, Root: root}).run("", "init", "--quiet", "--object-format="+format); err != nil {
		return nil, err
	}
	return Open(ctx, root)
}

// WithContext returns the same working tree, with commands that end with ctx.
func (g *Git) WithContext(ctx context.Context) *Git {
	other := *g
	other.ctx = ctx
	return &other
}

// Path returns the absolute path of a name in the working tree.
func (g *Git) Path(name string) string { return filepath.Join(g.Root, filepath.FromSlash(name)) }

// Name returns the name of a path in the working tree, "." for its top.
func (g *Git) Name(path string) string {
	name, _ := filepath.Rel(g.Root, path) // Both are absolute.
	return filepath.ToSlash(name)
}

// Scope is some of a working tree's files: those that pathspecs match, starting
// at Dir. The zero value is all of them.
type Scope struct {
	Dir       string
	Pathspecs []string
}

// Beneath returns the scope of one file or folder.
func Beneath(name string) Scope {
	if name == "." {
		return Scope{}
	}
	return Scope{Pathspecs: []string{":(literal)" + name}}
}

// list runs a command over a scope, and returns the items of its output.
func (g *Git) list(scope Scope, args ...string) ([]string, error) {
	cmd := g.command(append(append(args, "--"), scope.Pathspecs...)...)
	if len(scope.Pathspecs) > 0 && scope.Dir != "" {
		cmd.Dir = scope.Dir
	}
	// The list of a large index has many megabytes, which a growing buffer would copy over and over.
	var items []string
	err := stream(cmd, func(r io.Reader) error {
		out := bufio.NewReaderSize(r, 64<<10)
		for {
			item, err := out.ReadString(0)
			if item != "" {
				items = append(items, strings.TrimSuffix(item, "\x00"))
			}
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
	})
	return items, err
}

func (g *Git) command(args ...string) *exec.Cmd {
	// A partial clone must not fetch, and no hook may run.
	options := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "protocol.allow=never"}
	cmd := repo.Git(g.ctx, g.Root, append(options, args...)...)
	cmd.Env = append(cmd.Env, "LC_ALL=C", "GIT_NO_LAZY_FETCH=1", "GIT_LITERAL_PATHSPECS=0")
	cmd.WaitDelay = time.Second
	return cmd
}

// run runs a command with the given input, and returns its output.
func (g *Git) run(input string, args ...string) (string, error) {
	cmd := g.command(args...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	return output(cmd)
}

func output(cmd *exec.Cmd) (string, error) {
	var out strings.Builder
	err := stream(cmd, func(r io.Reader) error {
		_, err := io.Copy(&out, r)
		return err
	})
	return out.String(), err
}

// stream runs a command while read takes its output.
func stream(cmd *exec.Cmd, read func(io.Reader) error) error {
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	if err := read(out); err != nil {
		_ = cmd.Process.Kill() // It may have ended.
		_ = cmd.Wait()
		return err
	}
	if err := cmd.Wait(); err != nil {
		first, _, _ := strings.Cut(complaint.String(), "\n")
		return fmt.Errorf("git: %s (%w)", first, err)
	}
	return nil
}

// split returns the items of a list in which each ends with end.
func split(list, end string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(list, end), end)
}

func join(items []string, end string) string { return strings.Join(items, end) + end }
