package taint

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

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
		declared = r.formClass(f, via.TypedBy)
		if declared.class == nil {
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
	if declared.checked != 0 {
		taints = changed(taints, func(t *taint) { t.maybe |= declared.checked })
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
	if len(r.stack) >= maxIdleDepth {
		return unknown
	}
	r.stack = append(r.stack, f.fn)
	defer func() { r.stack = r.stack[:len(r.stack)-1] }()
	if len(provider.funcs) == 0 {
		return r.recordInputs(f, declared.class, via)
	}
	s := r.enter(provider.funcs[0], &route{Handler: &rules.Handler{Inputs: via.Inputs}, path: via.path})
	switch {
	case provider != declared:
		return cmp.Or(s.self, unknown)
	case s.result != nil && s.result.rest != nil && yields(provider.funcs[0].fn):
		return s.result.rest
	}
	return cmp.Or(s.result, unknown)
}

// recordInputs returns an instance of a class whose constructor is made from its
// fields, so that each is an input. Of any other class, it knows nothing.
func (r *run) recordInputs(f closure, record *class, via *route) *value {
	if record == nil || !record.record {
		return unknown
	}
	v := record.instance()
	for _, c := range record.lineage() {
		for _, member := range c.decls {
			if !isField(member) || v.field(member.Text) != nil {
				continue
			}
			place := closure{fn: f.fn, file: c.file, scope: c.scope, line: member.Line}
			input := r.input(place, ir.Param{Name: member.Text, Default: member.Kids[0]}, via)
			v.set(member.Text, input.cleaned(safety{maybe: r.mayCheck(record, member.Text)}))
		}
	}
	return v.sealed()
}

// isField reports whether a member of a record is a parameter of its constructor.
func isField(member *ir.Node) bool {
	declaration := member.Kids[0]
	return declaration.Op == ir.Typed && declaration.Kids[1].Text != "ClassVar" && !strings.HasPrefix(member.Text, "_")
}

func yields(fn *ir.Func) bool {
	return fn.Body.Find(func(n *ir.Node) bool { return n.Op == ir.Yield }) != nil
}
