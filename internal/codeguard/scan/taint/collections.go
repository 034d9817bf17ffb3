package taint

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// collectionEffect handles the calls that read or change lists, maps and buffers.
func (r *run) collectionEffect(e *rules.Effect, c, on *call) *value {
	first := on.arg(0)
	update := func(v *value) *value {
		if target := c.node.Kids[0]; c.recv == first && target.Op == ir.Attr {
			v.names = first.names
			r.store(target.Kids[0], r.through(r.checked.apply(v), c.node.Line, "added to ", target.Kids[0]))
		}
		return v
	}
	switch e.Name {
	case "append", "appended":
		v := first.clone()
		for i, item := range on.args[min(1, len(on.args)):] {
			switch {
			case strings.HasPrefix(strings.ToLower(c.name), "write"):
				v = r.concat(startOf(v), item)
			case first.foreign || first.library:
				return nil
			case c.name == "extend" || c.name == "update" || c.name == "concat" && first.form == list:
				v = extended(v, item)
			case i == 0 && v.form == anything && !v.live && r.file.Language == ir.Go:
				v = listOf(item)
			default:
				v = v.pushed(r.checked.apply(item))
			}
		}
		if e.Name == "append" {
			update(v.clone())
		}
		return v
	case "put":
		if !first.foreign && len(on.args) == 3 {
			return update(put(first, on.arg(1), on.arg(2)))
		}
	case "fill":
		r.fill(c, len(c.args)-1, changed(first.taints, func(t *taint) { t.structured = true }))
		return unknown
	case "get":
		if first.library || first.foreign && len(first.taints) == 0 && len(first.fields) == 0 || len(on.args) < 2 {
			return nil
		}
		v := r.lookup(first, on.arg(1), c.node)
		if on.arg(2).live {
			return join(v, v.ifFalse.apply(on.arg(2)))
		}
		return v
	case "zip":
		elements := make([]*value, len(on.args))
		for i, items := range on.args {
			elements[i] = r.each(items)
		}
		return many(listOf(elements...))
	case "pairs": // an object that is made of keys and their values
		if pair := first.element(); first.form == list && pair.field("1") != nil {
			return put(&value{form: objectForm}, holding(r.position(pair, "0").taints), pair.field("1"))
		}
	case "keys":
		return many(keysOf(first))
	case "entries", "values", "enumerate":
		if first.foreign && !first.live {
			return nil
		}
		item := first.members()
		if len(first.taints) > 0 {
			item = join(item, r.lookup(first, unknown, nil))
		}
		if item == nil || first.instance || e.Name == "enumerate" {
			item = first.element()
		}
		switch {
		case e.Name == "values":
			return many(item)
		case e.Name == "enumerate" || first.form == list:
			return many(listOf(unknown, item))
		case r.file.Language == ir.Go && len(first.taints) > 0: // a slice or a map: each element is the input
			return many(listOf(keysOf(first), first.element()))
		}
		return many(listOf(keysOf(first), item))
	case "map", "filter", "every":
		return r.iterate(e.Name, c, on)
	}
	return nil
}

// iterate applies a callback to each element of a collection, or to a promise's value.
func (r *run) iterate(effect string, c, on *call) *value {
	isFunction := func(v *value) bool { return len(v.funcs) > 0 || v.library && len(v.names) > 0 }
	i := slices.IndexFunc(on.args, isFunction)
	if i < 0 {
		if effect == "every" { // all(generator)
			return test(on.arg(0).element().outcomes())
		}
		return nil
	}
	items, f := on.arg(1-min(i, 1)), on.args[i]
	element := items.element()
	if c.name == "then" {
		element = items
	}
	args := []*value{element}
	if strings.HasPrefix(c.name, "reduce") {
		args = []*value{on.arg(2), element}
	}
	v := r.callback(f, c.node, args...)
	ifTrue, ifFalse := v.outcomes()
	switch {
	case effect == "every":
		return test(ifTrue, ifFalse)
	case effect == "filter" && strings.HasPrefix(c.name, "find"):
		found := ifTrue.apply(element).clone()
		found.truth, found.ifTrue = 0, ifTrue
		return found
	case effect == "filter":
		return many(ifTrue.apply(element))
	case len(args) == 2 || c.name == "then":
		return v
	}
	return many(v)
}
