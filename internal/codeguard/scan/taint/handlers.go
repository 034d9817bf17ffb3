package taint

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// entry is a function of the file that has yet to be analysed by itself.
type entry struct {
	closure
	checked facts
}

// route is a reason to take a function for a handler.
type route struct {
	*rules.Handler
	path string
	// returns has the sinks that further decorators send the result to.
	returns []*rules.Sink
	// first is the position of the first parameter that Params describes.
	first int
	// left has the arguments that the middleware before has changed, by position,
	// and next is the function that passes them on.
	left map[int]*value
	next *value
}

func (r *run) reporting() bool { return !r.quiet && !r.dead }

func (r *run) enqueue(c closure) {
	if c.file == r.file && !r.quiet && !r.queued[c.fn] {
		r.queued[c.fn] = true
		r.entries = append(r.entries, entry{c, r.checked})
	}
}

// enter runs a function whose callers are unknown, or that a framework calls.
func (r *run) enter(f closure, via *route) *summary {
	if owner := f.fn.Owner; owner != "" && f.owner == nil {
		if v := r.global(f.file, owner); v != nil {
			f.owner = classOf(v)
		}
	}
	if f.owner != nil && f.self == nil {
		f.self = r.blank(f.owner)
	}
	if via == nil {
		via = r.decorated(f)
	}
	if via == nil {
		via = r.convention(f)
	}
	args := make([]*value, len(f.fn.Params))
	for i := range args {
		args[i] = unknown
	}
	if via == nil {
		return r.execute(f, args, nil)
	}
	if r.handlesRequests = true; !r.linked {
		return &summary{}
	}
	if f.owner != nil && via.Inputs == "route" {
		f.self = f.self.with("kwargs", r.routeInputs(f, via))
	}
	for i, p := range f.fn.Params {
		switch at := i - via.first; {
		case p.Rest == "**" && via.Inputs == "route":
			args[i] = r.routeInputs(f, via)
		case at < len(via.Params) && via.left[at] != nil:
			args[i] = via.left[at]
		case at >= 0 && at < len(via.Params):
			caller := r.frame
			r.frame = &frame{file: f.file, fn: f.fn}
			args[i] = r.arrive((&value{names: via.Params[at].Expand(nil), foreign: true}).sealed(), ir.Named(ir.Name, f.line, p.Name))
			r.frame = caller
		case at == 2 && via.next != nil:
			args[i] = via.next
		case via.Inputs != "":
			args[i] = r.input(f, p, via)
		}
	}
	return r.execute(f, args, append(via.returns, via.Returns))
}

// decorated returns the route that a decorator such as @app.get("/") makes, or nil.
func (r *run) decorated(f closure) *route {
	var found *route
	for _, d := range f.fn.Decorators {
		callee, path := d, ""
		r.aside(f.file, f.scope, func() {
			if d.Op == ir.Call {
				if callee = d.Kids[0]; len(d.Kids) > 1 {
					path = r.eval(d.Kids[1]).text
				}
			}
			for _, name := range r.eval(callee).names {
				for _, h := range name.Decorates {
					fits := h.Accepts(d) && (!name.Loose || strings.HasPrefix(path, "/"))
					if fits && found == nil {
						found = &route{Handler: h}
					} else if fits && h.Inputs == "" {
						found.returns = append(found.returns, h.Returns)
					}
				}
			}
		})
		if found != nil {
			found.path += path
		}
	}
	return found
}

// convention returns the route of a function that is a handler by its looks, or nil.
func (r *run) convention(f closure) *route {
	params := f.fn.Params
	for _, h := range r.lang.Conventions {
		matches := len(params) >= len(h.Signature) && (h.Functions == nil || slices.Contains(h.Functions, f.fn.Name))
		for i, names := range h.Signature {
			matches = matches && slices.Contains(names, strings.TrimPrefix(params[i].Name, "_"))
		}
		if !matches || h.Files != nil && !slices.ContainsFunc(h.Files, func(glob string) bool { return doublestar.MatchUnvalidated(glob, f.file.Path) }) {
			continue
		}
		if h.Without != "" && (!r.linked || r.Exists(path.Join(path.Dir(f.file.Path), h.Without)) || isCalled(f)) {
			continue
		}
		if d := h.Directive; d != "" && !hasDirective(f.fn.Body, d) && (f.scope != nil || !hasDirective(f.file.Body, d) || f.fn.Name == "" || isCalled(f)) {
			continue
		}
		if h.Types == nil {
			return &route{Handler: h}
		}
		if first := r.typedFrom(f, h.Types); first >= 0 {
			return &route{Handler: h, first: first}
		}
	}
	return nil
}

// hasDirective reports whether one of some statements is a string by itself.
func hasDirective(n *ir.Node, text string) bool {
	if n.Op != ir.Seq && n.Op != ir.Block {
		return n.Op == ir.Str && n.Text == text
	}
	return slices.ContainsFunc(n.Kids, func(kid *ir.Node) bool { return hasDirective(kid, text) })
}

