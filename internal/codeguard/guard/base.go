package guard

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
)

// ChangesBackTo returns the changes that would take a project back to where its
// branch left another, which is what a pull request is compared with.
func ChangesBackTo(ctx context.Context, project Project, ref string) ([]protocol.Change, error) {
	r, err := repo.Find(project.Root)
	if err != nil {
		return nil, err
	}
	base, err := r.Revision(ctx, ref)
	if err != nil {
		return nil, hint.Wrap(err, "--base needs a branch or a commit that has been fetched")
	}
	// A shallow clone may not have the fork point; then the commit itself has to do.
	if fork, err := repo.Git(ctx, r.Root, "merge-base", string(base), "HEAD").Output(); err == nil {
		base = repo.Commit(bytes.TrimSpace(fork))
	}
	names, err := r.Changed(ctx, base, repo.WorkingCopy)
	if err != nil {
		return nil, err
	}
	tree, err := r.Open(ctx, base)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	var changes []protocol.Change
	for _, name := range names {
		inProject, ok := project.Name(r.Path(name))
		if !ok {
			continue
		}
		content, err := tree.Read(name)
		absent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, repo.ErrFolder) || errors.Is(err, repo.ErrNotRegular) || errors.Is(err, repo.ErrTooLarge)
		if err != nil && !absent {
			return nil, fmt.Errorf("%s at %s: %w", name, ref, err)
		}
		changes = append(changes, protocol.Change{Path: inProject, Content: content, Remove: absent})
	}
	return changes, nil
}
