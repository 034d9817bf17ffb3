package taint

import (
	"cmp"
	"slices"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// frame is one call of a function, or a file's top-level code.
type frame struct {
	file  *ir.File
	fn    *ir.Func
	owner *class
	scope *scope
	// discards is true for top-level code, whose variables are read as declarations.
	discards bool

	result *value
	exit   *state
	// breaks and continues collect the paths that leave the innermost loop's body.
	breaks, continues **state
	// returns has the sinks that a handler's result goes to. Any may be nil.
	returns []*rules.Sink
}

func (f *frame) name() string {
	if f.fn == nil {
		return ""
	}
	return f.fn.Name
}

// scope holds a function's variables, which its closures share.
type scope struct {
	vars   []binding
	parent *scope
	top    bool
}

type binding struct {
	name string
	*value
	// passed is true for a parameter that still holds the caller's object.
	passed bool
}

func find(vars []binding, name string) *binding {
	for i := range slices.Backward(vars) {
		if vars[i].name == name {
			return &vars[i]
		}
	}
	return nil
}

// state is what is known on one path through a function. Nil is no path.
type state struct {
	vars    []binding
	checked facts
}

func (r *run) save() *state {
	if r.dead {
		return nil
	}
	return &state{slices.Clone(r.frame.scope.vars), r.checked}
}

// restore continues on a path, which must not be used again.
func (r *run) restore(s *state) {
	r.dead = s == nil
	if !r.dead {
		r.frame.scope.vars, r.checked = s.vars, s.checked
	}
}

// merge returns the state in which two paths meet. What only one of them has
// checked stays true of the values that come from that one.
func merge(a, b *state) *state {
	if a == nil {
		return b
	} else if b == nil {
		return a
	}
	out := &state{a.vars, a.checked.common(b.checked)}
	same := slices.Equal(a.checked, b.checked)
	settle := func(s *state, v *value) *value {
		if same {
			return v
		}
		return s.checked.apply(v)
	}
	for i, theirs := range b.vars {
		var mine *binding
		if i < len(out.vars) && out.vars[i].name == theirs.name {
			mine = &out.vars[i]
		} else {
			mine = find(out.vars, theirs.name)
		}
		if mine == nil {
			theirs.value = settle(b, theirs.value)
			out.vars = append(out.vars, theirs)
			continue
		}
		if mine.value != theirs.value {
			one, other := settle(a, mine.value), settle(b, theirs.value)
			// A flag such as `found` tells later which path was taken.
			if isFlag := one.truth != other.truth; isFlag && !same {
				one, other = one.implying(a.checked), other.implying(b.checked)
			}
			mine.value, mine.passed = join(one, other), mine.passed && theirs.passed
		}
	}
	for i := range a.vars {
		if !same && find(b.vars, out.vars[i].name) == nil {
			out.vars[i].value = settle(a, out.vars[i].value)
		}
	}
	return out
}

// branch runs both ways of a condition, and returns what either gives.
func (r *run) branch(condition, then, otherwise *ir.Node) *value {
	c := r.eval(condition)
	ifTrue, ifFalse := c.outcomes()
	before := r.save()
	way := func(n *ir.Node, holds facts, impossible bool) (*value, *state) {
		if r.dead || impossible && r.isFlag(condition) {
			return nil, nil
		}
		r.checked = r.checked.plus(holds)
		v := r.eval(n)
		return r.checked.apply(v), r.save()
	}
	a, afterA := way(then, ifTrue, c.truth < 0)
	r.restore(before)
	b, afterB := way(otherwise, ifFalse, c.truth > 0)
	if afterA == nil && afterB != nil {
		afterB.checked = afterB.checked.plus(c.ifFalse.enforced())
	} else if afterB == nil && afterA != nil {
		afterA.checked = afterA.checked.plus(c.ifTrue.enforced())
	}
	r.restore(merge(afterA, afterB))
	return cmp.Or(join(a, b), unknown)
}

// isFlag reports whether a condition only tests a parameter. Any other
// constant may be changed by a loop or a closure.
func (r *run) isFlag(condition *ir.Node) bool {
	for condition.Op == ir.Not {
		condition = condition.Kids[0]
	}
	b := find(r.frame.scope.vars, condition.Text)
	return condition.Op == ir.Name && b != nil && b.passed
}

// loop runs a body once. What it checks of each element holds after the loop.
func (r *run) loop(body *ir.Node) {
	f, skipped := r.frame, r.save()
	var breaks, continues *state
	outerBreaks, outerContinues := f.breaks, f.continues
	f.breaks, f.continues = &breaks, &continues
	r.eval(body)
	f.breaks, f.continues = outerBreaks, outerContinues
	end := merge(merge(r.save(), continues), breaks)
	if end != nil && skipped != nil {
		skipped.checked = skipped.checked.plus(end.checked)
	}
	r.restore(merge(end, skipped))
}

func (r *run) cases(body *ir.Node) {
	var breaks *state
	outer := r.frame.breaks
	r.frame.breaks = &breaks
	r.eval(body)
	r.frame.breaks = outer
	r.restore(merge(r.save(), breaks))
}

// jump ends the current path, which goes on at target.
func (r *run) jump(target **state) {
	if target != nil {
		*target = merge(*target, r.save())
	}
	r.dead = true
}

func (r *run) try(n *ir.Node) {
	before := r.save()
	if before == nil {
		return
	}
	r.eval(n.Kids[0])
	end := r.save()
	// A handler may see any of the body's assignments, and none of its checks.
	failed := merge(before, &state{slices.Clone(r.frame.scope.vars), before.checked})
	for _, handler := range n.Kids[2:] {
		r.restore(&state{slices.Clone(failed.vars), failed.checked})
		r.eval(handler)
		end = merge(end, r.save())
	}
	if end == nil {
		r.restore(failed)
		r.eval(n.Kids[1])
		r.dead = true
		return
	}
	r.restore(end)
	r.eval(n.Kids[1])
}

// block runs statements, then brings back the variables that they shadowed.
// The others stay, for the closures that outlive the block.
func (r *run) block(n *ir.Node) {
	var shadowed []binding
	var note func(*ir.Node, bool)
	note = func(s *ir.Node, declared bool) {
		switch {
		case s.Op == ir.Let:
			note(s.Kids[0], true)
		case s.Op == ir.Name && declared:
			if b := find(r.frame.scope.vars, s.Text); b != nil {
				shadowed = append(shadowed, *b)
			}
		case s.Op == ir.Seq || declared:
			for _, kid := range s.Kids {
				note(kid, declared)
			}
		}
	}
	for _, s := range n.Kids {
		note(s, false)
		r.perform(s)
	}
	for _, outer := range slices.Backward(shadowed) {
		if b := find(r.frame.scope.vars, outer.name); b != nil {
			*b = outer
		}
	}
}

// leave returns v from the current function, with what has been checked by now.
func (r *run) leave(v *value, n *ir.Node) {
	if r.dead {
		return
	}
	f := r.frame
	for _, sink := range f.returns {
		r.respond(sink, v, n)
	}
	if n != nil { // A file that only hands the data back is still on its way.
		v = v.edit(func(t *taint) {
			if t.trail.file != f.file.Path {
				t.trail = &hop{file: f.file.Path, line: n.Line, note: "handed back", back: t.trail}
			}
		})
	}
	f.result = join(f.result, r.conclude(v))
	r.jump(&f.exit)
}

func (r *run) conclude(v *value) *value {
	if len(r.checked) == 0 {
		return v
	}
	v = r.checked.apply(v).implying(r.checked)
	v.hints = r.checked.doubted().plus(v.hints)
	// In Go the last result tells; in Python, as in (ok, message), often the first.
	if v.form == tuple || v.form == list || v.form == objectForm {
		v.fields = slices.Clone(v.fields)
		for i, f := range v.fields {
			if len(f.fields) == 0 {
				v.fields[i].value = r.conclude(f.value)
			}
		}
	}
	return v
}
