package layers

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
)

// permissive stands in for a policy that only a server knows, so that a project's rules decide alone.
var permissive = sync.OnceValue(func() *engine.Policy {
	policy, _ := engine.Load("permissive", []byte(`rules:
  - {scope: shell, allow: [{pattern: "*"}]}
  - {scope: filesystem, allow: [{paths: ["**"]}]}
  - {scope: network, allow: [{domain: "*"}]}
  - {scope: mcp_tool, allow: [{pattern: "*"}]}
`)) // The text is valid.
	return policy
})

// addRuling notes in req's meta that the project's rules deny or hold it, if they do.
func (p *Project) addRuling(req engine.Request) {
	hasRules := func(rules *engine.ProjectRules) bool { return len(rules.Rules()) > 0 }
	around := p.layers(req)
	if around.Workspace == nil && !slices.ContainsFunc(around.Project, hasRules) {
		return
	}
	d := permissive().With(around).Decide(req, engine.Env{})
	// The rule that guards the target of a linked manifest counts as a pack's.
	guardsTarget := d.Layer == engine.LayerPack && p.manifest.target != ""
	isProjects := d.Layer == engine.LayerProject || guardsTarget
	if d.Decision == engine.Allow || !isProjects {
		return
	}
	d.Matched = ""
	data, _ := json.Marshal(d) // Strings always encode.
	req.Meta[engine.MetaRuling] = string(data)
}

// Unread names the manifests between a folder and the project's root that have rules. Those count only at the root.
func (p *Project) Unread(dir string) []*engine.Error {
	var all []*engine.Error
	for dir = filepath.Clean(dir); len(dir) > len(p.Root); dir = filepath.Dir(dir) {
		path := filepath.Join(dir, ManifestName)
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || p.source.Project(dir).File() == path {
			continue
		}
		text, _ := policyfile.Read(path) // What cannot be read has no rules to name.
		rules, _ := engine.LoadProject(path, text)
		if len(rules.Rules())+len(rules.Exceptions()) > 0 {
			all = append(all, &engine.Error{
				File: path, Line: 1, Message: "the rules in this file never apply: it is not at the top of its repository",
				Suggestion: "move them to " + filepath.Join(p.Root, ManifestName),
			})
		}
	}
	return all
}
