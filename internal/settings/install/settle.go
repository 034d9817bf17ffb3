package install

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/settings/feature"
)

// Owned is a value that Vanzik answers for, with all that it takes to undo it on any machine.
type Owned struct {
	Kind feature.Kind `json:"kind"`
	// Keys lead to the value, or to its list. The file follows from the kind.
	Keys  []string        `json:"keys,omitempty"`
	Value json.RawMessage `json:"value"`
	// Was is the value that it replaced. WasSecret stands in for one that only this machine may remember.
	Was       json.RawMessage `json:"was,omitempty"`
	WasSecret bool            `json:"was_secret,omitempty"`
	// Kept counts the levels that were there before, and stay when they are empty: the file, then each key.
	Kept int `json:"kept"`
}

// ID tells values apart.
func (o Owned) ID() string {
	var value bytes.Buffer
	_ = json.Compact(&value, o.Value) // It was decoded as JSON, or rendered as that.
	return string(o.Kind) + " " + feature.PathOf(o.Keys).String() + " " + value.String()
}

// Claim is what one agent's settings should hold, and what Vanzik has answered for in them so far.
type Claim struct {
	feature.Target
	Want   []feature.Value
	Before []Owned
}

// group is the values of one kind in one object or list. Agents that share a file share its groups.
type group struct {
	feature.Target
	kind feature.Kind
	row  *feature.Values
	// at leads to the object or list, and file is nil where that is a text file.
	at   agents.Location
	file *File
	// earlier is all that was owned in the file, of any kind.
	earlier *[]Owned

	slots  []*slot
	byName map[string]*slot
}

// slot is one value. Its name is its key, or for an item its meaning.
type slot struct {
	name string
	// want is nil when the value should go.
	want []byte
	// A run that was killed leaves both the old and the new value in before.
	before, now []Owned
}

// settlement is one call of [Session.Settle].
type settlement struct {
	session *Session
	groups  []*group
	byPlace map[groupKey]*group
	earlier map[*File]*[]Owned
}

type groupKey struct {
	kind       feature.Kind
	file, keys string
}

// Settle puts the wanted values into their files, and undoes those that were
// owned and are wanted no longer. It returns what is owned now, for each claim.
// A value that is there already, in any spelling, stays its author's.
func (s *Session) Settle(claims ...Claim) ([][]Owned, error) {
	x := &settlement{session: s, byPlace: map[groupKey]*group{}, earlier: map[*File]*[]Owned{}}
	wanted := make([][]*slot, len(claims))
	for i, c := range claims {
		var err error
		if wanted[i], err = x.add(c); err != nil {
			return nil, err
		}
	}
	// A setting can lie inside a server, so it comes after that and goes before it.
	kinds := feature.All()
	rank := func(g *group) int {
		return slices.IndexFunc(kinds, func(f feature.Feature) bool { return f.Kind == g.kind })
	}
	slices.SortStableFunc(x.groups, func(a, b *group) int { return rank(a) - rank(b) })
	for _, g := range slices.Backward(x.groups) {
		if err := g.retire(s); err != nil {
			return nil, err
		}
	}
	for _, g := range x.groups {
		if err := g.put(s); err != nil {
			return nil, err
		}
	}
	for _, g := range x.groups {
		if err := g.keepTogether(); err != nil {
			return nil, err
		}
	}
	for _, f := range s.files {
		if err := f.checkValues(); err != nil {
			return nil, err
		}
	}

	now := make([][]Owned, len(claims))
	for i, slots := range wanted {
		for _, sl := range slots {
			now[i] = append(now[i], sl.now...)
		}
	}
	return now, nil
}

// add sorts a claim into slots, and returns those that it wants.
func (x *settlement) add(c Claim) ([]*slot, error) {
	var wanted []*slot
	seen := map[*slot]bool{}
	for _, v := range c.Want {
		g, sl, err := x.slotOf(c.Target, v)
		if err != nil {
			return nil, err
		}
		if sl.want == nil {
			sl.want = v.JSON
		} else if g.file != nil && g.row.Meaning(c.Target, v.At, sl.want) != v.Meaning(c.Target) {
			g.file.note("%s shares this file, and would need `%s` written in another way", c.Agent.Info().Name, feature.PathOf(v.At.Keys))
		}
		if !seen[sl] {
			seen[sl], wanted = true, append(wanted, sl)
		}
	}
	for _, o := range c.Before {
		at, ok := feature.Locate(c.Target, o.Kind, o.Keys)
		if !ok {
			continue
		}
		g, sl, err := x.slotOf(c.Target, feature.Value{Kind: o.Kind, At: at, JSON: o.Value})
		if err != nil {
			return nil, err
		}
		*g.earlier = append(*g.earlier, o)
		// An imported list can hold an item twice. A member that repeats is one that two agents share.
		if g.row.InList || !slices.ContainsFunc(sl.before, func(had Owned) bool { return had.ID() == o.ID() }) {
			sl.before = append(sl.before, o)
		}
	}
	return wanted, nil
}

func (x *settlement) slotOf(t feature.Target, v feature.Value) (*group, *slot, error) {
	row, at := feature.Of(v.Kind).Values, v.At
	var name string
	if row.InList {
		name = v.Meaning(t)
	} else {
		name, at.Keys = at.Keys[len(at.Keys)-1], at.Keys[:len(at.Keys)-1]
	}
	g, err := x.groupOf(t, v.Kind, at)
	if err != nil {
		return nil, nil, err
	}
	if g.byName[name] == nil {
		g.byName[name] = &slot{name: name}
		g.slots = append(g.slots, g.byName[name])
	}
	return g, g.byName[name], nil
}

func (x *settlement) groupOf(t feature.Target, kind feature.Kind, at agents.Location) (*group, error) {
	key := groupKey{kind, at.File, feature.PathOf(at.Keys).String()}
	if g := x.byPlace[key]; g != nil {
		return g, nil
	}
	g := &group{Target: t, kind: kind, row: feature.Of(kind).Values, at: at, earlier: new([]Owned), byName: map[string]*slot{}}
	if !at.Lines {
		var err error
		if g.file, err = x.session.valueFile(t, at.File); err != nil {
			return nil, err
		}
		if x.earlier[g.file] == nil {
			x.earlier[g.file] = g.earlier
		}
		g.earlier = x.earlier[g.file]
	}
	// A link can give the file another name.
	if i := slices.IndexFunc(x.groups, g.isSame); i >= 0 {
		g = x.groups[i]
	} else {
		x.groups = append(x.groups, g)
	}
	x.byPlace[key] = g
	return g, nil
}

func (g *group) isSame(other *group) bool {
	return g.file != nil && g.file == other.file && g.kind == other.kind && slices.Equal(g.at.Keys, other.at.Keys)
}
