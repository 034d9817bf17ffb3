package policyfile

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/version"
	"github.com/vanzik/vanzik/internal/local/state"
)

// FileRules is [Part] for the rules about files.
func FileRules(dir state.Dir, agentIDs []string) (*engine.Policy, string, error) {
	if _, err := os.Lstat(dir.Policy()); dir == "" || os.IsNotExist(err) {
		return starterFileRules(agentIDs[0])
	}
	return Part(dir, agentIDs, engine.ScopeFilesystem)
}

// Part returns a policy that judges requests in some scopes as that of [Load]
// does, for the first of some agents that has a block in it. It returns that
// agent's id, or "" if the base rules apply.
//
// Parsing a whole policy takes longer than starting the program, so the part
// that matters is kept in the state folder, where that can be written.
func Part(dir state.Dir, agentIDs []string, scopes ...string) (*engine.Policy, string, error) {
	if slices.Contains(scopes, engine.ScopeShell) {
		// A command's operands meet these rules too.
		scopes = append([]string{engine.ScopeFilesystem, engine.ScopeNetwork}, scopes...)
	}
	scopes = slices.Compact(slices.Sorted(slices.Values(scopes)))
	name := dir.Policy()
	firstWithBlock := func(p *engine.Policy) string {
		if i := slices.IndexFunc(agentIDs, p.HasAgent); i >= 0 {
			return agentIDs[i]
		}
		return ""
	}
	data, err := Read(name)
	if err != nil {
		p, err := Load(dir)
		if err != nil {
			return nil, "", err
		}
		return p, firstWithBlock(p), nil
	}
	which := sha256.Sum256(fmt.Appendln(nil, agentIDs, scopes))
	cache := fmt.Sprintf("policy-%x.cache", which[:6])
	key := fmt.Appendf(nil, "# %s %x\n", version.Version, sha256.Sum256(data))
	if kept, _ := Read(dir.Path(cache)); bytes.HasPrefix(kept, key) {
		if p, err := engine.Load(name, kept); err == nil {
			return p, firstWithBlock(p), nil
		}
	}
	p, err := engine.Load(name, data)
	if err != nil {
		return nil, "", err
	}
	id := firstWithBlock(p)
	if part, err := partOf(data, id, scopes); err == nil {
		_ = dir.Write(cache, append(key, part...)) // Without it, the next call is only slower.
	}
	return p, id, nil
}

// starterFileRules relies on each built-in block replacing the base rules, and
// having its rules for files before those for the shell.
func starterFileRules(agentID string) (*engine.Policy, string, error) {
	block, _ := configs.Block(agentID)
	files, _, _ := bytes.Cut(block, []byte("- scope: shell"))
	p, err := engine.Load(StarterName, files)
	return p, agentID, err
}

// partOf cuts a valid policy down to one agent's rules in some scopes.
func partOf(data []byte, agentID string, scopes []string) ([]byte, error) {
	type block struct {
		Mode     string      `yaml:"override_mode,omitempty"`
		Override []yaml.Node `yaml:"override"`
	}
	var policy struct {
		Rules  []yaml.Node      `yaml:"rules"`
		Agents map[string]block `yaml:"agents,omitempty"`
	}
	if err := yaml.Unmarshal(data, &policy); err != nil {
		return nil, err
	}
	// keep returns the entries in the wanted scopes, and the scopes that it did not meet.
	keep := func(entries []yaml.Node, wanted []string) (kept []yaml.Node, unmet []string) {
		unmet = slices.Clone(wanted)
		for _, entry := range entries {
			var head struct{ Scope string }
			if entry.Decode(&head) != nil || slices.Contains(wanted, strings.TrimSpace(head.Scope)) {
				kept = append(kept, *standalone(&entry))
				unmet = slices.DeleteFunc(unmet, func(scope string) bool { return scope == head.Scope })
			}
		}
		return kept, unmet
	}
	own, found := policy.Agents[agentID]
	if agentID != "" && !found {
		return nil, fmt.Errorf("the block of %q is spelled in some other way", agentID)
	}
	if policy.Agents = nil; found {
		override, unmet := keep(own.Override, scopes)
		if policy.Agents = map[string]block{agentID: {own.Mode, override}}; own.Mode == "replace" {
			scopes = unmet
		}
	}
	policy.Rules, _ = keep(policy.Rules, scopes)
	return yaml.Marshal(policy)
}

// standalone copies a node without its comments and indentation, and with its aliases spelled out.
func standalone(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	clone := &yaml.Node{Kind: n.Kind, Tag: n.Tag, Value: n.Value, Style: yaml.FlowStyle}
	if n.Tag == "!!null" {
		clone.Value = "null" // Between braces, an empty value would become text.
	}
	for _, child := range n.Content {
		clone.Content = append(clone.Content, standalone(child))
	}
	return clone
}
