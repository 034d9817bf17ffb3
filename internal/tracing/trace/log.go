package trace

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Log is the path of a trace.
type Log string

// StoreSuffix turns the path of a log into that of its store.
const StoreSuffix = ".files"

const aliasPrefix = "alias-"

// Store returns the folder beside the log that holds the files as they were read.
func (l Log) Store() string {
	path, err := filepath.EvalSymlinks(string(l))
	if err != nil {
		path = string(l)
	}
	if dir := filepath.Dir(path); strings.HasSuffix(dir, StoreSuffix) && strings.HasPrefix(filepath.Base(path), aliasPrefix) {
		return dir
	}
	return path + StoreSuffix
}

// Alias gives the log a second name, inside its store, for the caller to remove.
// A sandbox that can only open up folders then needs no more than the store.
func (l Log) Alias() (Log, error) {
	path, err := filepath.EvalSymlinks(string(l))
	if err != nil {
		return "", err
	}
	alias := filepath.Join(l.Store(), aliasPrefix+rand.Text())
	return Log(alias), os.Link(path, alias)
}

// Create makes the log and its store, for their owner alone, unless they exist.
// It fails if the log cannot be appended to, and never makes the folder above:
// a missing one means a mistyped path.
func (l Log) Create() error {
	f, err := l.open()
	if err != nil {
		return err
	}
	return f.Close()
}

func (l Log) open() (*os.File, error) {
	if info, err := os.Stat(string(l)); err == nil && info.IsDir() {
		return nil, fmt.Errorf("the trace %s is a folder, not a file", l)
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("the trace %s is not a regular file", l)
	}
	f, err := os.OpenFile(string(l), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the trace %s is in a folder that does not exist", l)
	} else if err != nil {
		return nil, fmt.Errorf("cannot write the trace: %w", err)
	}
	if err := os.Mkdir(l.Store(), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, errors.Join(fmt.Errorf("cannot write the trace: %w", err), f.Close())
	}
	return f, nil
}

// Append adds a record as one whole line, and sets its ID and Time. Records
// are in the log in the order of their times.
func (l Log) Append(r *Record) (err error) {
	f, err := l.open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	// The lock has a file of its own because on Windows it would keep readers out.
	lock := flock.New(filepath.Join(l.Store(), "lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("cannot lock the trace: %w", err)
	}
	defer lock.Close()

	var id [8]byte
	_, _ = rand.Read(id[:]) // It never fails.
	r.ID, r.Time = hex.EncodeToString(id[:]), time.Now().UTC()
	if err := r.check(); err != nil {
		return err
	}
	var line bytes.Buffer
	if endsMidLine(f) { // A writer died there. Its fragment must not swallow this record.
		line.WriteByte('\n')
	}
	enc := json.NewEncoder(&line)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(r); err != nil {
		return err
	}
	if line.Len() > maxLineSize {
		return errors.New("the step is too large to record")
	}
	_, err = f.Write(line.Bytes())
	return err
}

func endsMidLine(f *os.File) bool {
	info, err := f.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = f.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}
