package shell

import "strings"

// word reads one argument. In the first of a statement, = ends a variable.
func (r *pwshReader) word(first bool) word {
	b := builder{w: r.walker, whole: true}
	start := r.pos
	for r.more() {
		c := r.text[r.pos]
		assigns := first && c == '=' && r.text[start] == '$'
		followsKeyword := first && c == '(' && isName(r.text[start])
		opensGroup := r.pos > start && (c == '{' || followsKeyword)
		if assigns || opensGroup || strings.IndexByte(" \t\r\n;|&,)}>", c) >= 0 {
			break
		}
		switch {
		case r.take("@'"):
			b.write(strings.TrimLeft(r.until("\n'@"), "\r\n"), false)
		case r.take(`@"`):
			r.interpolate(&b, "\n\"@")
		case r.take("'"):
			b.write(r.until("'"), false)
			for r.take("'") {
				b.write("'"+r.until("'"), false)
			}
		case r.take(`"`):
			r.interpolate(&b, `"`)
		case r.take("$("), r.take("@("), r.take("("):
			r.group(&b, ')')
		case r.take("@{"), r.take("{"):
			r.group(&b, '}')
			return b.current()
		case r.take("$"):
			r.variableInto(&b)
		default:
			if r.take("`") && !r.more() {
				break
			}
			b.write(r.text[r.pos:r.pos+1], false)
			r.pos++
		}
	}
	v := b.current()
	if strings.Contains(strings.ToLower(v.text), ".downloadstring") {
		v.origin = &stream{from: []string{"invoke-webrequest"}}
	}
	// Cmdlets expand ~ and wildcards themselves, quoted or not.
	if v.text == "~" || strings.HasPrefix(v.text, "~/") || strings.HasPrefix(v.text, `~\`) {
		v.text = r.home + strings.ReplaceAll(v.text[1:], `\`, "/")
	}
	if !first && strings.ContainsAny(v.text, "*?") {
		v.glob = v.text
	}
	return v
}

func isName(c byte) bool { return c == '_' || isLetter(c) || '0' <= c && c <= '9' }

func (r *pwshReader) group(b *builder, closer byte) {
	start, out, redirects := r.pos-1, r.out, r.redirects
	output := &stream{}
	r.out, r.redirects = output, nil
	r.block(closer)
	r.out, r.redirects = out, redirects
	if closer == '}' {
		// Its commands are known, so calling the block adds nothing unknown.
		b.write("{…}", false)
		return
	}
	b.add(r.substitution(output, "$"+r.text[start:r.pos]), inQuotes)
}

func (r *pwshReader) variableInto(b *builder) {
	start := r.pos
	if r.take("{") {
		r.until("}")
	}
	for r.more() && r.text[start] != '{' && (isName(r.text[r.pos]) || r.text[r.pos] == ':') {
		r.pos++
	}
	if v, ok := r.variable(pwshName(strings.Trim(r.text[start:r.pos], "{}"))); ok && len(v) == 1 {
		b.add(v[0], inQuotes)
	} else {
		b.add(unknown(r.text[start-1:r.pos]), inQuotes)
	}
}

// interpolate reads the inside of a double-quoted string.
func (r *pwshReader) interpolate(b *builder, end string) {
	for r.more() {
		switch {
		case end == `"` && r.take(`""`):
			b.write(`"`, false)
		case r.take(end):
			return
		case r.take("$("):
			r.group(b, ')')
		case r.take("$"):
			r.variableInto(b)
		case r.take("`n"):
			b.write("\n", false)
		case r.take("`") && !r.more():
		default:
			b.write(r.text[r.pos:r.pos+1], false)
			r.pos++
		}
	}
	r.invalid(end)
}
