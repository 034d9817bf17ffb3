package manifest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/engine/strictyaml"
	"github.com/vanzik/vanzik/internal/settings/feature"
)

// maxDepth is how far a setting may be nested. It also ends an alias that holds itself.
const maxDepth = 32

func (p *parser) declare(n *yaml.Node, spec feature.Spec, audience feature.Audience) {
	p.m.Values = append(p.m.Values, feature.Declaration{Spec: spec, Audience: audience, Line: n.Line})
}

func (p *parser) check(n *yaml.Node, err error) {
	if err != nil {
		p.fail(n, "%v", err)
	}
}

// serverLine returns the line that declares a server for some of the agents, or 0.
func (p *parser) serverLine(name string, audience feature.Audience) int {
	for _, d := range p.m.Values {
		if server, ok := d.Spec.(feature.Server); ok && server.Name == name && d.Overlaps(audience) {
			return d.Line
		}
	}
	return 0
}

func (p *parser) servers(n *yaml.Node) {
	p.Entries(n, "`mcp_servers`", func(key, value *yaml.Node) {
		var s feature.Server
		var args []*yaml.Node
		var audience feature.Audience
		before := p.Faults()
		s.Name = key.Value
		p.m.ServerKeys = append(p.m.ServerKeys, key.Value)
		p.mapping(value, fields{
			"name":      func(n *yaml.Node) { s.Name = p.text(n) },
			"command":   func(n *yaml.Node) { s.Command = p.serverText(n, "command") },
			"env":       func(n *yaml.Node) { s.Env = p.serverTexts(n, "`env`") },
			"url":       func(n *yaml.Node) { s.URL = p.serverText(n, "url") },
			"headers":   func(n *yaml.Node) { s.Headers = p.serverTexts(n, "`headers`") },
			"transport": func(n *yaml.Node) { s.SSE = oneOf(p, n, "transport", []string{"http", "sse"}) == "sse" },
			"gateway":   func(n *yaml.Node) { s.Gateway = p.flag(n) },
			"agents":    func(n *yaml.Node) { audience = p.audience(n) },
			"args":      func(n *yaml.Node) { args = p.List(n, "`args`") },
		})
		// What an argument is can depend on the command, which may come after it.
		for i, arg := range args {
			s.Args = append(s.Args, arg.Value)
			s.Args[i] = p.serverText(arg, feature.ArgumentName(s.Command, s.Args, i))
		}
		if p.Faults() == before {
			p.check(key, s.CheckShape())
		}
		if line := p.serverLine(s.Name, audience); line > 0 {
			p.fail(key, "line %d declares the server %q for the same agents; limit each with `agents: [...]`", line, s.Name)
		}
		p.declare(key, s, audience)
	})
}

// serverText reads a text that may hold variables, and may be empty if that is spelled out.
func (p *parser) serverText(n *yaml.Node, name string) string {
	if n.Kind == yaml.ScalarNode && n.Style != 0 && strings.TrimSpace(n.Value) == "" {
		return n.Value
	}
	text := p.text(n)
	p.check(n, feature.CheckServerText(name, text))
	return text
}

func (p *parser) serverTexts(n *yaml.Node, what string) map[string]string {
	texts := map[string]string{}
	p.Entries(n, what, func(key, value *yaml.Node) { texts[key.Value] = p.serverText(value, key.Value) })
	return texts
}

func (p *parser) permissions(n *yaml.Node) {
	lists := fields{}
	for _, d := range agents.Decisions() {
		lists[string(d)] = func(n *yaml.Node) {
			for _, item := range p.list(n) {
				p.permission(item, d)
			}
		}
	}
	p.mapping(n, lists)
}

