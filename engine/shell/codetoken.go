package shell

import "strings"

// codeToken is a name, a mark or a string of Python or JavaScript.
type codeToken struct {
	text     string
	isString bool
	hasHoles bool // it is an f-string or a template, whose holes are spelt ${value}
}

// usualCodeTokens is the room that is made at first.
const usualCodeTokens = 256

// codeTokens splits code into tokens. A line feed is one only outside brackets.
func codeTokens(code string, python bool) []codeToken {
	tokens := make([]codeToken, 0, min(len(code)/3, usualCodeTokens))
	comment, depth := "//", 0
	if python {
		comment = "#"
	}
	for code != "" {
		c, length := code[0], 1
		switch {
		case strings.HasPrefix(code, comment):
			line, _, _ := strings.Cut(code, "\n")
			length = len(line)
		case !python && strings.HasPrefix(code, "/*"):
			_, rest, _ := strings.Cut(code, "*/")
			length = len(code) - len(rest)
		case c == '\'' || c == '"' || c == '`':
			prefix := ""
			if last := len(tokens) - 1; python && last >= 0 && isStringPrefix(tokens[last]) {
				prefix, tokens = strings.ToLower(tokens[last].text), tokens[:last]
			}
			var t codeToken
			t, length = codeString(code, prefix, python)
			tokens = append(tokens, t)
		case isName(c) || c == '$':
			for length < len(code) && isName(code[length]) {
				length++
			}
			tokens = append(tokens, codeToken{text: code[:length]})
		case c > ' ', c == '\n' && depth == 0:
			depth += strings.Count("([", code[:1]) - strings.Count(")]", code[:1])
			depth = max(depth, 0)
			tokens = append(tokens, codeToken{text: code[:1]})
		}
		code = code[length:]
	}
	return tokens
}

func isStringPrefix(t codeToken) bool {
	return !t.isString && len(t.text) <= 2 && strings.Trim(t.text, "rbfuRBFU") == ""
}

// codeString reads the string that code starts with, and returns its length too.
func codeString(code, prefix string, python bool) (codeToken, int) {
	quote, hole := code[:1], ""
	if triple := strings.Repeat(quote, 3); python && strings.HasPrefix(code, triple) {
		quote = triple
	}
	if strings.Contains(prefix, "f") {
		hole = "{"
	} else if quote == "`" {
		hole = "${"
	}
	oneLine := len(quote) == 1 && quote != "`"
	t := codeToken{isString: true}
	var text strings.Builder
	rest, inHole := code[len(quote):], false
	for rest != "" && !strings.HasPrefix(rest, quote) && (!oneLine || rest[0] != '\n') {
		length := 1
		switch {
		case inHole:
			inHole = rest[0] != '}'
		case hole != "" && strings.HasPrefix(rest, hole):
			text.WriteString("${value}")
			inHole, t.hasHoles = true, true
		case rest[0] == '\\' && len(rest) > 1:
			length = 2
			text.WriteString(unescape(rest[:2], strings.Contains(prefix, "r")))
		default:
			text.WriteByte(rest[0])
		}
		rest = rest[length:]
	}
	t.text = text.String()
	return t, len(code) - len(strings.TrimPrefix(rest, quote))
}

func unescape(sequence string, raw bool) string {
	switch {
	case raw:
		return sequence
	case sequence == `\n`:
		return "\n"
	case sequence == `\t`:
		return "\t"
	}
	return sequence[1:]
}
