package settingsedit

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// AppendYAML adds block, the text of a YAML mapping or sequence, to the end of
// the one that keys lead to, and makes those of the keys that are missing. In
// block style the text keeps its comments, and takes the file's indentation and
// line endings. In flow style it is written on one line.
//
// The result is parsed again and must differ by the block alone, or the error
// is [ErrLayout]. Aliases of a value that gains the block gain it too.
func AppendYAML(name string, data []byte, keys []string, block []byte) ([]byte, error) {
	return appendYAML(text{name, data}, keys, block, false)
}

// AppendYAMLReversibly is like [AppendYAML], except that [RemoveYAML] of what it
// added gives the file back byte for byte. To that end, where it fills an empty
// value such as [], it leaves the comment "# was []".
func AppendYAMLReversibly(name string, data []byte, keys []string, block []byte) ([]byte, error) {
	return appendYAML(text{name, data}, keys, block, true)
}

const (
	wasMark  = "# was "
	wasEmpty = "empty"
)

// parseYAMLToEdit refuses a file whose lines the parser counts otherwise than the editor does.
func parseYAMLToEdit(src text) (*yamlFile, error) {
	if bytes.Count(src.src, []byte("\r")) > bytes.Count(src.src, []byte("\r\n")) {
		return nil, fileError(src.name, ErrLayout, "a line ends in a lone carriage return; save the file with LF or CRLF line endings")
	}
	return parseYAML(src)
}

func appendYAML(src text, keys []string, block []byte, reversible bool) ([]byte, error) {
	f, err := parseYAMLToEdit(src)
	if err != nil {
		return nil, err
	}
	return f.append(keys, block, reversible)
}

func (f *yamlFile) append(keys []string, block []byte, reversible bool) ([]byte, error) {
	// key and node are the last of the keys that exist, and its value.
	var key, parent *yaml.Node
	node := f.root
	for ; len(keys) > 0; keys = keys[1:] {
		k, v := member(node, keys[0])
		if k == nil {
			break
		}
		parent, key, node = node, k, v
	}
	lines := dedent(splitLines(strings.TrimPrefix(string(block), bom)))
	for _, missing := range slices.Backward(keys) {
		if !bare(missing) {
			missing = strconv.Quote(missing)
		}
		lines = append([]string{missing + ":"}, indented(lines, 2)...)
	}
	addition, err := parseYAML(text{"block", []byte(strings.Join(lines, "\n") + "\n")})
	if err != nil || !blockStyle(addition.root) {
		return nil, notABlock(f.name)
	}
	if err := f.accepts(key, node, addition.root); err != nil {
		return nil, err
	}

	var ways [][]splice
	if node != nil && !blockStyle(node) && (len(node.Content) > 0 || !blockStyle(parent)) {
		ways = append(ways, f.flowAppend(node, addition.root))
	} else {
		place := f.placeIn(key, node, addition.root.Kind)
		mark := f.markPlaceholder(key, node, &place, reversible)
		// Moving the block as a whole is safe for any text that the file's steps would change.
		for _, body := range [][]string{f.indentation().apply(lines), lines} {
			for _, ending := range []string{"", f.eol()} {
				ways = append(ways, append(slices.Clone(mark), place.splices(f.text, body, ending)...))
			}
		}
	}
	if node == nil {
		f.root = addition.root
	} else {
		node.Kind, node.Tag, node.Value = addition.root.Kind, addition.root.Tag, ""
		node.Content = append(node.Content, addition.root.Content...)
	}
	return f.firstMeaningRoot(ways, node)
}

func indented(lines []string, by int) []string {
	out := make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			out[i] = strings.Repeat(" ", by) + line
		}
	}
	return out
}

// accepts returns why node, the value of key, cannot take the entries of addition.
func (f *yamlFile) accepts(key, node, addition *yaml.Node) error {
	if node == nil || node.Tag == "!!null" {
		return nil
	}
	what := "the top level"
	if key != nil {
		what = key.Value
	}
	switch {
	case node.Kind == yaml.AliasNode:
		return f.errorAt(f.offset(node), ErrLayout, "%s is an alias of another value; write it out in full", what)
	case node.Kind != addition.Kind && addition.Kind == yaml.MappingNode:
		return f.errorAt(f.offset(node), ErrType, "%s must be a mapping", what)
	case node.Kind != addition.Kind:
		return f.errorAt(f.offset(node), ErrType, "%s must be a sequence", what)
	}
	var merged map[string]any
	if node.Kind == yaml.MappingNode && node.Decode(&merged) == nil {
		for pair := range slices.Chunk(addition.Content, 2) {
			if _, has := merged[pair[0].Value]; has {
				twin, _ := member(node, pair[0].Value) // It is nil if the key comes from a merge.
				return f.errorAt(f.offset(cmp.Or(twin, node)), ErrDuplicateKey, "%s already has %s", what, pair[0].Value)
			}
		}
	}
	return nil
}

