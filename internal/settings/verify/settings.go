package verify

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/manifest"
	"github.com/vanzik/vanzik/internal/settings/posture"
)

// settings reports what an agent's files hold, apart from Vanzik's own entries.
func (r *run) settings(p posture.Posture) {
	for _, f := range p.Files {
		for _, problem := range f.Problems {
			rule, severity := entryIgnored, findings.Warning
			if problem.Fatal {
				rule, severity = fileIgnored, findings.Error
			}
			r.add(p.Agent, rule, severity, r.place(f.Path, problem.Line, problem.Column), problem.Message, problem.Fix)
		}
		r.findSecrets(f)
	}
	r.otherHooks(p)
	before := func() []agents.Note { return r.base.posture(p.Agent, p.Host.Dir).Notes }
	ours := placesOfOurs(p)
	for _, n := range p.Notes {
		at, severity := r.place(n.File, n.Line, n.Column), findings.Error
		if n.Unsure {
			severity = findings.Warning
		}
		switch n.Kind {
		case agents.SwitchedOff:
			if slices.ContainsFunc(ours, n.Stops) {
				r.add(p.Agent, hooksOff, severity, at, n.Message, n.Fix)
			}
		case agents.SetsVanzik:
			r.add(p.Agent, vanzikEnv, severity, at, n.Message, n.Fix)
		case agents.Redirects:
			r.add(p.Agent, modelRedirect, severity, at, n.Message, n.Fix)
		case agents.Loosens:
			r.add(p.Agent, promptsOff, findings.Warning, at, n.Message, n.Fix)
		case agents.RunsCode:
			r.code(p, n, before)
		}
	}
}

// placesOfOurs returns Vanzik's entries in the repository, and the ones that its
// users may have in their own settings.
func placesOfOurs(p posture.Posture) []agents.Placed {
	var placed []agents.Placed
	for _, e := range p.Entries {
		if e.Kind != "" {
			placed = append(placed, e.Placed())
		}
	}
	for _, f := range feature.OwnHooks() {
		if f.Own.Hook == nil {
			continue
		}
		h := f.Own.Hook(p.Agent.Info().ID, "")
		h.Program = "vanzik"
		entries, _ := p.Agent.Entries(p.Host, h)
		for _, e := range entries {
			placed = append(placed, agents.Placed{Scope: agents.User, Handler: e.Handler})
		}
	}
	return placed
}

// code reports something that runs code.
func (r *run) code(p posture.Posture, n agents.Note, before func() []agents.Note) {
	declared := r.isDeclared(n)
	if i := slices.IndexFunc(p.Entries, func(e posture.Entry) bool { return e.File.Path == n.File && slices.Equal(e.Path, n.Path) }); i >= 0 {
		e := p.Entries[i]
		// Only the installed Vanzik is known code: a repository can bring a program of that name.
		if e.Kind != "" && (!strings.ContainsAny(e.Program, `/\`) || inSystemFolder(e.Program)) {
			return
		}
		declared = r.manifest.Scope == agents.Project && slices.ContainsFunc(r.manifest.Hooks, func(h manifest.Hook) bool { return h.Command == e.Command })
	}
	at := r.place(n.File, n.Line, n.Column)
	if change := r.change(p.Host.Dir, n, before); change != "" {
		r.add(p.Agent, codeChanged, findings.Error, at, change+" since "+r.Base+": "+n.Message, "review it, then accept it in the manifest with a reason")
	} else if !declared {
		r.add(p.Agent, runsCode, findings.Warning, at, n.Message, "review it, then declare it with `vanzik import`, or accept it in the manifest with a reason")
	}
}

// change says what about some code differs from the base, if anything.
func (r *run) change(dir string, n agents.Note, before func() []agents.Note) string {
	if r.base == nil {
		return ""
	}
	if !slices.ContainsFunc(before(), func(old agents.Note) bool {
		return old.File == n.File && old.Subject == n.Subject && feature.Canonical([]byte(old.Value)) == feature.Canonical([]byte(n.Value))
	}) {
		return "new or changed"
	}
	// Git may have checked a file out with other line endings.
	lf := func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\r\n"), []byte("\n")) }
	for _, script := range scriptsIn(n.Message, dir, r.Dir) {
		now, err := r.files.read(script)
		old, oldErr := r.base.read(script)
		if err == nil && (oldErr != nil || !bytes.Equal(lf(now), lf(old))) {
			return r.place(script, 0, 0).File + " changed"
		}
	}
	return ""
}

var pathLike = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\pN_.@+-]+(?:[/\\][\pL\pN_.@+-]+)*`) })

// scriptsIn returns the programs and scripts in dirs that a text names.
func scriptsIn(text string, dirs ...string) []string {
	var scripts []string
	for _, word := range pathLike().FindAllString(text, -1) {
		word = strings.ReplaceAll(word, `\`, "/")
		// The first part may be a variable that stands for the project.
		_, rest, _ := strings.Cut(word, "/")
		for _, name := range []string{word, rest} {
			for _, dir := range dirs {
				if file := filepath.Join(dir, name); filepath.IsLocal(name) && isScript(file) {
					scripts = append(scripts, file)
				}
			}
		}
	}
	return scripts
}

func isScript(file string) bool {
	const endings = " .sh .bash .zsh .py .js .mjs .cjs .ts .mts .rb .pl .php .go .ps1 .cmd .bat "
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	return info.Mode()&0o111 != 0 || strings.Contains(endings, " "+filepath.Ext(file)+" ")
}
