// Package trace is the log of traced reading: a file of JSON lines that says
// which agent saw which lines, and what it noted about them.
//
// Any number of processes can append to one log. Beside it, a folder named
// after it holds a copy of each file as it was when read.
package trace

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Op says what kind of step a record describes.
type Op string

// The steps. A reader of the log should expect others in future.
const (
	OpRead    Op = "read"
	OpGrep    Op = "grep"
	OpList    Op = "ls"
	OpOutline Op = "outline"
	OpLog     Op = "log"
	OpDiff    Op = "diff"
	OpNote    Op = "note"
	// OpRefused is an attempt that the reader or a confinement stopped. Text says why.
	OpRefused Op = "refused"
)

// MaxNoteSize is the size in bytes of the longest note.
const MaxNoteSize = 1 << 20

// Record is one step: one line of the log.
type Record struct {
	// ID is random, so that writers need not agree on it.
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Op      Op        `json:"op"`
	Agent   string    `json:"agent"`
	Session string    `json:"session"`
	// Root is the folder that file names start at.
	Root string `json:"root,omitempty"`

	// Version is the file of a read, an outline or a note. Other steps have only its Rev.
	Version
	// Range is the lines of a read or a note. It is zero for an empty file.
	Range

	// Query is what the step asked for, such as a search pattern and its folders.
	Query string `json:"query,omitempty"`
	// Shown is the lines that a search or a diff printed, or the one that a read cut short.
	Shown []Excerpt `json:"shown,omitempty"`

	// Kind is one word that classifies a note, such as "finding".
	Kind string `json:"kind,omitempty"`
	Text string `json:"text,omitempty"`
}

// Version is one file with one content.
type Version struct {
	// Rev is the commit that was read or, for the working copy, the commit that
	// it started from. It is empty where there is no history.
	Rev string `json:"rev,omitempty"`
	// Committed is true when the content came from Rev, not from the working copy.
	Committed bool `json:"committed,omitempty"`
	// File is a path from the root, with forward slashes.
	File string `json:"file,omitempty"`
	// Hash is the [Hash] of the whole file.
	Hash string `json:"hash,omitempty"`
	// Lines is the length of the whole file.
	Lines int `json:"lines,omitempty"`
}

// Range is the lines from Start to End, both included, counted from 1.
type Range struct {
	Start int `json:"start,omitempty"`
	End   int `json:"end,omitempty"`
}

// Excerpt is some lines of a file.
type Excerpt struct {
	Version
	// Ranges are the lines that were shown whole.
	Ranges []Range `json:"ranges"`
	// Clipped are long lines, of which a step showed only a piece.
	Clipped []Range `json:"clipped,omitempty"`
}

// Seen returns the lines that a step put before the agent, whatever its kind.
func (r *Record) Seen() []Excerpt {
	if r.Op != OpRead || len(r.Shown) > 0 {
		return r.Shown
	}
	return []Excerpt{r.own()}
}

// own returns the step's own file and lines.
func (r *Record) own() Excerpt {
	if r.Range == (Range{}) {
		return Excerpt{Version: r.Version}
	}
	return Excerpt{Version: r.Version, Ranges: []Range{r.Range}}
}

// check lets those who show a log rely on its file names and ranges.
func (r *Record) check() error {
	if r.Op == "" || r.Time.IsZero() {
		return errors.New("no op or no time")
	}
	excerpts := r.Shown
	if r.Range != (Range{}) || r.File != "" || r.Op == OpRead || r.Op == OpNote {
		excerpts = append([]Excerpt{r.own()}, excerpts...)
	}
	for _, excerpt := range excerpts {
		if err := excerpt.check(); err != nil {
			return err
		}
	}
	if r.Op == OpNote {
		return CheckNote(r.Kind, r.Text)
	}
	return nil
}

func (e Excerpt) check() error {
	if !fs.ValidPath(e.File) || e.File == "." {
		return fmt.Errorf("%q is not a file in the repository", e.File)
	}
	for _, r := range slices.Concat(e.Ranges, e.Clipped) {
		if r.Start < 1 || r.End < r.Start || r.End > e.Lines {
			return fmt.Errorf("%s has no lines %d-%d", e.File, r.Start, r.End)
		}
	}
	return nil
}

// CheckNote reports what is wrong with a note's kind or text.
func CheckNote(kind, text string) error {
	notWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	switch {
	case kind == "" || len(kind) > 32 || strings.ContainsFunc(kind, notWord):
		return fmt.Errorf("a note's kind is one short word, such as finding or question, not %.40q", kind)
	case strings.TrimSpace(text) == "":
		return errors.New("the note is empty")
	case len(text) > MaxNoteSize:
		return errors.New("the note is longer than 1 MiB")
	}
	return nil
}
