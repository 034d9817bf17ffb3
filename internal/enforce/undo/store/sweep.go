package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/vanzik/vanzik/internal/base/paths"
)

// sweepEvery is how long writers go without sweeping a store that has room. A
// running server calls [Store.Sweep] more often, so that no call waits for it.
const sweepEvery = 24 * time.Hour

const blockSize = 4096

// onDisk returns the room that a file takes.
func onDisk(size int64) int64 { return (size + blockSize - 1) / blockSize * blockSize }

// usage is the store's size, and when it was last measured. The zero value is "unknown".
type usage struct {
	bytes int64
	swept time.Time
}

func (s *Store) readUsage() usage {
	data, _ := os.ReadFile(s.path("usage"))
	var bytes, swept int64
	if _, err := fmt.Sscan(string(data), &bytes, &swept); err != nil {
		return usage{}
	}
	return usage{bytes, time.Unix(swept, 0)}
}

// writeUsage overwrites a line of fixed length. That needs no room on the disk,
// and does not make the file system flush, as replacing the file would.
func (s *Store) writeUsage(u usage) error {
	f, err := os.OpenFile(s.path("usage"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(f, "%20d %20d\n", u.bytes, u.swept.Unix())
	return errors.Join(err, f.Close())
}

// Size returns the room that the store takes.
func (s *Store) Size() int64 {
	var total int64
	for _, size := range s.objectSizes() {
		total += size
	}
	ids, _ := s.ids()
	for _, id := range ids {
		if info, err := os.Lstat(s.recordPath(id)); err == nil {
			total += onDisk(info.Size())
		}
	}
	return total
}

func (s *Store) objectSizes() map[Object]int64 {
	sizes := map[Object]int64{}
	folders, _ := os.ReadDir(s.path("objects"))
	for _, folder := range folders {
		files, _ := os.ReadDir(s.path("objects", folder.Name()))
		for _, file := range files {
			if info, err := file.Info(); err == nil && len(folder.Name()) == 2 {
				sizes[Object(folder.Name()+file.Name())] = onDisk(info.Size())
			}
		}
	}
	return sizes
}

// Sweep removes what is past the store's limits.
func (s *Store) Sweep(ctx context.Context) error {
	if _, err := os.Lstat(s.Dir()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	tx, err := s.Begin(ctx)
	if err != nil {
		return err
	}
	tx.usage = usage{}
	return tx.Close()
}

// Forget removes one snapshot, and the content that no other needs.
func (s *Store) Forget(ctx context.Context, id string) error {
	if !isID(id) || !paths.Exists(s.recordPath(id)) {
		return ErrNotFound
	}
	tx, err := s.Begin(ctx)
	if err != nil {
		return err
	}
	tx.usage = usage{}
	return errors.Join(s.removeRecord(id), tx.Close())
}

func (s *Store) removeRecord(id string) error {
	_ = os.Remove(s.unfinishedPath(id)) // Few have one.
	return os.Remove(s.recordPath(id))
}

// record is what a sweep needs to know of a snapshot.
type record struct {
	Summary
	size    int64
	objects []Object
}

// sweep removes expired snapshots, then others until the rest fit, and last the
// objects that nothing needs. The caller holds the lock, and has just added
// newest, if anything. A sweep that cannot finish is left to the next writer.
func (s *Store) sweep(newest string) {
	records, err := s.liveRecords()
	if err != nil {
		return // An object may look unneeded only because its record was not read.
	}
	sizes := s.objectSizes()
	users := map[Object]int{}
	var total int64
	for _, r := range records {
		total += r.size
		for _, object := range r.objects {
			if users[object] == 0 {
				total += sizes[object]
			}
			users[object]++
		}
	}

	// A full store is cleared by a tenth, so that not every snapshot has to sweep.
	roomy := s.MaxBytes
	if total > s.MaxBytes {
		roomy -= s.MaxBytes / 10
	}
	slices.SortFunc(records, firstToGo)
	for _, r := range records {
		enough := total <= roomy || r.ID == newest && total <= s.MaxBytes
		if enough {
			break
		}
		if s.removeRecord(r.ID) != nil {
			return
		}
		total -= r.size
		for _, object := range r.objects {
			users[object]--
			if users[object] == 0 {
				total -= sizes[object]
			}
		}
		if r.ID == newest {
			break // The others did fit without it.
		}
	}

	for object, size := range sizes {
		if users[object] == 0 && os.Remove(s.objectPath(object)) != nil {
			total += size
		}
	}
	_ = s.writeUsage(usage{total, time.Now()})
}

// firstToGo puts routine snapshots before the others, and older before newer.
func firstToGo(a, b record) int {
	switch {
	case a.Routine == b.Routine:
		return a.Time.Compare(b.Time)
	case a.Routine:
		return -1
	}
	return 1
}

// liveRecords reads all records, and removes the expired and the damaged.
func (s *Store) liveRecords() ([]record, error) {
	ids, err := s.ids()
	if err != nil {
		return nil, err
	}
	var records []record
	for _, id := range ids {
		var snapshot Snapshot
		err := s.read(id, &snapshot.Summary, &snapshot.Contents)
		if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
			return nil, err
		}
		if err != nil || s.expired(snapshot.Summary) {
			if err := s.removeRecord(id); err != nil {
				return nil, err
			}
			continue
		}
		info, err := os.Lstat(s.recordPath(id))
		if err != nil {
			return nil, err
		}
		records = append(records, record{snapshot.Summary, onDisk(info.Size()), snapshot.objects()})
	}
	return records, nil
}
