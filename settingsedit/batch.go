package settingsedit

import (
	"cmp"
	"slices"
)

// This file edits many items of one container at once. Each edit parses the
// whole file again, which for hundreds of items would take quadratic time.

// A Member is a key of an object, and its value as JSON.
type Member struct {
	Key   string
	Value []byte
}

// AppendAll is [Document.Append] for several values. It adds all of them, or none.
func (d *Document) AppendAll(path Path, values ...[]byte) error {
	items := make([]item, len(values))
	for i, value := range values {
		v, err := d.parseValue(path, value)
		if err != nil {
			return err
		}
		items[i].value = v
	}
	return d.edit(func(e *editor) error {
		return e.insertAll(path, items, func(it item) error { return e.append(path, it.value) })
	})
}

// SetAll is [Document.Set] for several keys of the object at path. It sets all of them, or none.
func (d *Document) SetAll(path Path, members ...Member) error {
	object := &node{kind: Object}
	for _, m := range members {
		v, err := d.parseValue(path.Child(m.Key), m.Value)
		if err != nil {
			return err
		}
		object.items = append(object.items, item{key: m.Key, value: v})
	}
	return d.edit(func(e *editor) error {
		set := func(it item) error { return e.set(path.Child(it.key), it.value) }
		var added []item
		for _, it := range object.distinct() {
			if e.root.at(path.Child(it.key)) == nil {
				added = append(added, it)
			} else if err := set(it); err != nil {
				return err
			}
		}
		err := e.insertAll(path, added, set)
		for _, it := range added {
			e.notes.at(path.Child(it.key)).Added = true
		}
		return err
	})
}

// insertAll adds items to the container at path, as one would add each in turn.
func (e *editor) insertAll(path Path, items []item, one func(item) error) error {
	// The first creates the container, and the second shows how items are set apart. The rest follow suit.
	const leading = 2
	for i, it := range items {
		if i == leading && e.insertTogether(path, items[i:]) {
			break
		}
		if err := one(it); err != nil {
			return err
		}
	}
	return nil
}

// insertTogether joins the splices of several insertions, and reports whether the result is right.
func (e *editor) insertTogether(path Path, items []item) bool {
	var all []splice
	for _, it := range items {
		splices, err := e.format.insert(e.tree, path, it)
		if err != nil {
			return false
		}
		all = append(all, splices...)
	}
	parent := e.root.at(path)
	return disjoint(all) && e.apply(all, path, &node{kind: parent.kind, items: slices.Concat(parent.items, items)}) == nil
}

// RemoveAll is [Document.Remove] for several keys or indexes of the container
// at path. Indexes count as they do before the call. It removes all of them, or none.
func (d *Document) RemoveAll(path Path, steps ...any) error {
	return d.edit(func(e *editor) error {
		parent := e.root.at(path)
		var places []int
		for _, step := range steps {
			if e.root.at(path.Child(step)) == nil {
				continue
			}
			if e.repeated(path.Child(step)) {
				return e.duplicateKey(path.Child(step))
			}
			places = append(places, parent.index(step))
		}
		slices.Sort(places)
		places = slices.Compact(places)
		for len(places) > 1 {
			left, ok := e.removeEveryOther(path, places)
			if !ok {
				break
			}
			places = left
		}
		for _, i := range slices.Backward(places) {
			if err := e.remove(path.Child(e.root.at(path).step(i))); err != nil {
				return err
			}
		}
		return nil
	})
}

// removeEveryOther takes out every second of the items at some places, which are
// then no neighbours and share no comma. It returns the new places of the others.
func (e *editor) removeEveryOther(path Path, places []int) (left []int, ok bool) {
	parent := e.root.at(path)
	want := &node{kind: parent.kind, items: slices.Clone(parent.items)}
	var all []splice
	var gone []Path
	for n, i := range places {
		if n%2 == 0 {
			left = append(left, i-len(gone))
			continue
		}
		item := path.Child(parent.step(i))
		splices, err := e.format.remove(e.tree, item)
		if err != nil {
			return nil, false
		}
		want.items = slices.Delete(want.items, i-len(gone), i-len(gone)+1)
		all, gone = append(all, splices...), append(gone, item)
	}
	if !disjoint(all) || e.apply(all, path, want) != nil {
		return nil, false
	}
	for _, item := range slices.Backward(gone) {
		e.notes.removed(item)
	}
	return left, true
}

// step returns the key or index of item i.
func (n *node) step(i int) any {
	if n.kind == Object {
		return n.items[i].key
	}
	return i
}

// disjoint sorts splices, and reports whether they can be made together.
func disjoint(splices []splice) bool {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	for i := 1; i < len(splices); i++ {
		if splices[i].start < splices[i-1].end {
			return false
		}
	}
	return true
}
