package repo

import (
	"context"
	"io/fs"
	"os"
	"path"
	"strings"
)

// Files returns the names of all files in order. In the working copy these are
// the tracked and the new ones, with those of nested repositories, but not the
// ignored ones.
func (r *Repo) Files(ctx context.Context, commit Commit) ([]string, error) {
	switch {
	case commit == Empty:
		return nil, nil
	case commit != WorkingCopy:
		return r.committedFiles(ctx, commit)
	case !r.Versioned():
		return r.Walk(ctx, ".")
	}
	listed, err := r.gitList(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	if r.gitDir == "" { // No index knows the files that are tracked though ignored.
		base, err := r.Base(ctx)
		if err != nil {
			return nil, err
		}
		tracked, err := r.Files(ctx, base)
		if err != nil {
			return nil, err
		}
		listed = append(listed, tracked...)
	}
	var names []string
	for _, name := range tidy(listed) {
		info, err := os.Lstat(r.Path(name))
		if err != nil {
			continue // Deleted since it was added.
		}
		if !info.IsDir() {
			names = append(names, name)
			continue
		}
		nested, err := at(r.Path(name)).Files(ctx, WorkingCopy)
		if err != nil {
			return nil, err
		}
		for _, inner := range nested {
			names = append(names, path.Join(name, inner))
		}
	}
	return tidy(names), nil
}

func (r *Repo) committedFiles(ctx context.Context, commit Commit) ([]string, error) {
	entries, err := r.gitList(ctx, "ls-tree", "-z", "-r", string(commit))
	var names []string
	for _, entry := range entries {
		if about, name, _ := strings.Cut(entry, "\t"); strings.Contains(about, " blob ") {
			names = append(names, name)
		}
	}
	return tidy(names), err
}

// Entries returns the base names of what a commit has in one folder.
func (r *Repo) Entries(ctx context.Context, commit Commit, dir string) ([]string, error) {
	if commit == Empty {
		return nil, nil
	}
	names, err := r.gitList(ctx, "ls-tree", "-z", "--name-only", string(commit), "--", dir+"/")
	for i, name := range names {
		names[i] = path.Base(name)
	}
	return names, err
}

// Walk returns the files on disk at or beneath a name in order, ignored ones too.
func (r *Repo) Walk(ctx context.Context, dir string) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(r.Root), dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && name == dir:
			return err
		case err != nil: // One closed folder does not hide the others.
		case !entry.IsDir():
			names = append(names, name)
		case isMetadata(entry.Name()):
			return fs.SkipDir
		}
		return ctx.Err()
	})
	return tidy(names), err
}

// Tracked returns the files in git's index. Unlike [Repo.Files] it looks at no
// folder, so it is quick, and it finds nothing without an index.
func (r *Repo) Tracked(ctx context.Context) ([]string, error) {
	if r.gitDir == "" {
		return nil, nil
	}
	return r.gitList(ctx, "ls-files", "-z", "--cached")
}

// Ignores reports whether a file is kept out of the repository: it is not
// tracked, and an ignore rule matches it.
func (r *Repo) Ignores(ctx context.Context, name string) bool {
	if !r.Versioned() {
		return false
	}
	names, _ := r.gitList(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", name)
	return len(names) > 0
}