// typedFrom returns the position from which f's parameters have the types, or -1.
func (r *run) typedFrom(f closure, types []*rules.Name) int {
	found := -1
	r.aside(f.file, f.scope, func() {
		matched := 0
		for i, p := range f.fn.Params {
			if p.Type == nil || p.Type.Op != ir.Attr && p.Type.Op != ir.Name ||
				!slices.Contains(rules.Step(nil, r.eval(p.Type).names, "()"), types[matched]) {
				matched = 0
			} else if matched++; matched == len(types) {
				found = i + 1 - matched
				return
			}
		}
	})
	return found
}

// isCalled reports whether a function's own file calls it, which makes it a helper.
func isCalled(f closure) bool {
	called := false
	f.file.Body.Walk(func(n *ir.Node) bool {
		called = called || n.Op == ir.Call && n.Kids[0].Text == f.fn.Name && f.owner == nil
		return !called
	})
	return called || strings.HasPrefix(f.fn.Name, "_")
}

// routeParam matches <name>, <int:name>, {name}, {name:int} and (?P<name>pattern).
var routeParam = regexp.MustCompile(`\(\?P<(\w+)>((?:[^()]|\([^()]*\))*)\)|<(?:(\w+)[^:>]*:)?(\w+)>|\{(\w+)(?::(\w+))?\}`)

var numbered = regexp.MustCompile(`(^|_)(id|pk|year|month|day|page)$`)

// routeInputs returns all the parameters of a route, by name.
func (r *run) routeInputs(f closure, via *route) *value {
	v := &value{form: objectForm}
	for _, m := range routeParam.FindAllStringSubmatch(via.path, -1) {
		name := m[1] + m[4] + m[5]
		v.set(name, r.input(f, ir.Param{Name: name}, via))
	}
	return v.sealed()
}

// input returns a parameter that a framework fills from the request, by its name and type.
func (r *run) input(f closure, p ir.Param, via *route) *value {
	var except rules.Kinds
	named := false
	for _, m := range routeParam.FindAllStringSubmatch(via.path, -1) {
		if m[1]+m[4]+m[5] != p.Name {
			continue
		}
		named = true
		if m[1] != "" {
			except = allowedBy("^(?:" + m[2] + ")$")
			continue
		}
		switch converter := m[3] + m[6]; converter {
		case "path":
		case "", "str", "string": // One segment of the route holds no slash.
			except = rules.Path
		default:
			except = rules.All
		}
	}
	if via.Inputs == "unrouted" {
		named = p.Default == nil && !numbered.MatchString(p.Name)
	}
	declared := unknown
	r.aside(f.file, f.scope, func() {
		if p.Default != nil {
			declared = r.eval(p.Default)
		}
		if p.Type != nil {
			declared = r.typed(declared, r.eval(p.Type))
		}
	})
	if via.TypedBy != "" {
		if declared = r.member(cmp.Or(f.self, unknown), via.TypedBy); declared.class == nil {
			return unknown
		}
	}
	switch {
	case declared.injected:
		return r.dependency(f, declared, via)
	case declared.inert || declared.live || p.Rest != "" || !named && via.Inputs != "all":
		return unknown
	}
	caller := r.frame
	r.frame = &frame{file: f.file, fn: f.fn}
	taints := r.request(p.Name, &rules.Source{Except: except, Structured: declared.class != nil, Text: named}, ir.Named(ir.Name, f.line, "the parameter "+p.Name))
	r.frame = caller
	if declared.checked {
		taints = changed(taints, func(t *taint) { t.maybe = rules.All })
	}
	if via.TypedBy != "" {
		return r.typed(holding(taints), declared)
	}
	return holding(taints)
}

// dependency returns what a framework passes to f after calling a function, or
// a class's constructor, with inputs of its own.
func (r *run) dependency(f closure, declared *value, via *route) *value {
	provider := declared
	if len(declared.funcs) == 0 && declared.class != nil {
		provider = r.member(declared.class.instance(), ir.Constructor)
	}
	if len(provider.funcs) == 0 || len(r.stack) >= maxIdleDepth {
		return unknown
	}
	r.stack = append(r.stack, f.fn)
	s := r.enter(provider.funcs[0], &route{Handler: &rules.Handler{Inputs: via.Inputs}, path: via.path})
	r.stack = r.stack[:len(r.stack)-1]
	switch {
	case provider != declared:
		return cmp.Or(s.self, unknown)
	case s.result != nil && s.result.rest != nil && yields(provider.funcs[0].fn):
		return s.result.rest
	}
	return cmp.Or(s.result, unknown)
}

func yields(fn *ir.Func) bool {
	found := false
	fn.Body.Walk(func(n *ir.Node) bool {
		found = found || n.Op == ir.Yield
		return !found
	})
	return found
}
