package settingsedit

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// A yamlPlace is where a block goes, and what goes with it.
type yamlPlace struct {
	at          int      // the end of the line that the block follows
	lead        []string // a blank line before the block, if its neighbours have one
	indent      int
	placeholder span // an empty value such as {} or null, which the block replaces
}

func (p yamlPlace) splices(t text, body []string, ending string) []splice {
	lines := slices.Concat(p.lead, indented(body, p.indent))
	return []splice{{span: p.placeholder}, t.linesAfter(p.at, lines), insertAt(p.at, ending)}
}

// lastLine returns the end of the last line that belongs, from the one that holds from up to one that ends the search.
func (t text) lastLine(from int, judge func(line []byte) (belongs, ends bool)) int {
	last := from
	for at := t.lineStart(from); at < len(t.src); at = t.nextLine(at) {
		belongs, ends := judge(t.src[at:t.lineEnd(at)])
		if ends {
			break
		}
		if belongs {
			last = t.lineEnd(at)
		}
	}
	return last
}

func documentMarker(line []byte) bool {
	marker, _, _ := strings.Cut(string(line), " ")
	return marker == "---" || marker == "..."
}

// spacedOut reports whether a blank line stands before the last entry of a collection.
func (f *yamlFile) spacedOut(n *yaml.Node) bool {
	if n == nil {
		return false
	}
	last := len(n.Content) - 1
	if n.Kind == yaml.MappingNode {
		last--
	}
	return last > 0 && f.blankLineAbove(f.offset(n.Content[last]))
}

// yamlSteps is how much further than its key a nested collection is indented.
type yamlSteps struct{ mapping, sequence int }

func (s yamlSteps) before(sequence bool) int {
	if sequence {
		return s.sequence
	}
	return s.mapping
}

// indentation returns the steps of the file's first nested mapping and sequence.
func (f *yamlFile) indentation() yamlSteps {
	seen := map[yaml.Kind]int{}
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		for i, v := range n.Content {
			if !blockStyle(v) {
				continue
			}
			if _, known := seen[v.Kind]; !known && n.Kind == yaml.MappingNode && i%2 == 1 && v.Line > n.Content[i-1].Line {
				seen[v.Kind] = max(0, v.Column-n.Content[i-1].Column)
			}
			visit(v)
		}
	}
	if f.root != nil {
		visit(f.root)
	}
	steps := yamlSteps{mapping: seen[yaml.MappingNode]}
	if steps.mapping == 0 {
		steps.mapping = max(2, seen[yaml.SequenceNode])
	}
	var known bool
	if steps.sequence, known = seen[yaml.SequenceNode]; !known {
		steps.sequence = steps.mapping
	}
	return steps
}

// apply indents lines of YAML by these steps, starting from no indentation.
func (s yamlSteps) apply(lines []string) []string {
	type level struct{ old, now int }
	lines = dedent(lines)
	levels := []level{{0, 0}}
	inText := false // in a block scalar, whose lines move together
	for i, line := range lines {
		old := indentOf(line)
		content := line[old:]
		if content == "" {
			continue
		}
		top := levels[len(levels)-1]
		if inText && old >= top.old {
			lines[i] = strings.Repeat(" ", top.now) + line[top.old:]
			continue
		}
		inText = false
		for len(levels) > 1 && top.old > old {
			levels = levels[:len(levels)-1]
			top = levels[len(levels)-1]
		}
		if old > top.old {
			top = level{old, top.now + s.before(startsSequence(lines[i:]))}
			levels = append(levels, top)
		}
		lines[i] = strings.Repeat(" ", top.now) + content
		// What follows a dash is a level of its own, at a fixed distance.
		if offset := len(content) - len(strings.TrimLeft(content, "- ")); strings.HasPrefix(content, "- ") {
			top = level{old + offset, top.now + offset}
			levels = append(levels, top)
		}
		if next := nextIndent(lines[i+1:]); opensText(content) && next > old {
			levels, inText = append(levels, level{next, top.now + s.mapping}), true
		}
	}
	return lines
}

// startsSequence reports whether the first line that is not a comment has a dash.
func startsSequence(lines []string) bool {
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return line == "-" || strings.HasPrefix(line, "- ")
		}
	}
	return false
}

func opensText(line string) bool {
	line, _, _ = strings.Cut(line, " #")
	line = strings.TrimRight(line, "+- ")
	return strings.HasSuffix(line, " |") || strings.HasSuffix(line, " >")
}

func nextIndent(lines []string) int {
	for _, line := range lines {
		if strings.TrimSpace(line) != "" {
			return indentOf(line)
		}
	}
	return 0
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// dedent returns a copy of lines without the indentation that the first has.
func dedent(lines []string) []string {
	margin := nextIndent(lines)
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = line[min(margin, indentOf(line)):]
	}
	return out
}
