package taint

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// summary is what a function does with certain arguments. The sinks that they
// reach are reported while it is computed.
type summary struct {
	result *value // nil when the function never returns
	// self and params have the objects that it changed.
	self    *value
	params  map[int]*value
	checked facts
	// unjudged is true when it hands request data to something that nothing explains.
	unjudged bool
}

// applyAny calls whichever of several functions is meant.
func (r *run) applyAny(funcs []closure, c *call) *value {
	if len(funcs) == 1 {
		return r.apply(funcs[0], c)
	}
	var v *value
	before := r.checked
	for _, f := range funcs {
		v = join(v, r.apply(f, c))
		r.checked, r.dead = before, false
	}
	return v
}

// apply calls one of the project's functions.
func (r *run) apply(f closure, c *call) *value {
	if b := f.bound; b != nil {
		f.bound = nil
		c = &call{node: c.node, args: slices.Concat(b.args, c.args), keywords: slices.Concat(c.keywords, b.keywords), spread: c.spread, unknown: c.unknown}
	}
	s := r.summarise(f, c)
	switch {
	case s == nil:
		r.presume(c)
		return unknown
	case s.result == nil:
		// A method that only throws is usually overridden.
		r.dead = f.fn.Self == "" || f.owner == nil
		return unknown
	}
	if s.unjudged {
		r.unjudged++
		r.presume(c)
	}
	if s.self != nil && c.recv != nil {
		if place := c.node.Kids[0]; place.Op == ir.Attr {
			r.store(place.Kids[0], s.self)
		} else if place.Op == ir.Super {
			r.store(place, s.self)
		}
	}
	for i, place := range c.places {
		if v := s.params[i]; v != nil {
			r.store(place, v)
		}
	}
	note := "returned by " + f.fn.Name + "()"
	if f.fn.Name == "" {
		note = "returned by a callback"
	}
	return r.through(s.result, c.node.Line, note, nil)
}

// summarise returns the summary of a call, or nil when it is not worth following.
func (r *run) summarise(f closure, c *call) *summary {
	idle := !c.live() && (f.self == nil || !f.self.live) && f.scope == nil
	switch {
	case !r.linked || idle && (r.idle >= maxIdleDepth || r.isSetUp(c)) || slices.Contains(r.stack, f.fn):
		return nil
	case r.steps > r.limit || len(r.stack) >= maxCallDepth:
		r.result.Cut = r.result.Cut || r.steps > r.limit
		return nil
	}
	cache, key := r.summaries, r.fingerprint(f, c, idle)
	if idle {
		cache = r.idleSummaries
	}
	s := cache[key]
	if s == nil || f.scope != nil { // A closure also depends on its variables.
		before := r.checked
		if idle {
			r.idle++
			r.checked = nil
		}
		if f.scope != nil && !r.quiet && r.convention(f) == nil {
			r.covered[f.fn] = true
		}
		unjudged := r.unjudged
		s = r.execute(f, r.arguments(f, c), nil)
		s.unjudged = r.unjudged > unjudged
		if idle {
			r.idle--
		}
		r.checked, cache[key] = before, s
	}
	r.checked, r.serving = r.checked.plus(s.checked), r.serving || s.result != nil && s.result.live
	return s
}

// isSetUp reports whether a call without request data is only a step of the
// program's start, which leaves nothing that its caller sees. Where requests
// are globals, any call may check one.
func (r *run) isSetUp(c *call) bool {
	changesNoObject := c.recv == nil || c.recv.module != "" || !r.dialect.Constructors
	return changesNoObject && !r.serving && c.then == discarded && !r.dialect.GlobalRequests
}

// arguments returns a value for each parameter, or nil for its default.
func (r *run) arguments(f closure, c *call) []*value {
	args := make([]*value, len(f.fn.Params))
	for i, p := range f.fn.Params {
		var v *value
		switch named := c.keyword(p.Name); {
		case p.Rest == "*":
			v = listOf(c.after(i)...)
		case p.Rest == "**":
			others := slices.DeleteFunc(slices.Clone(c.keywords), func(k field) bool {
				return slices.ContainsFunc(f.fn.Params, func(p ir.Param) bool { return p.Name == k.key })
			})
			v = (&value{form: objectForm, fields: others, taints: c.spread}).sealed()
		case named != unknown:
			v = named
		case i < len(c.args):
			v = c.args[i]
		case len(c.spread) > 0:
			v = holding(r.part(c.spread, "."+p.Name, nil))
		case c.unknown:
			v = unknown
		default:
			continue
		}
		if v.live && f.fn.Name != "" {
			step := hop{file: r.frame.file.Path, line: c.node.Line, note: "passed to " + f.fn.Name + "() as " + p.Name}
			v = v.edit(func(t *taint) {
				next := step
				next.back, t.trail = t.trail, &next
			})
		}
		args[i] = v
	}
	return args
}

