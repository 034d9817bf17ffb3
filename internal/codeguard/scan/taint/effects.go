package taint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// effect returns the result of a call that the rules describe, or nil.
func (r *run) effect(c *call, names []*rules.Name) *value {
	for _, name := range names {
		for _, e := range name.Effects {
			if name.Loose && c.recv == nil && e.Name != "clean" || !e.Accepts(c.node) {
				continue
			}
			on := &call{args: c.operands(name)}
			for _, apply := range []func(*rules.Effect, *call, *call) *value{r.textEffect, r.collectionEffect, r.schemaEffect, r.controlEffect} {
				if v := apply(e, c, on); v != nil {
					return v
				}
			}
		}
	}
	return nil
}

// textEffect, like the others, gets the call and its operands. It returns
// nil for an effect that is not its own or does not apply.
func (r *run) textEffect(e *rules.Effect, c, on *call) *value {
	first := on.arg(0)
	var taints []*taint
	for _, operand := range on.args {
		taints = mergeTaints(taints, operand.flat())
	}
	switch e.Name {
	case "clean":
		return holding(derived(taints, c.name)).cleaned(safeFor(e.Kinds))
	case "number": // It stays the same input, so that a check of the number counts for the text.
		return holding(taints).cleaned(safeFor(rules.All))
	case "doubt":
		return first.cleaned(safety{maybe: rules.All})
	case "probe":
		return unknown
	case "is-object":
		return test(notText(first), nil)
	case "is-file":
		others := slices.DeleteFunc(slices.Clone(first.taints), func(t *taint) bool { return t.uploads })
		return test(notText(holding(others)), nil)
	case "is-text":
		return test(nil, notText(first))
	case "argument":
		return c.arg(0)
	case "equal":
		return equal(first, on.arg(1))
	case "same", "json":
		if address := r.address(first, c.node); address != nil {
			return address
		}
		if c.name == r.dialect.ToText {
			first = r.spelled(first, c.node)
		}
		v := first.clone()
		for _, operand := range on.after(1) {
			if operand.live && first != c.recv { // not a method's options
				v = join(v, operand).clone()
			}
		}
		v.names, v.truth, v.library = nil, 0, false
		if first != c.recv { // A function may parse the text into anything.
			v.taints = changed(v.taints, func(t *taint) { t.text, t.parsed = t.text && t.structured, t.parsed || e.Name == "json" })
		}
		if v.form == exact { // The text has been changed a little.
			v.form = built
		}
		return v.sealed()
	case "wrap":
		return first
	case "derive":
		return (&value{taints: derived(taints, c.name), text: first.text, form: first.form.altered()}).sealed()
	case "structure":
		return holding(changed(derived(taints, c.name), func(t *taint) { t.structured = true }))
	case "decode":
		return decoded(holding(derived(taints, c.name)))
	case "path", "normalise":
		return r.path(c.node, on.args, e.Name == "normalise")
	case "concat":
		return r.concat(c.node, append([]*value{first}, on.after(1)...)...)
	case "format":
		return r.format(c.node, first, on.after(1))
	case "braces":
		if c.recv != nil && !c.recv.foreign {
			return r.formatBraces(c)
		}
	case "join":
		return r.joined(c.node, on.args)
	case "split":
		return split(c.name, first, on.arg(1))
	case "last":
		return first.field(lastPiece)
	case "print":
		return r.print(c)
	case "regex":
		if first.form == exact {
			return &value{form: pattern, text: on.arg(1).text + "/" + first.text}
		}
		return external
	case "replacer":
		var olds []string
		for pair := range slices.Chunk(on.args, 2) {
			olds = append(olds, regexp.QuoteMeta(pair[0].text))
		}
		return &value{form: pattern, text: "/" + strings.Join(olds, "|")}
	case "match":
		return matches(c.name, on.args)
	case "replace", "replace-first":
		return r.replaced(c.node, first, on.arg(1), on.arg(2), e.Name == "replace")
	case "substitute": // The pattern comes first, and the text is the operand with the data.
		if first.form == exact {
			first = &value{form: pattern, text: "/" + first.text}
		}
		if len(on.arg(1).taints) > 0 {
			return r.replaced(c.node, on.arg(1), first, on.arg(2), true)
		}
		return r.replaced(c.node, on.arg(2), first, on.arg(1), true)
	case "contains":
		return contains(first, on.arg(1))
	case "prefix":
		return startsWith(first, on.arg(1))
	case "suffix":
		return test(wholes(first.taints), nil)
	}
	return nil
}

// print formats text and writes it to the first argument.
func (r *run) print(c *call) *value {
	if len(c.args) < 2 {
		return unknown
	}
	written := r.concat(c.node, append([]*value{text("")}, c.args[1:]...)...)
	if strings.HasSuffix(c.name, "f") {
		written = r.format(c.node, c.args[1], c.args[2:])
	}
	write := &call{node: c.node, recv: c.args[0], callee: r.member(c.args[0], "Write"), args: []*value{written}}
	if !r.sinks(write, write.callee.names) && len(c.places) > 0 {
		r.store(c.places[0], r.concat(c.node, startOf(c.args[0]), written))
	}
	return unknown
}

// startOf returns what a buffer holds so far.
func startOf(buffer *value) *value {
	if buffer.form == anything && !buffer.live {
		return text("")
	}
	return buffer
}
