package settingsedit

import (
	"errors"
	"fmt"
)

// The causes of an [*Error], for use with [errors.Is].
var (
	// ErrSyntax means that the text does not parse.
	ErrSyntax = errors.New("invalid syntax")
	// ErrEncoding means that the file is not UTF-8 text.
	ErrEncoding = errors.New("not UTF-8")
	// ErrLimit means that the input is past [MaxSize], [MaxDepth] or [MaxTOMLKeys].
	ErrLimit = errors.New("too large")
	// ErrType means that a value on the path is not of the kind that the path
	// or the operation needs.
	ErrType = errors.New("wrong type")
	// ErrNotFound means that an index on the path is past the end of its array.
	ErrNotFound = errors.New("no such element")
	// ErrDuplicateKey means that a key on the path appears twice, so programs
	// disagree on which one counts.
	ErrDuplicateKey = errors.New("duplicate key")
	// ErrValue means that the caller's value cannot be written: it is not
	// JSON, or the file's format cannot express it.
	ErrValue = errors.New("invalid value")
	// ErrLayout means that the file is valid, but written in a way that the
	// edit cannot be spliced into.
	ErrLayout = errors.New("unsupported layout")

	// ErrReadOnly means that the file or its folder may not be written.
	ErrReadOnly = errors.New("read-only")
	// ErrNotRegular means that the path is a folder, pipe, socket or device.
	ErrNotRegular = errors.New("not a regular file")
	// ErrHardLink means that the file has other names, which replacing it
	// would leave with the old content.
	ErrHardLink = errors.New("hard link")
	// ErrMounted means that the file is a mount point, as one that a container
	// shares with its host, which cannot be replaced.
	ErrMounted = errors.New("mount point")
	// ErrChanged means that the file changed after it was read. Read it again
	// and make a new plan.
	ErrChanged = errors.New("changed since it was read")
	// ErrLocked means that another writer did not release its lock in time.
	ErrLocked = errors.New("locked")
)

// A Position is a place in a file. Both numbers start at 1. Columns count
// characters, and a byte order mark is not one.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

func (p Position) String() string { return fmt.Sprintf("%d:%d", p.Line, p.Column) }

// An Error says what is wrong with a file, and where.
type Error struct {
	File     string
	Position        // zero when the error concerns the whole file
	Msg      string // the cause, in plain words
	Err      error  // one of this package's Err variables, or the system's error
}

func (e *Error) Error() string {
	switch {
	case e.Line == 0:
		return fmt.Sprintf("%s: %s", e.File, e.Msg)
	case e.Column == 0:
		return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Msg)
	}
	return fmt.Sprintf("%s:%s: %s", e.File, e.Position, e.Msg)
}

func (e *Error) Unwrap() error { return e.Err }

func fileError(file string, cause error, format string, args ...any) *Error {
	return &Error{File: file, Msg: fmt.Sprintf(format, args...), Err: cause}
}
