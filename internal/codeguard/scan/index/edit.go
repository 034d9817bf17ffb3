package index

import (
	"bytes"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/codeguard/scan/taint"
)

// edit tells what a change has written from what it only uses.
type edit struct {
	index *Index
	// before has the earlier results of the files that the change affects. The
	// results of all the others are the index's, before the change as after it.
	before                map[string]taint.Result
	textBefore, textAfter func(name string) []byte
	changed               map[string][]byte

	written map[string]map[int]bool
}

// onlyCallsFlawedCode reports whether every unsafe step of a new flow was there
// before, as a step of a proven flow into the same sink.
func (e *edit) onlyCallsFlawedCode(f taint.Finding) bool {
	// A flow that the edit does not take part in has lost a check to it.
	calls := slices.ContainsFunc(f.Hops, func(h protocol.Hop) bool {
		return e.wrote(taint.Step{File: h.File, Line: h.Line, EndLine: h.Line})
	})
	if !calls || slices.ContainsFunc(f.Steps, e.wrote) {
		return false
	}
	missing := slices.Clone(f.Steps)
	account := func(result taint.Result) {
		for _, old := range result.Findings {
			if old.Proven && sameSink(old, f) {
				missing = slices.DeleteFunc(missing, func(step taint.Step) bool { return hasStepIn(old, step) })
			}
		}
	}
	for _, result := range e.before {
		account(result)
	}
	for name := range e.index.reporting {
		if _, affected := e.before[name]; !affected {
			account(e.index.files[name].Result)
		}
	}
	return len(missing) == 0
}

func sameSink(a, b taint.Finding) bool {
	return a.Rule == b.Rule && a.In == b.In && a.Sink().File == b.Sink().File && a.Sink().Text == b.Sink().Text
}

// hasStepIn goes by the function, since the edit may have moved its lines.
func hasStepIn(f taint.Finding, step taint.Step) bool {
	return slices.ContainsFunc(f.Steps, func(own taint.Step) bool { return own.File == step.File && own.Function == step.Function })
}

// wrote reports whether the change adds or alters any line of a step.
func (e *edit) wrote(step taint.Step) bool {
	if _, ok := e.changed[step.File]; !ok {
		return false
	}
	if e.written == nil {
		e.written = map[string]map[int]bool{}
	}
	lines := e.written[step.File]
	if lines == nil {
		lines = writtenLines(e.textBefore(step.File), e.textAfter(step.File))
		e.written[step.File] = lines
	}
	for line := step.Line; line <= step.EndLine; line++ {
		if lines[line] {
			return true
		}
	}
	return false
}

// writtenLines returns the numbers of the lines of after that are not kept from before.
func writtenLines(before, after []byte) map[int]bool {
	lines := map[int]bool{}
	shift := 0 // of an offset in before, by the edits ahead of it
	for _, change := range udiff.Lines(string(before), string(after)) {
		start := change.Start + shift
		line := 1 + bytes.Count(after[:start], []byte("\n"))
		for range bytes.Lines([]byte(change.New)) {
			lines[line] = true
			line++
		}
		shift += len(change.New) - (change.End - change.Start)
	}
	return lines
}
