package settingsedit

import (
	"bytes"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// yamlStep is one entry on the way to a value: node index of a collection, which is a key in a mapping.
type yamlStep struct {
	collection *yaml.Node
	index      int
}

// width is how many nodes an entry has.
func (s yamlStep) width() int {
	if s.collection.Kind == yaml.MappingNode {
		return 2
	}
	return 1
}

func (s yamlStep) nodes() []*yaml.Node { return s.collection.Content[s.index : s.index+s.width()] }

func (s yamlStep) alone() bool { return len(s.collection.Content) == s.width() }

// RemoveYAML removes the key or the item that path leads to, and each key or
// item above it that is left empty. Comments stay, on lines of their own.
//
// The result is parsed again and must differ by that alone, or the error is
// [ErrLayout]. Aliases of a value that loses the entry lose it too.
func RemoveYAML(name string, data []byte, path Path) ([]byte, error) {
	f, err := parseYAMLToEdit(text{name, data})
	if err != nil {
		return nil, err
	}
	steps, err := f.stepsTo(path)
	if err != nil {
		return nil, err
	}
	var splices []splice
	last := len(steps) - 1
	for ; last > 0 && steps[last].alone(); last-- {
		if restore, marked := f.restorePlaceholder(steps[last-1]); marked {
			splices = append(splices, restore)
			break
		}
	}
	step := steps[last]
	collection, near := step.collection, step.nodes()[0]
	if blockStyle(collection) {
		splices = append(splices, f.cutEntry(step))
	} else {
		splices = append(splices, f.flowCut(step))
	}
	collection.Content = slices.Delete(collection.Content, step.index, step.index+step.width())
	if len(collection.Content) == 0 && blockStyle(collection) {
		// What is left is the placeholder, or nothing.
		placeholder := ""
		if len(splices) > 1 {
			placeholder = splices[0].with
		}
		if placeholder == "" || !strings.ContainsAny(placeholder[:1], "[{") {
			*collection = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
		}
	}
	return f.firstMeaningRoot([][]splice{splices}, near)
}

func (f *yamlFile) stepsTo(path Path) ([]yamlStep, error) {
	var steps []yamlStep
	node := f.root
	for i, name := range path {
		index := -1
		if node != nil && node.Kind == yaml.AliasNode {
			return nil, f.errorAt(f.offset(node), ErrLayout, "%s is an alias of another value; write it out in full", path[:i])
		}
		if key, isKey := name.(string); isKey {
			if k, _ := member(node, key); k != nil {
				index = slices.Index(node.Content, k)
			}
		} else if n, ok := name.(int); ok && node != nil && node.Kind == yaml.SequenceNode && n < len(node.Content) {
			index = n
		}
		if index < 0 {
			return nil, fileError(f.name, ErrValue, "there is no %s", path[:i+1])
		}
		step := yamlStep{node, index}
		steps, node = append(steps, step), step.nodes()[step.width()-1]
	}
	if steps == nil {
		return nil, fileError(f.name, ErrValue, "the top level cannot be removed")
	}
	return steps, nil
}

// restorePlaceholder returns the splice that gives a key the empty value that it once had.
func (f *yamlFile) restorePlaceholder(s yamlStep) (splice, bool) {
	if s.collection.Kind != yaml.MappingNode || !blockStyle(s.collection) {
		return splice{}, false
	}
	colon := f.afterColon(s.nodes()[0])
	mark := f.spaceAfter(colon)
	rest, marked := strings.CutPrefix(string(f.src[mark:f.lineEnd(mark)]), wasMark)
	was, _, _ := strings.Cut(rest, " ")
	if !marked || !slices.Contains([]string{wasEmpty, "[]", "{}", "[", "{", "~", "null"}, was) {
		return splice{}, false
	}
	end := mark + len(wasMark) + len(was)
	if was == wasEmpty {
		return cut(colon, end), true
	}
	return splice{span{mark, end}, was}, true
}

// cutEntry removes an entry of a block collection, with the blank lines that set it apart.
func (f *yamlFile) cutEntry(s yamlStep) splice {
	start := f.entryStart(s.collection, s.index)
	end := f.entryEnd(start, f.column(start), s.width() == 2, false)
	comments := f.commentsIn(span{start, end}, s.nodes())
	followed := s.index+s.width() < len(s.collection.Content)
	if f.spaceBefore(start) > f.lineStart(start) && followed {
		// It shares its line with a dash, which the next entry must take over.
		next := f.entryStart(s.collection, s.index+s.width())
		var kept strings.Builder
		for _, comment := range f.commentsIn(span{start, f.spaceBefore(next)}, s.nodes()) {
			kept.WriteString(strings.TrimSpace(comment) + f.eol() + strings.Repeat(" ", f.column(start)))
		}
		return splice{span{start, next}, kept.String()}
	}
	if comments != nil {
		return splice{span{f.lineStart(start), end}, strings.Join(comments, f.eol())}
	}
	if s.index == 0 && followed {
		return cut(f.lineStart(start), f.lineStart(skipBlank(f.src, end)))
	}
	lines := f.cutLines(span{start, end})
	if above := trimBlank(f.src, lines.start); above > f.begin() {
		lines.start = f.lineEnd(above)
	}
	return lines
}

// commentsIn returns each comment of some nodes that lies in a span, as a line of its own.
func (f *yamlFile) commentsIn(within span, nodes []*yaml.Node) []string {
	var trailing []string
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		trailing = append(trailing, splitLines(n.LineComment)...)
		for _, child := range n.Content {
			visit(child)
		}
	}
	for _, n := range nodes {
		visit(n)
	}
	var comments []string
	for at := f.lineStart(within.start); at < within.end; at = f.nextLine(at) {
		line := f.src[at:f.lineEnd(at)]
		ends := func(comment string) bool {
			return bytes.HasSuffix(bytes.TrimSpace(line), []byte(strings.TrimSpace(comment)))
		}
		if bytes.HasPrefix(bytes.TrimSpace(line), []byte("#")) {
			comments = append(comments, string(line))
		} else if i := slices.IndexFunc(trailing, ends); i >= 0 {
			comments = append(comments, f.indent(at)+strings.TrimSpace(trailing[i]))
		}
	}
	return comments
}
