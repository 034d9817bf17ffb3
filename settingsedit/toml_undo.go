package settingsedit

import "bytes"

// A table is the text that changed when a TOML table was replaced. A table's own
// extent may not hold all of it: its keys can be dotted or stand apart, and
// the comment of a key that goes moves to a line of its own.
type table struct {
	Was []byte `json:"was"`
	Now []byte `json:"now"`
	Sum string `json:"sum"` // of the meaning that it had
}

// setExisting is [editor.rewrite], but gives a TOML table its text back when it gets its meaning back.
func (e *editor) setExisting(path Path, v *node) error {
	var noted *table
	if n := e.notes.find(path); n != nil {
		noted = n.Table
	}
	first := e.tree
	if earlier := noted.undone(e.tree, path); earlier != nil {
		first = earlier
	}
	was := first.root.at(path)
	if was.sum() == v.sum() {
		e.tree = first
		e.notes.dropInside(path)
		n := e.notes.at(path)
		n.Was, n.Table = nil, nil
		return nil
	}
	if err := e.rewrite(path, v); err != nil {
		return err
	}
	switch {
	case noted != nil && noted.Sum == v.sum():
		e.notes.at(path).Table = nil // The user has edited the text, so it went back key by key.
	case was.form != inline && was.form != absent && len(path) > 0:
		e.notes.at(path).Table = changedText(first, e.tree, path)
	}
	return nil
}

// changedText returns what differs between two trees. It includes whole lines and
// all of the value at path, by which the place can be found again.
func changedText(was, now *tree, path Path) *table {
	start, end := 0, len(now.src)
	growth := len(now.src) - len(was.src)
	for start < min(len(was.src), len(now.src)) && was.src[start] == now.src[start] {
		start++
	}
	for min(end, end-growth) > start && now.src[end-1] == was.src[end-growth-1] {
		end--
	}
	for _, s := range now.statements {
		if s.path.hasPrefix(path) {
			start, end = min(start, s.start), max(end, s.end)
		}
	}
	start, end = min(start, now.lineStart(start)), max(end, now.lineEnd(end))
	return &table{Was: was.src[start : end-growth], Now: now.src[start:end], Sum: was.root.at(path).sum()}
}

// undone returns t with the table as it was, or nil if the text is no longer
// there, or if putting the old in its place would change another value.
func (c *table) undone(t *tree, path Path) *tree {
	if c == nil || bytes.Count(t.src, c.Now) != 1 {
		return nil
	}
	earlier, err := t.format.parse(text{t.name, bytes.Replace(t.src, c.Now, c.Was, 1)})
	if err != nil {
		return nil
	}
	was := earlier.root.at(path)
	if was == nil || was.sum() != c.Sum || earlier.root.sum() != t.root.with(path, was).sum() {
		return nil
	}
	return earlier
}
