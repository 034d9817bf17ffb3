package taint

import (
	"cmp"
	"slices"

	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// controlEffect handles the calls that run other code, or describe a request.
func (r *run) controlEffect(e *rules.Effect, c, on *call) *value {
	first := on.arg(0)
	switch e.Name {
	case "exit":
		r.dead = true
		return unknown
	case "assert":
		held, _ := c.arg(0).outcomes()
		r.checked = r.checked.plus(held)
		return unknown
	case "promise":
		var resolved *value
		r.callback(first, c.node, &value{sink: &resolved})
		return cmp.Or(resolved, unknown)
	case "chunks":
		r.callback(c.arg(1), c.node, holding(r.request("body", &rules.Source{}, c.node)))
		return first
	case "invoke":
		i := slices.IndexFunc(c.args, func(v *value) bool { return len(v.funcs) > 0 || v.foreign && len(v.names) > 0 })
		if i >= 0 {
			return r.invoke(&call{node: c.node, callee: c.args[i], args: c.args[i+1:], keywords: c.keywords})
		}
	case "partial":
		if len(first.funcs) == 1 && first.funcs[0].bound == nil {
			f := first.funcs[0]
			f.bound = &call{args: c.after(1), keywords: c.keywords}
			if c.recv == first && f.self == nil {
				f.self = c.arg(0)
			}
			return &value{funcs: []closure{f}}
		}
	case "content-type":
		if id := mediaType(c.args, true); id != "" {
			r.checked = r.checked.plus(facts{{id, safeFor(rules.All)}})
		}
		return external
	case "html-type": // The type is a library's constant, whose text is not known.
		r.checked = r.checked.plus(facts{{sendsHTML, safeFor(rules.All)}})
		return external
	case "inert":
		return &value{inert: true}
	case "depend":
		return r.provider(c)
	case "serializer":
		return r.serializer(c)
	case "supply":
		return r.supplied(c)
	case "checked":
		return &value{checked: rules.All}
	case "any-url":
		return &value{checked: rules.All &^ urls}
	case "field":
		// Each link of a chain such as query("id").trim().isInt() describes the same input.
		v := &value{text: first.text, ifTrue: first.ifTrue, foreign: true}
		for _, name := range c.callee.names {
			for _, g := range name.Guards {
				v.ifTrue = v.ifTrue.plus(facts{{"*." + first.text, safeFor(g.Kinds)}})
			}
		}
		return v
	}
	return nil
}

// provider returns what a parameter depends on. With nothing named, that is the parameter's class.
func (r *run) provider(c *call) *value {
	named := c.keyword("dependency")
	switch {
	case len(c.args) > 0:
		named = c.args[0]
	case named == unknown:
		return &value{injected: true}
	}
	if named.instance {
		named = r.member(named, "__call__")
	}
	if len(named.funcs) == 0 && named.class == nil { // It is a library's, and so is what it gives.
		return &value{inert: true}
	}
	return &value{injected: true, funcs: named.funcs, class: named.class}
}

// supplied returns what one of the project's own decorators gives a parameter.
func (r *run) supplied(c *call) *value {
	key := no
	if len(c.args) > 0 {
		key = c.args[0]
	}
	return piped(c, r.callback(&value{funcs: c.callee.funcs}, c.node, key, external))
}
