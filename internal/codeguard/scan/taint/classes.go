package taint

import (
	"slices"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// class is a class, a Go type, or a JavaScript function that is used as a class.
// Its members are worked out when they are first read.
type class struct {
	name    string
	file    *ir.File
	scope   *scope
	decls   []*ir.Node // of its members
	members map[string]*value
	bases   []*class

	// names, foreign and inert come from the libraries' classes that it extends.
	names          []*rules.Name
	foreign, inert bool
	abstract       bool
	// record is true when its constructor is made from its fields.
	record bool
	// blank is an instance that was made from unknown arguments.
	blank *value
}

func (r *run) closure(n *ir.Node) closure {
	c := closure{fn: n.Func, file: r.frame.file, line: n.Line}
	if !r.frame.scope.top {
		c.scope = r.frame.scope
	}
	return c
}

func (r *run) declareClass(n *ir.Node) *value {
	c := &class{
		name: n.Text, file: r.frame.file, decls: n.Kids[1:], members: map[string]*value{},
		abstract: n.Kids[0].Text == ir.Interface, names: r.lang.Root.Step(nil, "self"),
	}
	if !r.frame.scope.top {
		c.scope = r.frame.scope
	}
	for _, base := range r.evalAll(n.Kids[0].Kids) {
		c.names = rules.Step(c.names, base.names, "()")
		c.foreign = c.foreign || base.foreign
		if b := base.class; b != nil {
			c.bases, c.names = append(c.bases, b), slices.Clip(union(c.names, b.names))
			c.foreign, c.record = c.foreign || b.foreign, c.record || b.record
		}
	}
	c.inert = anyInert(c.names)
	c.record = c.record || n.Kids[0].Text == ir.Record || c.is(modelType)
	for _, member := range c.decls {
		if value := member.Kids[0]; value.Op == ir.Lambda {
			r.enqueue(closure{fn: value.Func, file: c.file, scope: c.scope, owner: c, line: value.Line})
		} else if r.reporting() && c.file == r.file {
			r.eval(member)
		}
	}
	return &value{class: c, inert: c.inert}
}

func anyInert(names []*rules.Name) bool {
	return slices.ContainsFunc(names, func(n *rules.Name) bool { return n.Inert })
}

// classOf returns the class that v stands for after "new", or nil.
func classOf(v *value) *class {
	if v.class != nil && !v.instance {
		return v.class
	}
	if len(v.funcs) == 0 {
		return nil
	}
	f := v.funcs[0]
	return &class{name: f.fn.Name, file: f.file, members: map[string]*value{ir.Constructor: {funcs: v.funcs[:1]}}}
}

// classMember returns a method, a class variable or a field's declared value, or nil.
func (r *run) classMember(c *class, name string) *value {
	if v, done := c.members[name]; done {
		return v
	}
	c.members[name] = nil // for a member that needs itself
	var v *value
	for _, member := range c.decls {
		if member.Text == name && !c.abstract && (v == nil || len(v.funcs) == 0 || !v.funcs[0].fn.Getter) {
			r.aside(c.file, c.scope, func() { v = r.eval(member.Kids[0]) })
		}
	}
	if v == nil && c.name != "" && r.dialect.OutsideMethods {
		v = r.declared(c.file, c.name+"."+name)
		if v == nil && r.dialect.FolderModules && r.linked {
			v = r.export(c.file.Module(), c.name+"."+name)
		}
	}
	if v != nil && len(v.funcs) > 0 {
		v = v.clone()
		v.funcs = []closure{v.funcs[0]}
		v.funcs[0].owner = c
	}
	for _, base := range c.bases {
		if v == nil {
			v = r.classMember(base, name)
		}
	}
	c.members[name] = v
	return v
}

func (c *class) instance() *value {
	return (&value{class: c, instance: true, names: c.names, foreign: c.foreign, inert: c.inert}).sealed()
}

// lineage returns a class, and then those of the project that it extends.
func (c *class) lineage() []*class {
	all := []*class{c}
	for _, base := range c.bases {
		all = union(all, base.lineage())
	}
	return all
}

// is reports whether a class extends one that the rules give a type.
func (c *class) is(label string) bool {
	return slices.ContainsFunc(c.names, func(n *rules.Name) bool { return n.Label == label })
}

// construct makes an instance.
func (r *run) construct(c *class, call *call) *value {
	self := c.instance()
	if call.node.Op == ir.Call { // A library's form may read the request by itself.
		self = r.arrive(self, call.node)
	}
	if constructor := r.classMember(c, ir.Constructor); constructor != nil && len(constructor.funcs) > 0 {
		f := constructor.funcs[0]
		f.self = self
		if s := r.summarise(f, call); s != nil && s.self != nil {
			self = s.self
		}
		if c.is(formType) { // Its constructor may have changed its fields.
			return filled(self, call, safety{maybe: rules.All})
		}
		return self
	}
	switch {
	case len(call.args)+len(call.keywords)+len(call.spread) == 0:
		return self
	case c.inert: // An enumeration refuses any other value.
		r.checked = r.checked.plus(vouch(call.arg(0).taints, safeFor(rules.All)))
		return self
	case len(c.decls) == 0 && !r.dialect.Constructors: // a conversion
		return r.typed(call.arg(0), &value{class: c})
	case c.is(formType):
		return filled(self, call, safety{})
	}
	// A record takes its fields by position or by name.
	self.taints = call.spread
	for i, v := range call.args {
		if i < len(c.decls) {
			self.set(c.decls[i].Text, v)
		}
	}
	for _, k := range call.keywords {
		if declared := r.classMember(c, k.key); declared == nil || !declared.inert || !c.foreign {
			self.set(k.key, k.value)
		}
	}
	return self.sealed()
}

// named returns v's known members, and those that a model or a form declares for its data.
func (r *run) named(v *value) []field {
	fields := slices.Clip(v.fields)
	if v.class != nil && len(v.taints) > 0 {
		for _, member := range v.class.decls {
			if op := member.Kids[0].Op; op != ir.Lambda && op != ir.Class && v.field(member.Text) == nil {
				fields = append(fields, field{member.Text, r.attr(v, member.Text, nil)})
			}
		}
	}
	return fields
}

// spelled returns an object as text, if its class says how.
func (r *run) spelled(v *value, n *ir.Node) *value {
	if v.instance && v.live {
		if method := r.member(v, r.dialect.TextMethod); len(method.funcs) > 0 {
			return r.callback(method, n)
		}
	}
	return v
}

// blank returns an instance of which nothing is known but what its constructor makes.
func (r *run) blank(c *class) *value {
	if c.blank == nil {
		c.blank = c.instance() // for a constructor that takes its own class
		if r.linked && r.dialect.Constructors {
			r.aside(c.file, c.scope, func() { c.blank = r.construct(c, &call{node: ir.Nothing(), unknown: true}) })
		}
	}
	return c.blank
}

// typed returns v, known to be of a type.
func (r *run) typed(v, t *value) *value {
	names := rules.Step(nil, t.names, "()")
	inert := t.inert || anyInert(names)
	c := t.class
	if c == nil && len(names) == 0 && !inert && t.checked == 0 && !t.injected && (!t.foreign || v.live) {
		return v
	}
	out := v.clone()
	if c != nil && v.class == nil {
		if blank := r.blank(c); len(v.fields) == 0 && len(v.taints) == 0 {
			out.fields = blank.fields
		}
		out.class, out.instance, out.foreign = c, true, c.foreign
		names = union(names, c.names)
	}
	out.names = union(out.names, names)
	out.foreign, out.library = out.foreign || t.foreign, false
	out.inert, out.checked, out.injected = v.inert || inert, v.checked|t.checked, v.injected || t.injected
	if t.injected {
		out.funcs = t.funcs
	}
	if inert && r.dialect.EnforcedTypes {
		return out.sealed().cleaned(safeFor(rules.All))
	}
	return out.sealed()
}

func (r *run) super() *value {
	f := r.frame
	if f.owner == nil || f.fn.Self == "" {
		return unknown
	}
	self := r.eval(ir.Named(ir.Name, 0, f.fn.Self)).clone()
	self.class = &class{file: f.file, bases: f.owner.bases, members: map[string]*value{}, names: f.owner.names}
	return self
}
