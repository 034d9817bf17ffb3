package settingsedit

import (
	"encoding/json"
	"reflect"
	"slices"
)

// A Ledger holds what a file's text cannot tell after an edit: which parents
// were created, what an empty container had between its brackets, and how a
// replaced value was spelled. It belongs to one file. The zero Ledger is empty.
//
// Store it as JSON, and as privately as the file, since it quotes replaced
// values. It holds no offsets, so it stays right while the user edits other
// parts of the file, and notes on what is gone are dropped.
type Ledger struct{ notes []note }

// IsZero reports whether there is nothing to store.
func (l Ledger) IsZero() bool { return len(l.notes) == 0 }

// MarshalJSON implements [json.Marshaler].
func (l Ledger) MarshalJSON() ([]byte, error) { return json.Marshal(l.notes) }

// UnmarshalJSON implements [json.Unmarshaler].
func (l *Ledger) UnmarshalJSON(data []byte) error {
	*l = Ledger{}
	return json.Unmarshal(data, &l.notes)
}

// A note is what the ledger knows of one value.
type note struct {
	At []anchor `json:"at,omitempty"`
	facts
}

type facts struct {
	Added  bool      `json:"added,omitempty"`  // Set added this key.
	Parent bool      `json:"parent,omitempty"` // It was created to hold something else.
	Inside []byte    `json:"inside,omitempty"` // It was empty, with this between its brackets.
	Frame  *frame    `json:"frame,omitempty"`  // It is the top level of a file that had none.
	Was    *original `json:"was,omitempty"`    // Set replaced it.
	Table  *table    `json:"table,omitempty"`  // Set replaced it, and it was a TOML table.
}

// A frame is the line endings that were added around a new top level.
type frame struct {
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

type original struct {
	Text []byte `json:"text"`
	Sum  string `json:"sum"` // of its meaning
	Now  string `json:"now"` // of the text that replaced it
}

// An anchor is one step of a path: a key, or else an element. Indexes move when
// the user edits the file, so an element is recognised by its content.
type anchor struct {
	Key   string   `json:"key,omitempty"`
	Index int      `json:"index,omitempty"`
	Marks []string `json:"marks,omitempty"`
}

// marks returns the ways to recognise an element, best first: by all of it and,
// in case the user edits it, by either side of the key that the path takes next.
func marks(element *node, next any) []string {
	if i := element.index(next); i >= 0 && element.kind == Object {
		return []string{element.sum(), element.without(i).sum(), element.items[i].value.sum()}
	}
	return []string{element.sum()}
}

// notes is a ledger during an edit, when paths are known.
type notes []*locatedNote

type locatedNote struct {
	path Path
	facts
}

// locate finds the value that each note is about, and leaves out the notes that have none.
func (l Ledger) locate(root *node) notes {
	var out notes
	for _, n := range l.notes {
		if path, ok := follow(root, n.At); ok {
			out = append(out, &locatedNote{path, n.facts})
		}
	}
	return out
}

func follow(n *node, anchors []anchor) (Path, bool) {
	var path Path
	for i, a := range anchors {
		var step any = a.Key
		if len(a.Marks) > 0 {
			var next any
			if i+1 < len(anchors) {
				next = anchors[i+1].Key
			}
			step = a.find(n, next)
		}
		if n = n.at(Path{step}); n == nil {
			return nil, false
		}
		path = append(path, step)
	}
	return path, true
}

// find returns the index of the element that matches best, or -1. Of equal
// matches, it is the one nearest to where the element was.
func (a anchor) find(array *node, next any) int {
	found, bestMark, bestDistance := -1, len(a.Marks), 0
	for i, it := range array.items {
		distance := max(i-a.Index, a.Index-i)
		for m, mark := range marks(it.value, next) {
			if m < len(a.Marks) && mark == a.Marks[m] && (m < bestMark || m == bestMark && distance < bestDistance) {
				found, bestMark, bestDistance = i, m, distance
			}
		}
	}
	return found
}

// anchor is the inverse of [Ledger.locate].
func (ns notes) anchor(root *node) Ledger {
	var l Ledger
	for _, n := range ns {
		if len(n.Inside) == 0 {
			n.Inside = nil
		}
		if reflect.ValueOf(n.facts).IsZero() || root.at(n.path) == nil {
			continue
		}
		anchors := make([]anchor, len(n.path))
		for i, step := range n.path {
			switch step := step.(type) {
			case string:
				anchors[i].Key = step
			case int:
				var next any
				if i+1 < len(n.path) {
					next = n.path[i+1]
				}
				anchors[i] = anchor{Index: step, Marks: marks(root.at(n.path[:i+1]), next)}
			}
		}
		l.notes = append(l.notes, note{anchors, n.facts})
	}
	return l
}

func (ns notes) find(path Path) *facts {
	for _, n := range ns {
		if slices.Equal(n.path, path) {
			return &n.facts
		}
	}
	return nil
}

// at is find, but adds the note if it is missing.
func (ns *notes) at(path Path) *facts {
	if found := ns.find(path); found != nil {
		return found
	}
	n := &locatedNote{path: slices.Clone(path)}
	*ns = append(*ns, n)
	return &n.facts
}

func (ns *notes) dropInside(path Path) {
	*ns = slices.DeleteFunc(*ns, func(n *locatedNote) bool { return len(n.path) > len(path) && n.path.hasPrefix(path) })
}

// removed forgets the value at path, and renumbers the elements after it.
func (ns *notes) removed(path Path) {
	*ns = slices.DeleteFunc(*ns, func(n *locatedNote) bool { return n.path.hasPrefix(path) })
	last := len(path) - 1
	gone, isIndex := path[last].(int)
	for _, n := range *ns {
		if isIndex && len(n.path) > last && n.path.hasPrefix(path[:last]) {
			if i, ok := n.path[last].(int); ok && i > gone {
				n.path[last] = i - 1
			}
		}
	}
}
