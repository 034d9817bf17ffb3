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
	switch e.Name {
	case "append":
		if v := r.appended(c, on); v != nil {
			return r.updateReceiver(c, first, v)
		}
	case "prepend":
		if first.form == list && len(c.args) > 0 {
			return r.updateReceiver(c, first, extended(listOf(c.args[len(c.args)-1]), first))
		}
	case "appended":
		return r.appended(c, on)
	case "put":
		if !first.foreign && len(on.args) == 3 {
			return r.updateReceiver(c, first, put(first, on.arg(1), on.arg(2)))
		}
	case "fill":
		r.fill(c, len(c.args)-1, changed(first.taints, func(t *taint) { t.structured, t.text = true, false }))
		return unknown
	case "get":
		return r.get(c, on)
	case "list":
		if c.unknown {
			return many(listOf(c.args...).element())
		}
		return listOf(c.args...)
	case "chain":
		v := listOf()
		for _, items := range on.args {
			v = extended(v, items)
		}
		return v
	case "sublist": // In a list of known length, it would matter which elements are taken.
		if first.form == list && first.rest != nil {
			return many(first.element())
		}
	case "zip":
		elements := make([]*value, len(on.args))
		for i, items := range on.args {
			elements[i] = r.each(items)
		}
		return many(listOf(elements...))
	case "pairs": // an object that is made of keys and their values
		pair := first.element()
		if first.form == list && pair.field("1") != nil {
			return put(&value{form: objectForm}, holding(r.position(pair, "0").taints), pair.field("1"))
		}
	case "keys":
		return many(keysOf(first))
	case "entries", "values", "enumerate":
		return r.listed(e.Name, first)
	case "map", "filter", "every":
		return r.iterate(e.Name, c, on)
	}
	return nil
}

// updateReceiver stores a changed collection where the call's receiver came from, and returns it.
func (r *run) updateReceiver(c *call, before, after *value) *value {
	target := c.node.Kids[0]
	if c.recv == before && target.Op == ir.Attr {
		stored := after.clone()
		stored.names = before.names
		r.store(target.Kids[0], r.through(r.checked.apply(stored), c.node.Line, "added to ", target.Kids[0]))
	}
	return after
}

// appended returns a list or a buffer with the other operands added, or nil for a library's object.
func (r *run) appended(c, on *call) *value {
	first := on.arg(0)
	writes := strings.HasPrefix(strings.ToLower(c.name), "write") || c.name == "ReadFrom"
	extends := c.name == "extend" || c.name == "update"
	v := first.clone()
	for _, item := range on.after(1) {
		switch {
		case writes:
			v = r.concat(c.node, startOf(v), item)
		case first.foreign || first.library:
			return nil
		case extends:
			v = extended(v, item)
		case v.form == anything && !v.live && r.dialect.NilCollections:
			v = listOf(item)
		default:
			v = v.pushed(r.checked.apply(item))
		}
	}
	return v
}

// get reads a key of a map, with a default. It returns nil for a library's object.
func (r *run) get(c, on *call) *value {
	table, key, fallback := on.arg(0), on.arg(1), on.arg(2)
	opaque := table.foreign && len(table.taints) == 0 && len(table.fields) == 0
	if table.library || opaque || len(on.args) < 2 {
		return nil
	}
	v := r.lookup(table, key, c.node)
	if fallback.live {
		return join(v, v.ifFalse.apply(fallback))
	}
	return v
}

// listed returns a collection's values, or its pairs of a key or a position and a value.
func (r *run) listed(effect string, collection *value) *value {
	if collection.foreign && !collection.live {
		return nil
	}
	isInput := len(collection.taints) > 0
	item := collection.members()
	if isInput {
		item = join(item, r.lookup(collection, unknown, nil))
	}
	if item == nil || collection.instance || effect == "enumerate" {
		item = collection.element()
	}
	switch {
	case effect == "values":
		return many(item)
	case effect == "enumerate" || collection.form == list:
		return many(listOf(unknown, item))
	case isInput && r.dialect.NilCollections: // It may be a list, whose elements are the input itself.
		return many(listOf(keysOf(collection), collection.element()))
	}
	return many(listOf(keysOf(collection), item))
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
