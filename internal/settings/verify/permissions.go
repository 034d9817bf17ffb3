package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/manifest"
	"github.com/vanzik/vanzik/settingsedit"
)

// rule is one of an agent's permissions, from the manifest or from its own file.
type rule struct {
	feature.Permission
	settingsedit.Position
	// list is zero for one that the manifest declares.
	list agents.Location
}

// rulesOf returns each of an agent's permissions once: as it is declared, or else as it is written.
func (r *run) rulesOf(t feature.Target, m *manifest.Manifest, files *feature.Files) []rule {
	var rules []rule
	declared := map[string]bool{}
	if m.Scope == agents.Project && m.Has(t.Agent) {
		for _, d := range m.Render(t) {
			p, isPermission := d.Spec.(feature.Permission)
			// What an agent cannot express grants nothing, and is not lost when the agent goes.
			isIdle := d.Err != nil && (p.Decision == agents.Allow || !r.manifest.Has(t.Agent))
			if !isPermission || isIdle {
				continue
			}
			rules = append(rules, rule{Permission: p, Position: settingsedit.Position{Line: d.Line}})
			for _, v := range d.Values {
				declared[fmt.Sprint(v.At.Keys, v.Meaning(t))] = true
				// With no line, the rule also stands as the agent reads it, to cover one that is not declared.
				if read := feature.ReadPermission(t, v.At, v.JSON); read != p {
					rules = append(rules, rule{Permission: read})
				}
			}
		}
	}
	// A local file that git does not ignore reaches every teammate too.
	row, local := feature.Of(feature.Permissions), feature.Target{Agent: t.Agent, Host: t.Host, Scope: agents.Local}
	for _, e := range append(files.Find(t, row), files.Find(local, row)...) {
		if !declared[fmt.Sprint(e.At.Keys, e.Meaning(t))] {
			rules = append(rules, rule{e.Specs[0].(feature.Permission), e.Position, e.At})
		}
	}
	return rules
}

func (r *run) weakerPermissions(agent agents.Agent) {
	t := r.target(agent)
	now, before := r.rulesOf(t, r.manifest, r.values), r.rulesOf(t, r.base.manifest, r.base.values)
	site := r.files.site(r.Dir)
	now = append(now, handWritten(t, site.List, site.Read)...)
	before = append(before, handWritten(t, r.base.list, r.base.read)...)
	isGranted, isKept := coveredBy(before), coveredBy(now)
	for _, p := range now {
		if p.Decision == agents.Allow && p.Line > 0 && !isGranted(p.Permission) {
			at := r.place(r.manifest.File, p.Line, 0)
			if p.list.File != "" {
				at = r.place(p.list.File, p.Line, p.Column)
			}
			r.add(agent, permissionWidened, findings.Error, at, fmt.Sprintf("%s is new or wider since %s", p.Permission, r.Base), undoOrAccept)
		}
	}
	for _, p := range before {
		if p.Decision != agents.Allow && p.Line > 0 && !isKept(p.Permission) {
			at := r.manifestPlace(feature.Of(feature.Permissions).Key)
			if p.list.File != "" {
				at = r.valuePlace(p.list)
			}
			r.add(agent, denialDropped, findings.Error, at, fmt.Sprintf("%s is gone, or weaker than in %s", p.Permission, r.Base), undoOrAccept)
		}
	}
}

// coveredBy returns a test of whether one of the rules does all that a permission does.
func coveredBy(rules []rule) func(feature.Permission) bool {
	same := map[feature.Permission]bool{}
	for _, r := range rules {
		same[r.Permission] = true
	}
	return func(p feature.Permission) bool {
		return same[p] || slices.ContainsFunc(rules, func(r rule) bool {
			isFirmer := p.Decision == agents.Ask && r.Decision == agents.Deny
			return (r.Decision == p.Decision || isFirmer) && covers(r.Permission, p)
		})
	}
}

// covers reports whether every call that narrow is about is also one that wide is about. In doubt it is not.
func covers(wide, narrow feature.Permission) bool {
	switch {
	case wide.Action != narrow.Action:
		return false
	case wide.Target == narrow.Target:
		return !wide.Exact || narrow.Exact
	}
	switch wide.Action {
	case agents.RunShell:
		start, isPattern := strings.CutSuffix(wide.Target, "*")
		if !isPattern {
			start += " "
		}
		return !wide.Exact && strings.HasPrefix(narrow.Target, start)
	case agents.CallMCP:
		return strings.HasPrefix(narrow.Target, wide.Target+":")
	case agents.FetchURL:
		domain, isPattern := strings.CutPrefix(wide.Target, "*")
		return isPattern && strings.HasSuffix(narrow.Target, domain)
	case agents.ReadFile, agents.EditFile:
		folder, isFolder := strings.CutSuffix(wide.Target, "/**")
		if isFolder && strings.HasPrefix(narrow.Target, folder+"/") {
			return !strings.Contains(narrow.Target, "..")
		}
		isOneFile := !strings.ContainsAny(narrow.Target, "*?[{") && !strings.Contains(narrow.Target, "..")
		sameAnchor := strings.HasPrefix(narrow.Target, "/") == strings.HasPrefix(wide.Target, "/") && !strings.HasPrefix(narrow.Target, "~")
		matched, _ := doublestar.Match(wide.Target, narrow.Target)
		return isOneFile && sameAnchor && matched
	}
	return false
}
