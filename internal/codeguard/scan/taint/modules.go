package taint

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// global is a name in a file or a module.
type global struct{ file, name string }

// Exists and Config make a run a [resolve.Tree] that records what it is asked.
func (r *run) Exists(name string) bool {
	r.reads[ir.FileSymbol(name)] = struct{}{}
	return r.program.Exists(name)
}

func (r *run) Config(name string) []byte {
	r.reads[ir.FileSymbol(name)] = struct{}{}
	return r.program.Config(name)
}

// imported returns the module that the current file imports as spec.
func (r *run) imported(spec string) *value {
	from := r.frame.file.Path
	key := global{path.Dir(from), spec}
	if v := r.imports[key]; v != nil {
		return v
	}
	var module string
	if r.linked {
		module = r.dialect.Resolve(r, from, spec)
	}
	v := &value{names: r.lang.Module(r.dialect.Library(spec))}
	if module == "" {
		v.foreign = !strings.HasPrefix(spec, ".")
		v.library = true
	} else {
		v = r.moduleValue(module, v.names)
	}
	r.imports[key] = v
	return v
}

func (r *run) moduleValue(module string, names []*rules.Name) *value {
	v := &value{module: module}
	if r.dialect.DefaultExports {
		if exports := r.export(module, ir.Exports); exports != nil {
			v = exports.clone()
		}
	}
	v.names = union(union(v.names, names), r.ownNames(module))
	return v
}

// ownNames returns the names that the rules have for one of the project's modules.
func (r *run) ownNames(module string) []*rules.Name {
	name := r.dialect.OwnName(strings.TrimSuffix(strings.TrimSuffix(module, "/"), path.Ext(module)))
	// A file at the top must not be taken for the library of the same name.
	return slices.DeleteFunc(r.lang.Module(name), func(n *rules.Name) bool { return !n.Custom })
}

// global returns a top-level name as code in a file sees it, or nil.
func (r *run) global(file *ir.File, name string) *value {
	if v := r.declared(file, name); v != nil || !r.linked {
		return v
	}
	if r.dialect.FolderModules {
		if v := r.export(file.Module(), name); v != nil {
			return v
		}
	}
	return r.starred(file, name)
}

// export returns a name of one of the project's modules, or nil.
func (r *run) export(module, name string) *value {
	r.reads[ir.DeclSymbol(module, name)] = struct{}{}
	if r.dialect.FolderModules {
		key := global{module + "/", name}
		v, done := r.globals[key]
		if !done {
			for _, member := range r.program.Package(module) {
				if file := r.program.File(member); file != nil && file.Decls[name] != nil {
					return r.declared(file, name)
				}
			}
			r.globals[key] = nil
		}
		return v
	}
	var v *value
	if file := r.program.File(module); file != nil {
		v = r.declared(file, name)
		if v == nil && name != ir.Exports && name != ir.Default {
			v = r.starred(file, name)
		}
	}
	// A package's submodules are its members too.
	missing := v == nil || v == unknown
	if missing && r.dialect.Submodule != nil {
		if sub := r.dialect.Submodule(r, module, name); sub != "" {
			return r.moduleValue(sub, nil)
		}
	}
	return v
}

// declared works out a file's own top-level name from the statements that assign it.
func (r *run) declared(file *ir.File, name string) *value {
	key := global{file.Path, name}
	if v, done := r.globals[key]; done {
		return v
	}
	if file != r.file {
		r.reads[ir.DeclSymbol(file.Module(), name)] = struct{}{}
	}
	statements := file.Decls[name]
	if statements == nil {
		return nil
	}
	r.globals[key] = unknown // for a declaration that needs itself
	var v *value
	r.aside(file, nil, func() {
		for _, s := range statements {
			r.dead = false
			r.eval(s)
			if b := find(r.frame.scope.vars, name); b != nil {
				if s.Kids[0].Op == ir.Name { // perhaps in another branch
					b.value = join(b.value, v)
				}
				v = b.value
			}
		}
	})
	v = cmp.Or(v, unknown)
	if names := r.customNames(rules.Step(nil, r.ownNames(file.Module()), name), name); len(names) > 0 {
		v = v.clone()
		v.names = union(names, v.names)
	}
	r.globals[key] = v
	return v
}

// starred looks for a name in the modules whose names a file imports wholesale.
func (r *run) starred(file *ir.File, name string) *value {
	if file != r.file {
		r.reads[ir.DeclSymbol(file.Module(), ir.Star)] = struct{}{}
	}
	key := global{file.Path, ir.Star + name}
	v, done := r.globals[key]
	if done || file.Decls[ir.Star] == nil {
		return v
	}
	r.globals[key] = nil // for modules that import each other
	r.aside(file, nil, func() {
		for _, s := range file.Decls[ir.Star] {
			module := r.eval(s.Kids[1])
			if module.module != "" {
				v = r.export(module.module, name)
			} else if module.field(name) != nil || len(rules.Step(nil, module.names, name)) > 0 {
				v = r.member(module, name)
			}
			if v != nil {
				return
			}
		}
	})
	r.globals[key] = v
	return v
}
