package manifest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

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
		m:      &Manifest{File: name, Scope: agents.Project, Own: map[feature.Kind]bool{}, FailMode: hookargs.FailOpen},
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
	var hooks []*yaml.Node
	var scope *yaml.Node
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
		"scope":     func(n *yaml.Node) { scope, m.Scope = n, oneOf(p, n, "scope", agents.Scopes()) },
		"fail_mode": func(n *yaml.Node) { m.FailMode = oneOf(p, n, "failure mode", hookargs.Modes()) },
		"hooks":     func(n *yaml.Node) { hooks = p.list(n) },
		// The project's rules are for the policy's layers to read.
		"policy": func(*yaml.Node) {},
		"accept": func(n *yaml.Node) {
			for _, item := range p.list(n) {
				m.Accept = append(m.Accept, p.acceptance(item))
			}
		},
	}
	for _, f := range feature.OwnHooks() {
		if f.Key != "" {
			m.Own[f.Kind] = f.Own.ByDefault
			known[f.Key] = func(n *yaml.Node) { m.Own[f.Kind] = p.flag(n) }
		}
	}
	p.mapping(top, known, requiredKeys(top)...)
	for _, agent := range m.Agents {
		if _, ok := agent.File(agents.Host{}, m.Scope); !ok && scope != nil {
			p.fail(scope, "%s has no %s scope; choose another, or leave the agent out", agent.Info().Name, m.Scope)
		}
	}
	for _, item := range hooks {
		h := p.hook(item)
		if i := slices.IndexFunc(m.Hooks, h.overlaps); i >= 0 {
			p.fail(item, "line %d declares this hook already; merge the two", m.Hooks[i].Line)
		}
		m.Hooks = append(m.Hooks, h)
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

// overlaps reports whether two hooks would be the same entry of some agent.
func (h Hook) overlaps(other Hook) bool {
	return h.Event == other.Event && h.Tools == other.Tools && h.Command == other.Command && (len(h.Agents) == 0 || len(other.Agents) == 0 ||
		slices.ContainsFunc(h.Agents, func(id string) bool { return slices.Contains(other.Agents, id) }))
}

func (p *parser) event(n *yaml.Node) agents.Event {
	for _, agent := range registry.All() {
		for event, names := range agent.Layout().Events {
			if n.Value != string(event) && slices.Contains(names, n.Value) {
				p.fail(n, "%q is %s's own name for the event; did you mean %q?", n.Value, agent.Info().Name, event)
				return event
			}
		}
	}
	return oneOf(p, n, "event", Events())
}

func (p *parser) hook(item *yaml.Node) Hook {
	h := Hook{Line: item.Line}
	p.mapping(item, fields{
		"name":    func(n *yaml.Node) { h.Name = p.text(n) },
		"command": func(n *yaml.Node) { h.Command = strings.TrimSpace(p.text(n)) },
		"event":   func(n *yaml.Node) { h.Event = p.event(n) },
		"tools":   func(n *yaml.Node) { h.Tools = oneOf(p, n, "kind of tool", ToolKinds()) },
		"timeout": func(n *yaml.Node) {
			var err error
			if h.Timeout, err = ParseTimeout(p.text(n)); err != nil {
				p.fail(n, "%v", err)
			}
		},
		"agents": func(n *yaml.Node) {
			var declared []string
			for _, agent := range p.m.Agents {
				declared = append(declared, agent.Info().ID)
			}
			if h.Agents = p.agentIDs(n, declared); len(h.Agents) == 0 {
				p.fail(n, "the list of agents is empty; leave the key out to mean all of them")
			}
		},
	}, "event", "command")
	if h.Tools != agents.AllTools && h.Event != agents.BeforeTool && h.Event != agents.AfterTool {
		p.fail(item, "the %s event is not about tools; remove `tools`", h.Event)
	}
	return h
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

// Events lists the events that a hook can be written for.
func Events() []agents.Event {
	return []agents.Event{agents.BeforeTool, agents.AfterTool, agents.PromptSubmit, agents.SessionStart, agents.SessionEnd, agents.Stop}
}

// ToolKinds lists the kinds of tool that a hook can be limited to.
func ToolKinds() []agents.Tools {
	return []agents.Tools{agents.ShellTools, agents.ReadTools, agents.EditTools, agents.MCPTools}
}

// ParseTimeout reads a duration such as 30s or 2m. A bare number below 1000 counts seconds.
func ParseTimeout(text string) (time.Duration, error) {
	withUnit := text
	if number, err := strconv.ParseFloat(text, 64); err == nil && number >= 1000 {
		// It may have been copied from an agent that counts in milliseconds.
		return 0, fmt.Errorf("the timeout %[1]s could be seconds or milliseconds; write %[1]ss or %[1]sms", text)
	} else if err == nil {
		withUnit += "s"
	}
	timeout, err := time.ParseDuration(withUnit)
	if err != nil || timeout <= 0 {
		return 0, fmt.Errorf("the timeout %q is no length of time; write it as 30s or 2m", text)
	}
	return timeout, nil
}
