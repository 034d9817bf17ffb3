package repo

import "context"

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
