package taint

import (
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// condition evaluates a logical operator or a comparison, and what follows from its outcome.
func (r *run) condition(n *ir.Node) *value {
	left := r.eval(n.Kids[0])
	switch n.Op {
	case ir.Not:
		ifTrue, ifFalse := left.outcomes()
		return &value{truth: -left.truth, ifTrue: ifFalse, ifFalse: ifTrue}
	case ir.And, ir.Or:
		return r.logical(n, left)
	}
	right := r.eval(n.Kids[1])
	switch n.Op {
	case ir.Equal:
		if n.Kids[0].Op == ir.Const || len(left.taints) == 0 && len(right.taints) > 0 {
			left, right = right, left
		}
		return equal(left, right)
	case ir.In:
		return contains(right, left)
	}
	// Comparing with a character or a set is part of a check that is written by hand.
	if left.form == exact || right.form == exact || right.form == list && !right.live {
		doubt := vouch(mergeTaints(left.taints, right.taints), safety{maybe: rules.All})
		return test(doubt, doubt)
	}
	return unknown
}

func (r *run) logical(n *ir.Node, left *value) *value {
	// The right side runs only after one outcome of the left; the other settles it.
	goesOn, settles := left.outcomes()
	if n.Op == ir.Or {
		goesOn, settles = settles, goesOn
	}
	before := r.checked
	r.checked = before.plus(goesOn)
	right := r.eval(n.Kids[1])
	if r.dead { // valid(x) or abort(400)
		r.checked, r.dead = before.plus(settles), false
		return left
	}
	right, goesOn = r.checked.apply(right), r.checked
	r.checked = before
	ifTrue, ifFalse := right.outcomes()
	if n.Op == ir.And {
		v := right.clone()
		v.truth, v.ifTrue, v.ifFalse = 0, goesOn.plus(ifTrue), settles.common(goesOn.plus(ifFalse))
		return v
	}
	v := join(settles.apply(left), right).clone()
	v.truth, v.ifTrue, v.ifFalse = 0, settles.common(goesOn.plus(ifTrue)), goesOn.plus(ifFalse)
	return v
}

func equal(v, other *value) *value {
	ifTrue, ifFalse := v.outcomes()
	switch {
	case other == yes:
		return test(ifTrue, ifFalse)
	case other == no || other.form == exact && other.text == "":
		return test(ifFalse, ifTrue)
	case len(v.taints)+len(other.taints) == 0: // A status may tell how a check went.
		doubts := v.hints.plus(other.hints)
		return test(doubts, doubts)
	}
	// Each side is as harmless as the other: name == basename(name).
	return test(pinned(v.taints, safetyOf(other)).plus(vouch(other.taints, safetyOf(v))), nil)
}

func safetyOf(v *value) safety {
	s := safeFor(rules.All)
	for _, t := range v.flat() {
		known := t.safety
		if t.guessed != "" { // It may be what a library has looked up.
			known.maybe = rules.All
		}
		s = s.and(known)
	}
	return s
}

// contains is a test of membership in a collection, or of a substring.
func contains(whole, part *value) *value {
	if len(whole.taints) == 0 {
		if len(whole.all()) > 0 {
			return unknown
		}
		return test(pinned(part.taints, safeFor(rules.All)), nil)
	}
	var absent safety
	switch {
	case part.form == built || part.form == anything && len(part.taints) == 0 && len(part.names) == 0:
		absent.maybe = rules.All // one of a list of forbidden strings
	case strings.HasPrefix(part.text, "..") || strings.HasPrefix(part.text, "/") && part.text != "//":
		absent = safeFor(rules.Path)
	case part.text == "//" || part.text == "://":
		absent.maybe = rules.Redirect
	}
	// base in path.parents, but not "example.com" in url.host.
	var present facts
	isPlainText := part.form == exact && len(part.names) == 0
	if !isPlainText {
		present = wholes(whole.taints)
	}
	return test(present, vouch(whole.taints, absent))
}

// startsWith is a test of a prefix.
func startsWith(v, prefix *value) *value {
	if prefix.form == list {
		prefix = prefix.element()
	}
	if prefix.harmful() {
		return unknown
	}
	var ifTrue, ifFalse facts
	p := prefix.text
	for _, t := range v.taints {
		var s safety
		switch {
		case t.normalised:
			s = safeFor(rules.Path)
		case p == "/": // "//host" starts so too.
			s.maybe = rules.Redirect
		case p == "" || fixesHost(p):
			s = safeFor(urls)
		case strings.Contains(p, "://") && !strings.HasSuffix(p, "://"):
			s.maybe = urls
		}
		ifTrue = ifTrue.plus(vouch([]*taint{t}, s))
	}
	switch {
	case strings.HasPrefix(p, ".."):
		ifTrue, ifFalse = nil, vouch(v.taints, safeFor(rules.Path))
	case p == "//":
		ifFalse = vouch(v.taints, safeFor(rules.Redirect))
	}
	return test(ifTrue, ifFalse)
}

// notText returns what follows from v being an object or a list. Text is never
// one, so the way is not taken. Whether any other member of a request can be one
// is up to a parser or a type that the analysis does not see.
func notText(v *value) facts {
	var out facts
	for _, t := range v.taints {
		switch {
		case t.structured:
		case t.text:
			out = append(out, fact{t.id + ".*", safeFor(rules.All)})
		default:
			out = append(out, fact{t.id + ".*", safety{maybe: rules.All}})
		}
	}
	return out
}

// guards adds what the rules say that a call's outcome shows of its operands.
func (r *run) guards(c *call, names []*rules.Name, v *value) *value {
	if !c.live() {
		return v
	}
	for _, name := range names {
		for _, g := range name.Guards {
			if !g.Accepts(c.node) {
				continue
			}
			var shown facts
			for _, operand := range c.operands(name) {
				shown = vouch(operand.flat(), safeFor(g.Kinds))
				if g.Kinds == rules.All {
					shown = pinned(operand.flat(), safeFor(g.Kinds))
				}
				if len(shown) > 0 {
					break
				}
			}
			v = v.clone()
			switch g.When {
			case "true":
				v.ifTrue = v.ifTrue.plus(shown)
			case "false":
				v.ifFalse = v.ifFalse.plus(shown)
			default:
				r.checked = r.checked.plus(shown)
			}
		}
	}
	return v
}
