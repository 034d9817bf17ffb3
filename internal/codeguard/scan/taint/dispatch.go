package taint

import (
	"path"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
)

// implementations returns the methods that a call on an object of unknown class
// may mean: those of the classes that satisfy its interface, or that it is named after.
func (r *run) implementations(c *call) []closure {
	recv := c.recv
	declared := recv.class
	if c.name == "" || recv.foreign || recv.library || recv.form != anything || len(recv.taints) > 0 || recv.module != "" {
		return nil
	}
	r.reads[ir.MethodSymbol(c.name)] = struct{}{}
	files := r.program.Defining(c.name)
	if len(files) > maxCandidates {
		return nil
	}
	var likely, possible []closure
	for _, name := range files {
		file := r.program.File(name)
		if file == nil || file.Language != r.file.Language || IsTest(name) {
			continue
		}
		for _, owner := range file.Methods()[c.name] {
			v := r.global(file, owner)
			if v == nil || classOf(v) == nil {
				continue
			}
			class := classOf(v)
			method := r.member(r.blank(class), c.name).funcs
			if len(method) == 0 && len(v.funcs) > 0 { // a factory
				r.aside(file, nil, func() { method = r.member(r.callback(v, ir.Make(ir.Opaque, 0)), c.name).funcs })
			}
			switch {
			case declared != nil && declared.abstract:
				if r.satisfies(class, declared) {
					likely = append(likely, method...)
				}
			case resembles(c.node.Kids[0].Kids[0].Text, owner+" "+path.Base(name)):
				likely = append(likely, method...)
			default:
				possible = append(possible, method...)
			}
		}
	}
	// A name of several words that only one class uses is evidence enough.
	if len(likely) == 0 && len(possible) == 1 && len(c.callee.names) == 0 && declared == nil &&
		(strings.Contains(strings.Trim(c.name, "_"), "_") || strings.ToLower(c.name[1:]) != c.name[1:]) {
		return possible
	}
	if len(likely) > maxFuncs {
		return nil
	}
	return likely
}

const maxCandidates = 40

func (r *run) satisfies(c, iface *class) bool {
	return !slices.ContainsFunc(iface.decls, func(m *ir.Node) bool { return r.classMember(c, m.Text) == nil })
}

// resembles reports whether a variable such as user_repo is named after a class such as UserRepository.
func resembles(variable, class string) bool {
	plain := strings.NewReplacer("_", "", "#", "", "-", "", ".", "")
	variable, class = strings.ToLower(plain.Replace(variable)), plain.Replace(class)
	return len(variable) > 3 && variable != "self" && variable != "this" && strings.Contains(strings.ToLower(class), variable)
}
