package engine

import (
	"maps"
	"slices"
	"sync"
)

// The layers that a rule may come from.
const (
	LayerPack    = "pack"    // built into the program
	LayerPolicy  = "policy"  // the base rules, or an agent's block
	LayerUser    = "user"    // all_agents
	LayerProject = "project" // the project's .vanzik.yaml
	LayerTeam    = "team"    // the team's policy
)

// everyAgent is the id of the block whose denials and holds apply to all agents.
const everyAgent = "*"

// block is an agent's entry under "agents".
type block struct {
	packs   []string
	without []string // names of the packs' rules that do not judge the agent
	protect []pathPattern
	replace bool
	own     ruleSets
	line    int
}

// userRules is the section all_agents.
type userRules struct {
	sets       ruleSets
	exceptions []*exception
	switches   map[string]bool // by "pack" or "pack/rule"
}

// fold prepares the rules in force for each agent.
func (p *Policy) fold() {
	if all := p.blocks[everyAgent]; all != nil {
		delete(p.blocks, everyAgent)
		for _, r := range all.own.refusals() {
			r.layer, r.admits = LayerUser, false
		}
		p.wildcard, p.user.sets = all, p.user.sets.with(all.own)
	}
	p.inForce = map[string]func() lazySets{"": sync.OnceValue(func() lazySets { return p.foldBlock(&block{}) })}
	for id, b := range p.blocks {
		p.inForce[id] = sync.OnceValue(func() lazySets { return p.foldBlock(b) })
	}
}

// foldBlock returns all rules that judge an agent. The packs have rules in
// built-in scopes only.
func (p *Policy) foldBlock(b *block) lazySets {
	scopes := Scopes()
	for _, written := range [...]ruleSets{p.base, b.own, p.user.sets} {
		scopes = slices.AppendSeq(scopes, maps.Keys(written))
	}
	lazy := lazySets{}
	for _, scope := range scopes {
		lazy[scope] = sync.OnceValue(func() *ruleSet { return p.foldScope(b, scope) })
	}
	return lazy
}

// foldScope returns the rules that judge an agent in a scope, or nil. Of two with the same
// verdict the earlier names the decision, so the user's come first and the packs' last.
func (p *Policy) foldScope(b *block, scope string) *ruleSet {
	packs := p.packsFor(b, scope)
	set := p.base[scope]
	for _, pk := range packs {
		if offered := pk.scopes.get(scope); b.uses(pk) && offered.hasAllow {
			set = opened(set, offered.allow, b.replace || p.startersBase)
		}
	}
	if own := b.own[scope]; own != nil {
		// A scope that a pack has opened has lost its base rules already.
		if b.replace && set == p.base[scope] {
			set = nil
		}
		// A block from before there were packs holds a copy of the core pack.
		own = own.only(func(r *rule) bool { return !p.user.switchedOff(r) })
		set = own.over(set)
	}
	for _, pk := range packs {
		chosen := pk.scopes.get(scope).only(func(r *rule) bool { return p.user.wants(pk, r, b.uses(pk)) && !b.omits(pk, r) })
		set = set.with(chosen)
	}
	// The base rules say for themselves which files may be written.
	if isBase := b.line == 0; scope == ScopeFilesystem && !isBase {
		set = set.with(p.protected(b.packs != nil))
	}
	return set.after(p.user.sets[scope])
}

// packsFor returns the packs that have rules in a scope, and may have one for a block.
func (p *Policy) packsFor(b *block, scope string) []*pack {
	var names []string
	for _, name := range packNames() {
		about := packOutlines[name]
		byDefault := b.packs != nil && !about.isOff
		mayApply := name == selfPack || byDefault || slices.Contains(b.packs, name) || len(p.user.switches) > 0
		if mayApply && slices.Contains(about.scopes, scope) {
			names = append(names, name)
		}
	}
	return packsNamed(names, scope)
}

func (b *block) uses(pk *pack) bool {
	return slices.Contains(b.packs, pk.Name) || pk.Default == PackOn && slices.Contains(b.packs, defaultPacks)
}

func (b *block) omits(pk *pack, r *rule) bool {
	return pk.Default != PackAlways && slices.Contains(b.without, r.name())
}

// wants reports whether a pack's rule is in force, given whether the agent's block uses the pack.
func (u *userRules) wants(pk *pack, r *rule, used bool) bool {
	if pk.Default == PackAlways || used && r.guards == guardsVanzik {
		return true
	}
	for _, key := range [...]string{pk.Name + "/" + r.name(), pk.Name} {
		if on, switched := u.switches[key]; switched {
			return on
		}
	}
	return used
}

// switchedOff reports whether r is a copy of a rule of the core pack that is switched off.
func (u *userRules) switchedOff(r *rule) bool {
	if len(u.switches) == 0 {
		return false
	}
	original := coreRule(r.id)
	return original != nil && !u.wants(packNamed(corePack), original, true)
}

// protected returns a hold for the files that this policy's blocks protect. An
// agent with packs has the core pack's hold for those of the built-in blocks.
func (p *Policy) protected(hasPacks bool) *ruleSet {
	const prefix = "require_approval:filesystem:"
	set := &ruleSet{}
	for _, id := range p.Agents() {
		b := p.blocks[id]
		paths := slices.DeleteFunc(slices.Clone(b.protect), func(own pathPattern) bool {
			return hasPacks && slices.ContainsFunc(builtInSettings(), func(known pathPattern) bool { return known.text == own.text })
		})
		if len(paths) > 0 {
			set.approve = append(set.approve, &rule{
				matcher: matcher{wide: true, action: ActionWrite, paths: paths},
				verdict: RequireApproval, id: prefix + "hook-settings", prefix: prefix, named: true,
				message: "These settings can switch an agent's hooks off", guards: guardsVanzik,
				layer: LayerPolicy, file: p.File, line: b.line,
			})
		}
	}
	return set
}
