package taint

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// Limits on what one value remembers.
const (
	maxTaints = 12
	maxFields = 256
	maxFuncs  = 4
	maxTable  = 12 // functions that a computed key chooses from
	maxDepth  = 5
	maxText   = 600
)

// value is what is known of something at run time. It never changes once it is shared.
type value struct {
	// taints are in the value as a whole, and so in any member that fields lacks.
	taints []*taint
	fields []field
	rest   *value // members whose keys are unknown

	names    []*rules.Name
	funcs    []closure
	class    *class
	instance bool // of class, rather than the class itself
	module   string
	schema   *schema

	text string // with a hole for each unknown part
	form form

	// truth is 1 or -1 when the value is known to be true or false. The facts
	// hold whenever it is.
	truth           int8
	ifTrue, ifFalse facts
	// hints has, as doubts, what a function had checked at any return that gave the value.
	hints facts

	foreign  bool // made by a library
	library  bool // a library's module, or a member of one
	inert    bool // a type, or a declared field, that cannot hold an injection
	injected bool // a parameter that the framework computes
	// checked has the kinds that a declared field may be harmless for, by a check that the analysis cannot judge.
	checked rules.Kinds
	// live is true when the value holds request data at any depth, or leads to some.
	live bool
	// sink collects what the value is called with, as a promise's resolve does.
	sink **value
}

type field struct {
	key string
	*value
}

type form uint8

const (
	anything form = iota
	exact         // text is the whole string
	built         // a string with holes
	pattern       // a regular expression; text has its flags, a slash and its source
	list
	tuple
	objectForm
)

// isText reports whether the form is that of a string.
func (f form) isText() bool { return f == exact || f == built }

// altered returns the form of text that was computed from a value of this form.
func (f form) altered() form {
	if f == anything {
		return anything
	}
	return built
}

const hole = "\x00"

// closure is a function with its surroundings.
type closure struct {
	fn    *ir.Func
	file  *ir.File
	scope *scope // nil at the top level
	self  *value
	owner *class
	bound *call // arguments that come before those of any call
	line  int32
}

// id identifies a function while lines move.
func (c closure) id() string {
	owner := c.fn.Owner
	if c.owner != nil {
		owner = c.owner.name
	}
	return c.file.Path + " " + owner + "." + c.fn.Name
}

var (
	unknown  = &value{}
	external = &value{foreign: true}
)

func text(s string) *value { return &value{text: s[:min(len(s), maxText)], form: exact} }

func (v *value) clone() *value {
	c := *v
	return &c
}

// sealed works out live, for a value that was just built.
func (v *value) sealed() *value {
	v.live = len(v.taints) > 0 || v.rest != nil && v.rest.live ||
		slices.ContainsFunc(v.fields, func(f field) bool { return f.live }) ||
		!v.library && slices.ContainsFunc(v.names, func(n *rules.Name) bool { return n.Carrier })
	return v
}

func (v *value) field(key string) *value {
	for _, f := range v.fields {
		if f.key == key {
			return f.value
		}
	}
	return nil
}

// set gives a value that is being built a member.
func (v *value) set(key string, member *value) {
	switch i := slices.IndexFunc(v.fields, func(f field) bool { return f.key == key }); {
	case i >= 0:
		v.fields[i].value = member
	case len(v.fields) < maxFields:
		v.fields = append(v.fields, field{key, member})
	default:
		v.rest = join(v.rest, member)
	}
}

func (v *value) with(key string, member *value) *value {
	c := v.clone()
	c.fields = slices.Clone(v.fields)
	c.set(key, member)
	return c.sealed()
}

func (v *value) withRest(member *value) *value {
	c := v.clone()
	c.rest = join(v.rest, member)
	return c.sealed()
}

// pushed returns a list with one more element.
func (v *value) pushed(element *value) *value {
	if v.form != list || v.rest != nil {
		return v.withRest(element)
	}
	return v.with(strconv.Itoa(len(v.fields)), element)
}

