package verify

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/posture"
)

// declares reports whether the manifest is about an agent's committed settings.
func (r *run) declares(agent agents.Agent) bool {
	return r.manifest.Scope == agents.Project && r.manifest.Has(agent)
}

// guards checks that the required hooks are there, and that those of Vanzik's would work.
func (r *run) guards(p posture.Posture) {
	id, name := p.Agent.Info().ID, p.Agent.Info().Name
	file, _ := p.Agent.File(p.Host, agents.Project)
	guards := p.Guards()
	declared := func(kind feature.Kind) (agents.Hook, bool) {
		h, ok := r.manifest.OwnHook(p.Agent, kind)
		return h, ok && r.declares(p.Agent)
	}
	fix := func(kind feature.Kind) string {
		if _, ok := declared(kind); ok {
			return "run `vanzik apply`"
		}
		return "run `" + feature.Of(kind).Own.Install(id) + " --scope project`"
	}

	for _, kind := range feature.HookKinds() {
		_, required := declared(kind)
		if kind == feature.Firewall && slices.ContainsFunc(r.Require, func(a agents.Agent) bool { return a.Info().ID == id }) {
			required = true
		}
		if required && !slices.ContainsFunc(guards, func(g posture.Guard) bool { return g.Kind == kind && g.Scope == agents.Project }) {
			message, wayOut := fmt.Sprintf("%s lacks Vanzik's %s hook", name, kind), fix(kind)
			if _, err := r.files.repo.Resolve(file); err != nil {
				message, wayOut = message+": this file is linked to one outside the repository, so teammates do not get it", "replace the link with a file, and commit it"
			} else if _, err := os.Stat(file); err == nil && r.files.ignores(r.place(file, 1, 0).File) {
				message, wayOut = message+": git ignores this file, so teammates do not get it", "take the file out of .gitignore, and commit it"
			}
			r.add(p.Agent, guardMissing, findings.Error, r.hooksPlace(p, file), message, wayOut)
		}
	}
	for _, g := range guards {
		before := len(r.found)
		for _, f := range p.Faults(g) {
			rule := map[posture.Flaw]string{
				posture.Incomplete: guardMissing, posture.Duplicated: guardDuplicated, posture.Async: guardAsync,
				posture.Narrowed: guardNarrowed, posture.ShortTimeout: guardTimeout, posture.NotBlocking: guardDrifted,
			}[f.Flaw]
			r.add(p.Agent, rule, findings.Error, r.place(f.File, f.Line, f.Column), f.Message, fix(g.Kind))
		}
		if g.Scope != agents.Project {
			continue
		}
		for _, e := range g.Entries {
			r.program(p, e, fix(g.Kind))
		}
		// Drift is what remains when no rule has more to say.
		if h, ok := declared(g.Kind); ok && len(r.found) == before {
			r.drift(p, g, h)
		} else if len(r.found) == before {
			r.ending(p, g, fix(g.Kind))
		}
	}
}

// hooksPlace returns where a file has its hooks, or would have them.
func (r *run) hooksPlace(p posture.Posture, file string) findings.Place {
	for _, f := range p.Files {
		if f.Path == file && f.Doc != nil {
			at := f.Doc.Position([]any{"hooks"})
			return r.place(file, at.Line, at.Column)
		}
	}
	return r.place(file, 1, 0)
}

func (r *run) entryPlace(e posture.Entry) findings.Place {
	return r.place(e.File.Path, e.Line, e.File.Doc.Position(e.Path).Column)
}

// program checks that a committed entry names Vanzik in a way that suits every machine.
func (r *run) program(p posture.Posture, e posture.Entry, fix string) {
	program := strings.ReplaceAll(e.Program, `\`, "/")
	switch {
	case !strings.Contains(program, "/") || inSystemFolder(program):
	case strings.HasPrefix(program, "~") || isAbsolute(program):
		r.add(p.Agent, guardHomePath, findings.Error, r.entryPlace(e), fmt.Sprintf("the hook runs %s, which teammates do not have", e.Program), fix)
	default:
		r.add(p.Agent, guardDrifted, findings.Error, r.entryPlace(e), fmt.Sprintf("the hook runs %s rather than the installed Vanzik", e.Program), fix)
	}
}

func isAbsolute(program string) bool {
	return strings.HasPrefix(program, "/") || strings.Index(program, ":/") == 1
}

func inSystemFolder(program string) bool {
	folders := []string{"/usr/", "/opt/", "/bin/", "/snap/", "/nix/", "C:/Program Files/"}
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(program, folder) }) && !strings.Contains(program, "..")
}

// render returns the handlers that apply would write. They can depend on the
// agent's version and the author's system, so there may be several for each entry.
func render(p posture.Posture, h agents.Hook) (entries []agents.Entry, err error) {
	h.Scope, h.Program = agents.Project, "vanzik"
	for _, host := range []agents.Host{p.Host, {OS: "windows", Version: func(string) string { return "9999.0.0" }}} {
		more, err := p.Agent.Entries(host, h)
		if err != nil {
			return nil, err
		}
		entries = append(entries, more...)
	}
	return entries, nil
}

// isOneOf reports whether an entry is as it would be written. The user's part of it does not count.
func isOneOf(p posture.Posture, e posture.Entry, wanted []agents.Entry) bool {
	layout := p.Agent.Layout()
	return slices.ContainsFunc(wanted, func(want agents.Entry) bool {
		handler := install.Updated(layout, agents.Project, e.Found, want.Handler)
		return install.KeyOf(layout, want) == e.Key && feature.Canonical(handler) == feature.Canonical(e.Handler)
	})
}

func (r *run) drift(p posture.Posture, g posture.Guard, h agents.Hook) {
	wanted, _ := render(p, h)
	for _, e := range g.Entries {
		message := fmt.Sprintf("the %s hook differs from what the manifest declares", g.Kind)
		if mode := e.Mode(); mode != "" && mode != r.manifest.FailMode {
			message = fmt.Sprintf("the hook is fail-%s, but the manifest declares fail-%s", mode, r.manifest.FailMode)
		}
		if !isOneOf(p, e, wanted) {
			r.add(p.Agent, guardDrifted, findings.Error, r.entryPlace(e), message, "run `vanzik apply`")
		}
	}
}

// ending checks that an entry does what its failure mode says when Vanzik is not installed.
func (r *run) ending(p posture.Posture, g posture.Guard, fix string) {
	for _, e := range g.Entries {
		h, ok := feature.HookOf(p.Agent.Info().ID, e.Kind, e.Args)
		wanted, err := render(p, h)
		if !ok || err != nil {
			continue
		}
		has, needs := strings.Contains(e.Command, "||"), strings.Contains(install.KeyOf(p.Agent.Layout(), wanted[0]).Command, "||")
		if needs && !has {
			r.add(p.Agent, guardDrifted, findings.Warning, r.entryPlace(e), "this command blocks every call of a teammate who lacks Vanzik", fix)
		} else if has && e.Mode() == hookargs.FailClosed {
			r.add(p.Agent, guardDrifted, findings.Error, r.entryPlace(e), "the hook is fail-closed, but its ending lets calls through when Vanzik is missing", fix)
		}
	}
}
