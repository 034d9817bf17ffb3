package vr

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// pageSize is about the most that one step prints, unless it is given a last
// line. Agents cut longer output short, and the trace would then list lines
// that the model never got.
const pageSize = 24_000

// lineOverhead is what a line's number adds to the output.
const lineOverhead = 8

// Target is a file, and perhaps some of its lines. A zero Start or End is the file's own.
type Target struct {
	Path string
	trace.Range
}

// ParseTarget reads FILE, FILE:LINE, FILE:START-END, FILE:START- or FILE:-END.
func ParseTarget(arg string) (Target, error) {
	colon := strings.LastIndexByte(arg, ':')
	lines := arg[colon+1:]
	if colon <= 0 || strings.Trim(lines, "0123456789-,") != "" {
		return Target{Path: arg}, nil
	}
	first, last, isRange := strings.Cut(lines, "-")
	if !isRange {
		last = first
	}
	t, valid := Target{Path: arg[:colon]}, true
	number := func(text string) int {
		n, err := strconv.Atoi(text)
		valid = valid && (text == "" || err == nil && n > 0)
		return n
	}
	t.Start, t.End = number(first), number(last)
	if !valid || t.End != 0 && t.End < t.Start {
		return t, fmt.Errorf("%q is not a range of lines: write START-END, counting from 1, as in %s:10-20", lines, t.Path)
	}
	return t, nil
}

// openTarget opens and keeps a file, and returns the part of the target's range that it has.
func (r *Reader) openTarget(t Target) (*file, trace.Range, error) {
	f, err := r.open(t.Path)
	if err != nil {
		return nil, trace.Range{}, err
	}
	if t.Start > max(f.Lines, 1) {
		return nil, trace.Range{}, fmt.Errorf("%s has no line %d: it ends at line %d", t.Path, t.Start, f.Lines)
	}
	if t.End == 0 || t.End > f.Lines {
		t.End = f.Lines
	}
	return f, trace.Range{Start: min(max(t.Start, 1), f.Lines), End: t.End}, r.keep(f)
}

// Page is some lines of a file.
type Page struct {
	trace.Version
	trace.Range
	// Path is the file as seen from the working directory.
	Path string   `json:"path"`
	Text []string `json:"text"`
	// More is true when the page ends before what was asked for does.
	More bool `json:"more"`
	// Clipped is true when Text is only the start of one line that is longer than a page.
	Clipped bool `json:"clipped,omitempty"`
}

// Read returns a file's lines.
func (r *Reader) Read(t Target) (*Page, error) {
	f, lines, err := r.openTarget(t)
	if err != nil {
		return nil, err
	}
	page := &Page{Version: f.Version, Path: r.display(f.File), Range: lines, Text: []string{}}
	if f.Lines > 0 {
		for n, size := lines.Start, 0; t.End == 0 && n <= lines.End; n++ {
			size += len(f.lines[n-1]) + lineOverhead
			if size > pageSize && n > lines.Start {
				page.End, page.More = n-1, true
				break
			}
		}
		page.Text = f.lines[page.Start-1 : page.End]
	}
	record := &trace.Record{Op: trace.OpRead, Version: f.Version, Range: page.Range}
	if t.End == 0 && len(page.Text) == 1 && len(page.Text[0]) > pageSize {
		page.Text, page.Clipped = []string{strings.ToValidUTF8(page.Text[0][:pageSize], "")}, true
		record.Range, record.Shown = trace.Range{}, []trace.Excerpt{{Version: f.Version, Ranges: []trace.Range{}, Clipped: []trace.Range{page.Range}}}
	}
	return page, r.record(record)
}

// Pinned is a note as the trace has it.
type Pinned struct{ trace.Record }

// Note pins a note to lines.
func (r *Reader) Note(t Target, kind, text string) (*Pinned, error) {
	f, lines, err := r.openTarget(t)
	if err != nil {
		return nil, err
	}
	note := &Pinned{trace.Record{Op: trace.OpNote, Version: f.Version, Range: lines, Kind: kind, Text: text}}
	return note, r.record(&note.Record)
}
