package viewer

import (
	"bytes"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/vanzik/vanzik/internal/base/term"
)

// markup is trusted HTML. Only constants convert to it unasked.
type markup string

// page builds HTML. A long log has millions of values, which html/template is
// too slow for; it would also add to the start-up of every hook.
type page struct{ bytes.Buffer }

// put writes format with each {} replaced by the next value: an int, markup, or
// a string, which stays text. Attribute values must be in double quotes.
func (p *page) put(format markup, values ...any) {
	rest, inTag := string(format), false
	for _, value := range values {
		i := 0
		for ; rest[i] != '{'; i++ {
			inTag = rest[i] == '<' || inTag && rest[i] != '>'
		}
		p.WriteString(rest[:i])
		rest = rest[i+len("{}"):]
		switch value := value.(type) {
		case int:
			p.Write(strconv.AppendInt(p.AvailableBuffer(), int64(value), 10))
		case markup:
			p.WriteString(string(value))
		default:
			p.text(value.(string), inTag)
		}
	}
	p.WriteString(rest)
}

// text writes s escaped, with its invisible characters spelled out. Unless
// bare, those are also marked.
func (p *page) text(s string, bare bool) {
	done := 0
	for i := 0; i < len(s); {
		if c := s[i]; '>' < c && c <= '~' || c == ' ' { // most of any text
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		var instead string
		switch {
		case r == '<':
			instead = "&lt;"
		case r == '>':
			instead = "&gt;"
		case r == '&':
			instead = "&amp;"
		case r == '"':
			instead = "&#34;"
		case ' ' <= r && r <= '~', r == '\t', r == '\n', size > 1 && unicode.IsGraphic(r):
			i += size
			continue
		case bare:
			instead = term.Line(s[i : i+size])
		default:
			instead = `<span class="escape">` + term.Line(s[i:i+size]) + `</span>`
		}
		p.WriteString(s[done:i])
		p.WriteString(instead)
		i += size
		done = i
	}
	p.WriteString(s[done:])
}

// when returns m if condition holds.
func when(condition bool, m markup) markup {
	if condition {
		return m
	}
	return ""
}

// count words a number of things: "1 step", "12,000 steps".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return grouped(n) + " " + noun + "s"
}

func grouped(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}
