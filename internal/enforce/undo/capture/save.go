package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// contents returns the repositories' state, and what was skipped.
func (s *Survey) contents() store.Contents {
	contents := store.Contents{Skipped: s.skipped}
	for _, r := range s.repos {
		if !r.empty() {
			contents.Repos = append(contents.Repos, r.Repo)
		}
	}
	return contents
}

// Save copies what the survey found, and commits it as a snapshot. It fills in
// the parts of the summary that describe the contents.
func (s *Survey) Save(ctx context.Context, tx *store.Tx, summary store.Summary) (*store.Snapshot, error) {
	s.ctx = ctx
	for _, r := range s.repos {
		r.git = r.git.WithContext(ctx)
		if err := cmp.Or(s.saveBlobs(tx, r), s.saveCommits(tx, r)); err != nil {
			return nil, errors.Join(ctx.Err(), err)
		}
	}
	// What must be saved gets the time and the room first.
	files, err := s.saveItems(tx, func(i item) bool { return !i.optional })
	if err != nil {
		return nil, err
	}
	extras, err := s.saveItems(tx, func(i item) bool { return i.optional })
	if err != nil {
		return nil, err
	}
	files = append(files, extras...)
	if len(files) == 0 && !s.hasGitState() && len(s.skipped) > 0 {
		return nil, fmt.Errorf("cannot save %s", s.skipped[0])
	}
	slices.SortFunc(files, func(a, b store.File) int { return cmp.Compare(a.Path, b.Path) })

	snapshot := &store.Snapshot{Summary: summary, Contents: s.contents()}
	snapshot.Files, snapshot.Time, snapshot.Bytes = files, time.Now(), s.used.Bytes
	summarize(snapshot)
	return snapshot, tx.Commit(snapshot)
}

// saveItems copies some of the items, and returns those that the snapshot has.
func (s *Survey) saveItems(tx *store.Tx, wanted func(item) bool) ([]store.File, error) {
	var files []store.File
	var regular []item
	var paths []string
	for _, i := range s.items {
		switch {
		case !wanted(i):
		case i.Kind == store.Regular:
			regular = append(regular, i)
			paths = append(paths, string(i.Path))
		default:
			files = append(files, i.File)
		}
	}
	for at, copied := range tx.PutFiles(s.ctx, paths) {
		i := regular[at]
		switch {
		case copied.Err == nil:
			i.Object, i.Size = copied.Object, copied.Size
			files = append(files, i.File)
		case errors.Is(copied.Err, fs.ErrNotExist) && isGone(i.Path): // It went since the survey.
		case i.optional:
			s.skipped = append(s.skipped, i.Path)
		default:
			return nil, copied.Err
		}
	}
	return files, nil
}

func isGone(path store.Text) bool {
	file, err := store.Inspect(string(path))
	return err == nil && file.Kind == store.Absent
}

// put copies content of git's, whose size the survey could not know.
func (s *Survey) put(tx *store.Tx, content io.Reader) (store.Object, error) {
	object, size, err := tx.Put(s.ctx, io.LimitReader(content, s.limit.Bytes-s.used.Bytes+1))
	s.used.Bytes += size
	return object, cmp.Or(err, s.check())
}

func (s *Survey) saveBlobs(tx *store.Tx, r *repoState) error {
	slices.Sort(r.blobs)
	objects := map[string]store.Object{}
	err := r.git.ReadBlobs(slices.Compact(r.blobs), func(id string, content io.Reader) (err error) {
		objects[id], err = s.put(tx, content)
		return err
	})
	slices.SortFunc(r.Index, func(a, b store.Staged) int { return cmp.Compare(a.Name, b.Name) })
	for _, staged := range r.Index {
		for i := range staged.Entries {
			staged.Entries[i].Object = objects[staged.Entries[i].Blob]
		}
	}
	return err
}

func (s *Survey) saveCommits(tx *store.Tx, r *repoState) error {
	var doomed []string
	for _, ref := range r.Refs {
		doomed = append(doomed, string(ref.Name))
	}
	commits := r.Commits()
	if len(commits) == 0 {
		return nil
	}
	return r.git.Pack(commits, doomed, func(pack io.Reader) (err error) {
		r.Pack, err = s.put(tx, pack)
		return err
	})
}
