package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine/strictyaml"
)

// Warnings names what loads, but does not do what its author is likely to think.
func (p *Policy) Warnings() []*Error {
	var all []*Error
	warn := func(line int, suggestion, format string, args ...any) {
		all = append(all, &Error{File: p.File, Line: line, Message: fmt.Sprintf(format, args...), Suggestion: suggestion})
	}
	for _, r := range p.base.refusals() {
		if hidden := p.hiddenFrom(r); hidden != nil {
			warn(r.line, "move it under `all_agents:`, or run `vanzik policy upgrade`",
				"the rule %s never applies to %s: `override_mode: replace` hides it", r.id, strings.Join(hidden, ", "))
		}
	}
	written := slices.Concat(p.base.refusals(), p.user.sets.refusals())
	for _, id := range p.Agents() {
		b := p.blocks[id]
		written = append(written, b.own.refusals()...)
		if meant, ok := meantAgent(id); ok {
			warn(b.line, fmt.Sprintf("did you mean %q?", meant), "no built-in agent has the id %q, so this block judges none of them", id)
		}
	}
	all = append(all, misleading(written)...)
	if b := p.wildcard; b != nil {
		const way = "only its denials and holds apply to every agent; see `vanzik rule allow` and `vanzik policy packs`"
		for _, scope := range slices.Sorted(maps.Keys(b.own)) {
			for _, r := range b.own[scope].allow {
				warn(r.line, way, `the rule %s does nothing in the block "*"`, r.id)
			}
			if b.own[scope].rate != nil || b.own[scope].cost != nil {
				warn(b.line, way, `the limits of scope %s do nothing in the block "*"`, scope)
			}
		}
		if b.replace || b.packs != nil || b.without != nil || b.protect != nil {
			warn(b.line, way, `override_mode, packs, without and protect do nothing in the block "*"`)
		}
	}
	slices.SortStableFunc(all, func(a, b *Error) int { return a.Line - b.Line })
	// Blocks that are aliases of one another have the same faults.
	return slices.CompactFunc(all, func(a, b *Error) bool { return *a == *b })
}

// Warnings is like [Policy.Warnings].
func (r *ProjectRules) Warnings() []*Error { return misleading(r.sets.refusals()) }

// misleading warns of each rule that asks for something in a form that calls do not
// have, or that one operand lifts whatever stands beside it.
func misleading(rules []*rule) []*Error {
	var all []*Error
	for _, r := range rules {
		warn := func(suggestion, format string, args ...any) {
			all = append(all, &Error{File: r.file, Line: r.line, Message: fmt.Sprintf(format, args...), Suggestion: suggestion})
		}
		for _, unless := range r.unless {
			if unless.args != nil && !coreHasUnless(r.id, unless.describe()) {
				warn("an exception must cover every operand: use `vanzik rule allow shell 'COMMAND'`, which writes one under `exceptions:`",
					"`unless` with args lifts %s for any command that has %s among its operands, whatever the others are", r.id, unless.describe())
			}
		}
		for _, choices := range r.args {
			name := strings.TrimLeft(choices[0], "-")
			if len(choices) == 1 && name != "" && name != choices[0] {
				warn("write `flags: ["+name+"]`", "%s looks for %s among the operands, where a flag is not", r.id, choices[0])
			}
		}
		isTool := strings.HasSuffix(r.prefix, ":"+ScopeMCPTool+":")
		if isTool && strings.HasPrefix(r.pattern, "mcp__") && !strings.Contains(r.pattern, ":") {
			meant := strings.Replace(strings.TrimPrefix(r.pattern, "mcp__"), "__", ":", 1)
			warn(fmt.Sprintf("did you mean %q?", meant), "%s names a tool as one agent does, and rules see it as server:tool", r.id)
		}
	}
	return all
}

// coreHasUnless reports whether the core pack's rule with an id has an unless so described.
func coreHasUnless(id, described string) bool {
	original := coreRule(id)
	return original != nil && slices.ContainsFunc(original.unless, func(m matcher) bool { return m.describe() == described })
}

// hiddenFrom returns the agents that a base rule of the user's own does not judge.
func (p *Policy) hiddenFrom(r *rule) []string {
	if isStarters(r) {
		return nil
	}
	var hidden []string
	for _, id := range p.Agents() {
		same := func(other *rule) bool { return other.prefix == r.prefix && other.describe() == r.describe() }
		if !slices.ContainsFunc(p.inForce[id]().all().refusals(), same) {
			hidden = append(hidden, id)
		}
	}
	return hidden
}

// meantAgent returns the built-in id that another is a slip for.
func meantAgent(id string) (string, bool) {
	known := configs.Agents()
	if slices.Contains(known, id) {
		return "", false
	}
	for _, candidate := range known {
		first, _, _ := strings.Cut(candidate, "-")
		if strings.EqualFold(id, first) || strictyaml.Distance(strings.ToLower(id), candidate) <= 1 {
			return candidate, true
		}
	}
	return "", false
}

// CopiesCore reports whether an agent's block holds a copy of the core pack, as
// blocks did before there were packs. The copy may have been edited.
func (p *Policy) CopiesCore(agentID string) bool {
	b := p.blocks[agentID]
	if b == nil || b.packs != nil {
		return false
	}
	const enough = 5
	copies := slices.DeleteFunc(b.own.refusals(), func(r *rule) bool { return coreRule(r.id) == nil })
	return len(copies) >= enough
}

// PackOn reports whether a pack, or one of its rules as "pack/rule", judges an agent.
func (p *Policy) PackOn(agentID, name string) bool {
	packName, ruleName, _ := strings.Cut(name, "/")
	if !slices.Contains(packNames(), packName) {
		return false
	}
	b, pk := p.blocks[agentID], packNamed(packName)
	if b == nil {
		b = &block{}
	}
	used := b.uses(pk) || packName == corePack && p.CopiesCore(agentID)
	for _, r := range pk.sets().switchable() {
		if r.name() == ruleName {
			return p.user.wants(pk, r, used) && !b.omits(pk, r)
		}
	}
	return p.user.wants(pk, &rule{}, used)
}

// Switches returns the packs and rules that the user has switched on or off.
func (p *Policy) Switches() map[string]bool { return maps.Clone(p.user.switches) }
