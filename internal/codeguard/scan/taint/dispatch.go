package taint

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
)

// implementations returns the methods that a call on an object of unknown class
// may mean: those of the classes that satisfy its interface, or that it is named after.
// Only the first is sure.
func (r *run) implementations(c *call) (methods []closure, sure bool) {
	recv := c.recv
	declared := recv.class
	byInterface := declared != nil && declared.abstract
	if c.name == "" || recv.foreign || recv.library || recv.form != anything || len(recv.taints) > 0 || recv.module != "" {
		return nil, false
	}
	r.reads[ir.MethodSymbol(c.name)] = struct{}{}
	files := r.program.Defining(c.name)
	if len(files) > maxCandidates {
		return nil, false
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
				r.aside(file, nil, func() { method = r.member(r.callback(v, ir.Nothing()), c.name).funcs })
			}
			switch {
			case byInterface:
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
	severalWords := strings.Contains(strings.Trim(c.name, "_"), "_") || strings.ToLower(c.name[1:]) != c.name[1:]
	if severalWords && len(likely) == 0 && len(possible) == 1 && len(c.callee.names) == 0 && declared == nil {
		return possible, false
	}
	if len(likely) > maxFuncs {
		return nil, false
	}
	return likely, byInterface
}

// applyGuessed calls methods that were found by their name alone. Nothing that
// happens in them, or to the data that they give back, is proven.
func (r *run) applyGuessed(methods []closure, c *call) *value {
	outer, why := r.guess, "the method "+c.name+"() was found only by its name"
	r.guess = why
	v := r.applyAny(methods, c)
	r.guess = outer
	return v.edit(func(t *taint) { t.guessed = cmp.Or(t.guessed, why) })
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
