package restore

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/vanzik/vanzik/internal/enforce/undo/gitstate"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// addCommitted adds the files that a snapshot left to git, by checking them out elsewhere.
func (p *Plan) addCommitted(ctx context.Context, saved store.Repo) error {
	for _, committed := range saved.Committed {
		git := openIfThere(ctx, saved)
		// Once HEAD has moved, a missing file is likelier to be that commit's doing.
		if committed.Maybe && (git == nil || git.HeadCommit() != committed.Commit) {
			continue
		}
		if git == nil {
			git, _ = gitstate.Open(ctx, string(saved.Common)) // A removed worktree's objects are still there.
		}
		if git == nil || git.Commit(committed.Commit) == "" {
			p.Problems = append(p.Problems, fmt.Sprintf("the unchanged files of %s were left to commit %.12s, which the repository no longer has",
				pathIn(saved, committed.Folder), committed.Commit))
			continue
		}
		names, err := p.differingFiles(git, saved, committed)
		if err == nil && len(names) > 0 {
			err = p.checkOut(git, saved, committed.Commit, names)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// differingFiles returns the names of the committed files that have to come back.
func (p *Plan) differingFiles(git *gitstate.Git, saved store.Repo, committed store.Committed) ([]string, error) {
	files, err := git.CommittedFiles(committed.Commit, string(committed.Folder))
	except := map[store.Text]bool{}
	for _, name := range committed.Except {
		except[name] = true
	}
	var names []string
	for _, file := range files {
		path := pathIn(saved, file.Name)
		if _, copied := p.saved[path]; copied || except[file.Name] || !p.chosen(path) {
			continue
		}
		now, err := p.current(path)
		if err != nil {
			return nil, err
		}
		missing := now.Kind == store.Absent
		if missing || !committed.Maybe && gitstate.BlobID(git.Format, path) != file.Entries[0].Blob {
			names = append(names, string(file.Name))
		}
	}
	return names, err
}

func (p *Plan) checkOut(git *gitstate.Git, saved store.Repo, commit string, names []string) error {
	scratch, err := p.tempDir()
	if err != nil {
		return err
	}
	files := filepath.Join(scratch, "files")
	if err := os.Mkdir(files, 0o700); err != nil {
		return err
	}
	if err := git.CheckOut(commit, names, files, filepath.Join(scratch, "index")); err != nil {
		return err
	}
	for _, name := range names {
		c := Change{checkedOut: filepath.Join(files, filepath.FromSlash(name))}
		if c.Want, err = store.Inspect(c.checkedOut); err != nil {
			return err
		}
		if c.Want.Kind == store.Regular {
			c.Want.Object = sumOf(c.checkedOut)
		}
		c.Want.Path = store.Text(pathIn(saved, store.Text(name)))
		p.saved[c.Path()] = c
	}
	return nil
}
