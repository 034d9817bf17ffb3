package rulebook

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/policy/layers"
)

// Review names each rule and exception that does not do what it seems to: the
// user's, and those of the project around cwd, which may be "". The error is for a file that does not load.
func (b *Book) Review(cwd string) ([]*engine.Error, error) {
	p, err := b.open(cwd)
	if err != nil {
		return nil, err
	}
	return p.review(cwd)
}

// Validate is [Book.Review] for the text of any policy, or of a project's manifest.
func (b *Book) Validate(name string, text []byte, cwd string) ([]*engine.Error, error) {
	if filepath.Base(name) == layers.ManifestName {
		rules, err := engine.LoadProject(name, text)
		warnings := rules.Warnings()
		if dir, err := filepath.Abs(filepath.Dir(name)); err == nil {
			warnings = append(warnings, b.source.Project(dir).Unread(dir)...)
		}
		return warnings, err
	}
	policy, err := engine.Load(name, text)
	if err != nil {
		return nil, err
	}
	p := &pages{book: b, project: b.source.Project(cwd), policy: policy}
	return p.review(cwd)
}

func (p *pages) review(cwd string) ([]*engine.Error, error) {
	warnings := p.policy.Warnings()
	if p.project != nil {
		warnings = slices.Concat(warnings, p.project.Rules().Warnings(), p.project.Unread(cwd))
	}
	entries, err := p.list()
	for _, e := range entries {
		if message, suggestion := p.fault(e, cwd); message != "" {
			warnings = append(warnings, &engine.Error{File: e.File, Line: e.Line, Message: message, Suggestion: suggestion})
		}
	}
	return warnings, err
}

func (p *pages) fault(e Entry, cwd string) (message, suggestion string) {
	switch {
	case e.Lapsed == Untrusted:
		return e.ID + " does not count: it is new or has changed, and is not trusted", "read it with `vanzik trust`"
	case e.Lapsed == Expired:
		return "", "" // That is what it was told to do.
	case !slices.Contains(p.scopes(), e.Scope):
		return fmt.Sprintf("%s never applies to a coding agent: the policy allows nothing in scope %q", e.ID, e.Scope), engine.Suggest(e.Scope, engine.Scopes())
	case e.Kind != Allow:
		return "", ""
	}
	x := e.exception
	// A project's exception is tried in its project, and one for a glob has no one call to try.
	if x.Project != "" {
		cwd = p.book.source.Expand(filepath.FromSlash(x.Project))
	} else if e.Layer == engine.LayerProject {
		cwd = p.project.Root
	}
	if cwd == "" || strings.ContainsAny(x.Allow, "{<") {
		return "", ""
	}
	d := Draft{Scope: x.Scope, Target: x.Allow, Action: x.Action, Arguments: x.Arguments, Cwd: filepath.Join(cwd, x.Dir)}
	var stands engine.Decision
	for _, decision := range p.decideAll(p.probes(d)) {
		if decision.Lifted != "" && decision.Decision == engine.Allow {
			return "", ""
		} else if decision.Decision != engine.Allow {
			stands = decision
		}
	}
	if stands.Decision == "" {
		return "", ""
	}
	suggestion = "nothing lifts the team's rules or Vanzik's own protection, and no project lifts the rules for keys"
	if stands.Decision == engine.Deny && !x.Force {
		suggestion = "to lift a denial, add `force: true`"
	}
	return fmt.Sprintf("%s does not lift %s", e.ID, stands.MatchedRule), suggestion
}

// scopes returns the built-in scopes, and the policy's own in which it allows something.
func (p *pages) scopes() []string {
	scopes := append(engine.Scopes(), "unmapped")
	for _, agent := range append(p.policy.Agents(), "") {
		for _, r := range p.policy.Rules(agent) {
			if r.Layer == engine.LayerPolicy && !slices.Contains(scopes, r.Scope) {
				scopes = append(scopes, r.Scope)
			}
		}
	}
	return scopes
}
