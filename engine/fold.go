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
	p.inForce = map[string]func() ruleSets{"": sync.OnceValue(func() ruleSets { return p.foldBlock(&block{}) })}
	for id, b := range p.blocks {
		p.inForce[id] = sync.OnceValue(func() ruleSets { return p.foldBlock(b) })
	}
}

// foldBlock returns all rules that judge an agent. Of two with the same verdict
// the earlier names the decision, so the user's come first and the packs' last.
func (p *Policy) foldBlock(b *block) ruleSets {
	packs := p.packsFor(b)
	sets := maps.Clone(p.base)
	for _, pk := range packs {
		if b.uses(pk) {
			sets.open(pk.sets, b.replace || p.startersBase)
		}
	}
	for scope, own := range b.own {
		inherited := sets[scope]
		// A scope that a pack has opened has lost its base rules already.
		if b.replace && inherited == p.base[scope] {
			inherited = nil
		}
		// A block from before there were packs holds a copy of the core pack.
		own = own.only(func(r *rule) bool { return !p.user.switchedOff(r) })
		sets[scope] = own.over(inherited)
	}
	for _, pk := range packs {
		chosen := ruleSets{}
		for scope, set := range pk.sets {
			chosen[scope] = set.only(func(r *rule) bool { return p.user.wants(pk, r, b.uses(pk)) && !b.omits(pk, r) })
		}
		sets = sets.with(chosen)
	}
	if b.line == 0 {
		return sets.after(p.user.sets) // The base rules say for themselves which files may be written.
	}
	return sets.with(p.protected(b.packs != nil)).after(p.user.sets)
}

// packsFor returns the packs that may have a rule for a block.
func (p *Policy) packsFor(b *block) []*pack {
	if b.packs == nil && len(p.user.switches) == 0 {
		return []*pack{packNamed(selfPack)}
	}
	return packsNamed(packNames())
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
	core := packNamed(corePack)
	original := core.sets.refusal(r.id)
	return original != nil && !u.wants(core, original, true)
}

// protected returns a hold for the files that this policy's blocks protect. An
// agent with packs has the core pack's hold for those of the built-in blocks.
func (p *Policy) protected(hasPacks bool) ruleSets {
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
	return ruleSets{ScopeFilesystem: set}
}
