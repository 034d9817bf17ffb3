package shell

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/patch"
)

// xargs runs its command with words from stdin.
func (inv *invocation) xargs(argv []word) {
	w, in := inv.w, inv.w.in
	mark := ""
	for i, arg := range inv.Words[:len(inv.Words)-len(inv.rest)] {
		switch name, attached, _ := strings.Cut(arg, "="); {
		case arg == "-i" || arg == "--replace":
			mark = "{}"
		case name == "--replace":
			mark = attached
		case strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.ContainsAny(arg, "IJi"):
			mark = arg[strings.IndexAny(arg, "IJi")+1:]
			if mark == "" && i+1 < len(inv.Words) {
				mark = inv.Words[i+1]
			}
		}
	}
	items := []word{{text: "${item}", unknown: true, origin: in}}
	if in.exact() && w.spend(len(in.text)) {
		items = nil
		separators := "\n\x00"
		if mark == "" {
			separators += " \t"
		}
		for text := range strings.FieldsFuncSeq(string(in.text), func(r rune) bool { return strings.ContainsRune(separators, r) }) {
			items = append(items, in.item(strings.Trim(text, `"'`)))
		}
	}
	w.in = &stream{from: in.producers()}
	if mark == "" || len(items) == 0 {
		w.run(slices.Concat(argv, items), false)
	} else {
		w.runFor(argv, mark, items)
	}
	w.in = in
}

// runFor runs a command once for each item, with the item in place of mark.
func (w *walker) runFor(argv []word, mark string, items []word) {
	for _, item := range items {
		filled := slices.Clone(argv)
		for i, v := range filled {
			if !w.spend(len(v.text) + strings.Count(v.text, mark)*len(item.text)) {
				return
			}
			if strings.Contains(v.text, mark) {
				filled[i] = word{text: strings.ReplaceAll(v.text, mark, item.text), unknown: v.unknown || item.unknown, origin: item.origin}
				filled[i].doubts = (v.doubts | item.doubts) &^ inTemp
				if item.glob != "" {
					filled[i].glob = strings.ReplaceAll(v.pattern(), mark, item.glob)
				}
			}
		}
		w.run(filled, false)
	}
}

// listNames follows ls where it prints its operands, and not what is in them.
func (inv *invocation) listNames() bool {
	isFolder := func(u use) bool { return u.role == roleList && u.glob == "" }
	if inv.w.out == nil || inv.spec.name != "get-item" && slices.ContainsFunc(inv.uses, isFolder) {
		return false
	}
	for _, u := range inv.uses {
		if u.role == roleList {
			u.unknown = true
			inv.println(u.word)
		}
	}
	inv.w.out.names = true
	return true
}

// filterNames follows a filter in a list of files: any of them may get through.
func (inv *invocation) filterNames() bool {
	in := inv.w.in
	if in == nil || !in.names || inv.hasUse(roleRead) || inv.hasAnyFlag("c", "o", "count", "only-matching") {
		return false
	}
	inv.w.pour(inv.w.out, in)
	return true
}

// applyPatch makes a file check of each file in the patch.
func (inv *invocation) applyPatch() {
	text, known := "", inv.w.in != nil && !inv.w.in.opaque
	if len(inv.argv) > 1 {
		text, known = inv.argv[1].text, true
	} else if known {
		text = string(inv.w.in.text)
	}
	files, err := patch.Parse(text)
	if !known || err != nil {
		inv.w.unreadable(inv.Words[0], "the patch cannot be read")
	}
	for _, f := range files {
		action := Write
		if f.Op == patch.Delete || f.MoveTo != "" {
			action = Delete
		}
		name := word{text: f.Path, unknown: strings.Contains(f.Path, "$")}
		newName := word{text: f.MoveTo, unknown: strings.Contains(f.MoveTo, "$")}
		inv.addFile(name, action).Direct = true
		inv.addFile(newName, Write).Direct = true
		if action == Delete {
			inv.addLoss(Deleted, name)
		} else {
			inv.addLoss(Overwritten, name).Routine = true
		}
		inv.addLoss(Overwritten, newName).Routine = true
	}
}

// onlyPrintsPartitions spots "parted DISK print", with any unit and kind of listing.
func (inv *invocation) onlyPrintsPartitions() bool {
	if inv.spec.name != "parted" || len(inv.Args) < 2 {
		return false
	}
	script := strings.Fields(strings.Join(inv.Args[1:], " "))
	for i, name := range script {
		isUnit := i > 0 && (script[i-1] == "unit" || script[i-1] == "u")
		if !isUnit && !slices.Contains([]string{"print", "p", "unit", "u", "free", "all", "list", "devices"}, name) {
			return false
		}
	}
	return true
}

// behindRTK returns the command that rtk runs. Most of its subcommands are the
// program's own name; a few take a whole command, and its read is cat.
func behindRTK(argv []word) []word {
	if len(argv) == 0 {
		return nil
	}
	switch argv[0].text {
	case "proxy", "err", "test", "summary":
		if len(argv) == 2 {
			return []word{{text: "sh"}, {text: "-c"}, argv[1]}
		}
		return argv[1:]
	case "read", "smart", "json", "log":
		return append([]word{{text: "cat"}}, argv[1:]...)
	}
	return argv
}
