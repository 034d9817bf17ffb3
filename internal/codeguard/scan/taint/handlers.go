package taint

import (
	"path"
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
	r.handlesRequests = true
	if !r.linked {
		return &summary{}
	}
	r.routePath = via.path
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
		case at == len(via.Params) && via.Inputs == "" && via.next != nil:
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
				callee = d.Kids[0]
				if len(d.Kids) > 1 {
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
		inFile := func(glob string) bool { return doublestar.MatchUnvalidated(glob, f.file.Path) }
		if !matches || h.Files != nil && !slices.ContainsFunc(h.Files, inFile) {
			continue
		}
		if h.Without != "" && (!r.linked || r.Exists(path.Join(path.Dir(f.file.Path), h.Without)) || isCalled(f)) {
			continue
		}
		if h.Directive != "" && !f.isUnder(h.Directive) {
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

// isUnder reports whether a function has a directive, or is one that its file offers under it.
func (c closure) isUnder(directive string) bool {
	isTopLevel := c.scope == nil && c.fn.Name != ""
	return hasDirective(c.fn.Body, directive) || isTopLevel && hasDirective(c.file.Body, directive) && !isCalled(c)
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
			isNamed := p.Type != nil && (p.Type.Op == ir.Attr || p.Type.Op == ir.Name)
			if !isNamed || !slices.Contains(rules.Step(nil, r.eval(p.Type).names, "()"), types[matched]) {
				matched = 0
				continue
			}
			matched++
			if matched == len(types) {
				found = i + 1 - matched
				return
			}
		}
	})
	return found
}

// isCalled reports whether a function's own file calls it, which makes it a helper.
func isCalled(f closure) bool {
	calls := func(n *ir.Node) bool { return n.Op == ir.Call && n.Kids[0].Text == f.fn.Name }
	return strings.HasPrefix(f.fn.Name, "_") || f.owner == nil && f.file.Body.Find(calls) != nil
}
