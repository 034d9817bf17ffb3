package taint

import (
	"regexp"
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
	if v := (&value{fields: c.keywords}).field(name); v != nil {
		return v
	}
	return unknown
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
	} else if c.callee = r.eval(target); target.Op == ir.Super {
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
			if c.unknown = true; spread.rest != nil {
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

// produce gives the result of a call its names, and the data of a source.
func (r *run) produce(c *call, names []*rules.Name, v *value) *value {
	results := rules.Step(nil, names, "()")
	if len(results) == 0 {
		return v
	}
	v = v.clone()
	v.names, v.inert = union(results, v.names), v.inert || anyInert(results)
	for _, name := range results {
		s := name.Source
		if s == nil || !s.Accepts(c.node) {
			continue
		}
		if s.Into >= 0 {
			r.fill(c, s.Into, r.request(name.Label, s, c.node))
			break
		}
		return r.read(c, name, v)
	}
	return v.sealed()
}

// read puts the request data that a call returns into its result.
func (r *run) read(c *call, name *rules.Name, v *value) *value {
	source, key := name.Source, c.arg(0)
	v.taints = r.request(name.Label, source, c.node)
	if key.form == exact {
		v.taints = changed(v.taints, func(t *taint) {
			t.id += "." + key.text
			t.structured = source.Validated
		})
	}
	if source.Validated {
		return r.validated(key.text, v.sealed())
	}
	// What else a framework is given beside the key, such as a pipe, may check the data.
	if source.Piped && slices.ContainsFunc(c.args, func(arg *value) bool { return arg.form != exact }) {
		return v.sealed().cleaned(safety{maybe: rules.All})
	}
	return v.sealed()
}

// fill puts request data into the variable that an argument points to.
func (r *run) fill(c *call, i int, taints []*taint) {
	if i < len(c.places) && len(taints) > 0 && !c.args[i].inert {
		v := c.args[i].clone()
		v.taints, v.fields = mergeTaints(v.taints, taints), nil
		r.store(c.places[i], r.through(v.sealed(), c.node.Line, "decoded into ", c.places[i]))
	}
}

// validator matches the names of functions that probably check their argument.
var validator = regexp.MustCompile(`(?i)valid|sanit|safe|allow|verif|check|assert|ensure|escape|clean|^is_?[a-z]`)

var logger = regexp.MustCompile(`(?i)^(log|print|debug|info|warn|error)`)

// unexplained handles a call that neither the rules nor the project's code explain.
func (r *run) unexplained(c *call) *value {
	r.callbacks(c)
	v := &value{foreign: c.callee.foreign}
	// A wrapper such as asyncHandler(f) stands for the function that it is given.
	if c.recv == nil || c.recv.library {
		for _, arg := range c.args {
			v.funcs = union(v.funcs, arg.funcs)
		}
	}
	if c.recv != nil { // Each link of a query, as in filter(name=x).first(), depends on those before it.
		v.ifTrue = c.recv.ifTrue.doubted()
	}
	if !c.live() {
		return v
	}
	var given []*taint
	for _, arg := range c.values() {
		given = mergeTaints(given, arg.all())
	}
	// Where a call that the analysis cannot judge says yes, or finds a record, it may have checked its arguments.
	v.ifTrue = v.ifTrue.plus(vouch(given, safety{maybe: rules.All}))
	switch {
	case c.recv != nil && len(c.recv.taints) > 0 && c.recv.class == nil:
		v.ifTrue = nil
		v.taints, v.text = derived(c.recv.taints, c.name), c.recv.text
		if c.recv.form == built {
			v.form = built
		}
		return v.sealed()
	case c.callee.library:
		// A library's function may well pass its argument on. A second guess is too many.
		why := "it passes through " + c.node.Kids[0].String() + "(), which is not in the rules"
		sure := slices.DeleteFunc(slices.Clone(given), func(t *taint) bool { return t.guessed != "" })
		v.taints = changed(derived(sure, c.name), func(t *taint) { t.guessed = why })
	}
	// A host that is looked up or compared by a library is probably being checked.
	if !logger.MatchString(c.name) {
		r.unjudged++
		for _, whole := range wholes(given) {
			r.checked = r.checked.plus(facts{{whole.id, safety{maybe: whole.maybe & urls}}})
		}
	}
	r.presume(c)
	return v.sealed()
}

// presume lets a function that is not followed in full, and is named like a check, cast
// doubt on the inputs that its arguments were made from.
func (r *run) presume(c *call) {
	if !c.live() || !validator.MatchString(c.name) {
		return
	}
	for _, arg := range c.values() {
		for _, t := range arg.all() {
			r.checked = r.checked.plus(facts{{t.input() + ".*", safety{maybe: rules.All}}})
		}
	}
}

// callbacks runs the functions that are handed to a library. They get the
// receiver's elements, or else the arguments that follow them.
func (r *run) callbacks(c *call) {
	if !r.linked || r.quiet {
		return
	}
	for i, f := range c.values() {
		if len(f.funcs) == 0 {
			continue
		}
		before := r.checked
		switch passed := c.keyword("args"); {
		case c.recv != nil && len(c.recv.all()) > 0 && c.recv.class == nil && !c.recv.foreign:
			r.callback(f, c.node, c.recv.element())
		case passed.live:
			r.callback(f, c.node, r.position(passed, "0"), r.position(passed, "1"), r.position(passed, "2"))
		case i+1 < len(c.args) && c.live():
			r.callback(f, c.node, c.args[i+1:]...)
		case f.funcs[0].scope != nil && r.convention(f.funcs[0]) == nil:
			r.callback(f, c.node)
		}
		r.checked = before
	}
}
