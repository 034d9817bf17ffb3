package engine

import (
	"maps"
	"slices"
)

// open gives each scope in which a pack has an allow list that list, in place of
// the starter's sandbox. The user's own denials and holds stay, unless dropBase is set.
func (sets ruleSets) open(pack ruleSets, dropBase bool) {
	for scope, offered := range pack {
		if !offered.hasAllow {
			continue
		}
		opened := &ruleSet{}
		if base := sets[scope]; base != nil && !dropBase {
			opened = base.only(func(r *rule) bool { return !isStarters(r) })
		}
		opened.allow, opened.hasAllow, opened.rate = offered.allow, true, nil
		sets[scope] = opened
	}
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
func (sets ruleSets) with(more ruleSets) ruleSets { return sets.adding(more, false) }

// after returns sets, with the denials and holds of more before its own.
func (sets ruleSets) after(more ruleSets) ruleSets { return sets.adding(more, true) }

func (sets ruleSets) adding(more ruleSets, first bool) ruleSets {
	all := make(ruleSets, len(sets)+len(more))
	maps.Copy(all, sets)
	for scope, added := range more {
		if len(added.deny)+len(added.approve)+len(added.save) == 0 {
			continue
		}
		own := all[scope]
		if own == nil {
			own = &ruleSet{added: true}
		}
		if first {
			all[scope] = own.joined(added, own)
		} else {
			all[scope] = own.joined(own, added)
		}
	}
	return all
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
