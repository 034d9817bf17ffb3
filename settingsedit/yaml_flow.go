package settingsedit

import (
	"bytes"
	"strings"

	"gopkg.in/yaml.v3"
)

// flowEntries returns where each entry of a flow collection lies, and where its opening bracket ends.
func (f *yamlFile) flowEntries(collection *yaml.Node) (entries []span, open int) {
	open = f.offset(collection)
	open += bytes.IndexAny(f.src[open:], "[{") + 1
	depth, entry := 0, span{-1, -1}
	for at := open; at < len(f.src); at++ {
		c := f.src[at]
		afterSpace := strings.IndexByte(whitespace, f.src[at-1]) >= 0
		switch {
		case strings.IndexByte(whitespace, c) >= 0:
			continue
		case c == '#' && afterSpace:
			at = f.nextLine(at) - 1
			continue
		case depth == 0 && (c == ',' || c == ']' || c == '}'):
			if entry.start >= 0 {
				entries = append(entries, entry)
			}
			if c != ',' {
				return entries, open
			}
			entry = span{-1, -1}
			continue
		}
		if entry.start < 0 {
			entry.start = at
		}
		switch c {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '"', '\'':
			// Within a plain word, a quote is an ordinary character.
			if strings.IndexByte("[{,:", f.src[trimBlank(f.src, at)-1]) >= 0 {
				at = f.closingQuote(at)
			}
		}
		entry.end = at + 1
	}
	return entries, open
}

func (f *yamlFile) closingQuote(open int) int {
	quote := f.src[open]
	for at := open + 1; at < len(f.src); at++ {
		escape := quote == '"' && f.src[at] == '\\' || bytes.HasPrefix(f.src[at:], []byte("''")) && quote == '\''
		if escape {
			at++
		} else if f.src[at] == quote {
			return at
		}
	}
	return len(f.src) - 1
}

// flowAppend adds the entries of addition to a flow collection.
func (f *yamlFile) flowAppend(collection, addition *yaml.Node) []splice {
	if collection.Kind == yaml.ScalarNode {
		return nil // No way is known, which the caller finds out.
	}
	flow := *addition
	flow.Style = yaml.FlowStyle
	data, _ := yaml.Marshal(&flow) // It has just been parsed.
	inner := strings.TrimSpace(string(data))
	inner = inner[1 : len(inner)-1]
	entries, open := f.flowEntries(collection)
	if len(entries) == 0 {
		return []splice{insertAt(open, inner)}
	}
	return []splice{insertAt(entries[len(entries)-1].end, ", "+inner)}
}

// flowCut removes an entry of a flow collection, and one comma.
func (f *yamlFile) flowCut(s yamlStep) splice {
	entries, _ := f.flowEntries(s.collection)
	i := s.index / s.width()
	switch {
	case i >= len(entries):
		return splice{} // No way is known, which the caller finds out.
	case i > 0:
		return cut(entries[i-1].end, entries[i].end)
	case len(entries) > 1:
		return cut(entries[0].start, entries[1].start)
	}
	return cut(entries[0].start, entries[0].end)
}
