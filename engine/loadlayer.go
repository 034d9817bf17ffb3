package engine

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/engine/strictyaml"
)

var userKeys = []string{"packs", "rules", "exceptions"}

func (l *loader) block(n *yaml.Node) *block {
	f := l.Fields(n, "an agent's block", agentKeys)
	b := &block{
		replace: l.Choice(f["override_mode"], "override_mode", []string{"merge", "replace"}) == "replace",
		own:     l.ruleSets(f["override"], "override"),
		line:    n.Line,
	}
	for _, item := range l.OneOrMore(f["packs"], "packs") {
		b.packs = append(b.packs, l.Choice(item, "pack", append(packNames(), defaultPacks)))
	}
	for _, item := range l.OneOrMore(f["without"], "without") {
		name, known := l.Word(item, "a rule's name"), packRuleNames()
		if name != "" && !slices.Contains(known, name) {
			l.Fail(item, suggestRule(name, known), "no pack has a rule %q to go without", name)
		}
		b.without = append(b.without, name)
	}
	for _, item := range l.OneOrMore(f["protect"], "protect") {
		b.protect = append(b.protect, l.paths(item, true)...)
	}
	return b
}

func (l *loader) userRules(n *yaml.Node) userRules {
	if n == nil {
		return userRules{}
	}
	l.layer = LayerUser
	defer func() { l.layer = LayerPolicy }()
	f := l.Fields(n, "all_agents", userKeys)
	return userRules{sets: l.refusalSets(f["rules"]), exceptions: l.exceptions(f["exceptions"]), switches: l.switches(f["packs"])}
}

// refusalSets reads the rules of a layer that only adds denials and holds.
func (l *loader) refusalSets(n *yaml.Node) ruleSets {
	for _, item := range l.List(n, "rules") {
		l.Entries(item, "an entry of rules", func(key, _ *yaml.Node) {
			switch key.Value {
			case "allow":
				l.Fail(key, "list what may pass under `exceptions`, or run `vanzik rule allow`", "these rules can only deny and hold")
			case "rate_limit", "limits":
				l.Fail(key, "move it to the base rules or an agent's block in policy.yaml", "these rules cannot have %s", key.Value)
			}
		})
	}
	return l.ruleSets(n, "rules")
}

// switches reads which packs, and which of their rules, are on or off.
func (l *loader) switches(n *yaml.Node) map[string]bool {
	if n == nil {
		return nil
	}
	switches := map[string]bool{}
	l.Entries(n, "packs", func(key, value *yaml.Node) {
		setting := l.Choice(value, "setting", []string{PackOn, PackOff, "true", "false"})
		on := setting == PackOn || setting == "true"
		switches[key.Value] = on
		packName, ruleName, isRule := strings.Cut(key.Value, "/")
		if !slices.Contains(packNames(), packName) {
			l.Fail(key, suggestSwitch(packName), "unknown pack %q", packName)
			return
		}
		pk := packNamed(packName)
		fixed := pk.Default == PackAlways
		var names []string
		for _, r := range pk.sets().switchable() {
			names = append(names, r.name())
			fixed = fixed || r.name() == ruleName && r.guards == guardsVanzik
		}
		if isRule && !slices.Contains(names, ruleName) {
			l.Fail(key, suggestRule(ruleName, names), "pack %s has no rule %q", packName, ruleName)
		} else if fixed && !on {
			l.Fail(key, "remove this switch", "%s protects Vanzik itself, and cannot be switched off", key.Value)
		}
	})
	return switches
}

// suggestSwitch takes an unknown name for a rule without its pack, or else for a pack.
func suggestSwitch(unknown string) string {
	for _, pk := range packsNamed(packNames()) {
		for _, r := range pk.sets().switchable() {
			if r.name() == unknown || r.id == unknown {
				return fmt.Sprintf("did you mean %q?", pk.Name+"/"+r.name())
			}
		}
	}
	return Suggest(unknown, packNames())
}

// packRuleNames returns the names of the rules that a block can go without.
func packRuleNames() []string {
	var names []string
	for _, pk := range packsNamed(packNames()) {
		for _, r := range pk.sets().switchable() {
			if pk.Default != PackAlways {
				names = append(names, r.name())
			}
		}
	}
	return names
}

// suggestRule is like [Suggest], for a list that is too long to show.
func suggestRule(name string, known []string) string {
	if nearest, ok := strictyaml.Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "give the last part of its id; `vanzik policy packs NAME` lists a pack's rules"
}
