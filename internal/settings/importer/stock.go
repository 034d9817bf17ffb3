package importer

import (
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
)

// stock is what one agent's files hold.
type stock struct {
	feature.Target
	hooks  []placedHook
	values []feature.Existing
}

type placedHook struct {
	install.Found
	file string
}

// own returns the agent's entry of one of Vanzik's hooks, or nil.
func (st *stock) own(kind feature.Kind) *placedHook {
	if i := slices.IndexFunc(st.hooks, func(h placedHook) bool { return h.Kind == kind }); i >= 0 {
		return &st.hooks[i]
	}
	return nil
}

// takeStock looks at the manifest's agents, and at those that have a file to
// themselves. Some also read another's, which is no sign that anyone uses them.
func (r *run) takeStock() ([]*stock, error) {
	var stocks []*stock
	// ignored has the files that their agent cannot use, and taken those that show another agent to be in use.
	ignored, taken := map[string]bool{}, map[string]bool{}
	for _, agent := range r.candidates() {
		main, err := r.session.Place(agent, r.m.Scope)
		if err != nil {
			return nil, err
		}
		st := &stock{Target: r.session.Target(agent, r.m.Scope)}
		r.leaveRuleFiles(st.Target)
		var files []string
		for _, place := range install.WithOtherFiles(st.Host, main) {
			if taken[place.Path] {
				continue
			}
			hooks, usable := r.hooksIn(agent, place.Path)
			ignored[place.Path] = !usable
			for _, found := range hooks {
				st.hooks, files = append(st.hooks, placedHook{found, place.Path}), append(files, place.Path)
			}
		}
		for _, row := range feature.ValueRows(agent) {
			for _, value := range r.files.Find(st.Target, row) {
				if !ignored[value.At.File] {
					st.values, files = append(st.values, value), append(files, value.At.File)
				}
			}
		}
		if r.m.Has(agent) || slices.ContainsFunc(files, func(file string) bool { return !taken[file] }) {
			stocks = append(stocks, st)
			for _, file := range files {
				taken[file] = true
			}
		}
	}
	return stocks, nil
}

// hooksIn returns a file's hooks, and false if the agent ignores the file. Nothing in such a one is in force.
func (r *run) hooksIn(agent agents.Agent, path string) ([]install.Found, bool) {
	doc := r.files.Document(path)
	if doc.IsEmpty() {
		return nil, true
	}
	for _, problem := range agent.Inspect(r.m.Scope, path, doc.Bytes()) {
		if problem.Fatal {
			r.leave(path, problem.Line, "the whole file", problem.Message)
			return nil, false
		}
	}
	return install.Find(doc, agent, r.session.Program.Path), true
}

// leaveRuleFiles names the files of rules that are not Vanzik's. Apply writes to
// its own alone, so a declaration of their rules would not be in force.
func (r *run) leaveRuleFiles(t feature.Target) {
	filer, ok := t.Agent.(agents.RuleFiler)
	if !ok {
		return
	}
	own := feature.Of(feature.Permissions).Values.Places(t)
	for _, file := range filer.RuleFiles(t.Host, t.Scope) {
		if !slices.ContainsFunc(own, func(at agents.Location) bool { return at.File == file }) {
			r.leave(file, 1, "the rules in this file", "they stay in force; to share one with the other agents, declare it under `permissions`")
		}
	}
}
