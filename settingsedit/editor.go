package settingsedit

import (
	"errors"
	"slices"
)

// An editor turns the operations of a [Document] into a format's insertions,
// replacements and removals, checks the result of each, and keeps the ledger.
type editor struct {
	*tree
	notes notes
}

// apply makes the splices and parses the result, which must mean the same as
// the tree did before, but for the value want at path.
func (e *editor) apply(splices []splice, path Path, want *node) error {
	next, err := e.format.parse(text{e.name, e.spliced(splices...)})
	if errors.Is(err, ErrLimit) {
		return err
	}
	if err != nil || next.root.sum() != e.root.with(path, want).sum() {
		return e.errorAt(e.root.at(path).start, ErrLayout, "%s is written in a way that cannot be edited without changing other values", path)
	}
	e.tree = next
	return nil
}

func (e *editor) set(path Path, v *node) error {
	if err := e.duplicateKey(path); err != nil {
		return err
	}
	old := e.root.at(path)
	switch {
	case old == nil:
		if err := e.create(path, v); err != nil {
			return err
		}
		e.notes.at(path).Added = true
		return nil
	case old.sum() == v.sum():
		return nil
	}
	return e.setExisting(path, v)
}

// rewrite turns the value at path into another, and notes its spelling if that is in one piece.
func (e *editor) rewrite(path Path, v *node) error {
	old := e.root.at(path)
	at, contiguous := e.extent(path)
	if !contiguous {
		return e.update(path, v, e.set)
	}

	was := &original{Text: e.src[at.start:at.end], Sum: old.sum()}
	if n := e.notes.find(path); n != nil && n.Was != nil && n.Was.Now == digest(was.Text) {
		was = n.Was
	}
	if was.Sum == v.sum() {
		e.notes.dropInside(path)
		e.notes.at(path).Was = nil
		return e.apply([]splice{{at, string(was.Text)}}, path, v)
	}
	// The keys of a table keep notes of their own, which hold when the user edits another of them.
	change := e.merge
	if old.form != inline {
		change = func(path Path, v *node) error { return e.update(path, v, e.set) }
	}
	if err := change(path, v); err != nil {
		return err
	}
	if at, contiguous = e.extent(path); contiguous && (old.form == inline || e.root.at(path).form == old.form) {
		e.notes.at(path).Was = &original{was.Text, was.Sum, digest(e.src[at.start:at.end])}
	}
	return nil
}

// merge is set for the inside of a value whose old spelling is already noted.
func (e *editor) merge(path Path, v *node) error {
	switch old := e.root.at(path); {
	case old == nil:
		return e.create(path, v)
	case old.sum() == v.sum():
		return nil
	}
	return e.update(path, v, e.merge)
}

// update turns the value at path into v item by item, so that what the two
// have in common keeps its spelling and comments.
func (e *editor) update(path Path, v *node, set func(Path, *node) error) error {
	old := e.root.at(path)
	if old.kind != v.kind || len(v.items) == 0 || len(old.distinct()) != len(old.items) {
		splices, err := e.format.replace(e.tree, path, v)
		if err != nil {
			return err
		}
		e.notes.dropInside(path)
		return e.apply(splices, path, v)
	}
	for i, it := range v.distinct() {
		var err error
		switch {
		case v.kind == Object:
			err = set(path.Child(it.key), it.value)
		case i < len(old.items):
			err = set(path.Child(i), it.value)
		default:
			err = e.insert(path, item{value: it.value})
		}
		if err != nil {
			return err
		}
	}
	for i, it := range slices.Backward(old.items) {
		var step any = i
		if v.kind == Object {
			step = it.key
		}
		if v.index(step) < 0 {
			if err := e.remove(path.Child(step)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *editor) append(path Path, v *node) error {
	if err := e.duplicateKey(path); err != nil {
		return err
	}
	switch array := e.root.at(path); {
	case array == nil:
		if err := e.create(path, &node{kind: Array, items: []item{{value: v}}}); err != nil {
			return err
		}
		e.notes.at(path).Parent = true
		return nil
	case array.kind != Array:
		return e.wrongType(path, Array)
	}
	return e.insert(path, item{value: v})
}

// create adds v at a path that does not exist yet, inside the objects that are missing.
func (e *editor) create(path Path, v *node) error {
	parent, taken := e.root.descend(path)
	_, isIndex := path[taken].(int)
	if isIndex && parent.kind != Array {
		return e.wrongType(path[:taken], Array)
	}
	if !isIndex && parent.kind != Object {
		return e.wrongType(path[:taken], Object)
	}
	for i := len(path) - 1; i >= taken; i-- {
		key, isKey := path[i].(string)
		if !isKey {
			return e.errorAt(parent.start, ErrNotFound, "%s does not exist", path[:i+1])
		}
		v = &node{kind: Object, items: []item{{key: key, value: v}}}
	}
	if err := e.insert(path[:taken], v.items[0]); err != nil {
		return err
	}
	for i := taken + 1; i < len(path); i++ {
		e.notes.at(path[:i]).Parent = true
	}
	return nil
}

// insert adds it to the end of the container at path.
func (e *editor) insert(path Path, it item) error {
	parent := e.root.at(path)
	if parent.form == absent {
		frame, open := e.frameForRoot("{}")
		if err := e.apply([]splice{open}, nil, parent); err != nil {
			return err
		}
		err := e.insert(path, it)
		e.notes.at(nil).Frame = frame
		return err
	}
	if len(parent.items) == 0 {
		// It is empty by someone's choice now, whoever created it.
		n := e.notes.at(path)
		n.Parent, n.Frame, n.Inside = false, nil, nil
		if parent.form == inline {
			n.Inside = e.inside(parent)
		}
	}
	splices, err := e.format.insert(e.tree, path, it)
	if err != nil {
		return err
	}
	return e.apply(splices, path, &node{kind: parent.kind, items: append(slices.Clone(parent.items), it)})
}

// repeated reports whether the last key of an existing path is a duplicate.
func (t *tree) repeated(path Path) bool {
	parent := t.root.at(path.parent())
	return parent.repeats(parent.index(path[len(path)-1]))
}

func (t *tree) duplicateKey(path Path) error {
	n := t.root
	for taken, step := range path {
		i := n.index(step)
		if i < 0 {
			break
		}
		if n.repeats(i) {
			return t.errorAt(n.items[i].start, ErrDuplicateKey, "the key %s appears more than once; merge them into one", path[:taken+1])
		}
		n = n.items[i].value
	}
	return nil
}

func (t *tree) wrongType(path Path, want Kind) error {
	n := t.root.at(path)
	return t.errorAt(n.start, ErrType, "%s must be %s, but is %s", path, want, n.kind)
}
