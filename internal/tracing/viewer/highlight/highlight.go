// Package highlight finds the comments, strings, numbers and keywords of
// source code in one pass. It knows no grammar beyond that, and does nothing at
// start-up, which the hook would pay for before every tool call.
package highlight

import (
	"iter"
	"strings"
)

// Class is the kind of a token.
type Class string

// The classes, named as in the viewer's stylesheet.
const (
	Plain    Class = ""
	Comment  Class = "c"
	String   Class = "s"
	Number   Class = "n"
	Keyword  Class = "k"
	Function Class = "f"
)

// Tokens splits src, the text of the file name, into pieces that add up to it.
// A file of an unknown language is one plain piece.
func Tokens(name, src string) iter.Seq2[Class, string] {
	return func(yield func(Class, string) bool) {
		lang, plainFrom := languageOf(name), 0
		for at := 0; lang != nil && at < len(src); {
			class, size := lang.token(src, at)
			if class != Plain {
				if plainFrom < at && !yield(Plain, src[plainFrom:at]) || !yield(class, src[at:at+size]) {
					return
				}
				plainFrom = at + size
			}
			at += size
		}
		if plainFrom < len(src) {
			yield(Plain, src[plainFrom:])
		}
	}
}

// token returns the class and length of what starts at src[at].
func (l *language) token(src string, at int) (Class, int) {
	rest := src[at:]
	if isWord(rest[0]) {
		isDecimalPoint := func(i int) bool { return isDigit(rest[0]) && rest[i] == '.' && i+1 < len(rest) && isDigit(rest[i+1]) }
		size := 1
		for size < len(rest) && (isWord(rest[size]) || isDecimalPoint(size)) {
			size++
		}
		return l.classOfWord(rest[:size], rest[size:]), size
	}
	if rest[0] <= ' ' {
		return Plain, 1
	}
	if rest[0] == '\\' && len(rest) > 1 && !isWord(rest[1]) {
		return Plain, 2
	}
	for _, r := range l.regions {
		if rest[0] != r.open[0] || !strings.HasPrefix(rest, r.open) || r.startsWord && at > 0 && isGlued(src[at-1], r.class) {
			continue
		}
		if size := r.length(rest); size > 0 {
			return r.class, size
		}
	}
	return Plain, 1
}

func (l *language) classOfWord(word, after string) Class {
	if l.anyCase {
		word = strings.ToLower(word)
	}
	switch {
	case isDigit(word[0]):
		return Number
	case l.keywords[word]:
		return Keyword
	case strings.HasPrefix(after, "("):
		return Function
	}
	return Plain
}

// length returns the length of the region that s starts with, or 0 if s only
// looks like its start.
func (r region) length(s string) int {
	for i := len(r.open); i < len(s); i++ {
		switch {
		case r.limit > 0 && i > r.limit:
			return 0
		case r.close != "" && s[i] == r.close[0] && strings.HasPrefix(s[i:], r.close):
			return i + len(r.close)
		case s[i] == '\n' && !r.multiline:
			return i
		case s[i] == '\\' && r.escapes:
			i++
		}
	}
	return len(s)
}

// isGlued reports whether a delimiter after c is part of a word, like the #
// of "$#" or the apostrophe of "it's".
func isGlued(c byte, class Class) bool {
	if class == Comment {
		return c > ' '
	}
	return isWord(c)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWord(c byte) bool {
	return isDigit(c) || c == '_' || c >= 0x80 || 'a' <= c|0x20 && c|0x20 <= 'z'
}
