package taint

import (
	"regexp"
	"slices"

	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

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
	given := rules.Step(nil, c.callee.names, rules.Callback)
	for i, f := range c.values() {
		if len(f.funcs) == 0 {
			continue
		}
		before := r.checked
		switch passed := c.keyword("args"); {
		case len(given) > 0:
			r.nested(c, i, f, given)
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

// nested runs the callback at a position of a call, whose first parameter has
// the given names. What it returns stands in its place, as a condition does in where(…).
func (r *run) nested(c *call, position int, f *value, given []*rules.Name) {
	result := r.callback(f, c.node, (&value{names: given, foreign: true}).sealed())
	if position < len(c.args) {
		replaced := *c
		replaced.args = slices.Clone(c.args)
		replaced.args[position] = result
		r.sinks(&replaced, c.callee.names)
	}
}