// placeIn returns where entries go at the end of node, which is the value of key, or the root.
func (f *yamlFile) placeIn(key, node *yaml.Node, kind yaml.Kind) yamlPlace {
	var p yamlPlace
	if key == nil {
		from := f.begin()
		if node != nil {
			from = f.offset(node.Content[0])
			p.indent = len(f.indent(from))
		}
		p.at = f.lastLine(from, func(line []byte) (belongs, ends bool) { return !blank(line), node != nil && documentMarker(line) })
	} else {
		p.at = f.entryEnd(f.offset(key), key.Column-1, true, true)
		p.indent = key.Column - 1 + f.indentation().before(kind == yaml.SequenceNode)
	}
	if key != nil && blockStyle(node) {
		p.indent = f.column(f.entryStart(node, 0))
	}
	if blockStyle(node) && f.spacedOut(node) {
		p.lead = []string{""}
	}
	return p
}

// markPlaceholder makes place replace an empty value, and returns the splice that notes what it was.
func (f *yamlFile) markPlaceholder(key, node *yaml.Node, place *yamlPlace, reversible bool) []splice {
	if key == nil || blockStyle(node) {
		return nil
	}
	start := f.offset(node)
	end := start + len(node.Value)
	if node.Kind != yaml.ScalarNode {
		end = start + bytes.IndexAny(f.src[start:], "]}") + 1
	}
	switch {
	case start == end && reversible:
		return []splice{insertAt(f.afterColon(key), " "+wasMark+wasEmpty)}
	case start == end || end > place.at:
	case reversible && node.Line == key.Line:
		return []splice{insertAt(start, wasMark)}
	default:
		place.placeholder = span{f.spaceBefore(start), end}
	}
	return nil
}

func (f *yamlFile) afterColon(key *yaml.Node) int {
	at := f.offset(key) + len(key.Value)
	return at + bytes.IndexByte(f.src[at:], ':') + 1
}

func (f *yamlFile) column(at int) int { return at - f.lineStart(at) }

// entryStart returns where the key, or the dash, of a block collection's node i is.
func (f *yamlFile) entryStart(collection *yaml.Node, i int) int {
	at := f.offset(collection.Content[i])
	if collection.Kind == yaml.SequenceNode {
		return max(bytes.LastIndexByte(f.src[:at], '-'), 0)
	}
	return at
}

// entryEnd returns the end of the last line of an entry that starts in a column.
func (f *yamlFile) entryEnd(start, column int, isKey, withComments bool) int {
	first := true
	return f.lastLine(start, func(line []byte) (belongs, ends bool) {
		indent, content := indentOf(string(line)), string(bytes.TrimSpace(line))
		switch {
		case first:
			first = false
			return true, false
		case content == "":
			return false, false
		case content[0] == '#':
			return withComments && indent > column, false
		}
		// A key's items need not be indented, nor the end of a flow collection.
		ownItem := isKey && indent == column && (content == "-" || strings.HasPrefix(content, "- "))
		belongs = indent > column || ownItem || content[0] == ']' || content[0] == '}'
		return belongs, !belongs
	})
}

// firstMeaningRoot returns the text that the first of some ways gives that means
// what f.root, which the caller has changed, now does.
func (f *yamlFile) firstMeaningRoot(ways [][]splice, near *yaml.Node) ([]byte, error) {
	var value any
	if f.root != nil {
		if err := f.root.Decode(&value); err != nil {
			return nil, f.explainYAML(err)
		}
	}
	want := append([]any{value}, f.documents[min(1, len(f.documents)):]...)
	for _, splices := range ways {
		out := f.spliced(splices...)
		got, err := parseYAML(text{f.name, out})
		if err == nil && (sameYAML(got.documents, want) || value == nil && got.documents == nil) {
			return out, nil
		}
	}
	at := f.begin()
	if near != nil {
		at = f.offset(near)
	}
	if f.endsInOpenText() {
		return nil, f.errorAt(len(f.src), ErrLayout, "any line after this block of text would change it; end the file with a line break first")
	}
	return nil, f.errorAt(at, ErrLayout, "this cannot be edited without changing other values, such as those that are aliases of it")
}

// endsInOpenText reports whether a final line break, which the file lacks, would change a value.
func (f *yamlFile) endsInOpenText() bool {
	if bytes.HasSuffix(f.src, []byte("\n")) {
		return false
	}
	ended, err := parseYAML(text{f.name, append(slices.Clip(f.src), '\n')})
	return err == nil && !sameYAML(ended.documents, f.documents)
}
