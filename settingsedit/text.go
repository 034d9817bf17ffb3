package settingsedit

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Input past these limits is refused with [ErrLimit].
const (
	MaxSize  = 16 << 20 // bytes in a file
	MaxDepth = 200      // objects and arrays inside one another

	// MaxTOMLKeys limits the keys, tables and arrays of a TOML file, since the
	// time to validate one grows with the square of their number.
	MaxTOMLKeys = 30_000
)

// text is a file's content, with the arithmetic on lines that all formats need.
type text struct {
	name string
	src  []byte
}

type span struct{ start, end int }

// A splice replaces a span of the source.
type splice struct {
	span
	with string
}

func insertAt(at int, s string) splice { return splice{span{at, at}, s} }
func cut(start, end int) splice        { return splice{span: span{start, end}} }

// spliced returns a copy of the source with the splices made. They must not overlap.
func (t text) spliced(splices ...splice) []byte {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	out, at := make([]byte, 0, len(t.src)), 0
	for _, s := range splices {
		out = append(append(out, t.src[at:s.start]...), s.with...)
		at = s.end
	}
	return append(out, t.src[at:]...)
}

// check refuses what no format accepts.
func (t text) check() error {
	if len(t.src) > MaxSize {
		return tooLarge(t.name)
	}
	head := t.src[:min(len(t.src), 4)]
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) || bytes.Count(head, []byte{0}) == 2 {
		return t.errorAt(0, ErrEncoding, "the file is encoded as UTF-16, which Windows PowerShell writes by default; save it as UTF-8")
	}
	return nil
}

func tooLarge(name string) error {
	return fileError(name, ErrLimit, "the file is larger than the limit of %d MiB", MaxSize>>20)
}

func (t text) tooDeep(at int) error {
	return t.errorAt(at, ErrLimit, "values are nested deeper than the limit of %d levels", MaxDepth)
}

func (t text) errorAt(at int, cause error, format string, args ...any) *Error {
	err := fileError(t.name, cause, format, args...)
	err.Position = t.position(at)
	return err
}

// begin returns the offset after the byte order mark, if there is one.
func (t text) begin() int {
	if bytes.HasPrefix(t.src, []byte(bom)) {
		return len(bom)
	}
	return 0
}

func (t text) position(at int) Position { return t.positions([]int{at})[0] }

// positions converts ascending offsets in one pass over the source.
func (t text) positions(offsets []int) []Position {
	var out []Position
	pos, from := Position{1, 1}, t.begin()
	for _, at := range offsets {
		at = max(at, from)
		part := t.src[from:at]
		if last := bytes.LastIndexByte(part, '\n'); last >= 0 {
			pos = Position{pos.Line + bytes.Count(part, []byte("\n")), 1}
			part = part[last+1:]
		}
		pos.Column += utf8.RuneCount(part)
		out, from = append(out, pos), at
	}
	return out
}

// eol returns the line ending that most lines have.
func (t text) eol() string {
	if 2*bytes.Count(t.src, []byte("\r\n")) > bytes.Count(t.src, []byte("\n")) {
		return "\r\n"
	}
	return "\n"
}

func (t text) lineStart(at int) int {
	return max(bytes.LastIndexByte(t.src[:at], '\n')+1, min(at, t.begin()))
}

// lineEnd returns the offset of the line ending that follows at, or of the end of the file.
func (t text) lineEnd(at int) int { return lineEnd(t.src, at) }

func lineEnd(b []byte, at int) int {
	n := bytes.IndexByte(b[at:], '\n')
	if n < 0 {
		n = len(b) - at
	}
	return at + len(bytes.TrimRight(b[at:at+n], "\r"))
}

// nextLine returns the offset of the line after the one that holds at, or of the end of the file.
func (t text) nextLine(at int) int {
	if n := bytes.IndexByte(t.src[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(t.src)
}

// eolBefore returns the offset of the line ending that ends at at, or at itself if none does.
func (t text) eolBefore(at int) int {
	if before, ok := bytes.CutSuffix(t.src[:at], []byte("\n")); ok {
		return len(bytes.TrimSuffix(before, []byte("\r")))
	}
	return at
}

// indent returns the indentation of the line that holds at.
func (t text) indent(at int) string {
	start := t.lineStart(at)
	return string(t.src[start:t.spaceAfter(start)])
}

// startsLine reports whether only indentation stands between a line ending and at.
func (t text) startsLine(at int) bool {
	at = t.spaceBefore(at)
	return at > 0 && t.src[at-1] == '\n'
}

func (t text) spaceBefore(at int) int { return len(bytes.TrimRight(t.src[:at], " \t")) }
func (t text) spaceAfter(at int) int  { return len(t.src) - len(bytes.TrimLeft(t.src[at:], " \t")) }

const whitespace = " \t\r\n"

func blank(b []byte) bool { return len(bytes.TrimLeft(b, whitespace)) == 0 }

// skipBlank returns the offset of the first byte from at on that is not whitespace.
func skipBlank(b []byte, at int) int { return len(b) - len(bytes.TrimLeft(b[at:], whitespace)) }

// trimBlank returns the offset after the last byte before at that is not whitespace.
func trimBlank(b []byte, at int) int { return len(bytes.TrimRight(b[:at], whitespace)) }

// splitLines splits s at either kind of line ending, without empty lines at its two ends.
func splitLines(s string) []string {
	if s = strings.Trim(strings.ReplaceAll(s, "\r\n", "\n"), "\n"); s == "" {
		return nil
	}
	return strings.Split(s, "\n")
}

// linesAfter inserts lines after the one that ends at at, or first in the file
// if at is its beginning. A file without a final line ending stays without one.
func (t text) linesAfter(at int, lines []string) splice {
	eol := t.eol()
	if at <= t.begin() {
		return insertAt(t.begin(), strings.Join(lines, eol)+eol)
	}
	return insertAt(at, eol+strings.Join(lines, eol))
}

// cutLines is the inverse of linesAfter, for the lines that a span touches.
func (t text) cutLines(s span) splice {
	start := t.lineStart(s.start)
	if start <= t.begin() {
		return cut(start, t.nextLine(s.end))
	}
	return cut(t.eolBefore(start), t.lineEnd(s.end))
}

// blankLineAbove reports whether a blank line precedes the line that holds at, looking past # comments.
func (t text) blankLineAbove(at int) bool {
	for at = t.lineStart(at); at > t.begin(); {
		above := t.lineStart(at - 1)
		line := bytes.TrimSpace(t.src[above:at])
		if !bytes.HasPrefix(line, []byte("#")) {
			return len(line) == 0
		}
		at = above
	}
	return false
}
