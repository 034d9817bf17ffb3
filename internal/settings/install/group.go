package install

import (
	"slices"

	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/settingsedit"
)

// This file makes the edits of [Session.Settle], a whole object or list at a time.

func (g *group) retire(s *Session) error {
	going := slices.DeleteFunc(slices.Clone(g.slots), func(sl *slot) bool { return sl.want != nil })
	if len(going) == 0 {
		return nil
	}
	var err error
	if g.row.InList {
		err = g.retireItems(s, going)
	} else {
		err = g.retireMembers(going)
	}
	if err != nil || g.file == nil {
		return err
	}
	kept := len(g.at.Keys) + 1
	for _, sl := range going {
		kept = min(kept, sl.before[0].Kept)
	}
	return g.file.prune(g.at.Keys, kept)
}

func (g *group) put(s *Session) error {
	coming := slices.DeleteFunc(slices.Clone(g.slots), func(sl *slot) bool { return sl.want == nil })
	if len(coming) == 0 {
		return nil
	}
	if g.row.InList {
		return g.putItems(s, coming)
	}
	return g.putMembers(coming)
}

// list is a list in a document, or the lines of a text file.
type list interface {
	items() [][]byte
	add(items [][]byte) error
	remove(indexes []any) error
}

func (g *group) list(s *Session) (list, error) {
	if g.file == nil {
		return s.lineFile(g.kind, g.at.File)
	}
	return docList{g.file, feature.PathOf(g.at.Keys)}, nil
}

// indexes returns where in a list each meaning stands.
func (g *group) indexes(l list) map[string][]int {
	found := map[string][]int{}
	for i, item := range l.items() {
		meaning := g.row.Meaning(g.Target, g.at, item)
		found[meaning] = append(found[meaning], i)
	}
	return found
}

func (g *group) retireItems(s *Session, going []*slot) error {
	l, err := g.list(s)
	if err != nil {
		return err
	}
	found := g.indexes(l)
	var indexes []any
	var lost [][]byte
	for _, sl := range going {
		lost = append(lost, sl.before[0].Value)
		// Ours were appended, so an earlier twin is the user's.
		at := found[sl.name]
		for _, i := range at[max(0, len(at)-len(sl.before)):] {
			indexes = append(indexes, i)
		}
	}
	if g.file != nil {
		g.file.rememberItems(g.kind, g.at.Keys, nil, lost)
	}
	return l.remove(indexes)
}

func (g *group) putItems(s *Session, coming []*slot) error {
	l, err := g.list(s)
	if err != nil {
		return err
	}
	found, kept := g.indexes(l), g.kept()
	var items [][]byte
	for _, sl := range coming {
		sl.now = sl.before
		if len(found[sl.name]) > 0 {
			continue
		}
		if len(sl.now) == 0 {
			sl.now = []Owned{{Kind: g.kind, Keys: g.at.Keys, Value: sl.want, Kept: kept}}
		}
		items = append(items, sl.want)
	}
	if len(items) == 0 {
		return nil
	}
	if g.file != nil {
		g.file.rememberItems(g.kind, g.at.Keys, items, nil)
	}
	return l.add(items)
}

func (g *group) member(sl *slot) (keys []string, value settingsedit.Value) {
	keys = slices.Concat(g.at.Keys, []string{sl.name})
	value, _ = g.file.doc.Get(feature.PathOf(keys))
	return keys, value
}

func (g *group) same(a, b []byte) bool {
	return g.row.Meaning(g.Target, g.at, a) == g.row.Meaning(g.Target, g.at, b)
}

func (g *group) retireMembers(going []*slot) error {
	var removed []any
	var restored []settingsedit.Member
	for _, sl := range going {
		keys, value := g.member(sl)
		have, was := value.JSON(), g.file.earlierValue(sl.before[0])
		g.file.forget(keys)
		switch {
		case have == nil || was != nil && g.same(have, was):
		case !slices.ContainsFunc(sl.before, func(o Owned) bool { return g.same(have, o.Value) }):
			g.file.note("line %d: `%s` stays, since it was changed by hand", value.Position().Line, feature.PathOf(keys))
		case was != nil:
			restored = append(restored, settingsedit.Member{Key: sl.name, Value: g.row.Merge(g.Target, was, have)})
		default:
			if sl.before[0].WasSecret {
				g.file.note("`%s` does not get its earlier value back, since that held a secret and was replaced on another machine", feature.PathOf(keys))
			}
			removed = append(removed, sl.name)
		}
	}
	path := feature.PathOf(g.at.Keys)
	if err := g.file.doc.SetAll(path, restored...); err != nil {
		return err
	}
	return g.file.doc.RemoveAll(path, removed...)
}

func (g *group) putMembers(coming []*slot) error {
	kept := g.kept()
	var members []settingsedit.Member
	for _, sl := range coming {
		keys, value := g.member(sl)
		have := value.JSON()
		inForce := have != nil && g.same(have, sl.want)
		if inForce && len(sl.before) == 0 {
			continue
		}
		o := Owned{Kind: g.kind, Keys: keys, Value: sl.want, Was: have, Kept: kept}
		if len(sl.before) > 0 {
			o.Was, o.WasSecret, o.Kept = g.file.earlierValue(sl.before[0]), sl.before[0].WasSecret, sl.before[0].Kept
		}
		if !inForce {
			if err := g.file.checkReplaceable(keys, value, sl.want); err != nil {
				return err
			}
			if have != nil && len(sl.before) == 0 {
				g.file.note("line %d: `%s` had another value, which was replaced", value.Position().Line, feature.PathOf(keys))
			}
			members = append(members, settingsedit.Member{Key: sl.name, Value: g.row.Merge(g.Target, sl.want, have)})
			g.file.remember(o)
		}
		// What is returned may be committed, though the settings file is not.
		if feature.HoldsSecret(sl.name, o.Was) {
			o.Was, o.WasSecret = nil, true
		}
		sl.now = []Owned{o}
	}
	return g.file.doc.SetAll(feature.PathOf(g.at.Keys), members...)
}

// kept returns [Owned.Kept] for a new value. What was made for an earlier one was not there before, either.
func (g *group) kept() int {
	if g.file == nil || !g.file.read.Exists {
		return 0
	}
	kept := 1
	for ; kept <= len(g.at.Keys); kept++ {
		if _, ok := g.file.original.Get(feature.PathOf(g.at.Keys[:kept])); !ok {
			break
		}
	}
	for _, o := range *g.earlier {
		if o.Kept < kept && feature.HasPrefix(o.Keys, g.at.Keys[:max(o.Kept, 0)]) {
			kept = max(o.Kept, 0)
		}
	}
	return kept
}