func listOf(elements ...*value) *value {
	v := &value{form: list}
	for i, e := range elements {
		v.set(strconv.Itoa(i), e)
	}
	return v.sealed()
}

// many returns a list of any number of such elements.
func many(element *value) *value { return (&value{form: list, rest: element}).sealed() }

// join returns a value that may be a or b, either of which may be nil.
func join(a, b *value) *value { return joinTo(a, b, 0) }

func joinTo(a, b *value, depth int) *value {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	}
	v := a.clone()
	v.taints = mergeTaints(a.taints, b.taints)
	if depth < maxDepth && len(b.fields) > 0 {
		v.fields = slices.Clone(a.fields)
		for _, f := range b.fields {
			if mine := a.field(f.key); mine == nil || depth == 0 || f.live {
				v.set(f.key, joinTo(mine, f.value, depth+1))
			}
		}
	}
	if a.form == objectForm || b.form == objectForm {
		v.fields = overlaid(overlaid(v.fields, a), b)
	}
	if depth < maxDepth {
		v.rest = joinTo(v.rest, b.rest, depth+1)
	}
	v.names, v.funcs = union(a.names, b.names), union(a.funcs, b.funcs)
	v.funcs = v.funcs[:min(len(v.funcs), maxTable)]
	if v.class == nil {
		v.class, v.instance = b.class, b.instance
	}
	v.module, v.schema = cmp.Or(a.module, b.module), cmp.Or(a.schema, b.schema)
	// The text that says most is kept: that around request data, or else the longer.
	saysNothing := a.form == anything && len(a.taints) == 0
	saysMore := b.live && !a.live || a.live == b.live && len(b.text) > len(a.text)
	if saysNothing || b.form != anything && saysMore {
		v.form, v.text = b.form, b.text
	}
	if v.form == exact && (a.text != b.text || a.form != b.form) {
		v.form = built
		if len(v.taints) > 0 {
			v.form, v.text = anything, ""
		}
	}
	v.ifTrue = either(a.ifTrue, b.ifTrue, a.truth < 0, b.truth < 0)
	v.ifFalse = either(a.ifFalse, b.ifFalse, a.truth > 0, b.truth > 0)
	v.hints = a.hints.plus(b.hints)
	if a.truth != b.truth {
		v.truth = 0
	}
	v.foreign, v.library = a.foreign || b.foreign, a.library || b.library
	v.inert, v.checked, v.injected = a.inert || b.inert, a.checked|b.checked, a.injected || b.injected
	return v.sealed()
}

// overlaid returns members that may each also be the member of that name in some request data.
func overlaid(fields []field, data *value) []field {
	if len(fields) == 0 || data.class != nil || !slices.ContainsFunc(data.taints, func(t *taint) bool { return t.structured }) {
		return fields
	}
	fields = slices.Clone(fields)
	for i, f := range fields {
		if data.field(f.key) == nil && len(f.funcs) == 0 {
			member := changed(withMembers(data.taints), func(t *taint) { t.narrow("." + f.key) })
			fields[i].value = joinTo(f.value, holding(member), maxDepth)
		}
	}
	return fields
}

func union[T comparable](a, b []T) []T {
	if len(a) == 0 {
		return b
	}
	out := slices.Clip(a)
	for _, item := range b {
		if !slices.Contains(out, item) {
			out = append(out, item)
		}
	}
	return out
}

// members returns a value that may be any of v's known members, or nil.
func (v *value) members() *value {
	out := v.rest
	for i, f := range v.fields {
		if f.live || i < maxFuncs || len(f.funcs) > 0 && i < maxTable {
			out = join(out, f.value)
		}
	}
	return out
}

// element returns any one of v's elements. It counts as the same input as the
// whole, so that a check of each element vouches for the collection.
func (v *value) element() *value {
	e := v.members()
	if len(v.taints) > 0 {
		return join(e, (&value{taints: v.taints, class: v.class, instance: v.instance}).sealed())
	}
	if e == nil { // A Go slice has the type of its elements.
		return (&value{names: v.names, class: v.class, instance: v.instance, foreign: v.foreign}).sealed()
	}
	return e
}
