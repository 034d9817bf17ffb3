// Package term makes text safe to show on a terminal, and colours it.
package term

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	xterm "golang.org/x/term"
)

// Line returns s as one inert line: control characters, direction marks and
// other invisible characters become visible escapes such as \x1b and \u202e.
func Line(s string) string {
	return escape(s, "")
}

// Text is like [Line], but keeps line feeds and tabs.
func Text(s string) string {
	return escape(s, "\n\t")
}

func escape(s, keep string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		invalid := r == utf8.RuneError && size == 1
		if !invalid && unicode.IsGraphic(r) || strings.ContainsRune(keep, r) {
			b.WriteString(s[:size])
		} else {
			quoted := strconv.QuoteToASCII(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		}
		s = s[size:]
	}
	return b.String()
}

// IsTerminal reports whether stream is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && xterm.IsTerminal(int(f.Fd()))
}

// Palette colours text when it is true, and leaves it plain otherwise.
type Palette bool

// PaletteFor returns the palette for a stream, honouring NO_COLOR and TERM=dumb.
func PaletteFor(stream any, getenv func(string) string) Palette {
	return Palette(getenv("NO_COLOR") == "" && getenv("TERM") != "dumb" && IsTerminal(stream))
}

// Bold marks a heading.
func (p Palette) Bold(s string) string { return p.paint("1", s) }

// Dim marks a detail.
func (p Palette) Dim(s string) string { return p.paint("2", s) }

// Red marks an error or a denial.
func (p Palette) Red(s string) string { return p.paint("31", s) }

// Green marks a success.
func (p Palette) Green(s string) string { return p.paint("32", s) }

// Yellow marks a warning or a held call.
func (p Palette) Yellow(s string) string { return p.paint("33", s) }

func (p Palette) paint(code, s string) string {
	if !p {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}

// Shorten returns text if it has at most so many characters. Otherwise it returns
// that many, of which the last is an ellipsis.
func Shorten(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most-1, text)
}
