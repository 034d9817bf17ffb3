package taint

import (
	"slices"

	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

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
	if key.live && len(key.taints) == 0 { // The request comes first, as in URLParam(r, "id").
		key = c.arg(1)
	}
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
	if source.Piped {
		return piped(c, v.sealed())
	}
	return v.sealed()
}

// piped casts doubt on data if a framework is given more than its key: a pipe may check it.
func piped(c *call, v *value) *value {
	if slices.ContainsFunc(c.args, func(arg *value) bool { return arg.form != exact }) {
		return v.cleaned(safety{maybe: rules.All})
	}
	return v
}

// fill puts request data into the variable that an argument points to.
func (r *run) fill(c *call, i int, taints []*taint) {
	if 0 <= i && i < len(c.places) && len(taints) > 0 && !c.args[i].inert {
		v := c.args[i].clone()
		v.taints, v.fields = mergeTaints(v.taints, taints), nil
		r.store(c.places[i], r.through(v.sealed(), c.node.Line, "decoded into ", c.places[i]))
	}
}
