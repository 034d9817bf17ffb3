package manifest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/engine/strictyaml"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/settingsedit"
)

// Error is a fault in a manifest.
type Error = strictyaml.Error

// Load reads a manifest. For a missing one, the error is [fs.ErrNotExist].
func Load(path string) (*Manifest, error) {
	file, err := settingsedit.Read(path)
	if err != nil {
		return nil, err
	}
	if !file.Exists {
		// Taking this for "no manifest" would let verify pass with nothing required.
		if stem, ok := strings.CutSuffix(path, ".yaml"); ok {
			if _, err := os.Stat(stem + ".yml"); err == nil {
				return nil, &Error{File: stem + ".yml", Line: 1, Message: "this name is not read; rename the file to " + filepath.Base(path)}
			}
		}
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return Parse(path, file.Data)
}

// Parse reads a manifest strictly: whatever it does not know is an [*Error].
func Parse(name string, data []byte) (*Manifest, error) {
	p := &parser{
		Reader: strictyaml.Reader{File: name, Kind: "manifest"},
		lines:  strings.Split(string(settingsedit.TrimBOM(data)), "\n"),
		m:      New(name),
	}
	root, err := p.Document(data)
	if err != nil {
		return nil, err
	}
	if root == nil {
		return nil, &Error{File: name, Line: 1, Message: "the manifest is empty", Suggestion: "start with `agents: [claude-code]`"}
	}
	p.manifest(root)
	if err := p.Err(); err != nil {
		return nil, err
	}
	return p.m, nil
}

func (p *parser) manifest(top *yaml.Node) {
	m := p.m
	known := fields{
		"version": func(n *yaml.Node) {
			if p.text(n) != "1" {
				p.fail(n, "this Vanzik reads version 1, not %q; upgrade Vanzik", n.Value)
			}
		},
		"agents": func(n *yaml.Node) {
			for _, id := range p.agentIDs(n, registry.IDs()) {
				agent, _ := registry.Lookup(id)
				m.Agents = append(m.Agents, agent)
			}
		},
		"scope":     func(n *yaml.Node) { m.Scope = oneOf(p, n, "scope", agents.Scopes()) },
		"fail_mode": func(n *yaml.Node) { m.FailMode = oneOf(p, n, "failure mode", hookargs.Modes()) },
		// The project's rules are for the policy's layers to read.
		"policy": func(*yaml.Node) {},
		"accept": func(n *yaml.Node) {
			for _, item := range p.list(n) {
				m.Accept = append(m.Accept, p.acceptance(item))
			}
		},
	}
	// The sections are read last, in the table's order, since they depend on the agents and on each other.
	sections := map[feature.Kind]*yaml.Node{}
	for _, f := range feature.All() {
		if f.Own == nil {
			known[f.Key] = func(n *yaml.Node) { sections[f.Kind] = n }
		} else if f.Key != "" {
			known[f.Key] = func(n *yaml.Node) { m.Own[f.Kind] = p.flag(n) }
		}
	}
	for i := 0; top.Kind == yaml.MappingNode && i < len(top.Content); i += 2 {
		m.Lines[top.Content[i].Value] = top.Content[i].Line
	}
	p.mapping(top, known, requiredKeys(top)...)
	for _, agent := range m.Agents {
		if _, ok := agent.File(agents.Host{}, m.Scope); !ok && m.Scope != "" {
			p.fail(&yaml.Node{Line: max(m.Lines["scope"], 1)}, "%s has no %s scope; choose another, or leave the agent out", agent.Info().Name, m.Scope)
		}
	}
	readers := map[feature.Kind]func(*yaml.Node){
		feature.TeamHooks: p.hooks, feature.Servers: p.servers, feature.Permissions: p.permissions, feature.Settings: p.settings,
	}
	for _, f := range feature.All() {
		if n := sections[f.Kind]; n != nil {
			readers[f.Kind](n)
		}
	}
}

// requiredKeys lets a manifest that only accepts findings, or holds rules, name no agents.
func requiredKeys(top *yaml.Node) []string {
	for pair := range slices.Chunk(top.Content, 2) {
		if key := pair[0].Value; key != "accept" && key != "policy" && key != "version" {
			return []string{"agents"}
		}
	}
	return nil
}

func (p *parser) acceptance(item *yaml.Node) Acceptance {
	a := Acceptance{Line: item.Line}
	p.mapping(item, fields{
		"rule":   func(n *yaml.Node) { a.Rule = p.text(n) },
		"file":   func(n *yaml.Node) { a.File = p.text(n) },
		"match":  func(n *yaml.Node) { a.Match = p.text(n) },
		"reason": func(n *yaml.Node) { a.Reason = p.text(n) },
	}, "rule", "reason")
	return a
}

func (p *parser) agentIDs(n *yaml.Node, known []string) []string {
	var ids []string
	for _, item := range p.list(n) {
		if id := oneOf(p, item, "agent", known); id != "" && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// audience reads the list that limits a declaration to some of the manifest's agents.
func (p *parser) audience(n *yaml.Node) feature.Audience {
	before := p.Faults()
	ids := p.agentIDs(n, p.m.ids())
	if len(ids) == 0 && p.Faults() == before {
		p.fail(n, "the list of agents is empty; leave the key out to mean all of them")
	}
	return ids
}
