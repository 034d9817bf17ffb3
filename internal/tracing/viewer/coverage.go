package viewer

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// merge returns the same lines as ranges that are in order and do not overlap.
func merge(lists ...[]trace.Range) []trace.Range {
	ranges := slices.Concat(lists...)
	slices.SortFunc(ranges, func(a, b trace.Range) int { return cmp.Compare(a.Start, b.Start) })
	merged := ranges[:0]
	for _, r := range ranges {
		if last := len(merged) - 1; last >= 0 && r.Start-1 <= merged[last].End {
			merged[last].End = max(merged[last].End, r.End)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

// cursor tells whether lines, asked for in order, lie in merged ranges.
type cursor []trace.Range

func (c *cursor) has(line int) bool {
	for len(*c) > 0 && (*c)[0].End < line {
		*c = (*c)[1:]
	}
	return len(*c) > 0 && (*c)[0].Start <= line
}

func lineCount(lists ...[]trace.Range) (n int) {
	for _, r := range merge(lists...) {
		n += r.End - r.Start + 1
	}
	return n
}

// coverage is how many lines were put before an agent in full, of how many.
type coverage struct{ seen, lines int }

func (v *version) coverage() coverage { return coverage{lineCount(v.read, v.glimpsed), v.Lines} }

// seenInPart reports whether there are lines of which a search showed only a piece.
func (v *version) seenInPart() bool {
	return len(v.clipped) > 0 && lineCount(v.read, v.glimpsed, v.clipped) > v.coverage().seen
}

// percent is 0 only for nothing, and 100 only for everything.
func (c coverage) percent() int {
	switch {
	case c.seen >= c.lines:
		return 100
	case c.seen == 0:
		return 0
	}
	return min(max(int(100*float64(c.seen)/float64(c.lines)), 1), 99)
}

// present is a file as it is in the working copy now.
type present struct {
	data []byte
	hash string // empty if the file cannot be looked at
	gone bool
}

func (s *site) present(ctx context.Context, file string) present {
	if s.Repo == nil {
		return present{}
	}
	tree, err := s.Repo.Open(ctx, repo.WorkingCopy)
	if err != nil {
		return present{}
	}
	defer tree.Close()
	data, err := tree.Read(file)
	if err != nil {
		return present{gone: errors.Is(err, fs.ErrNotExist) || errors.Is(err, repo.ErrFolder)}
	}
	return present{data: data, hash: trace.Hash(data)}
}

// standing is how far the reading of a file holds for its present content.
type standing struct {
	// version is the present one if a step saw it, and else the nearest to it.
	version *version
	coverage
	// doubt says why the reading may not hold. It is empty if the present version was seen.
	doubt string
}

// deleted is the doubt about a file that has no present content to take a share of.
const deleted = "deleted"

// standing counts a line of the present content as seen if agents saw it in any version.
func (s *site) standing(ctx context.Context, versions []*version) standing {
	latest := latestOf(versions)
	now := s.present(ctx, latest.File)
	switch {
	case now.gone:
		return standing{latest, coverage{}, deleted}
	case now.hash == "" && latest.Committed:
		return standing{latest, latest.coverage(), "read at a commit"}
	case s.Repo == nil: // The page says so, once for all files.
		return standing{latest, latest.coverage(), ""}
	case now.hash == "":
		return standing{latest, latest.coverage(), "not compared"}
	}
	result, lines := standing{version: latest, doubt: "changed"}, trace.Lines(now.data)
	var seen []trace.Range
	for _, v := range versions {
		if v.Hash == now.hash {
			result.version, result.doubt = v, ""
			seen = slices.Concat(seen, v.read, v.glimpsed)
		} else {
			seen = append(seen, s.carriedOver(ctx, v, now.hash, lines)...)
		}
	}
	result.coverage = coverage{lineCount(seen), len(lines)}
	return result
}

// latestOf returns the version that a step saw last, from the working copy if any was.
func latestOf(versions []*version) *version {
	working := slices.DeleteFunc(slices.Clone(versions), func(v *version) bool { return v.Committed })
	if len(working) > 0 {
		versions = working
	}
	return slices.MaxFunc(versions, func(a, b *version) int { return cmp.Compare(a.steps[len(a.steps)-1], b.steps[len(b.steps)-1]) })
}

// carried is the lines of another content that were seen in a version, as of some step.
type carried struct {
	hash  string
	steps int
	lines []trace.Range
}

// carriedOver returns those of the present lines that were seen in an older
// version, and have not changed. Only the tree calls it, so its cache needs no lock.
func (s *site) carriedOver(ctx context.Context, v *version, hash string, lines []string) []trace.Range {
	if v.carried.hash == hash && v.carried.steps == len(v.steps) {
		return v.carried.lines
	}
	v.carried = carried{hash: hash, steps: len(v.steps)}
	if old, err := s.Log.Content(ctx, s.Repo, v.Version); err == nil {
		v.carried.lines = unchanged(trace.Lines(old), lines, merge(v.read, v.glimpsed))
	}
	return v.carried.lines
}

// unchanged returns where the seen lines of one text stand in another.
func unchanged(old, now []string, seen cursor) (kept []trace.Range) {
	before, after := strings.Join(old, "\n")+"\n", strings.Join(now, "\n")+"\n"
	oldLine, newLine, offset := 1, 1, 0
	keepUpTo := func(end int) {
		for range strings.Count(before[offset:end], "\n") {
			if seen.has(oldLine) && newLine <= len(now) {
				kept = append(kept, trace.Range{Start: newLine, End: newLine})
			}
			oldLine++
			newLine++
		}
	}
	for _, edit := range udiff.Lines(before, after) { // Each replaces whole lines.
		keepUpTo(edit.Start)
		oldLine += strings.Count(before[edit.Start:edit.End], "\n")
		newLine += strings.Count(edit.New, "\n")
		offset = edit.End
	}
	keepUpTo(len(before))
	return merge(kept)
}