func (p *parser) permission(item *yaml.Node, decision agents.Decision) {
	const wayOut = "write it as `{shell: git push}`, or with read, edit, fetch or mcp"
	if item.Kind != yaml.MappingNode {
		p.fail(item, "a permission says what it is about; %s", wayOut)
		return
	}
	rule := agents.Permission{Decision: decision}
	var audience feature.Audience
	var targets []*yaml.Node
	known := fields{
		"exact":  func(n *yaml.Node) { rule.Exact = p.flag(n) },
		"agents": func(n *yaml.Node) { audience = p.audience(n) },
	}
	for _, action := range append(agents.Actions(), feature.Native) {
		known[string(action)] = func(n *yaml.Node) {
			if rule.Action != "" {
				p.fail(n, "this permission is about both %s and %s; make two of it", rule.Action, action)
			}
			rule.Action, targets = action, p.OneOrMore(n, "`"+string(action)+"`")
		}
	}
	before := p.Faults()
	p.mapping(item, known)
	switch {
	case p.Faults() > before:
		return
	case rule.Action == "":
		p.fail(item, "a permission says what it is about; %s", wayOut)
	case rule.Action == feature.Native && len(audience) == 0 && len(p.m.Agents) > 1:
		p.fail(item, "a `native` rule is in one agent's words; name that agent with `agents: [...]`")
	}
	for _, target := range targets {
		rule.Target = strings.TrimSpace(p.text(target))
		if rule.Target != "" {
			permission := feature.NewPermission(rule)
			p.check(target, permission.Check())
			p.declare(target, permission, audience)
		}
	}
}

func (p *parser) settings(n *yaml.Node) {
	byAgent := fields{}
	for _, agent := range registry.All() {
		byAgent[agent.Info().ID] = func(n *yaml.Node) {
			if !p.m.Has(agent) {
				p.fail(n, "these are settings for %s, which `agents` does not list; add it there", agent.Info().ID)
				return
			}
			p.leaves(feature.Target{Agent: agent, Scope: p.m.Scope}, n, nil)
		}
	}
	p.mapping(n, byAgent)
}

func (p *parser) leaves(t feature.Target, n *yaml.Node, parents []string) {
	audience := feature.Audience{t.Agent.Info().ID}
	p.Entries(n, "an agent's settings", func(key, value *yaml.Node) {
		keys := append(slices.Clone(parents), key.Value)
		switch {
		case len(parents) == 0 && key.Style == 0 && strings.Contains(key.Value, "."):
			p.fail(key, "%q would be one key with a dot in it; nest its parts, or put it in quotes if that is meant", key.Value)
			return
		case value.Kind == yaml.MappingNode && len(keys) < maxDepth:
			p.leaves(t, value, keys)
			return
		case strictyaml.IsNull(value) && value.Value == "":
			p.fail(key, "%q has no value; give it one", key.Value)
			return
		}
		s := feature.Setting{Keys: keys, JSON: p.json(value, len(keys))}
		p.check(value, s.Check())
		server, isOption := feature.ServerOption(t, s)
		if isOption && p.serverLine(server, audience) == 0 {
			p.fail(key, "this is an option of the server %q; declare that under `mcp_servers` for %s", server, audience[0])
		} else if row := feature.Taken(t, keys); row != "" && !isOption {
			p.fail(key, "`%s` is not declared under `settings`; use `%s`", feature.PathOf(keys), row)
		}
		p.declare(key, s, audience)
	})
}

// json turns YAML into JSON with its keys in order.
func (p *parser) json(n *yaml.Node, depth int) []byte {
	var parts []string
	switch {
	case depth >= maxDepth:
		p.fail(n, "this is nested more than %d deep", maxDepth)
	case n.Kind == yaml.SequenceNode:
		for _, item := range p.list(n) {
			parts = append(parts, string(p.json(item, depth+1)))
		}
		return []byte("[" + strings.Join(parts, ",") + "]")
	case n.Kind == yaml.MappingNode:
		p.Entries(n, "", func(key, value *yaml.Node) {
			parts = append(parts, string(feature.ToJSON(key.Value))+":"+string(p.json(value, depth+1)))
		})
		return []byte("{" + strings.Join(parts, ",") + "}")
	case n.Tag == "!!bool":
		return []byte(strings.ToLower(n.Value))
	case n.Tag == "!!int" || n.Tag == "!!float":
		// YAML reads 010 as eight, and has numbers that JSON lacks.
		if !json.Valid([]byte(n.Value)) || gjson.Parse(n.Value).Type != gjson.Number {
			p.fail(n, "%s is no plain number; write it in decimal digits, or in quotes if it is text", n.Value)
			break
		}
		return []byte(n.Value)
	case !strictyaml.IsNull(n):
		if p.startsWithTag(n) {
			p.fail(n, "YAML drops a leading `!`; put the text in quotes")
		}
		return feature.ToJSON(n.Value)
	}
	return []byte("null")
}
