package index

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/codeguard/scan/taint"
)

// Judge reports what changes would introduce. It writes nothing, and remembers
// nothing of them. With backwards, the changes lead to the past, and it reports
// what has been introduced since.
func (x *Index) Judge(ctx context.Context, changes []protocol.Change, backwards bool) protocol.Response {
	var answer protocol.Response
	onDisk, changed := &view{Index: x}, &view{Index: x, changes: map[string]*content{}}
	texts := map[string][]byte{}
	var symbols []ir.Symbol
	for _, c := range changes {
		if c.Path == protocol.RulesFile && !backwards {
			answer.Notes = append(answer.Notes, "the edit changes the guard's rules in "+c.Path)
		}
		if x.Ignored(c.Path) {
			continue
		}
		var after *content
		texts[c.Path] = c.Content
		if !c.Remove {
			after = x.digest(c.Path, c.Content, false)
		}
		before := onDisk.content(c.Path)
		changed.changes[c.Path] = after
		symbols = append(symbols, x.difference(c.Path, before, after)...)
		if backwards {
			after = before
		}
		switch {
		case after == nil:
		case after.Skipped != "":
			answer.Partial = append(answer.Partial, skipped(c.Path, after))
		case after.ErrorLine > 0 && backwards: // Between an agent's edits, half-written code is normal.
			answer.Partial = append(answer.Partial, unparsed(c.Path, after))
		}
	}

	// The changed files come first, in case time runs out.
	names := slices.Sorted(maps.Keys(changed.changes))
	others := x.affected(symbols)
	before, after, complete := x.compare(ctx, onDisk, changed, append(names, slices.Sorted(maps.Keys(others))...))
	if !complete {
		answer.Partial = append(answer.Partial, "there was no time to check all the code that uses what changed")
	}
	textBefore := x.readFile
	textAfter := func(name string) []byte {
		if text, ok := texts[name]; ok {
			return text
		}
		return x.readFile(name)
	}
	if backwards {
		before, after, textBefore, textAfter = after, before, textAfter, textBefore
		answer.Partial = append(x.unknownCode(nil, func(name string) bool {
			_, found := slices.BinarySearch(names, name)
			return found
		}), answer.Partial...)
	}
	for _, name := range names {
		if after[name].Cut {
			answer.Partial = append(answer.Partial, cut(name))
		}
	}
	// A pull request's suppressions are there for its reviewers to see, so they count.
	s := newSuppressions(textAfter, textBefore, !backwards)
	found := introduced(distinct(before), distinct(after))
	edit := &edit{index: x, before: before, textBefore: textBefore, textAfter: textAfter, changed: texts}
	for i, f := range found {
		if f.Proven && edit.onlyCallsFlawedCode(f) {
			found[i].ForReview("the edit adds no unsafe step, and the code that it calls already has this finding")
		}
	}
	answer.Findings = s.filter(found)
	answer.Notes = append(answer.Notes, s.notes(names)...)
	return answer
}

// compare returns the results of some files, and of those that may have the same
// findings, in both views. A file is in both maps or in neither.
func (x *Index) compare(ctx context.Context, onDisk, changed *view, names []string) (before, after map[string]taint.Result, complete bool) {
	before, after = map[string]taint.Result{}, map[string]taint.Result{}
	seen := map[string]bool{}
	for complete = true; len(names) > 0; {
		names = slices.DeleteFunc(names, func(name string) bool {
			again := seen[name]
			seen[name] = true
			return again
		})
		// Taken in turns, so that each file's two results are there when time runs out.
		var related []string
		for batch := range slices.Chunk(names, 16) {
			results := changed.analyse(ctx, batch)
			var missing []string
			for _, name := range batch {
				if f := x.lookup(name); f != nil && !x.stale[name] && !x.unread[name] {
					before[name] = f.Result
				} else {
					missing = append(missing, name)
				}
			}
			maps.Copy(before, onDisk.analyse(ctx, missing))
			for _, name := range batch {
				result, done := results[name]
				if _, both := before[name]; !done || !both {
					delete(before, name)
					complete = false
					continue
				}
				after[name] = result
				for _, f := range slices.Concat(result.Findings, before[name].Findings) {
					related = append(related, f.Source().File)
				}
			}
		}
		names = related
	}
	return before, after, complete
}

// Scan reports the findings that pass through any of some files, or all of them.
// The index must be up to date.
func (x *Index) Scan(files []string) protocol.Response {
	var answer protocol.Response
	wanted := func(name string) bool {
		return len(files) == 0 || slices.ContainsFunc(files, func(asked string) bool { return repo.Within(name, asked) })
	}
	results := map[string]taint.Result{}
	for _, name := range slices.Sorted(maps.Keys(x.files)) {
		f := x.files[name]
		results[name] = f.Result
		switch {
		case !wanted(name):
		case f.Content.Skipped != "":
			answer.Partial = append(answer.Partial, skipped(name, f.Content))
		case f.Content.ErrorLine > 0:
			answer.Partial = append(answer.Partial, unparsed(name, f.Content))
		case f.Result.Cut:
			answer.Partial = append(answer.Partial, cut(name))
		}
	}
	for _, name := range files {
		if x.Ignored(name) {
			answer.Partial = append(answer.Partial, name+" was not checked: it is ignored")
		}
	}
	answer.Partial = append(x.unknownCode(files, wanted), answer.Partial...)
	found := slices.DeleteFunc(distinct(results), func(f taint.Finding) bool {
		return !slices.ContainsFunc(f.Hops, func(h protocol.Hop) bool { return wanted(h.File) })
	})
	s := newSuppressions(x.readFile, x.readFile, false)
	answer.Findings, answer.Notes = s.filter(found), s.notes(nil)
	return answer
}

// Limits says what is left out of any check of the project.
func (x *Index) Limits() []string {
	if x.overflow {
		return []string{fmt.Sprintf("only the first %d files of the project are indexed", maxFiles)}
	}
	return nil
}

func skipped(name string, c *content) string { return name + " was not analysed: " + c.Skipped }

func unparsed(name string, c *content) string {
	return fmt.Sprintf("%s was analysed only in part: line %d has a syntax error, or syntax that the parser does not know", name, c.ErrorLine)
}

func cut(name string) string { return name + " has more paths than the analysis follows" }
