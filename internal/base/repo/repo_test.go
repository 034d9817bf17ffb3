package repo_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/testkit"
)

func write(t *testing.T, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(root, name)
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		testkit.Must(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

func TestProject(t *testing.T) {
	home := repo.RealPath(t.TempDir())
	write(t, home, map[string]string{
		".git/HEAD": "", "notes/a/x": "",
		"git/.git/HEAD": "", "git/a/x": "", "git/module/.git": "gitdir: ../.git", "git/module/a/x": "",
		"git/hg/.hg/x": "", "git/hg/a/x": "", "jj/.jj/x": "", "jj/a/x": "",
	})
	for dir, want := range map[string]string{"git/a": "git", "git/module/a": "git/module", "git/hg/a": "git/hg", "jj/a": "jj"} {
		dir, want = filepath.Join(home, dir), filepath.Join(home, want)
		found, err := repo.Find(dir)
		testkit.Must(t, err)
		if got := repo.Project(dir, home); got != want || found.Root != want {
			t.Errorf("%s: Project gives %s and Find %s, want %s", dir, got, found.Root, want)
		}
	}
	if got, want := repo.Project(filepath.Join(home, "git", "gone", "too"), home), filepath.Join(home, "git"); got != want {
		t.Errorf("a folder that was deleted is in project %s, want %s", got, want)
	}
	notes := filepath.Join(home, "notes", "a")
	if got := repo.Project(notes, home); got != notes {
		t.Errorf("a home that is kept in git made %s a project", got)
	}
}

func TestNamesStayInside(t *testing.T) {
	r, err := repo.Find(t.TempDir())
	testkit.Must(t, err)
	testkit.Must(t, os.Symlink(t.TempDir(), r.Path("out")))
	if name, err := r.Resolve(r.Path("new/file")); name != "new/file" || err != nil {
		t.Errorf("a file that is yet to be made is %q, %v", name, err)
	}
	for _, name := range []string{"../x", ".git/config", "a/.JJ/x", "out/new"} {
		if _, err := r.Resolve(r.Path(name)); !errors.Is(err, repo.ErrOutside) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestHistory(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_DIR", t.TempDir()) // As in a git hook of another repository.
	write(t, dir, map[string]string{"kept": "same", "edited": "old", ".gitignore": "ignored\n"})
	for _, args := range [][]string{{"init"}, {"add", "."}, {"-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m", "First"}} {
		testkit.Must(t, repo.Git(t.Context(), dir, args...).Run())
	}
	write(t, dir, map[string]string{"edited": "newer", "added": "", "ignored": ""})

	r, err := repo.Find(dir)
	testkit.Must(t, err)
	head, err := r.Revision(t.Context(), "HEAD")
	testkit.Must(t, err)
	changed, err := r.Changed(t.Context(), head, repo.WorkingCopy)
	if err != nil || !slices.Contains(changed, "added") || !slices.Contains(changed, "edited") || slices.Contains(changed, "ignored") {
		t.Errorf("changed: %v, %v", changed, err)
	}
	tree, err := r.Open(t.Context(), head)
	testkit.Must(t, err)
	defer tree.Close()
	if old, err := tree.Read("edited"); string(old) != "old" || err != nil {
		t.Errorf("the committed file holds %q, %v", old, err)
	}
	if log, err := r.Log(t.Context(), head, []string{"edited"}, 5); len(log) != 1 || log[0].Subject != "First" {
		t.Errorf("log: %v, %v", log, err)
	}
}
