package taint

import (
	"slices"
	"strconv"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

func (r *run) variable(n *ir.Node) *value {
	for s := r.frame.scope; s != nil; s = s.parent {
		if b := find(s.vars, n.Text); b != nil {
			return b.value
		}
	}
	v := r.global(r.frame.file, n.Text)
	if v == nil {
		// A built-in, or a module whose import has not been written yet.
		v = &value{names: r.customNames(r.lang.Root.Step(nil, n.Text), n.Text), library: true}
	}
	// What the rules call a source is new data wherever it is read.
	return r.arrive(v, n)
}

// customNames adds the names that the project's rules give to any function called so.
func (r *run) customNames(names []*rules.Name, name string) []*rules.Name {
	for _, n := range r.lang.Any.Step(nil, name) {
		if !n.Loose && n.Label == name {
			names = union(names, []*rules.Name{n})
		}
	}
	return names
}

// arrive applies the rules of v's names to the expression that has just produced it.
func (r *run) arrive(v *value, n *ir.Node) *value {
	for _, name := range v.names {
		if s := name.Source; s != nil && s.Into < 0 && n != nil {
			v = v.clone()
			v.taints, v.library, v.foreign = r.request(name.Label, s, n), false, false
			if s.Validated {
				return r.validated(name.Label, v.sealed())
			}
			if r.hasOwnSchema(name.Label) {
				return r.validated("."+name.Label, v.sealed())
			}
			return v.sealed()
		}
	}
	return v
}

// member returns what is declared or stored under a name, without the request
// data that the object holds as a whole.
func (r *run) member(object *value, name string) *value {
	names := rules.Step(nil, object.names, name)
	v := object.field(name)
	if v == nil && object.module != "" {
		v = r.export(object.module, name)
	}
	if v == nil && object.class != nil {
		v = r.classMember(object.class, name)
	}
	if v == nil && name == ir.Default && r.dialect.DefaultExports && len(names) == 0 {
		return object
	}
	switch {
	case v != nil:
	case object.rest != nil && object.form == objectForm:
		v = object.rest
	case object.foreign || object.library:
		v = &value{foreign: object.foreign, library: object.library}
	default:
		v = unknown
	}
	names = r.lang.Any.Step(names, name)
	if len(names) == 0 && len(v.funcs) == 0 {
		return v
	}
	v = v.clone()
	v.names = union(v.names, names)
	if object.module == "" {
		v.funcs = slices.Clone(v.funcs)
		for i, c := range v.funcs {
			if c.fn.Self != "" && (c.self == nil || c.owner != nil && object.instance) {
				v.funcs[i].self = object
			}
		}
	}
	return v.sealed()
}

// attr reads a member.
func (r *run) attr(object *value, name string, n *ir.Node) *value {
	v := r.member(object, name)
	if len(v.funcs) > 0 {
		if getter := v.funcs[0]; getter.fn.Getter && n != nil {
			return r.apply(getter, &call{node: n})
		}
		return v
	}
	if object.field(name) != nil {
		return v
	}
	if slices.ContainsFunc(v.names, func(name *rules.Name) bool { return name.Source != nil }) && len(object.taints) == 0 {
		return r.arrive(v, n)
	}
	if !slices.ContainsFunc(object.taints, (*taint).hasMembers) {
		return v
	}
	if object.class != nil && (name == "cleaned_data" || name == "validated_data") {
		return object // A form's members describe its data.
	}
	out := &value{taints: r.part(withMembers(object.taints), "."+name, n), names: v.names, class: v.class, instance: v.instance}
	var s safety
	for _, name := range v.names {
		s = s.or(safeFor(name.Cleans))
	}
	var doubted rules.Kinds
	if object.class != nil {
		doubted = r.mayCheck(object.class, name)
	}
	switch {
	case v.inert:
		s = safeFor(rules.All)
	case doubted != 0:
		s.maybe |= doubted
	case name == "searchParams" || name == "query":
		isParams := name == "searchParams"
		out.taints = changed(out.taints, func(t *taint) { t.structured, t.text = isParams, isParams })
		return decoded(out.sealed())
	}
	return out.sealed().cleaned(s)
}

func (r *run) index(object *value, key, n *ir.Node) *value {
	if _, err := strconv.Atoi(key.Text); key.Op == ir.Const && err == nil {
		return r.position(object, key.Text)
	}
	return r.lookup(object, r.eval(key), n)
}

func (r *run) position(object *value, position string) *value {
	if v := object.field(position); v != nil {
		return v
	}
	if len(object.taints) > 0 {
		return join(holding(derived(object.taints, position)), object.rest)
	}
	return object.element()
}

// lookup reads a member by a computed key. The key's own data does not reach the result.
func (r *run) lookup(object, key *value, n *ir.Node) *value {
	isClass := object.class != nil && !object.instance
	isGenericFunction := len(object.funcs) > 0 && r.dialect.EnforcedTypes
	switch {
	case key.form == exact && (len(object.taints) > 0 || object.field(key.text) != nil):
		return r.attr(object, key.text, n)
	case key.form == exact && object.form == objectForm && object.rest == nil:
		return unknown
	case len(object.taints) > 0:
		return join(holding(r.part(object.taints, ".?", n)), object.rest)
	case object.library && !r.dialect.SubscriptGenerics && key.form == exact:
		return r.attr(object, key.text, n)
	case object.library && !r.dialect.SubscriptGenerics:
		return external
	case object.library, isClass, isGenericFunction: // A generic type, or an enumeration.
		return object
	}
	// Finding something under a key shows that the key is one of the table's.
	v := object.element().clone()
	v.truth, v.ifTrue, v.ifFalse = 0, pinned(key.taints, safeFor(rules.All)), nil
	if object.field("<") != nil { // A table of entities: what is not in it needs no escaping.
		v.ifFalse = vouch(key.taints, safeFor(rules.XSS))
	}
	return v
}
