package taint

import (
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
)

// assign gives a target its value, declaring the variables in it if asked to.
func (r *run) assign(target *ir.Node, v *value, declare bool) {
	switch target.Op {
	case ir.Name:
		if !strings.Contains(target.Text, " ") { // not one of a front end's own
			v = r.through(v, target.Line, "assigned to ", target)
		}
		r.bind(target.Text, v, declare, false)
	case ir.Attr, ir.Index:
		r.keySinks(target, v)
		r.store(target, r.through(r.checked.apply(v), target.Line, "stored in ", target))
	case ir.Either:
		r.assign(target.Kids[0], join(v, r.eval(target.Kids[1])), declare)
	case ir.Spread:
		r.assign(target.Kids[0], v, declare)
	case ir.Object:
		for _, kid := range target.Kids {
			if kid.Op == ir.Keyword {
				read := ir.Named(ir.Attr, kid.Line, kid.Text, r.destructured(v))
				r.assign(kid.Kids[0], r.attr(v, kid.Text, read), declare)
			} else {
				r.assign(kid, v, declare)
			}
		}
	case ir.List:
		for i, kid := range target.Kids {
			r.assign(kid, r.position(v, strconv.Itoa(i)), declare)
		}
	}
}

// destructured returns an expression to show for a value that a pattern takes apart.
func (r *run) destructured(v *value) *ir.Node {
	if len(v.taints) > 0 && v.taints[0].trail.back == nil {
		return v.taints[0].trail.node
	}
	return ir.Named(ir.Name, 0, "request")
}

// store updates a variable, or the object that a member belongs to.
func (r *run) store(target *ir.Node, v *value) {
	switch target.Op {
	case ir.Name:
		r.bind(target.Text, v, false, true)
	case ir.Super:
		if fn := r.frame.fn; fn != nil && fn.Self != "" {
			self := r.eval(ir.Named(ir.Name, 0, fn.Self)).clone()
			self.fields, self.taints = v.fields, v.taints
			r.bind(fn.Self, self.sealed(), false, true)
		}
	case ir.Attr:
		if isPlace(target) {
			r.store(target.Kids[0], r.eval(target.Kids[0]).with(target.Text, r.throughField(v, target.Text)))
		}
	case ir.Index:
		if isPlace(target) {
			r.store(target.Kids[0], put(r.eval(target.Kids[0]), r.eval(target.Kids[1]), v))
		}
	}
}

func put(object, key, v *value) *value {
	if key.form == exact {
		return object.with(key.text, v)
	}
	if key.live {
		object = object.with(computedKeys, join(object.field(computedKeys), key))
	}
	return object.withRest(v)
}

// isPlace reports whether n names a variable or a member of one.
func isPlace(n *ir.Node) bool {
	for n.Op == ir.Attr || n.Op == ir.Index {
		n = n.Kids[0]
	}
	return n.Op == ir.Name || n.Op == ir.Super
}

// bind sets a variable. An update changes the object that it holds, which a
// caller who passed that object will see.
func (r *run) bind(name string, v *value, declare, update bool) {
	own := r.frame.scope
	isBlank := name == "_" && !own.top // At the top it is a name, such as Lodash's.
	if r.frame.discards || isBlank {
		return
	}
	if b := find(own.vars, name); b != nil {
		b.value, b.passed = v, b.passed && update
		return
	}
	for s := own.parent; s != nil && !declare; s = s.parent {
		if b := find(s.vars, name); b != nil {
			b.value = join(r.checked.apply(v), b.value) // The closure may never run.
			return
		}
	}
	own.vars = append(own.vars, binding{name: name, value: v})
}
