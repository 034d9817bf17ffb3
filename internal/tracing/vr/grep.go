package vr

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// maxHitLength is the most of one line that a search shows.
const maxHitLength = 400

// Search is what to look for, and where.
type Search struct {
	Pattern                    string
	Literal, IgnoreCase, Words bool
	Paths                      []string
	// Globs keep the files that match one, and those that start with "!" drop them.
	// A glob without a slash is for the base name.
	Globs         []string
	Before, After int
	// Max is the most matches to return.
	Max int
	// NamesOnly returns one hit with no line for each file that has a match.
	NamesOnly bool
}

// Check reports a mistake in the pattern or a glob.
func (s Search) Check() error {
	_, err := s.compile()
	return err
}

func (s Search) compile() (*regexp.Regexp, error) {
	for _, glob := range s.Globs {
		if !doublestar.ValidatePattern(glob) {
			return nil, fmt.Errorf("%q is not a valid glob", glob)
		}
	}
	pattern := s.Pattern
	if s.Literal {
		pattern = regexp.QuoteMeta(pattern)
	}
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, fmt.Errorf("%w; to search for plain text, add -F", err)
	}
	if s.Words {
		pattern = `(?:^|\W)(?:` + pattern + `)(?:\W|$)`
	}
	if s.IgnoreCase {
		pattern = "(?i)" + pattern
	}
	return regexp.Compile(pattern)
}

// covers reports whether the globs keep a file, given its paths from the root
// and from the working directory.
func (s Search) covers(name, shown string) bool {
	selective, selected := false, false
	for _, glob := range s.Globs {
		glob, drops := strings.CutPrefix(glob, "!")
		matches := globMatches(glob, name, drops) || globMatches(glob, shown, drops)
		if drops && matches {
			return false
		}
		selective, selected = selective || !drops, selected || matches
	}
	return selected || !selective
}

// globMatches reports whether a glob matches a file or, if asked, a folder above it.
func globMatches(glob, name string, orFolder bool) bool {
	glob = strings.TrimSuffix(glob, "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(glob, "./")
	return doublestar.MatchUnvalidated(glob, name) || orFolder && doublestar.MatchUnvalidated(glob+"/**", name)
}

// Hit is one line that a search shows.
type Hit struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	Text string `json:"text"`
	// Context is true for a line that is only near a match.
	Context bool `json:"context,omitempty"`
}

// Found is the result of a search.
type Found struct {
	Hits []Hit `json:"hits"`
	// More is true when there are matches beyond these.
	More bool `json:"more"`
	Skipped

	matches, size int
}

// Grep searches text files.
func (r *Reader) Grep(ctx context.Context, s Search) (*Found, error) {
	re, err := s.compile()
	if err != nil {
		return nil, err
	}
	dirs, err := r.locateAll(s.Paths)
	if err != nil {
		return nil, err
	}
	names, err := r.files(ctx, dirs)
	if err != nil {
		return nil, err
	}
	found := &Found{Hits: []Hit{}}
	record := &trace.Record{Op: trace.OpGrep, Query: fmt.Sprintf("%q in %s", s.Pattern, strings.Join(slices.Concat(dirs, s.Globs), " "))}
	for _, name := range names {
		if found.More || ctx.Err() != nil {
			break
		}
		if !s.covers(name, r.display(name)) {
			continue
		}
		// The policy comes first, or the count would tell what a withheld file holds.
		if r.rules.check(r.repo.Path(name)) != nil {
			found.Withheld++
			continue
		}
		f, err := r.at.read(name)
		if err != nil {
			if !isNoText(err) {
				found.Unreadable++
			}
			if askedByName := slices.Contains(dirs, name); askedByName {
				if err := r.recordRefusal(r.display(name), fmt.Errorf("it was not searched: %w", err)); err != nil {
					return nil, err
				}
			}
			continue
		}
		if shown := found.add(s, re, r.display(name), f.lines); len(shown.Ranges)+len(shown.Clipped) > 0 {
			if err := r.keep(f); err != nil {
				return nil, err
			}
			shown.Version = f.Version
			record.Shown = append(record.Shown, shown)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	record.Text = found.summary()
	return found, r.record(record)
}

// isNoText reports whether a failed read only means that there is no text by that name.
func isNoText(err error) bool {
	return errors.Is(err, errBinary) || errors.Is(err, repo.ErrNotRegular) || errors.Is(err, repo.ErrFolder) || errors.Is(err, fs.ErrNotExist)
}

// add takes in a file's matches while there is room, and returns the lines that it took.
func (f *Found) add(s Search, re *regexp.Regexp, path string, lines []string) trace.Excerpt {
	taken := trace.Excerpt{Ranges: []trace.Range{}}
	shown := 0 // the last line taken
	for i, line := range lines {
		if !re.MatchString(line) {
			continue
		}
		f.More = f.matches == s.Max || f.size > pageSize
		if f.More {
			break
		}
		f.matches++
		if s.NamesOnly {
			f.Hits, f.size = append(f.Hits, Hit{Path: path}), f.size+len(path)
			break
		}
		last := i + 1 + min(s.After, len(lines)-i-1)
		for n := max(shown+1, i+1-s.Before); n <= last; n++ {
			if f.size > pageSize && n != i+1 { // Wide context must not overrun the page.
				f.More = true
				continue
			}
			match := re.FindStringIndex(lines[n-1])
			hit := Hit{Path: path, Line: n, Text: clip(lines[n-1], match), Context: match == nil}
			f.Hits, f.size = append(f.Hits, hit), f.size+len(path)+len(hit.Text)+lineOverhead
			shown = n
			if len(lines[n-1]) > maxHitLength {
				taken.Clipped = extend(taken.Clipped, n)
			} else {
				taken.Ranges = extend(taken.Ranges, n)
			}
		}
	}
	return taken
}

// extend adds a line that comes after all those in ranges.
func extend(ranges []trace.Range, line int) []trace.Range {
	if last := len(ranges) - 1; last >= 0 && ranges[last].End == line-1 {
		ranges[last].End = line
		return ranges
	}
	return append(ranges, trace.Range{Start: line, End: line})
}

// clip shortens a long line to the part around a match, which may be nil.
func clip(line string, match []int) string {
	if len(line) <= maxHitLength {
		return line
	}
	start := 0
	if match != nil {
		start = min(max(match[0]-maxHitLength/4, 0), len(line)-maxHitLength)
	}
	text := strings.ToValidUTF8(line[start:start+maxHitLength], "")
	if start > 0 {
		text = "…" + text
	}
	if start+maxHitLength < len(line) {
		text += "…"
	}
	return text
}