// execute runs a function's body.
func (r *run) execute(f closure, args []*value, returns []*rules.Sink) *summary {
	if f.file != r.file && f.fn.Symbol != 0 {
		r.reads[f.fn.Symbol] = struct{}{}
	}
	caller := r.frame
	own := &frame{file: f.file, fn: f.fn, owner: f.owner, scope: &scope{parent: f.scope}, returns: returns}
	r.frame, r.stack = own, append(r.stack, f.fn)
	vars := make([]binding, 0, len(args)+8)
	for i, p := range f.fn.Params {
		v := args[i]
		if v == nil && p.Default != nil {
			v = r.eval(p.Default)
		}
		v = cmp.Or(v, unknown)
		if p.Type != nil {
			v = r.typed(v, r.eval(p.Type))
		}
		vars, r.serving = append(vars, binding{p.Name, v, true}), r.serving || v.live
	}
	if f.fn.Self != "" {
		vars = append(vars, binding{f.fn.Self, cmp.Or(f.self, unknown), true})
	}
	own.scope.vars = slices.Clone(vars)
	r.eval(f.fn.Body)
	own.returns = nil
	r.leave(no, nil)
	r.frame, r.stack, r.dead = caller, r.stack[:len(r.stack)-1], false

	s := &summary{}
	if own.exit == nil {
		return s
	}
	own.scope.vars = own.exit.vars
	s.result, s.checked = own.result, own.exit.checked
	for i, before := range vars {
		after := find(own.exit.vars, before.name)
		switch {
		case after == nil || !after.passed || after.value == before.value:
		case i == len(args):
			s.self = after.value
		case after.live && f.fn.Params[i].Rest == "":
			if s.params == nil {
				s.params = map[int]*value{}
			}
			s.params[i] = after.value
		}
	}
	return s
}

var seed = maphash.MakeSeed()

// fingerprint identifies a call by all that can change its summary.
func (r *run) fingerprint(f closure, c *call, idle bool) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	maphash.WriteComparable(&h, f.fn)
	maphash.WriteComparable(&h, [4]bool{c.unknown, r.quiet, r.serving, idle})
	maphash.WriteComparable(&h, r.idle)
	_, _ = h.WriteString(r.guess)
	room := maxFields
	for _, v := range append([]*value{f.self, holding(c.spread), {fields: c.keywords, live: true}}, c.args...) {
		v.digest(&h, &room)
	}
	if !idle {
		for _, checked := range r.checked {
			maphash.WriteComparable(&h, checked)
		}
		for _, by := range r.schemas {
			if strings.HasPrefix(by.key, schemaOf) {
				maphash.WriteComparable(&h, by.key)
				maphash.WriteComparable(&h, by.schema)
			}
		}
	}
	return h.Sum64()
}

func (v *value) digest(h *maphash.Hash, room *int) {
	*room--
	if v == nil || *room < 0 {
		_ = h.WriteByte(0)
		return
	}
	type header struct {
		text, module string
		class        *class
		schema       *schema
		form         form
		truth        int8
		fields       int
	}
	maphash.WriteComparable(h, header{v.text, v.module, v.class, v.schema, v.form, v.truth, len(v.fields)})
	for _, t := range v.taints {
		key := *t
		key.trail, key.built = nil, nil
		maphash.WriteComparable(h, key)
	}
	for _, name := range v.names {
		maphash.WriteComparable(h, name)
	}
	for _, f := range v.funcs {
		maphash.WriteComparable(h, f)
	}
	for _, f := range v.fields {
		_, _ = h.WriteString(f.key)
		f.digest(h, room)
	}
	v.rest.digest(h, room)
}
