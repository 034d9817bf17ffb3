package auditlog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/client"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/settingsedit"
)

// Cursor is a file with the number of the last record that was printed. It is
// saved only after the record is out, so a crash may repeat records, and skips none.
type Cursor struct {
	// Seq is the last record that was printed, by this run or an earlier one.
	Seq int64

	path    string
	saved   int64
	savedAt time.Time
}

// OpenCursor reads a cursor. One that does not exist stands before the first record.
func OpenCursor(path string) (*Cursor, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &Cursor{path: path}, nil
	} else if err != nil {
		return nil, err
	}
	text := strings.TrimSpace(string(settingsedit.TrimBOM(data)))
	seq, err := strconv.ParseInt(text, 10, 64)
	if text != "" && (err != nil || seq < 0) {
		return nil, hint.Wrap(fmt.Errorf("%s does not hold a record's number", path), "put the last record's seq in it, or delete it to start from the first")
	}
	return &Cursor{Seq: seq, path: path, saved: seq}, nil
}

// Check refuses a cursor that is past the end of the log, since it would skip the next records.
func (c *Cursor) Check(ctx context.Context, server *client.Client) error {
	newest, _ := server.Audit(ctx, api.Filter{Limit: 1}, 0) // Whoever reads the records reports a server that is away.
	if len(newest) == 0 || newest[0].Seq >= c.Seq {
		return nil
	}
	return hint.Wrap(fmt.Errorf("%s is at record %d, but the log ends at %d: it is of another log, or this one was restored", c.path, c.Seq, newest[0].Seq),
		"put the seq of the last record that you have in it, or delete it to start from the first")
}

// Track returns a printer that also moves the cursor, and saves it once a second.
func (c *Cursor) Track(emit Printer) Printer {
	return func(r api.Record) error {
		if err := emit(r); err != nil {
			return err
		}
		c.Seq = r.Seq
		if time.Since(c.savedAt) < time.Second {
			return nil
		}
		return c.Save()
	}
}

// Save writes the cursor, if it has moved.
func (c *Cursor) Save() error {
	if c.Seq == c.saved {
		return nil
	}
	c.saved, c.savedAt = c.Seq, time.Now()
	return atomic.WriteFile(c.path, strings.NewReader(strconv.FormatInt(c.Seq, 10)+"\n"))
}
