package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/engine/strictyaml"
)

// ProjectKey is the key of a project's manifest that holds its rules.
const ProjectKey = "policy"

var projectKeys = []string{"rules", "exceptions"}

// ProjectRules are the rules and exceptions of one project.
type ProjectRules struct {
	sets       ruleSets
	exceptions []*exception
}

// LoadProject reads the policy section of a project's manifest, and leaves its
// other keys alone. With an error it still returns the denials and holds that
// are free of faults, and no exception.
func LoadProject(name string, data []byte) (*ProjectRules, error) {
	l := newLoader(name, LayerProject)
	l.Kind = "manifest"
	project := &ProjectRules{}
	root, err := l.Document(data)
	if err != nil || root == nil {
		return project, err
	}
	l.Entries(root, "the manifest", func(key, value *yaml.Node) {
		switch {
		case key.Value == ProjectKey:
			f := l.Fields(value, ProjectKey, projectKeys)
			project.sets, project.exceptions = l.refusalSets(f["rules"]), l.exceptions(f["exceptions"])
		case key.Value == "policies" || strictyaml.Distance(strings.ToLower(key.Value), ProjectKey) <= 2:
			l.Fail(key, fmt.Sprintf("did you mean %q?", ProjectKey), "unknown key %q", key.Value)
		case slices.Contains(projectKeys, key.Value) || key.Value == "all_agents":
			l.Fail(key, "a project's rules and exceptions go under `policy:`", "unknown key %q", key.Value)
		}
	})
	if l.Faults() > 0 {
		project.exceptions = nil
	}
	return project, l.Err()
}

// Rules lists the project's denials and holds.
func (r *ProjectRules) Rules() []RuleInfo { return r.sets.infos() }

// Exceptions lists the project's exceptions, trusted or not.
func (r *ProjectRules) Exceptions() []Exception { return exported(r.exceptions) }

// UserRules lists the denials and holds that the policy has for all agents.
func (p *Policy) UserRules() []RuleInfo { return p.user.sets.infos() }

// UserExceptions lists the policy's own exceptions, expired or not.
func (p *Policy) UserExceptions() []Exception { return exported(p.user.exceptions) }

func exported(exceptions []*exception) []Exception {
	var all []Exception
	for _, e := range exceptions {
		all = append(all, e.Exception)
	}
	return all
}

// ManifestAt returns the rule that guards a project's manifest as the pack self
// does, for one that is a link to a file of another name.
func ManifestAt(file string) *ProjectRules {
	guard := *packNamed(selfPack).sets().refusal("require_approval:filesystem:vanzik-rules")
	pattern, _ := compilePath(literalGlob(file), true) // Every bracket is closed.
	pattern.text = file
	guard.paths = []pathPattern{pattern}
	return &ProjectRules{sets: ruleSets{ScopeFilesystem: {approve: []*rule{&guard}}}}
}

// heedWorkspace adds the denials and holds that [Layers.Workspace] stands for.
func (j *judge) heedWorkspace() {
	layers := j.policy.layers
	other := layers.Workspace
	if other == nil {
		return
	}
	layers.Project, layers.Trusted, layers.Surroundings, layers.Workspace = other.Project, other.Trusted, other.Surroundings, nil
	there := judge{policy: j.policy.With(layers), req: j.req, env: j.env, sets: j.sets, around: other.Surroundings, explain: true}
	there.decide()
	for _, piece := range there.pieces {
		objects := piece.Verdict.Severity() > Allow.Severity() && (piece.Layer == LayerProject || piece.Layer == LayerUser)
		if objects && !slices.Contains(j.pieces, piece) {
			j.record(piece)
			j.secondPerson = j.secondPerson || there.secondPerson
		}
	}
}

// MetaRuling is the key of [Request.Meta] for the [Decision], as JSON, that a project's
// rules have made on the caller's machine. It can only make a verdict more severe.
const MetaRuling = "project_ruling"

func (j *judge) heedRuling() {
	text := j.req.Meta[MetaRuling]
	if text == "" {
		return
	}
	var d Decision
	if json.Unmarshal([]byte(text), &d) != nil || d.Decision != Deny && d.Decision != RequireApproval {
		return
	}
	j.secondPerson = j.secondPerson || d.SecondPerson
	// Where the policy is as severe, the approver reads its reason and not the caller's.
	if d.Decision.Severity() > j.worst.Verdict.Severity() {
		j.record(Piece{
			Scope: j.req.Scope, Target: j.req.Target(), Verdict: d.Decision, Rule: d.MatchedRule, Reason: d.Reason,
			Layer: LayerProject, File: d.RuleFile, Line: d.RuleLine,
		})
	}
}
