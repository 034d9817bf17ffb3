package llmproxy

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
)

// event is one server-sent event.
type event struct {
	raw  []byte // as it came, with the blank line after it
	name string
	data []byte
}

func (e event) get(path string) gjson.Result { return gjson.GetBytes(e.data, path) }

// kind is the event's type. Clients take it from the data, and else from the name.
func (e event) kind() string {
	if kind := e.get("type").Str; kind != "" {
		return kind
	}
	return e.name
}

// with returns the event with other data.
func (e event) with(data []byte) event {
	if bytes.Equal(data, e.data) {
		return e
	}
	var raw []byte
	if e.name != "" {
		raw = fmt.Appendf(raw, "event: %s\n", e.name)
	}
	// In JSON, a line break is only ever blank space.
	return event{fmt.Appendf(raw, "data: %s\n\n", bytes.ReplaceAll(data, []byte("\n"), nil)), e.name, data}
}

// newEvent returns an event that is named after its type.
func newEvent(kind string, fields object) event {
	fields["type"] = kind
	data, _ := json.Marshal(fields) // Callers pass only strings, numbers and objects of those.
	return event{name: kind}.with(data)
}

// set returns valid JSON with a value at one of this package's constant paths, which cannot fail.
func set(data []byte, path string, value any) []byte {
	data, _ = sjson.SetBytes(data, path, value)
	return data
}

// events reads a stream, however it is cut into pieces. A last event that lacks
// its blank line counts, since some clients would take it.
func events(r io.Reader) iter.Seq2[event, error] {
	return func(yield func(event, error) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, maxMessage)
		lines.Split(scanLine)
		var e event
		for lines.Scan() {
			e.raw = append(e.raw, lines.Bytes()...)
			if len(e.raw) > maxMessage {
				yield(event{}, bufio.ErrTooLong)
				return
			}
			line := bytes.TrimRight(lines.Bytes(), "\r\n")
			field, value, _ := bytes.Cut(line, []byte(":"))
			value = bytes.TrimPrefix(value, []byte(" "))
			switch {
			case string(field) == "event":
				e.name = string(value)
			case string(field) == "data":
				if e.data != nil {
					e.data = append(e.data, '\n')
				}
				e.data = append(e.data, value...)
			case len(line) == 0:
				if !yield(e, nil) {
					return
				}
				e = event{}
			}
		}
		if lines.Err() != nil || e.raw != nil {
			yield(e, lines.Err())
		}
	}
}

// scanLine splits after LF, CRLF or a lone CR.
func scanLine(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexAny(data, "\r\n") + 1
	switch {
	case end > 0 && end < len(data) && data[end-1] == '\r' && data[end] == '\n':
		end++
	case atEOF && end == 0:
		end = len(data)
	case !atEOF && end == len(data) && end > 0 && data[end-1] == '\r':
		end = 0
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

const keepAliveEvery = 2 * time.Second

// output is the client's side of a reply. While waiting is set, it sends keep-alives.
type output struct {
	waiting atomic.Bool
	close   func()

	mu  sync.Mutex
	w   io.Writer
	err error
}

func newOutput(w io.Writer, keepAlive string) *output {
	done := make(chan struct{})
	o := &output{w: w, close: func() { close(done) }}
	go func() {
		for tick := time.Tick(keepAliveEvery); ; {
			select {
			case <-done:
				return
			case <-tick:
				o.keepAlive(keepAlive)
			}
		}
	}()
	return o
}

func (o *output) write(data []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.err == nil {
		_, o.err = o.w.Write(data)
	}
}

// keepAlive looks at waiting under the lock, so that nothing follows the end of a reply.
func (o *output) keepAlive(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.waiting.Load() && o.err == nil {
		_, o.err = io.WriteString(o.w, text)
	}
}

func (o *output) failure() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.err
}
