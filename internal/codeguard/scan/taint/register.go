package taint

import (
	"maps"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// register handles a call such as app.get("/users", check, handler). It runs the
// handlers in turn, so that what one checks or stores counts in the next.
func (r *run) register(c *call, names []*rules.Name) bool {
	i := slices.IndexFunc(names, func(n *rules.Name) bool { return len(n.Registers) > 0 && n.Registers[0].Accepts(c.node) })
	if i < 0 {
		return false
	}
	path, loose := c.arg(0).text, names[i].Loose
	hasHandler := len(c.args) > 1
	if options := c.arg(0); options.field("url") != nil && options.field("handler") != nil { // route({url, handler})
		path, hasHandler = options.field("url").text, true
	}
	if loose && (!hasHandler || !strings.HasPrefix(path, "/")) {
		return false
	}
	if c.arg(0).class != nil { // add_resource(Users, "/users")
		path = c.arg(1).text
	}
	if r.quiet || r.frame.file != r.file {
		return !loose
	}
	r.handlesRequests = true
	if !r.linked {
		return !loose
	}
	var handlers, early []closure
	var declared facts
	if c.arg(0).form == pattern { // Its groups are the parameters.
		declared = facts{{"params.*", safety{maybe: allowedBy(c.arg(0).source())}}}
	}
	var schemas, own []field
	if c.recv != nil { // a chain such as procedure.input(schema).query(handler)
		schemas = c.recv.fields
	}
	for _, v := range c.values() {
		schemas = slices.Concat(schemas, v.fields)
		handlers = append(handlers, r.handlersIn(v)...)
		declared = declared.plus(v.constraints(0))
		if v.form == objectForm {
			own = append(own, r.ownSchemas(v)...)
			early = append(early, r.handlersIn(r.member(v, "preValidation"))...)
		}
	}
	handlers = slices.DeleteFunc(handlers, func(f closure) bool { return f.bound != nil })
	if loose {
		handlers = slices.DeleteFunc(handlers, func(f closure) bool { return !takesRequest(f.fn) })
	}
	saved, limit := r.thread, r.limit
	r.budget()
	r.checked, r.idle = declared, 0
	left := map[int]*value{}
	for _, f := range handlers {
		handlesErrors := len(f.fn.Params) > 0 && len(f.fn.Params) == r.dialect.ErrorHandlerParams
		if handlesErrors || slices.Contains(r.stack, f.fn) {
			continue
		}
		var passed *value
		via := &route{Handler: names[i].Registers[0], path: path, left: left, next: &value{sink: &passed}}
		if strings.HasPrefix(f.fn.Name, "get_") && f.owner != nil { // It has the request in self.
			via.first = -len(via.Params)
		}
		if known := r.convention(f); loose && known != nil {
			via.Handler = known.Handler
		}
		r.schemas = schemas
		if !slices.ContainsFunc(early, func(e closure) bool { return e.fn == f.fn }) {
			r.schemas = slices.Concat(schemas, own)
		}
		before := r.checked
		// A function that is used elsewhere too is also analysed by itself.
		r.covered[f.fn] = r.covered[f.fn] || f.file == r.file
		maps.Copy(left, r.enter(f, via).params)
		if f.file != r.file && f.fn.Name != "" && len(before)+len(own) > 0 && !r.result.Cut {
			r.result.Routed = append(r.result.Routed, f.id())
		}
		r.checked = before
		if passed != nil {
			r.checked = before.plus(passed.ifTrue)
		}
	}
	r.thread, r.limit = saved, limit+maxEntrySteps/100
	return !loose || len(handlers) > 0
}

func takesRequest(fn *ir.Func) bool {
	return len(fn.Params) > 0 && slices.Contains([]string{"r", "rq", "req", "request", "argument 1"}, strings.TrimPrefix(fn.Params[0].Name, "_"))
}

// handlersIn returns the functions in one argument of a route.
func (r *run) handlersIn(v *value) []closure {
	found := v.funcs
	var keys []string
	switch {
	case v.form == list:
		for _, f := range v.fields {
			found = slices.Concat(found, f.funcs)
		}
	case v.form == objectForm:
		keys = []string{"preValidation", "preHandler", "handler"}
	case v.class != nil && !v.instance:
		v, keys = r.blank(v.class), []string{"get", "post", "put", "patch", "delete", "get_queryset", "get_object", "get_context_data"}
	}
	for _, key := range keys {
		found = slices.Concat(found, r.member(v, key).funcs)
	}
	return found
}

// constraints returns the facts that a route's validators or its JSON Schema promise.
func (v *value) constraints(depth int) facts {
	out := v.ifTrue
	for _, f := range v.fields {
		if depth > maxDepth {
			break
		}
		out = out.plus(f.constraints(depth + 1))
		var kinds rules.Kinds
		for _, rule := range f.fields {
			switch {
			case rule.key == "enum", rule.key == "const",
				rule.key == "type" && slices.Contains([]string{"integer", "number", "boolean"}, rule.text),
				rule.key == "format" && slices.Contains([]string{"uuid", "date", "date-time", "ipv4", "ipv6", "hostname"}, rule.text):
				kinds = rules.All
			case rule.key == "pattern" && rule.form == exact:
				kinds |= allowedBy(rule.text)
			}
		}
		if kinds != 0 {
			out = out.plus(facts{{"*." + f.key, safeFor(kinds)}})
		}
	}
	return out
}
