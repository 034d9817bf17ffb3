package taint

import (
	"cmp"
	"slices"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// call is a call with its operands worked out.
type call struct {
	node         *ir.Node
	callee, recv *value // recv is nil without a receiver
	name         string
	// then is the method that is called at once on the result, or discarded.
	then string

	args     []*value
	places   []*ir.Node // the expressions of args, where there are any
	keywords []field
	spread   []*taint // of request data that is passed as **keywords
	// unknown is true when there may be more arguments than these.
	unknown bool
}

const discarded = "_"

func (c *call) arg(i int) *value {
	if i < len(c.args) {
		return c.args[i]
	}
	return unknown
}

// after returns the arguments from position i on.
func (c *call) after(i int) []*value { return c.args[min(i, len(c.args)):] }

func (c *call) keyword(name string) *value {
	return cmp.Or((&value{fields: c.keywords}).field(name), unknown)
}

// values returns the arguments, then the keywords' values.
func (c *call) values() []*value {
	values := slices.Clip(c.args)
	for _, k := range c.keywords {
		values = append(values, k.value)
	}
	return values
}

// operands returns the values, after the receiver if the rule is a method's.
func (c *call) operands(name *rules.Name) []*value {
	if name.Method && c.recv != nil && c.recv.module == "" && (name.Loose || !c.recv.library) {
		return append([]*value{c.recv}, c.values()...)
	}
	return c.values()
}

func (c *call) live() bool {
	return c.recv != nil && c.recv.live || len(c.spread) > 0 || slices.ContainsFunc(c.values(), func(v *value) bool { return v.live })
}

// mayBeDispatched reports whether it is worth looking for the classes that have the called method.
func (c *call) mayBeDispatched() bool {
	if c.recv == nil || c.node.Kids[0].Op != ir.Attr {
		return false
	}
	onInterface := c.recv.class != nil && c.recv.class.abstract
	return onInterface || c.live()
}

// given reports whether the call has an option, or is followed by a method, of that name.
func (c *call) given(name string) bool {
	return c.then == name || c.keyword(name) != unknown ||
		slices.ContainsFunc(c.args, func(v *value) bool { return v.form == objectForm && v.field(name) != nil })
}

func (r *run) call(n *ir.Node, then string) *value {
	target := n.Kids[0]
	c := &call{node: n, name: target.Text, then: then}
	if target.Op == ir.Attr {
		if object := target.Kids[0]; object.Op == ir.Call {
			c.recv = r.call(object, c.name)
		} else {
			c.recv = r.eval(object)
		}
		c.callee = r.member(c.recv, c.name)
	} else {
		c.callee = r.eval(target)
	}
	if target.Op == ir.Super {
		c.recv, c.callee = c.callee, r.member(c.callee, ir.Constructor)
	}
	for _, kid := range n.Kids[1:] {
		switch v := r.eval(kid); {
		case kid.Op == ir.Keyword:
			c.keywords = append(c.keywords, field{kid.Text, v})
		case kid.Op == ir.Spread && kid.Text != "":
			c.keywords, c.spread, c.unknown = append(c.keywords, r.named(v)...), mergeTaints(c.spread, v.taints), true
		case kid.Op == ir.Spread:
			spread := extended(listOf(), v)
			for _, f := range spread.fields {
				c.args = append(c.args, f.value)
			}
			c.unknown = true
			if spread.rest != nil {
				c.args = append(c.args, spread.rest)
			}
		default:
			if len(c.places) == len(c.args) {
				c.places = append(c.places, kid)
			}
			c.args = append(c.args, v)
		}
	}
	if r.dead {
		return unknown
	}
	v := r.invoke(c)
	if target.Op == ir.Index && r.dialect.EnforcedTypes { // decode[T](r) gives a T
		if data := result(v, "0"); len(data.taints) > 0 && v.form == tuple {
			return v.with("0", r.typed(data, r.eval(target.Kids[1])))
		}
	}
	return v
}

// callback calls a value with arguments that a library gives it.
func (r *run) callback(f *value, n *ir.Node, args ...*value) *value {
	if len(f.funcs) == 0 && (len(f.names) == 0 || len(args) == 0) {
		return unknown
	}
	if len(f.funcs) == 0 {
		args = args[:1]
	}
	v := r.invoke(&call{node: n, callee: f, args: args, unknown: true})
	r.dead = false // It may never be called.
	return v
}

func (r *run) invoke(c *call) *value {
	callee := c.callee
	if callee.sink != nil {
		*callee.sink = join(*callee.sink, r.conclude(c.arg(0)))
		return unknown
	}
	if callee.module != "" { // require("./x")(…)
		callee = r.member(callee, ir.Default)
	}
	funcs, class := callee.funcs, (*class)(nil)
	if c.node.Op == ir.New || len(funcs) == 0 {
		class = classOf(callee)
	}
	sure := true
	if unresolved := len(funcs) == 0 && class == nil; unresolved && r.linked && c.mayBeDispatched() {
		funcs, sure = r.implementations(c)
	}
	names := callee.names
	if len(funcs) > 0 || class != nil { // The code says more than a guess from its name.
		names = slices.DeleteFunc(slices.Clone(names), func(n *rules.Name) bool { return n.Loose })
	}
	r.check(c, names)
	if r.register(c, names) {
		return r.produce(c, names, external)
	}
	isSink := r.sinks(c, names)
	v := r.effect(c, names)
	switch {
	case v != nil:
	case isSink:
		r.callbacks(c)
		v = external
	case class != nil:
		v = r.construct(class, c)
	case len(funcs) > 0 && sure:
		v = r.applyAny(funcs, c)
	case len(funcs) > 0:
		v = r.applyGuessed(funcs, c)
	default:
		v = r.unexplained(c)
	}
	return r.produce(c, names, r.guards(c, names, v))
}
