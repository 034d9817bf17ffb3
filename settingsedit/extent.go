package settingsedit

import "slices"

// extent returns the text that spells the value at path and nothing else. A TOML
// table has one if it has a header, and no other table stands between its parts.
func (t *tree) extent(path Path) (span, bool) {
	switch n := t.root.at(path); {
	case n != nil && n.form == inline:
		return n.span, true
	case n == nil || n.form != headed || len(path) == 0:
		return span{}, false
	}
	belongs := func(s statement) bool { return s.path.hasPrefix(path) }
	run := t.statements[slices.IndexFunc(t.statements, belongs):]
	if end := slices.IndexFunc(run, func(s statement) bool { return !belongs(s) }); end >= 0 {
		if slices.ContainsFunc(run[end:], belongs) {
			return span{}, false
		}
		run = run[:end]
	}
	return span{run[0].start, run[len(run)-1].end}, true
}
