package vr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vanzik/vanzik/internal/base/term"
)

// Result is what a step found.
type Result interface {
	// String returns the data, as text that is inert on a terminal.
	String() string
	// Remarks say what is missing from it, and how to get that.
	Remarks() []string
}

func (p *Page) String() string {
	var b strings.Builder
	for i, line := range p.Text {
		fmt.Fprintf(&b, "%6d\t%s\n", p.Start+i, term.Text(line))
	}
	return b.String()
}

// Remarks implements [Result].
func (p *Page) Remarks() []string {
	if p.Lines == 0 {
		return []string{p.Path + " is empty."}
	}
	var remarks []string
	if p.Clipped {
		remarks = append(remarks, fmt.Sprintf("Line %d is cut short. For all of it: %s", p.Start, p.command(fmt.Sprint(p.Start))))
	}
	if p.More {
		remarks = append(remarks, fmt.Sprintf("Lines %d-%d of %d. For more: %s", p.Start, p.End, p.Lines, p.command(fmt.Sprint(p.End+1, "-"))))
	}
	return remarks
}

// command returns the command that reads some lines of the same version.
func (p *Page) command(lines string) string {
	target, _ := syntax.Quote(p.Path+":"+lines, syntax.LangBash) // No path has a NUL.
	if p.Committed {
		target += fmt.Sprintf(" --rev %.12s", p.Rev)
	}
	return "vanzik vr read " + target
}

func (p *Pinned) String() string {
	return fmt.Sprintf("%s %s on %s:%d-%d\n", p.ID, p.Kind, term.Line(p.File), p.Start, p.End)
}

// Remarks implements [Result].
func (*Pinned) Remarks() []string { return nil }

func (l *Listing) String() string {
	var b strings.Builder
	for _, dir := range slices.Sorted(maps.Keys(l.Folded)) {
		fmt.Fprintf(&b, "%s/\t(%s)\n", term.Line(dir), count(l.Folded[dir]))
	}
	for _, path := range l.Paths {
		fmt.Fprintln(&b, term.Line(path))
	}
	return b.String()
}

// Remarks implements [Result].
func (l *Listing) Remarks() []string {
	return l.remarks(len(l.Folded) > 0, "There are too many files to show. List one of the folders, or add --all.")
}

func (f *Found) String() string {
	var b strings.Builder
	for _, hit := range f.Hits {
		switch path := term.Line(hit.Path); {
		case hit.Line == 0:
			fmt.Fprintln(&b, path)
		case hit.Context:
			fmt.Fprintf(&b, "%s-%d-%s\n", path, hit.Line, term.Text(hit.Text))
		default:
			fmt.Fprintf(&b, "%s:%d:%s\n", path, hit.Line, term.Text(hit.Text))
		}
	}
	return b.String()
}

// Remarks implements [Result].
func (f *Found) Remarks() []string {
	if len(f.Hits) == 0 {
		return f.remarks(true, "No matches.")
	}
	return f.remarks(f.More, "There are more matches. Narrow the pattern, the paths or the context.")
}

func (c *Changes) String() string {
	var b strings.Builder
	for _, change := range c.Files {
		fmt.Fprintf(&b, "%s %s", change.Status, term.Line(change.Path))
		if change.Remark != "" {
			fmt.Fprintf(&b, " (%s)", term.Line(change.Remark))
		}
		b.WriteString("\n" + term.Text(change.Patch))
	}
	return b.String()
}

// Remarks implements [Result].
func (c *Changes) Remarks() []string {
	if len(c.Files) == 0 {
		return c.remarks(true, "No changes.")
	}
	return c.remarks(c.More, "Some files are only named, for lack of room. Ask for their diffs by path.")
}

func (h History) String() string {
	var b strings.Builder
	for _, entry := range h {
		fmt.Fprintf(&b, "%.12s %s %s: %s\n", entry.Commit, entry.Date, term.Line(entry.Author), term.Line(entry.Subject))
		for line := range strings.Lines(entry.Body) {
			fmt.Fprintf(&b, "    %s\n", term.Text(strings.TrimRight(line, "\r\n")))
		}
	}
	return b.String()
}

// Remarks implements [Result].
func (h History) Remarks() []string {
	return Skipped{}.remarks(len(h) == 0, "No commits.")
}

// remarks returns first, if it applies, and then what was skipped.
func (s Skipped) remarks(applies bool, first string) (remarks []string) {
	if applies {
		remarks = append(remarks, first)
	}
	if s.Withheld > 0 {
		remarks = append(remarks, "Withheld by the policy: "+count(s.Withheld)+".")
	}
	if s.Unreadable > 0 {
		remarks = append(remarks, "Over 16 MiB or not readable: "+count(s.Unreadable)+".")
	}
	return remarks
}

func count(files int) string {
	if files == 1 {
		return "1 file"
	}
	return fmt.Sprintf("%d files", files)
}
