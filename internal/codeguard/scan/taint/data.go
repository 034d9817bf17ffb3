package taint

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// taint is one piece of request data. It never changes once it is shared.
type taint struct {
	// id names the data, so that a check of it counts wherever it is read:
	// "query.url", then "query.url~split" for something computed from it.
	id string
	safety
	// normalised is true for a path without ".." in the middle.
	normalised bool
	// structured is true for an object, as opposed to text.
	structured bool
	// text is true when the data, or each member of structured data, can only be text.
	text bool
	// parsed is true for a whole JSON document, which is rarely text.
	parsed bool
	// uploads is true for a form, whose members may be files.
	uploads bool
	// routed is true for the parameters of a route.
	routed bool
	// guessed says which hop of the way rests on a guess, if any does.
	guessed string
	// built has the places where the data was put into text that gives it a meaning.
	built  *step
	origin *origin
	trail  *hop
}

// safety says which kinds of sink data is harmless in, and which it may be.
type safety struct{ safe, maybe rules.Kinds }

func safeFor(kinds rules.Kinds) safety { return safety{kinds, kinds} }

func (s safety) or(o safety) safety  { return safety{s.safe | o.safe, s.maybe | o.maybe} }
func (s safety) and(o safety) safety { return safety{s.safe & o.safe, s.maybe & o.maybe} }

// origin is where a request's data entered.
type origin struct{ file, function string }

// hop is a step of a flow, linked to the one before it. Its text is note and
// then node, which is only spelled out for a finding.
type hop struct {
	file string
	line int32
	note string
	node *ir.Node
	back *hop
}

// step is one such place, linked to the one before it.
type step struct {
	Step
	back *step
}

// input names the request data that t was computed from.
func (t *taint) input() string {
	input, _, _ := strings.Cut(t.id, "~")
	return input
}

// hasMembers is false for text, which has nothing but its characters.
func (t *taint) hasMembers() bool { return t.structured || !t.text }

func withMembers(taints []*taint) []*taint {
	return slices.DeleteFunc(slices.Clone(taints), func(t *taint) bool { return !t.hasMembers() })
}

func (t *taint) clone() *taint {
	c := *t
	return &c
}

// mergeTaints returns the taints of both, without those that add nothing.
func mergeTaints(a, b []*taint) []*taint {
	if len(a) == 0 {
		return b
	}
	covers := func(x, y *taint) bool {
		return x.id == y.id && x.and(y.safety) == x.safety && (x.guessed == "" || y.guessed != "") && (y.normalised || !x.normalised)
	}
	out := slices.Clip(a)
	for _, t := range b {
		if slices.ContainsFunc(out, func(o *taint) bool { return covers(o, t) }) {
			continue
		}
		full := len(out) >= maxTaints
		out = slices.DeleteFunc(slices.Clone(out), func(o *taint) bool { return covers(t, o) || full && o.safe == rules.All })
		if len(out) < maxTaints {
			out = append(out, t)
		}
	}
	return out
}

// changed returns copies of taints that change has edited.
func changed(taints []*taint, change func(*taint)) []*taint {
	if len(taints) == 0 {
		return nil
	}
	out := make([]*taint, len(taints))
	for i, t := range taints {
		out[i] = t.clone()
		change(out[i])
	}
	return out
}

// edit returns v with every taint in it changed.
func (v *value) edit(change func(*taint)) *value {
	room := maxFields
	return v.editTo(change, 0, &room)
}

func (v *value) editTo(change func(*taint), depth int, room *int) *value {
	if v == nil || !v.live || depth > maxDepth || *room == 0 {
		return v
	}
	*room--
	c := v.clone()
	c.taints, c.rest, c.fields = changed(v.taints, change), v.rest.editTo(change, depth+1, room), slices.Clone(v.fields)
	for i, f := range v.fields {
		c.fields[i].value = f.editTo(change, depth+1, room)
	}
	return c
}

// all returns the taints in v at any depth.
func (v *value) all() []*taint {
	room := maxFields
	return v.collect(true, 0, &room)
}

// flat returns the taints in v and, for a list, in its elements.
func (v *value) flat() []*taint {
	room := maxFields
	return v.collect(false, 0, &room)
}

func (v *value) collect(objects bool, depth int, room *int) []*taint {
	if v == nil || !v.live || depth > maxDepth || *room == 0 {
		return nil
	}
	*room--
	out := v.taints
	if objects || v.form != objectForm && v.class == nil {
		out = mergeTaints(out, v.rest.collect(objects, depth+1, room))
	}
	if objects || v.form == list {
		for _, f := range v.fields {
			out = mergeTaints(out, f.collect(objects, depth+1, room))
		}
	}
	return out
}

// harmful reports whether v itself is request data that has not been made harmless.
func (v *value) harmful() bool {
	return slices.ContainsFunc(v.taints, func(t *taint) bool { return t.safe != rules.All })
}

func (v *value) cleaned(s safety) *value {
	return v.edit(func(t *taint) { t.safety = t.or(s) })
}

func holding(taints []*taint) *value { return (&value{taints: taints}).sealed() }

// derived returns taints as those of something that a function computed from them.
func derived(taints []*taint, function string) []*taint {
	return changed(taints, func(t *taint) {
		t.id, t.structured, t.text, t.parsed = extend(t.id, "~"+function), false, false, false
	})
}

const maxID = 200

func extend(id, suffix string) string {
	if len(id) > maxID {
		return id
	}
	return id + suffix
}

// through adds a hop to the request data in v, unless it was on that line already.
func (r *run) through(v *value, line int32, note string, node *ir.Node) *value {
	file := r.frame.file.Path
	return v.edit(func(t *taint) {
		if t.trail.line != line || t.trail.file != file {
			t.trail = &hop{file, line, note, node, t.trail}
		}
	})
}

// request returns new request data that the expression n reads.
func (r *run) request(id string, source *rules.Source, n *ir.Node) []*taint {
	r.handlesRequests, r.serving = true, true
	if !r.linked {
		return nil
	}
	file, except := r.frame.file.Path, source.Except
	turnsOn := func(n *ir.Node) bool {
		return n.Op == ir.Keyword && n.Text == source.RawWith && n.Kids[0].Text == "true"
	}
	if source.RawWith != "" && r.frame.file.Body.Find(turnsOn) != nil {
		except = 0
	}
	return []*taint{{
		id: id, safety: safeFor(except), structured: source.Structured, text: source.Text, uploads: source.Uploads, routed: source.Routed,
		origin: &origin{file, r.frame.name()}, trail: &hop{file: file, line: n.Line, node: n},
	}}
}

// narrow makes a new taint that of one of its members.
func (t *taint) narrow(member string) {
	t.id, t.structured, t.text, t.parsed = extend(t.id, member), false, t.text && t.structured, false
}

// part returns the taints of a member of request data, which n reads.
func (r *run) part(taints []*taint, member string, n *ir.Node) []*taint {
	return changed(taints, func(t *taint) {
		t.narrow(member)
		if first := t.trail; first.back == nil && n != nil && first.line == n.Line && first.file == r.frame.file.Path {
			t.trail = &hop{file: first.file, line: first.line, node: n}
		}
	})
}
