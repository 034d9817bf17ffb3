package settingsedit

import (
	"slices"
)

// This file splices TOML's statements. Values between brackets are left to inline.go.

func (tomlFormat) insert(t *tree, path Path, it item) ([]splice, error) {
	parent := t.root.at(path)
	if err := t.checkTOMLEdit(path, it.value); err != nil {
		return nil, err
	}
	if parent.form == inline {
		return t.insertInline(path, it), nil
	}
	w := tomlWriter{t.styleAt(path)}
	switch {
	case parent.form == tableArray && it.value.kind != Object:
		return nil, t.errorAt(parent.start, ErrType, "%s is an array of tables, so it cannot hold %s", path, it.value.kind)
	case parent.form == tableArray:
		return t.addTables(path, w.table(path, it.value, true)), nil
	case parent.form != dotted && wantsHeader(it.value) && !prefersInline(parent, it):
		return t.addTables(path, w.tables(path.Child(it.key), it.value)), nil
	case parent.form == implied:
		return t.addTables(path, w.section(path, false, []item{it})), nil
	}

	// A plain key follows the last one of its table, or else the header.
	for _, s := range slices.Backward(t.statements) {
		if s.path.hasPrefix(path) && s.table <= len(path) {
			indent := t.indent(s.start)
			if s.isHeader {
				_, indent = w.indents(path)
			}
			line := w.keyValue(path[s.table:].Child(it.key), it.value, modelFor(parent, it), indent)
			return []splice{t.linesAfter(t.lineEnd(s.end), []string{line})}, nil
		}
	}
	return []splice{t.linesAfter(t.endOfPreamble(), []string{w.keyValue(Path{it.key}, it.value, nil, "")})}, nil
}

// prefersInline reports whether the item's neighbours are inline where they could have headers.
func prefersInline(parent *node, it item) bool {
	model := modelFor(parent, it)
	return model != nil && wantsHeader(model) && !slices.ContainsFunc(parent.items, func(it item) bool { return it.value.form != inline })
}

// checkTOMLEdit refuses to change the items of the container at path, or to write v, where that cannot be done.
func (t *tree) checkTOMLEdit(path Path, v *node) error {
	for i := len(path); i > 0; i-- {
		if n := t.root.at(path[:i]); n.form == inline && n.hasDotted {
			return t.errorAt(n.start, ErrLayout, "%s is an inline table with dotted keys; write it as a [table]", path[:i])
		} else if n.form != dotted {
			break
		}
	}
	return t.checkTOMLValue(v)
}

// addTables puts lines that start with a header after all that belongs to path.
func (t *tree) addTables(path Path, lines []string) []splice {
	at := t.begin()
	if end := trimBlank(t.src, len(t.src)); end > at {
		at = t.lineEnd(end)
	} else if lines[0] == "" {
		lines = lines[1:]
	}
	for _, s := range slices.Backward(t.statements) {
		if len(path) > 0 && s.path.hasPrefix(path) {
			at = t.afterOwnComments(t.lineEnd(s.end))
			break
		}
	}
	return []splice{t.linesAfter(at, lines)}
}

// afterOwnComments moves from the end of a table's last line past the comment
// lines right below it, unless they lead straight into the next header.
func (t *tree) afterOwnComments(end int) int {
	last := end
	for at := t.nextLine(end); !blank(t.src[at:t.lineEnd(at)]); at = t.nextLine(at) {
		if last = t.lineEnd(at); !blank(t.code[at:last]) {
			return end
		}
	}
	return last
}

// endOfPreamble returns where a first top-level key goes: after the file's
// opening comments, but before those that introduce the first table.
func (t *tree) endOfPreamble() int {
	end, lastComment := t.begin(), t.begin()
	for at := t.begin(); at < len(t.src); at = t.nextLine(at) {
		switch lineEnd := t.lineEnd(at); {
		case !blank(t.code[at:lineEnd]):
			return end
		case blank(t.src[at:lineEnd]):
			end = lastComment
		default:
			lastComment = lineEnd
		}
	}
	return lastComment
}

func (f tomlFormat) replace(t *tree, path Path, v *node) ([]splice, error) {
	if err := t.checkTOMLValue(v); err != nil {
		return nil, err
	}
	old := t.root.at(path)
	switch {
	case old.form == inline:
		return t.replaceInline(path, v), nil
	case old.form == headed && v.kind == Object:
		return t.cutStatements(func(s statement) bool { return len(s.path) > len(path) && s.path.hasPrefix(path) }), nil
	case len(path) == 0 || t.root.at(path.parent()).kind == Array:
		return nil, t.errorAt(old.start, ErrType, "%s is a table, and cannot become %s", path, v.kind)
	}

	// The new value may belong elsewhere in the file, so this takes two steps.
	splices, err := f.remove(t, path)
	if err != nil {
		return nil, err
	}
	rest, err := f.parse(text{t.name, t.spliced(splices...)})
	if err != nil {
		return nil, err
	}
	e := &editor{tree: rest}
	if err := e.create(path, v); err != nil {
		return nil, err
	}
	return []splice{{span{0, len(t.src)}, string(e.src)}}, nil
}

func (tomlFormat) remove(t *tree, path Path) ([]splice, error) {
	if err := t.checkTOMLEdit(path.parent(), &node{}); err != nil {
		return nil, err
	}
	parent := t.root.at(path.parent())
	if parent.form == inline {
		return t.removeInline(path), nil
	}
	// A header that comes after its own sub-tables is there only for its keys.
	keysLeft := slices.ContainsFunc(t.statements, func(s statement) bool {
		return !s.isHeader && s.table == len(path)-1 && s.path.hasPrefix(path.parent()) && !s.path.hasPrefix(path)
	})
	lateHeader := !keysLeft && t.root.at(path).form == inline && parent.items[0].start < parent.start
	return t.cutStatements(func(s statement) bool {
		return s.path.hasPrefix(path) || lateHeader && slices.Equal(s.path, path.parent())
	}), nil
}

// cutStatements removes each run of statements that go, with the comments inside it.
func (t *tree) cutStatements(goes func(statement) bool) []splice {
	var splices []splice
	for i := 0; i < len(t.statements); i++ {
		first := t.statements[i]
		if !goes(first) {
			continue
		}
		for i+1 < len(t.statements) && goes(t.statements[i+1]) {
			i++
		}
		run := span{first.start, t.statements[i].end}
		above := trimBlank(t.src, run.start)
		switch below := skipBlank(t.src, t.lineEnd(run.end)); {
		case !first.isHeader && t.hasComment(run.end, t.lineEnd(run.end)):
			splices = append(splices, cut(run.start, t.spaceAfter(run.end)))
		case first.isHeader && above > t.begin():
			splices = append(splices, cut(t.lineEnd(above), t.lineEnd(run.end)))
		case first.isHeader && below < len(t.src):
			splices = append(splices, cut(t.begin(), t.lineStart(below)))
		case first.isHeader:
			// A blank line above the file's only table set it apart from something that has gone.
			splices = append(splices, cut(t.begin(), t.nextLine(run.end)))
		default:
			splices = append(splices, t.cutLines(run))
		}
	}
	return splices
}
