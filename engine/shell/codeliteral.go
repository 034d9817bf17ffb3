package shell

import (
	"slices"
	"strings"
)

// computed stands for a value that only the code's run gives.
var computed = unknown("${value}")

// pathWrappers leave their one argument the path that it is.
var pathWrappers = []string{"Path", "expanduser", "abspath", "resolve", "str"}

// literal reads a string at token i, or a path that is put together from strings.
func (r *codeReader) literal(i, depth int) (v word, end int, ok bool) {
	v, end, ok = r.term(i, depth)
	for ok && r.python && r.is(end, "/") {
		var name word
		name, end, ok = r.term(end+1, depth)
		ok = ok && r.inv.w.spend(len(v.text))
		v = r.inv.w.join(v, name)
	}
	return v, end, ok
}

// term reads a string, or a variable or a call that is known to give one.
func (r *codeReader) term(i, depth int) (v word, end int, ok bool) {
	if i >= len(r.tokens) || depth > 4 {
		return word{}, i, false
	}
	if t := r.tokens[i]; t.isString {
		// The shell may have put a variable of its own into the code.
		unknown := t.hasHoles || r.code.unknown && strings.Contains(t.text, "$")
		return word{text: t.text, unknown: unknown}, i + 1, true
	}
	if v, ok := r.paths[r.tokens[i].text]; ok {
		return v, i + 1, true
	}
	for qualifiers := 0; qualifiers < 2 && r.is(i+1, "."); qualifiers++ {
		i += 2
	}
	switch {
	case !r.is(i+1, "("):
	case r.is(i-2, "Path") && r.is(i, "home"), r.is(i, "homedir"):
		return word{text: r.inv.w.home}, i + 3, r.is(i+2, ")")
	case r.is(i-2, "path") && r.is(i, "join"):
		return r.joined(i+2, depth+1)
	case slices.Contains(pathWrappers, r.tokens[i].text):
		return r.wrapped(i, depth+1)
	}
	return word{}, i, false
}

// joined reads the arguments of path.join, which start at token i.
func (r *codeReader) joined(i, depth int) (v word, end int, ok bool) {
	v, end, ok = r.literal(i, depth)
	for ok && r.is(end, ",") {
		var name word
		name, end, ok = r.literal(end+1, depth)
		ok = ok && r.inv.w.spend(len(v.text))
		if !r.python {
			name.text = strings.TrimLeft(name.text, "/") // Only Python starts again at the root.
		}
		v = r.inv.w.join(v, name)
	}
	return v, end + 1, ok && r.is(end, ")")
}

// wrapped reads a call of one of the pathWrappers, whose name is token i.
func (r *codeReader) wrapped(i, depth int) (v word, end int, ok bool) {
	v, end, ok = r.literal(i+2, depth)
	if !ok || !r.is(end, ")") {
		return word{}, i, false
	}
	end++
	expands := r.is(i, "expanduser")
	if r.is(end, ".") && r.is(end+1, "expanduser") {
		expands, end = true, end+4
	}
	if rest, ok := strings.CutPrefix(v.text, "~"); ok && expands {
		v.text = r.inv.w.home + rest
	}
	return v, end, true
}

// value reads the argument at token i, which may be computed.
func (r *codeReader) value(i int) word {
	v, end, ok := r.literal(i, 0)
	if !ok || !r.is(end, ",") && !r.is(end, ")") && !r.is(end, "}") {
		return computed
	}
	return v
}
