package repo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// MaxFileSize is the size of the largest file that is read.
const MaxFileSize = 16 << 20

// The reasons why an existing name cannot be read.
var (
	ErrFolder     = errors.New("is a folder")
	ErrNotRegular = errors.New("is not a regular file")
	ErrTooLarge   = errors.New("is larger than 16 MiB")
)

// Tree reads the files of one commit, or of the working copy. It is not safe
// for concurrent use.
type Tree interface {
	// Read returns a file's bytes. It does not follow a link at the end of name.
	// A missing file gives [fs.ErrNotExist].
	Read(name string) ([]byte, error)
	io.Closer
}

// Open returns the tree of a commit.
func (r *Repo) Open(ctx context.Context, commit Commit) (Tree, error) {
	if commit == WorkingCopy {
		root, err := os.OpenRoot(r.Root)
		return diskTree{root}, err
	}
	if _, ok := asCommit(string(commit)); !ok {
		return nil, fmt.Errorf("%q is not a commit id", commit)
	}
	if !r.Versioned() {
		return nil, r.noHistory()
	}
	t := &commitTree{commit: commit, git: r.git(ctx, "cat-file", "--batch")}
	in, inErr := t.git.StdinPipe()
	out, outErr := t.git.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	t.in, t.out = in, bufio.NewReader(out)
	return t, t.git.Start()
}

// diskTree reads through an [os.Root], which no link can lead out of.
type diskTree struct{ *os.Root }

func (t diskTree) Read(name string) ([]byte, error) {
	name = filepath.FromSlash(name)
	info, err := t.Lstat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, ErrFolder
	case !info.Mode().IsRegular():
		return nil, ErrNotRegular
	case info.Size() > MaxFileSize:
		return nil, ErrTooLarge
	}
	return t.ReadFile(name)
}

// commitTree asks one git process for all its files.
type commitTree struct {
	commit Commit
	git    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
}

func (t *commitTree) Read(name string) ([]byte, error) {
	if strings.ContainsAny(name, "\r\n") { // Git takes one name a line.
		return nil, ErrNotRegular
	}
	if name == "." {
		return nil, ErrFolder
	}
	if _, err := fmt.Fprintf(t.in, "%s:%s\n", t.commit, name); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	header, err := t.out.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	fields := strings.Fields(header) // "ID TYPE SIZE", or "NAME missing"
	size, err := strconv.Atoi(header[strings.LastIndexByte(header, ' ')+1 : len(header)-1])
	if err != nil || len(fields) != 3 {
		return nil, fs.ErrNotExist
	}
	if fields[1] != "blob" || size > MaxFileSize {
		if _, err := t.out.Discard(size + 1); err != nil {
			return nil, fmt.Errorf("git cat-file: %w", err)
		}
		if fields[1] != "blob" {
			return nil, ErrFolder
		}
		return nil, ErrTooLarge
	}
	data := make([]byte, size+1) // A line feed follows the content.
	if _, err := io.ReadFull(t.out, data); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return data[:size], nil
}

func (t *commitTree) Close() error { return errors.Join(t.in.Close(), t.git.Wait()) }
