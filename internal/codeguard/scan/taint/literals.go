package taint

import (
	"slices"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// each returns what a loop over v sees: its elements, or a dictionary's keys.
func (r *run) each(v *value) *value {
	if v.form == objectForm && r.dialect.LoopsOverKeys {
		return keysOf(v)
	}
	return v.element()
}

// computedKeys is the member that stands for an object's keys, when some are not constants.
const computedKeys = "\x00keys"

func keysOf(v *value) *value {
	keys := holding(v.taints)
	if computed := v.field(computedKeys); computed != nil {
		return join(keys, computed)
	}
	return keys
}

func (r *run) object(n *ir.Node) *value {
	v := &value{form: objectForm}
	for _, entry := range n.Kids {
		member := r.eval(entry)
		switch entry.Op {
		case ir.Keyword:
			if member.live || len(v.fields) < maxFields {
				v.set(entry.Text, r.throughField(member, entry.Text))
			}
		case ir.Spread:
			v.fields = overlaid(v.fields, member)
			v.taints, v.rest = mergeTaints(v.taints, withMembers(member.taints)), join(v.rest, member.rest)
			for _, f := range member.fields {
				v.set(f.key, f.value)
			}
		default: // a computed key and its value
			if key := member.field("0"); key != nil && key.live {
				v.set(computedKeys, join(v.field(computedKeys), key))
			}
			v.rest = join(v.rest, member.field("1"))
		}
	}
	return v.sealed()
}

func (r *run) list(n *ir.Node) *value {
	v := listOf()
	for _, kid := range n.Kids {
		switch element := r.eval(kid); {
		case kid.Op == ir.Spread:
			v = extended(v, element)
		case element.live || len(v.fields) < maxFields/8:
			v = v.pushed(element)
		}
	}
	if n.Op == ir.Tuple {
		v.form = tuple
	}
	return v
}

// extended returns a list with the elements of another after its own.
func extended(v, more *value) *value {
	if more.form != list {
		return v.withRest(more.element())
	}
	for _, f := range more.fields {
		v = v.pushed(f.value)
	}
	if more.rest != nil {
		v = v.withRest(more.rest)
	}
	return v
}

func (r *run) comprehension(n *ir.Node) *value {
	before := r.checked
	outer := slices.Clone(r.frame.scope.vars)
	r.assign(n.Kids[1], r.each(r.eval(n.Kids[0])), true)
	kept, dropped := r.eval(n.Kids[2]).outcomes()
	assumed := r.checked.plus(kept)
	r.checked = assumed
	element := r.eval(n.Kids[3])
	element = r.checked.apply(element)
	// As after a loop, what was checked of each element stays; the filter's own facts do not.
	r.checked, r.frame.scope.vars = before.plus(r.checked[min(len(assumed), len(r.checked)):]), outer
	v := many(element)
	// When the list of those that fail a check is empty, all have passed it.
	v.ifFalse = dropped
	return v
}

// throughField cleans what is stored in a member such as a URL's query.
func (r *run) throughField(v *value, key string) *value {
	if !v.live {
		return v
	}
	var kinds rules.Kinds
	for _, name := range r.lang.Any.Step(nil, key) {
		kinds |= name.Cleans & urls
	}
	return v.cleaned(safeFor(kinds))
}
