package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// quoting is where a part of a word stands.
type quoting int

const (
	bare quoting = iota
	inQuotes
	inHeredoc
)

// fields expands words into arguments.
func (w *walker) fields(words []*syntax.Word) []word {
	b := builder{w: w, fields: make([]word, 0, len(words))}
	for _, v := range words {
		if w.stopped {
			break
		}
		if text, ok := plainText(v); ok {
			w.spend(wordCost + len(text))
			b.fields = append(b.fields, word{text: text})
			continue
		}
		if !slices.ContainsFunc(v.Parts, hasBrace) {
			b.word(v)
			continue
		}
		// SplitBraces rewrites its word, which a loop may come back to.
		split := &syntax.Word{Parts: slices.Clone(v.Parts)}
		if !w.spend(braceCost(v)) || !syntax.SplitBraces(split) {
			b.word(v)
			continue
		}
		shortenSequences(split)
		for choice, err := range expand.BracesSeq(nil, split) {
			if err != nil {
				w.stop("its braces expand to too many words")
			}
			if !w.spend(wordCost) {
				break
			}
			b.word(choice)
		}
	}
	return b.fields
}

// plainText is the short way for a word with nothing to expand.
func plainText(v *syntax.Word) (string, bool) {
	if len(v.Parts) != 1 {
		return "", false
	}
	switch p := v.Parts[0].(type) {
	case *syntax.Lit:
		return p.Value, !strings.ContainsAny(p.Value, `\*?[{~`)
	case *syntax.SglQuoted:
		return p.Value, !p.Dollar
	}
	return "", false
}

// single expands a word that is neither split nor globbed, as in an assignment.
func (w *walker) single(v *syntax.Word) word {
	if v == nil {
		return word{}
	}
	b := builder{w: w, whole: true}
	b.parts(v.Parts, bare)
	return b.current()
}

// builder puts fields together from the parts of words.
type builder struct {
	w      *walker
	whole  bool // do not split or glob
	fields []word

	started bool
	field   word // without its text
	text    []byte
	wild    []int // where text has wildcards that are not quoted
}

func (b *builder) word(v *syntax.Word) {
	b.parts(v.Parts, bare)
	b.flush()
}

func (b *builder) current() word {
	v := b.field
	v.text = string(b.text)
	if b.wild != nil {
		v.glob = globOf(v.text, b.wild)
	}
	return v
}

func (b *builder) flush() {
	if b.started && b.w.spend(wordCost) {
		b.fields = append(b.fields, b.current())
	}
	b.started, b.field, b.text, b.wild = false, word{}, b.text[:0], nil
}

func (b *builder) write(text string, wild bool) {
	if !b.w.spend(len(text)) {
		return
	}
	for i := 0; wild && i < len(text); i++ {
		if c := text[i]; c == '*' || c == '?' || c == '[' {
			b.wild = append(b.wild, len(b.text)+i)
		}
	}
	if text != "" && b.field.has(mayBeUnset) {
		b.field.doubts |= mayBeCut
	}
	b.started, b.text = true, append(b.text, text...)
}

// add puts the result of an expansion into the field.
func (b *builder) add(v word, q quoting) {
	note := func() {
		// Only a path that starts at the temp folder, and has no other unknown, lies in it.
		b.field.doubts |= v.doubts
		if v.unknown && (!v.has(inTemp) || len(b.text) > len(v.text)) {
			b.field.doubts &^= inTemp
		}
		b.field.unknown = b.field.unknown || v.unknown
		if b.field.origin == nil {
			b.field.origin = v.origin
		} else if v.origin != nil {
			both := &stream{from: b.field.origin.producers()}
			b.w.credit(both, v.origin.from...)
			b.field.origin = both
		}
	}
	// A spelling stays in one piece. A word from a glob stands for any match.
	if q != bare || b.whole || v.unknown && strings.ContainsAny(v.text, "(`") {
		b.write(v.text, v.glob != "")
		note()
		return
	}
	separators := " \t\n"
	if ifs, ok := b.w.lookup("IFS"); ok && len(ifs) == 1 && !ifs[0].unknown {
		separators = ifs[0].text
	}
	for text := v.text; text != "" && !b.w.stopped; {
		end := strings.IndexAny(text, separators)
		if end < 0 {
			end = len(text)
		}
		if end > 0 {
			b.write(text[:end], !v.unknown || !strings.Contains(text[:end], "$"))
			note()
		}
		if end < len(text) {
			b.flush()
		}
		text = text[min(end+1, len(text)):]
	}
}

