package kit

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/patch"
)

// Change gives a file's new contents from its old ones.
type Change = func(old []byte) ([]byte, error)

// Writes is a tool that changes the file under one of keys.
func Writes(change func(agents.Fields) Change, keys ...string) Tool {
	tool := File(engine.ActionWrite, keys...)
	tool.Edits = func(u Use) []agents.Edit { return []agents.Edit{{Path: u.Path(keys...), Apply: change(u.Input)}} }
	return tool
}

// Content is the change that overwrites a file with the text under one of keys.
func Content(keys ...string) func(agents.Fields) Change {
	return func(in agents.Fields) Change {
		text := in.String(keys...)
		return func([]byte) ([]byte, error) { return []byte(text), nil }
	}
}

// Replacement is the change that swaps one text for another, under the names
// that agents give them. An "edits" list holds several, made in turn.
func Replacement(in agents.Fields) Change {
	edits := in.Objects("edits")
	if len(edits) == 0 {
		edits = []agents.Fields{in}
	}
	type swap struct {
		old, new string
		all      bool
	}
	swaps := make([]swap, len(edits))
	for i, e := range edits {
		all := e.Bool("replace_all", "allow_multiple", "change_all", "replaceAll") || e.Int("expected_replacements") > 1
		swaps[i] = swap{e.String("old_string", "old_str", "oldString"), e.String("new_string", "new_str", "newString"), all}
	}
	return func(old []byte) ([]byte, error) {
		text := string(old)
		for _, s := range swaps {
			var ok bool
			if text, ok = replace(text, s.old, s.new, s.all); !ok {
				return nil, agents.ErrNoMatch
			}
		}
		return []byte(text), nil
	}
}

func replace(text, old, with string, all bool) (string, bool) {
	if old == "" {
		return with + text, true
	}
	if !strings.Contains(text, old) && strings.Contains(text, "\r\n") {
		crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
		old, with = crlf.Replace(old), crlf.Replace(with)
	}
	switch {
	case !strings.Contains(text, old):
		return replaceLines(text, old, with)
	case all:
		return strings.ReplaceAll(text, old, with), true
	}
	return strings.Replace(text, old, with, 1), true
}

// replaceLines is the agents' second try: it matches whole lines whatever
// their indentation, and indents the new ones as the file does.
func replaceLines(text, old, with string) (string, bool) {
	split := func(s string) []string { return strings.Split(strings.TrimSuffix(s, "\n"), "\n") }
	indent := func(s string) string { return s[:len(s)-len(strings.TrimLeft(s, " \t"))] }
	same := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	lines, want, added := strings.Split(text, "\n"), split(old), split(with)
	for at := 0; at+len(want) <= len(lines); at++ {
		if slices.EqualFunc(lines[at:at+len(want)], want, same) {
			given := indent(added[0])
			for i, line := range added {
				added[i] = indent(lines[at]) + strings.TrimPrefix(line, given)
			}
			return strings.Join(slices.Replace(lines, at, at+len(want), added...), "\n"), true
		}
	}
	return "", false
}

// Patch is the apply_patch tool, whose text is the whole input or lies under one of keys.
func Patch(keys ...string) Tool {
	text := func(u Use) string {
		if u.Text == "" || u.Input.Has(keys...) {
			return u.Input.Required(keys...)
		}
		return u.Text
	}
	return Tool{
		Edits: func(u Use) []agents.Edit {
			files, err := patch.Parse(text(u))
			u.Input.Fail(err)
			return PatchEdits(u.Cwd, files)
		},
		Checks: func(u Use) []engine.Request {
			files, err := patch.Parse(text(u))
			// Only Codex's parser is known. With another, a fault must not cost the call its verdict.
			if err != nil {
				if files = patch.Headers(text(u)); files == nil {
					u.Input.Fail(err)
				}
			}
			return editChecks(PatchEdits(u.Cwd, files))
		},
	}
}

// PatchEdits returns the changes of a patch that is applied in dir.
func PatchEdits(dir string, files []patch.File) []agents.Edit {
	var edits []agents.Edit
	for _, file := range files {
		edit := agents.Edit{Path: Literal(dir, file.Path), Apply: func(old []byte) ([]byte, error) {
			if text, err := file.Apply(old); err == nil {
				return text, nil
			}
			return nil, agents.ErrNoMatch
		}}
		if file.Op == patch.Delete {
			edit.Delete, edit.Apply = true, nil
		} else if to := Literal(dir, file.MoveTo); file.MoveTo != "" && to != edit.Path {
			edit.From, edit.Path = edit.Path, to
		}
		edits = append(edits, edit)
	}
	return edits
}

// editChecks returns one check for each file that edits write or remove.
func editChecks(edits []agents.Edit) []engine.Request {
	var checks []engine.Request
	seen := map[[2]string]bool{}
	add := func(action, path string) {
		if key := [2]string{action, path}; path != "" && !seen[key] {
			seen[key] = true
			checks = append(checks, Files(action, path)...)
		}
	}
	for _, edit := range edits {
		add(engine.ActionDelete, edit.From)
		if edit.Delete {
			add(engine.ActionDelete, edit.Path)
		} else {
			add(engine.ActionWrite, edit.Path)
		}
	}
	return checks
}
