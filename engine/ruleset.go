package engine

import (
	"maps"
	"slices"
)

// lazySets works out the rules of each scope when they are first needed.
type lazySets map[string]func() *ruleSet

// get returns the rules of a scope, or nil if it has none.
func (lazy lazySets) get(scope string) *ruleSet {
	if set := lazy[scope]; set != nil {
		return set()
	}
	return nil
}

func (lazy lazySets) all() ruleSets {
	sets := ruleSets{}
	for scope := range lazy {
		if set := lazy.get(scope); set != nil {
			sets[scope] = set
		}
	}
	return sets
}

// opened returns base, which may be nil, with a pack's allow list in place of the
// starter's sandbox. The user's own denials and holds stay, unless dropBase is set.
func opened(base *ruleSet, allow []*rule, dropBase bool) *ruleSet {
	set := &ruleSet{}
	if base != nil && !dropBase {
		set = base.only(func(r *rule) bool { return !isStarters(r) })
	}
	set.allow, set.hasAllow, set.rate = allow, true, nil
	return set
}

// over returns own merged with the set that it inherits from, which may be nil.
func (set *ruleSet) over(inherited *ruleSet) *ruleSet {
	if inherited == nil {
		return set
	}
	merged := inherited.joined(inherited, set)
	if set.hasAllow {
		merged.allow, merged.hasAllow = set.allow, true
	}
	if set.rate != nil {
		merged.rate = set.rate
	}
	if set.cost != nil {
		merged.cost = set.cost
	}
	return merged
}

// with returns sets, with the denials and holds of more after its own.
func (sets ruleSets) with(more ruleSets) ruleSets {
	all := make(ruleSets, len(sets)+len(more))
	maps.Copy(all, sets)
	for scope, added := range more {
		if set := all[scope].with(added); set != nil {
			all[scope] = set
		}
	}
	return all
}

// with returns set, with the denials and holds of more after its own. Either may be nil.
func (set *ruleSet) with(more *ruleSet) *ruleSet { return set.adding(more, false) }

// after returns set, with the denials and holds of more before its own. Either may be nil.
func (set *ruleSet) after(more *ruleSet) *ruleSet { return set.adding(more, true) }

func (set *ruleSet) adding(more *ruleSet, first bool) *ruleSet {
	if more == nil || len(more.deny)+len(more.approve)+len(more.save) == 0 {
		return set
	}
	if set == nil {
		set = &ruleSet{added: true}
	}
	if first {
		return set.joined(more, set)
	}
	return set.joined(set, more)
}

// joined returns a copy of set whose denials and holds are those of a, then those of b.
func (set *ruleSet) joined(a, b *ruleSet) *ruleSet {
	both := *set
	both.deny = slices.Concat(a.deny, b.deny)
	both.approve = slices.Concat(a.approve, b.approve)
	both.save = slices.Concat(a.save, b.save)
	return &both
}

// only returns a copy of set without the denials and holds that keep rejects.
func (set *ruleSet) only(keep func(*rule) bool) *ruleSet {
	drop := func(r *rule) bool { return !keep(r) }
	kept := *set
	kept.deny = slices.DeleteFunc(slices.Clone(set.deny), drop)
	kept.approve = slices.DeleteFunc(slices.Clone(set.approve), drop)
	kept.save = slices.DeleteFunc(slices.Clone(set.save), drop)
	return &kept
}

// refusals returns the denials, then the holds.
func (set *ruleSet) refusals() []*rule { return slices.Concat(set.deny, set.approve) }

func (sets ruleSets) refusals() []*rule {
	var all []*rule
	for _, scope := range slices.Sorted(maps.Keys(sets)) {
		all = append(all, sets[scope].refusals()...)
	}
	return all
}

// switchable returns the rules that can be switched by name: all but the allow rules.
func (sets ruleSets) switchable() []*rule {
	all := sets.refusals()
	for _, scope := range slices.Sorted(maps.Keys(sets)) {
		all = append(all, sets[scope].save...)
	}
	return all
}

// refusal returns the denial or hold with an id, or nil.
func (sets ruleSets) refusal(id string) *rule {
	for _, r := range sets.refusals() {
		if r.id == id {
			return r
		}
	}
	return nil
}
