package restore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/internal/enforce/undo/gitstate"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// applyRepo sets a repository's state. The files are in place by now.
func (p *Plan) applyRepo(ctx context.Context, r *repoPlan) (err error) {
	if r.git == nil {
		if r.create {
			r.git, err = gitstate.Create(ctx, string(r.saved.Root), r.saved.Format)
		} else {
			r.git, err = gitstate.Open(ctx, string(r.saved.Root))
		}
		if err != nil {
			return err
		}
		// A worktree's HEAD has come back as a file, and git gc may have taken its commit.
		if err := errors.Join(p.unpack(r, r.saved), r.compare(p.Snapshot.ID)); err != nil {
			return errors.Join(err, p.restoreIndex(r))
		}
	}
	unpackErr := p.unpack(r, r.want)
	if err := errors.Join(unpackErr, p.restoreIndex(r)); err != nil {
		return err
	}
	for i, ref := range r.want.Refs {
		if err := r.git.SetRef(ref, r.now.Refs[i]); err != nil {
			return err
		}
	}
	for _, stash := range r.want.Stashes {
		if err := r.git.SetStash(stash); err != nil {
			return err
		}
	}
	return nil
}

// unpack gives the repository the commits that a state needs, if it lacks any.
func (p *Plan) unpack(r *repoPlan, state store.Repo) error {
	commits := state.Commits()
	if len(commits) == 0 || r.git.HasHistory(commits) {
		return nil
	}
	pack, feed := io.Pipe()
	defer pack.Close()
	go func() { feed.CloseWithError(p.store.Copy(feed, r.saved.Pack)) }()
	if err := r.git.Unpack(pack); err != nil {
		return err
	}
	if !r.git.HasHistory(commits) {
		return fmt.Errorf("the saved commits build on history that %s no longer has; fetch that first", r.saved.Root)
	}
	return nil
}

func (p *Plan) restoreIndex(r *repoPlan) error {
	missing, err := r.git.Missing(blobsOf(r.want.Index))
	if err != nil {
		return err
	}
	if len(missing) == 0 {
		return r.git.SetIndex(r.want.Index)
	}
	scratch, err := p.tempDir()
	if err != nil {
		return err
	}
	var blobs []string
	for _, staged := range r.want.Index {
		for _, entry := range staged.Entries {
			if !missing[entry.Blob] || entry.Object == "" {
				continue
			}
			path := filepath.Join(scratch, entry.Blob)
			f, err := os.Create(path)
			if err != nil {
				return err
			}
			if err := errors.Join(p.store.Copy(f, entry.Object), f.Close()); err != nil {
				return err
			}
			blobs = append(blobs, path)
			delete(missing, entry.Blob)
		}
	}
	if err := r.git.WriteBlobs(blobs); err != nil {
		return err
	}
	// What is still missing was as a commit had it, and went with that commit.
	return r.git.SetIndex(slices.DeleteFunc(slices.Clone(r.want.Index), func(staged store.Staged) bool {
		return slices.ContainsFunc(staged.Entries, func(e store.IndexEntry) bool { return missing[e.Blob] })
	}))
}
