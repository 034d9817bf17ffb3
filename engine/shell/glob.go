package shell

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func hasBrace(part syntax.WordPart) bool {
	lit, ok := part.(*syntax.Lit)
	return ok && strings.Contains(lit.Value, "{")
}

// braceCost is what splitting a word's braces may take: it is quadratic in them.
func braceCost(v *syntax.Word) int {
	n := 0
	for _, part := range v.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			n += strings.Count(lit.Value, "{")
		}
	}
	n = min(n, 1<<12)
	return n * n * commandCost
}

// shortenSequences turns a long run of numbers such as {1..50} into its ends and
// a glob, which stands for the files that the numbers between them name.
func shortenSequences(v *syntax.Word) {
	for _, part := range v.Parts {
		brace, ok := part.(*syntax.BraceExp)
		if !ok || !brace.Sequence {
			continue
		}
		first, last := brace.Elems[0], brace.Elems[1]
		if len(first.Lit()) > 1 || len(last.Lit()) > 1 {
			between := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: "[0-9]*"}}}
			brace.Sequence, brace.Elems = false, []*syntax.Word{first, last, between}
		}
	}
}

// globOf returns text as a pattern, or "" if the wildcards at wild are none.
func globOf(text string, wild []int) string {
	var glob strings.Builder
	isGlob, lastClose := false, strings.LastIndexByte(text, ']')
	for i := 0; i < len(text); i++ {
		c, active := text[i], len(wild) > 0 && wild[0] == i
		if active {
			wild = wild[1:]
			active = c != '[' || lastClose > i+1
		}
		isGlob = isGlob || active
		switch {
		case active && c == '[' && text[i+1] == '!':
			glob.WriteString("[^")
			i++
		case !active && (c == '*' || c == '?' || c == '['):
			glob.Write([]byte{'[', c, ']'})
		default:
			glob.WriteByte(c)
		}
	}
	if !isGlob {
		return ""
	}
	return glob.String()
}

// wildWord returns text as a word whose wildcards all count.
func wildWord(text string) word {
	v := word{text: text}
	if strings.ContainsAny(text, "*?") || strings.Contains(text, "[") && strings.Contains(text, "]") {
		v.glob = strings.ReplaceAll(text, "[!", "[^")
	}
	return v
}

// pattern returns the word as a glob.
func (v word) pattern() string {
	if v.glob == "" && strings.ContainsAny(v.text, "*?[") {
		return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace(v.text)
	}
	return cmp.Or(v.glob, v.text)
}
