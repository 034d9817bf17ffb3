package store

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
)

// smallFile is the size below which a file is read once, into memory.
const smallFile = 256 << 10

// Copied is what became of one file.
type Copied struct {
	Object Object
	Size   int64
	Err    error
}

// PutFiles saves the content of files, several at a time, and returns a result for each.
func (tx *Tx) PutFiles(ctx context.Context, paths []string) []Copied {
	const perWorker = 16
	copies := make([]Copied, len(paths))
	var taken atomic.Int64
	var running sync.WaitGroup
	for id := range min(runtime.GOMAXPROCS(0), 4, len(paths)/perWorker+1) {
		running.Go(func() {
			w := copier{tx: tx, draftSuffix: ".draft" + strconv.Itoa(id)}
			for i := taken.Add(1) - 1; i < int64(len(paths)); i = taken.Add(1) - 1 {
				c := &copies[i]
				c.Object, c.Size, c.Err = w.putFile(ctx, paths[i])
			}
		})
	}
	running.Wait()
	return copies
}

// copier is one worker of [Tx.PutFiles].
type copier struct {
	tx          *Tx
	draftSuffix string
	content     bytes.Buffer
}

func (w *copier) putFile(ctx context.Context, path string) (Object, int64, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer f.Close()
	w.content.Reset()
	size, err := w.content.ReadFrom(io.LimitReader(interruptible{ctx, f}, smallFile))
	if err != nil {
		return "", 0, err
	}
	if size == smallFile {
		return w.putLarge(ctx, f)
	}
	digest := sha256.Sum256(w.content.Bytes())
	object := Object(hex.EncodeToString(digest[:]))
	if w.tx.has(object, size) {
		return object, size, nil
	}
	if err := w.write(w.tx.store.objectPath(object)); err != nil {
		return "", 0, err
	}
	w.tx.count(object, size)
	return object, size, nil
}

// putLarge saves a file whose start has been read. It writes nothing if the store has the content.
func (w *copier) putLarge(ctx context.Context, f *os.File) (Object, int64, error) {
	object, size, err := Sum(io.MultiReader(&w.content, interruptible{ctx, f}))
	if err != nil || w.tx.has(object, size) {
		return object, size, err
	}
	if _, err := f.Seek(0, io.SeekStart); err != nil {
		return "", 0, err
	}
	w.tx.drafting.Lock()
	defer w.tx.drafting.Unlock()
	return w.tx.Put(ctx, f)
}

// write puts the content at an object's path. Its draft lies beside it, so that
// workers do not wait for one folder. To a sweep, one that a kill has left is
// an object that nothing needs.
func (w *copier) write(path string) error {
	draft := path + w.draftSuffix
	err := os.WriteFile(draft, w.content.Bytes(), 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			err = os.WriteFile(draft, w.content.Bytes(), 0o600)
		}
	}
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft) // It may never have been made.
	}
	return err
}
