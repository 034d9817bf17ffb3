package taint

import (
	"cmp"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
)

var (
	yes = &value{truth: 1, text: "true"}
	no  = &value{truth: -1, text: "false"}
)

// eval runs a statement or an expression. It never returns nil.
func (r *run) eval(n *ir.Node) *value {
	r.steps++
	if r.steps%4096 == 0 && r.ctx.Err() != nil {
		r.stopped = true
	}
	if r.dead || r.stopped {
		return unknown
	}
	if n.Op >= ir.Let {
		return r.statement(n)
	}
	switch n.Op {
	case ir.Str:
		return text(n.Text)
	case ir.Regex:
		return &value{form: pattern, text: n.Text}
	case ir.Const:
		switch n.Text {
		case "true":
			return yes
		case "false", "nil":
			return no
		}
	case ir.Name:
		return r.variable(n)
	case ir.Import:
		return r.imported(n.Text)
	case ir.Super:
		return r.super()
	case ir.Attr:
		return r.attr(r.eval(n.Kids[0]), n.Text, n)
	case ir.Index:
		return r.index(r.eval(n.Kids[0]), n.Kids[1], n)
	case ir.Elem:
		return r.each(r.eval(n.Kids[0]))
	case ir.Result:
		return result(r.eval(n.Kids[0]), n.Text)
	case ir.Status:
		v := r.perform(n.Kids[0])
		if v.form == tuple && len(v.fields) > 0 {
			v = v.fields[len(v.fields)-1].value
		}
		return test(v.ifTrue, v.ifFalse)
	case ir.Failure:
		if v := r.perform(n.Kids[0]); v.truth < 0 || len(v.ifFalse) > 0 {
			return &value{truth: v.truth, ifTrue: v.ifTrue, ifFalse: v.ifFalse}
		}
		return yes
	case ir.Call, ir.New:
		return r.call(n, "")
	case ir.Keyword:
		r.setting(n.Text, n)
		return r.eval(n.Kids[0])
	case ir.Spread:
		return r.eval(n.Kids[0])
	case ir.Concat:
		parts := r.evalAll(n.Kids)
		for i, part := range parts {
			parts[i] = r.spelled(part, n)
		}
		return r.concat(n, parts...)
	case ir.Object:
		return r.object(n)
	case ir.List, ir.Tuple:
		return r.list(n)
	case ir.Either:
		var v *value
		for _, kid := range n.Kids {
			v = join(v, r.eval(kid))
		}
		return v
	case ir.And, ir.Or, ir.Not, ir.Equal, ir.Less, ir.In:
		return r.condition(n)
	case ir.Cond:
		return r.branch(n.Kids[0], n.Kids[1], n.Kids[2])
	case ir.Collect:
		return r.comprehension(n)
	case ir.Typed:
		return r.typed(r.eval(n.Kids[0]), r.eval(n.Kids[1]))
	case ir.Lambda:
		c := r.closure(n)
		r.enqueue(c)
		return &value{funcs: []closure{c}}
	case ir.Class:
		return r.declareClass(n)
	default:
		r.evalAll(n.Kids)
	}
	return unknown
}

func (r *run) statement(n *ir.Node) *value {
	v := unknown
	switch n.Op {
	case ir.Let, ir.Assign:
		target := n.Kids[0]
		v = r.eval(n.Kids[1])
		if !r.dead {
			r.assignment(target, n.Kids[1])
			r.assign(target, v, n.Op == ir.Let)
		}
	case ir.Seq:
		for _, s := range n.Kids {
			v = r.perform(s)
		}
	case ir.Block:
		r.block(n)
	case ir.If:
		r.branch(n.Kids[0], n.Kids[1], n.Kids[2])
	case ir.Loop:
		r.loop(n.Kids[0])
	case ir.Switch:
		r.cases(n.Kids[0])
	case ir.Try:
		r.try(n)
	case ir.Return:
		r.leave(r.eval(n.Kids[0]), n)
	case ir.Yield:
		r.frame.result = join(r.frame.result, many(r.checked.apply(r.eval(n.Kids[0]))))
	case ir.Throw:
		r.eval(n.Kids[0])
		r.dead = true
	case ir.Break:
		r.jump(r.frame.breaks)
	case ir.Continue:
		r.jump(r.frame.continues)
	}
	return v
}

// perform is eval for an expression of which at most the success matters.
func (r *run) perform(n *ir.Node) *value {
	if n.Op == ir.Call && !r.dead && !r.stopped {
		return r.call(n, discarded)
	}
	return r.eval(n)
}

func (r *run) evalAll(nodes []*ir.Node) []*value {
	values := make([]*value, len(nodes))
	for i, n := range nodes {
		values[i] = r.eval(n)
	}
	return values
}

// result returns one result of a Go call. A library's call is a single value,
// which stands for each.
func result(v *value, position string) *value {
	if v.form != tuple {
		return v
	}
	return cmp.Or(v.field(position), unknown)
}
