package trace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/vanzik/vanzik/settingsedit"
)

// maxLineSize leaves room for the longest note with every byte escaped.
const maxLineSize = 8 << 20

// Damage is a line of the log that was skipped.
type Damage struct {
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

func (d Damage) String() string { return fmt.Sprintf("line %d was skipped: %s", d.Line, d.Reason) }

// Read returns all records of a log, and the lines that are not records, such
// as a last one whose writer died.
func (l Log) Read() ([]Record, []Damage, error) {
	batch, err := l.Tail().Next()
	if batch.Torn != nil {
		batch.Damaged = append(batch.Damaged, *batch.Torn)
	}
	return batch.Records, batch.Damaged, err
}

// Tail follows a growing log. It is not safe for concurrent use.
type Tail struct {
	log    Log
	file   os.FileInfo
	offset int64
	lines  int    // line feeds before offset
	last   []byte // the bytes just before offset
}

// Batch is what was added to a log.
type Batch struct {
	// Restarted is true when the log was emptied or replaced. The batch then
	// starts at its first line, and earlier ones no longer count.
	Restarted bool
	Records   []Record
	Damaged   []Damage
	// Torn is an unfinished last line. Its writer may still finish it, so each
	// batch reports it until it has become a record or damage.
	Torn *Damage
}

// Tail returns a follower that starts at the first line.
func (l Log) Tail() *Tail { return &Tail{log: l} }

// Next returns at once with what was added since the last call. That is cheap
// when there is nothing, so call it on each request or on a timer.
func (t *Tail) Next() (Batch, error) {
	var batch Batch
	info, err := os.Stat(string(t.log))
	if err != nil {
		return batch, err
	}
	if !info.Mode().IsRegular() {
		return batch, fmt.Errorf("the trace %s is not a regular file", t.log)
	}
	f, err := os.Open(string(t.log))
	if err != nil {
		return batch, err
	}
	defer f.Close()
	if t.file != nil && (!os.SameFile(t.file, info) || !t.continues(f)) {
		*t, batch.Restarted = Tail{log: t.log}, true
	}
	t.file = info

	in := bufio.NewReaderSize(io.NewSectionReader(f, t.offset, info.Size()-t.offset), 64<<10)
	var line []byte
	for {
		var size int64
		line, size, err = readLine(in, line[:0])
		finished := err == nil
		if !finished && !errors.Is(err, io.EOF) {
			return batch, err
		}
		if text := bytes.TrimSpace(settingsedit.TrimBOM(line)); len(text) > 0 {
			record, err := parse(text, size)
			switch {
			case err == nil:
				batch.Records = append(batch.Records, record)
			case finished:
				batch.Damaged = append(batch.Damaged, Damage{t.lines + 1, err.Error()})
			default:
				batch.Torn = &Damage{t.lines + 1, "the last line is torn: its writer did not finish it"}
				size = 0
			}
		}
		t.offset += size
		if !finished {
			t.last = t.before(f)
			return batch, nil
		}
		t.lines++
	}
}

// continues reports whether the file still has the bytes that were last read.
func (t *Tail) continues(f *os.File) bool { return bytes.Equal(t.before(f), t.last) }

func (t *Tail) before(f *os.File) []byte {
	data := make([]byte, min(t.offset, 1024))
	n, _ := f.ReadAt(data, t.offset-int64(len(data))) // A short read is the answer.
	return data[:n]
}

// readLine appends a line to buf, or as much as a record can have, and returns its full size.
func readLine(in *bufio.Reader, buf []byte) ([]byte, int64, error) {
	var size int64
	for {
		part, err := in.ReadSlice('\n')
		size += int64(len(part))
		if size <= maxLineSize {
			buf = append(buf, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return buf, size, err
		}
	}
}

func parse(line []byte, size int64) (Record, error) {
	var r Record
	if size > maxLineSize {
		return r, errors.New("it is longer than 8 MiB")
	}
	if err := json.Unmarshal(line, &r); err != nil {
		return r, fmt.Errorf("it is torn or not a record: %w", err)
	}
	return r, r.check()
}