func (b *builder) parts(parts []syntax.WordPart, q quoting) {
	w := b.w
	for i, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text := p.Value
			if q == bare && i == 0 {
				text = b.tilde(text, len(parts) == 1)
			}
			b.literal(text, q)
		case *syntax.SglQuoted:
			text := p.Value
			if p.Dollar {
				text, _ = expand.Literal(&expand.Config{}, &syntax.Word{Parts: parts[i : i+1]})
			}
			b.write(text, false)
		case *syntax.DblQuoted:
			b.started = b.started || len(p.Parts) == 0
			b.parts(p.Parts, inQuotes)
		case *syntax.ParamExp:
			b.param(p, q)
		case *syntax.CmdSubst:
			b.add(w.substitution(w.capture(p.Stmts), w.source(p)), q)
		case *syntax.ProcSubst:
			in := w.in
			if p.Op == syntax.CmdOut {
				// It is fed by the command that it is an argument of.
				w.in = &stream{opaque: true, from: in.producers()}
			}
			b.add(word{text: w.source(p), unknown: true, origin: w.capture(p.Stmts)}, inQuotes)
			b.field.pipe, w.in = len(parts) == 1, in
		case *syntax.ExtGlob:
			b.write("*", true)
		default:
			w.scan(p)
			b.add(unknown(w.source(p)), inQuotes)
		}
	}
}

// substitution returns the value of a command substitution.
func (w *walker) substitution(output *stream, spelling string) word {
	text := strings.TrimRight(string(output.text), "\n")
	switch {
	case output.dropped:
		return word{text: spelling, unknown: true, origin: output, doubts: dropped}
	case output.exact() && output.names:
		return output.item(text)
	case output.exact():
		return word{text: text, unknown: output.vague, origin: output}
	case !output.opaque && text != "" && strings.Count(text, lookedUp) == strings.Count(text, "\n")+1:
		// $(which a || which b) is one of them.
		var programs []value
		for line := range strings.SplitSeq(text, "\n") {
			programs = w.union("PATH", programs, []value{{unknown(line)}})
		}
		v, _ := w.choose(spelling, programs)
		return v[0]
	}
	return word{text: spelling, unknown: true, origin: output}
}

// literal removes backslashes from text as the shell does.
func (b *builder) literal(text string, q quoting) {
	escapable := [...]string{inQuotes: "$`\\\"\n", inHeredoc: "$`\\\n"}[q]
	for text != "" {
		before, after, found := strings.Cut(text, `\`)
		b.write(before, q == bare && !b.whole)
		text = after
		switch {
		case !found:
		case after == "" || q != bare && !strings.Contains(escapable, after[:1]):
			b.write(`\`, false)
		default:
			b.write(strings.TrimPrefix(after[:1], "\n"), false)
			text = after[1:]
		}
	}
}

// tilde expands a leading ~, also after the = of a word such as of=~/disk, and
// returns the rest of text.
func (b *builder) tilde(text string, whole bool) string {
	key, rest := "", text
	if name, after, ok := strings.Cut(text, "=~"); ok && syntax.ValidName(name) {
		key, rest = name+"=", "~"+after
	}
	name, _, slash := strings.Cut(rest, "/")
	if !strings.HasPrefix(name, "~") || !slash && !whole {
		return text
	}
	dir, ok := b.w.variable(map[string]string{"~": "HOME", "~+": "PWD", "~-": "OLDPWD"}[name])
	switch {
	case ok && len(dir) > 0:
	case name == "~root":
		dir = value{{text: "/root"}}
	case strings.HasSuffix(b.w.home, "/"+name[1:]):
		dir = value{{text: b.w.home}}
	default:
		dir = value{unknown("/home/" + name[1:])}
	}
	b.write(key, false)
	b.add(dir[0], inQuotes)
	return rest[len(name):]
}
