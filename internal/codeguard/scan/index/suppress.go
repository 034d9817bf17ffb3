package index

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/codeguard/scan/taint"
)

const marker = "vanzik-ignore"

// comment matches the marker in a comment, a rule, and a reason after a colon.
var comment = regexp.MustCompile(`(?://|#|/\*|<!--|--)\s*` + marker + `\b:?\s*([\w-]*)[\s:–—-]*(.*)`)

// suppression is a comment that accepts a finding on its own line or, when it
// stands alone, on the next.
type suppression struct {
	line, target int
	rule, reason string
	// text and neighbours are how it is recognised in another version of the file.
	text       string
	neighbours [3]string
	added      bool
}

// suppressions reads files' suppressions as they are needed.
type suppressions struct {
	now, earlier func(name string) []byte
	// strict is true when those that are new since earlier do not count.
	strict  bool
	files   map[string][]suppression
	refused []string
}

func newSuppressions(now, earlier func(string) []byte, strict bool) *suppressions {
	return &suppressions{now: now, earlier: earlier, strict: strict, files: map[string][]suppression{}}
}

func parseSuppressions(src []byte) []suppression {
	if !strings.Contains(string(src), marker) {
		return nil
	}
	lines := strings.Split("\n"+string(src)+"\n", "\n")
	var found []suppression
	for i, line := range lines {
		if !strings.Contains(line, marker) {
			continue
		}
		if at := comment.FindStringSubmatchIndex(line); at != nil {
			s := suppression{line: i, target: i, rule: line[at[2]:at[3]], text: strings.TrimSpace(line[at[0]:])}
			s.reason = strings.Trim(line[at[4]:], "*/->} \t\r")
			code := strings.Trim(line[:at[0]], "{ \t\ufeff")
			if code == "" {
				s.target++
			}
			s.neighbours = [3]string{strings.TrimSpace(lines[i-1]), code, strings.TrimSpace(lines[i+1])}
			found = append(found, s)
		}
	}
	return found
}

func (s *suppressions) of(name string) []suppression {
	found, done := s.files[name]
	if done {
		return found
	}
	found = parseSuppressions(s.now(name))
	if len(found) == 0 {
		s.files[name] = nil
		return nil
	}
	old := parseSuppressions(s.earlier(name))
	for i := range found {
		found[i].added = true
	}
	// One that has been copied or moved is new where it is now.
	for kept := 3; kept > 0; kept-- {
		for i, n := range found {
			j := slices.IndexFunc(old, func(o suppression) bool { return o.text == n.text && o.shared(n) >= kept })
			if n.added && j >= 0 {
				found[i].added, old = false, slices.Delete(old, j, j+1)
			}
		}
	}
	s.files[name] = found
	return found
}

// shared counts the neighbours that two comments have in common. Blank ones only count with others.
func (s suppression) shared(other suppression) int {
	count, telling := 0, false
	for i, line := range s.neighbours {
		if line == other.neighbours[i] {
			count, telling = count+1, telling || line != ""
		}
	}
	if !telling && count < len(s.neighbours) {
		return 0
	}
	return count
}

// filter returns the findings that are not suppressed at any of their hops.
func (s *suppressions) filter(findings []taint.Finding) []protocol.Finding {
	var kept []protocol.Finding
	seen := map[string]bool{}
	for _, f := range findings {
		if slices.ContainsFunc(f.Hops, func(h protocol.Hop) bool { return s.accepts(f.Rule, h) }) {
			continue
		}
		if flow := flowOf(f); !seen[flow] {
			kept, seen[flow] = append(kept, f.Finding), true
		}
	}
	return kept
}

// flowOf is the same for what is one finding to a reader: the members of one body
// that go the same way, and one text that a function hands to either of two sinks.
func flowOf(f taint.Finding) string {
	if len(f.Hops) == 1 {
		return fmt.Sprint(f.Rule, f.Hops)
	}
	way, built := f.Hops[:len(f.Hops)-1], f.Steps[:len(f.Steps)-1]
	if len(way) == 1 && len(built) == 0 { // Each use of the raw input stands by itself.
		way = f.Hops
	}
	return fmt.Sprint(f.Rule, f.Proven, way, built, f.Sink().File, f.In)
}

func (s *suppressions) accepts(rule string, h protocol.Hop) bool {
	for _, c := range s.of(h.File) {
		var why string
		switch {
		case c.target != h.Line:
			continue
		case c.rule != rule:
			why = "it does not name " + rule
		case c.reason == "":
			why = "it gives no reason"
		case c.added && s.strict:
			why = "the edit itself adds it"
		default:
			return true
		}
		s.refused = append(s.refused, fmt.Sprintf("the suppression at %s:%d does not count: %s", h.File, c.line, why))
	}
	return false
}

// notes tells of the suppressions that did not count, and of those that are new in some files.
func (s *suppressions) notes(changed []string) []string {
	notes := slices.Compact(slices.Sorted(slices.Values(s.refused)))
	for _, name := range changed {
		for _, c := range s.of(name) {
			place := fmt.Sprintf("%s:%d ", name, c.line)
			if c.added && !slices.ContainsFunc(notes, func(note string) bool { return strings.Contains(note, place) }) {
				notes = append(notes, place+"has a new suppression of "+c.rule)
			}
		}
	}
	return notes
}
