package taint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// The rules' types for classes that describe the fields of a request's data.
const (
	formType  = "Form"  // made from the data as a whole
	modelType = "Model" // made from each field
)

// formClass returns the class that a view names in a member such as serializer_class,
// or for "self" the form whose method f is.
func (r *run) formClass(f closure, member string) *value {
	self := cmp.Or(f.self, unknown)
	if member == "self" {
		if self.class == nil || !self.class.is(formType) {
			return unknown
		}
		return &value{class: self.class}
	}
	declared := r.member(self, member)
	for _, decorator := range f.fn.Decorators { // as in @action(serializer_class=…)
		for _, option := range decorator.Kids {
			if option.Op == ir.Keyword && option.Text == member {
				r.aside(f.file, f.scope, func() { declared = r.eval(option) })
			}
		}
	}
	if chooser := r.member(self, "get_"+member); len(chooser.funcs) > 0 {
		return &value{class: r.anyForm()}
	}
	return declared
}

// anyForm stands for a form whose fields are not known, so that each may have been checked.
func (r *run) anyForm() *class {
	names := rules.Step(nil, r.lang.Module(formType), "()")
	return &class{file: r.file, members: map[string]*value{}, names: names, foreign: true}
}

// serializer returns the form that a view makes of some data. It returns nil when the view has its own way to.
func (r *run) serializer(c *call) *value {
	if len(c.callee.funcs) > 0 || r.frame.fn == nil {
		return nil
	}
	declared := r.formClass(closure{fn: r.frame.fn, file: r.frame.file, self: c.recv}, "serializer_class")
	return r.construct(cmp.Or(declared.class, r.anyForm()), c)
}

// filled returns a form with the data that a call makes it from.
func filled(form *value, c *call, s safety) *value {
	v := form.clone()
	v.taints = holding(mergeTaints(c.arg(0).taints, c.keyword("data").taints)).cleaned(s).taints
	return v.sealed()
}

// mayCheck returns the kinds for which a model or a form may check a field in a way that
// the analysis cannot judge: by its own code, or by a library that declares the field.
func (r *run) mayCheck(c *class, field string) rules.Kinds {
	switch declared := r.classMember(c, field); {
	case declared != nil && !c.validates(field):
		return declared.checked
	case declared != nil, c.foreign && r.dialect.Constructors:
		return rules.All
	}
	return 0
}

// validates reports whether a class has, or inherits, a method that checks a field.
func (c *class) validates(field string) bool {
	checks := func(member *ir.Node) bool {
		return member.Kids[0].Op == ir.Lambda && checksField(member.Kids[0].Func, field)
	}
	return slices.ContainsFunc(c.lineage(), func(c *class) bool { return slices.ContainsFunc(c.decls, checks) })
}

func checksField(method *ir.Func, field string) bool {
	switch method.Name {
	case "clean_" + field, "validate_" + field:
		return true
	case "clean", "validate", "to_internal_value", "__post_init__", "model_post_init": // These get every field.
		mentions := func(n *ir.Node) bool { return (n.Op == ir.Str || n.Op == ir.Attr) && n.Text == field }
		return method.Body.Find(mentions) != nil
	}
	return slices.ContainsFunc(method.Decorators, func(d *ir.Node) bool {
		s := d.String()
		return strings.Contains(s, "validator") && (strings.Contains(s, `"`+field+`"`) || strings.Contains(s, "model_"))
	})
}
