package shell

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// act follows what a parsed command does: to files, to the network, to the
// shell's own state, and by running other commands.
func (inv *invocation) act() {
	w := inv.w
	for _, u := range inv.uses {
		if u.role == roleDir {
			inv.dir = w.enter(inv.dir, u.word)
		}
	}
	if !inv.mode(roleInert) && !inv.onlyPrintsPartitions() {
		inv.touch()
		inv.sideLosses()
	}
	inv.GitElsewhere = inv.Name == "git" && inv.isGitElsewhere()
	inv.gitLosses()
	inv.gitRemotes()
	inv.gitSubtreePush()
	inv.followContainer()
	inv.readSQL()
	inv.noteShown()
	outputKnown := inv.builtin() || !inv.mode(roleInert) && inv.launch()
	if !outputKnown && w.out != nil {
		w.out.opaque = true
	}
	if w.out != nil {
		w.credit(w.out, inv.Name)
		w.credit(w.out, inv.PipedFrom...)
	}
}

// noteShown notes whose output the command puts before the agent's eyes.
func (inv *invocation) noteShown() {
	w := inv.w
	show := func(names []string) {
		for _, name := range names {
			if w.spend(len(w.shown)) && !slices.Contains(w.shown, name) {
				w.shown = append(w.shown, name)
			}
		}
	}
	onTerminal := w.out == nil && !inv.spec.wraps()
	masks := inv.spec.name == "sed" || inv.spec.name == "cut" || inv.Name == "wc"
	if onTerminal && inv.PipedFrom != nil && !masks && !slices.Contains(inv.Args, "login") {
		show(inv.PipedFrom)
	}
	echoes := inv.spec.name == "echo" || inv.spec.name == "printf"
	if onTerminal && echoes || inv.mode(roleVerbose) {
		for _, v := range inv.argv {
			show(v.origin.producers())
		}
	}
}

// addFile records a file, and returns it for its flags to be set.
func (inv *invocation) addFile(v word, action Action) *File {
	f, ok := inv.w.file(inv.dir, v, action)
	if !ok {
		return &File{}
	}
	inv.Files = append(grown(inv.Files), f)
	return &inv.Files[len(inv.Files)-1]
}

// addOutput records a file that gets the command's output.
func (inv *invocation) addOutput(v word) {
	f := inv.addFile(v, Write)
	if f.Path == "" {
		return
	}
	content := inv.w.create(*f)
	inv.w.credit(content, inv.Name)
	inv.w.credit(content, inv.PipedFrom...)
	if inv.spec.name == "tee" {
		inv.w.pour(content, inv.w.in)
	}
}

// touch records the files and URLs among the command's words.
func (inv *invocation) touch() {
	for _, u := range inv.uses {
		switch v := u.word; u.role {
		case roleRead:
			inv.addFile(v, Read)
			if inv.mode(roleEdit) {
				inv.addFile(v, Write)
				inv.addLoss(Overwritten, v).InPlace = true
			}
		case roleSQLFile:
			inv.addFile(v, Read)
		case roleSource, roleProgram:
			if !inv.mode(roleInline) && !inv.mode(roleStdin) {
				inv.addFile(v, Read)
			}
		case roleWrite:
			inv.addOutput(v)
			isMode := inv.mode(roleRecurse) && v.text == inv.Args[0] && !inv.hasAnyFlag("m", "reference")
			isFound := inv.spec.name == "chmod" && inv.w.searches[v.text] != nil
			if inv.mode(roleRecurse) && !isMode || isFound {
				inv.addLoss(Permissions, v).Tree = true
			}
		case roleReplace:
			inv.addOutput(v)
			if !inv.mode(roleKeep) {
				inv.addLoss(Overwritten, v)
			}
		case roleDelete:
			inv.addFile(v, Delete).Tree = true
			inv.addDeleted(v)
		case roleList:
			inv.addFile(v, Read).Listing = true
		case roleFill:
			inv.addFile(v, Write).Listing = true
		case roleCopy, roleMove:
			if isRemotePath(v.text) {
				break
			}
			inv.addFile(v, Read)
			if u.role == roleMove {
				inv.addFile(v, Delete).Tree = true
				inv.addLoss(Moved, v)
			}
		case roleInto:
			inv.copyInto(v)
		case roleArchive:
			action := Read
			if inv.hasAnyFlag("c", "r", "u", "create", "append", "update") {
				action = Write
			}
			// It is opened before the program changes folder.
			if f, ok := inv.w.file(inv.w.dir(), v, action); ok {
				inv.Files = append(inv.Files, f)
			}
			if inv.hasAnyFlag("c", "create") && v.text != "-" {
				inv.addLoss(Overwritten, inv.w.pathFrom(inv.w.dir(), v))
			}
		case roleUpload:
			inv.upload(v)
		case roleRev:
			inv.addFile(v.cut(strings.IndexByte(v.text, ':')+1), Read)
		case roleURL:
			inv.fetch(v)
		}
	}
	if inv.spec.name == "patch" && len(inv.operands) == 0 && inv.hasAnyFlag("R", "reverse") && !inv.hasAnyFlag("dry-run") {
		inv.addLoss(Overwritten, unknown("${patched}")).InPlace = true
	}
	if inv.extracts() {
		inv.addFile(word{text: "."}, Write).Listing = true
	}
}

func (inv *invocation) hasAnyFlag(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return inv.w.spend(len(inv.flags)) && inv.HasFlag(name, false) })
}

// isRemotePath spots host:path and s3://bucket.
func isRemotePath(s string) bool {
	colon := strings.IndexByte(s, ':')
	return colon > 1 && !strings.ContainsAny(s[:colon], `/\$`)
}

// copyInto records the destination, which may be the new name or its folder.
func (inv *invocation) copyInto(dest word) {
	if isRemotePath(dest.text) {
		return
	}
	inv.addFile(dest, Write)
	var sources []word
	for _, u := range inv.uses {
		if inv.w.spend(1) && (u.role == roleCopy || u.role == roleMove) {
			sources = append(sources, u.word)
		}
	}
	for _, source := range sources {
		if len(sources) == 1 && !strings.HasSuffix(dest.text, "/") {
			inv.addCopy(source, dest)
		}
		name := inv.nameOfCopy(source)
		if name.text == "" || name.text == ".." || !inv.w.spend(len(dest.text)) {
			continue
		}
		target := inv.w.join(dest, name)
		inv.addFile(target, Write).Tree = name.glob == ""
		inv.addCopy(source, target).Tree = true
		if inv.mode(roleMirror) {
			loss := inv.addLoss(Deleted, target)
			loss.Tree, loss.Partial = true, true
		}
	}
}

// nameOfCopy returns the name that a source gets in the folder that it is copied to.
func (inv *invocation) nameOfCopy(source word) word {
	if inv.spec.slashed && strings.HasSuffix(source.text, "/") {
		return word{text: "."}
	}
	if source.glob != "" {
		glob := strings.TrimRight(source.glob, "/")
		return wildWord(glob[strings.LastIndexAny(glob, `/\`)+1:])
	}
	text := strings.TrimRight(source.text, "/")
	return word{text: text[strings.LastIndexAny(text, `/\:`)+1:], unknown: source.unknown}
}

func (inv *invocation) upload(v word) {
	at := strings.IndexAny(v.text, "@<")
	// JSON, and the address in email=me@example.com, are data.
	if at < 0 || strings.ContainsAny(v.text[:at], " {:&") || strings.Contains(strings.TrimSuffix(v.text[:at], "="), "=") {
		return
	}
	v = v.cut(at + 1)
	v.text, _, _ = strings.Cut(v.text, ";")
	inv.addFile(v, Read)
}

func (inv *invocation) fetch(v word) {
	if inv.spec.name == "http" && !strings.Contains(v.text, "://") {
		inv.upload(v) // HTTPie's operands are a method, a URL and data.
	}
	u, err := url.Parse(v.text)
	if err == nil && u.Scheme == "file" {
		inv.addFile(word{text: u.Path + u.Opaque, unknown: v.unknown}, Read)
		return
	}
	if v.text == "" || !inv.w.spend(fileCost) {
		return
	}
	inv.URLs = append(inv.URLs, v.text)
	known, _, hasVariable := strings.Cut(v.text, "$")
	endsInAddress := strings.Count(known, "/") <= 2 && isNumber(known[max(len(known)-1, 0):])
	if v.unknown && hasVariable && endsInAddress {
		inv.URLs = append(inv.URLs, known) // What follows an address is its path.
	}
	curlSaves := inv.Name == "curl" && inv.hasAnyFlag("O", "remote-name")
	wgetSaves := inv.Name == "wget" && !inv.hasAnyFlag("O", "output-document", "spider")
	namesFile := err == nil && strings.Trim(u.Path, "/") != ""
	if (curlSaves || wgetSaves) && namesFile && inv.w.spend(len(inv.uses)) {
		name := word{text: path.Base(u.Path), unknown: v.unknown}
		if folder, named := inv.filledFolder(); named {
			name = inv.w.join(folder, name)
		}
		inv.addOutput(name)
		if curlSaves && !inv.hasAnyFlag("no-clobber") { // wget picks another name.
			inv.addLoss(Overwritten, name)
		}
	}
}

// filledFolder returns the folder that the command puts files in, which is "." unless a word has that role.
func (inv *invocation) filledFolder() (folder word, named bool) {
	if i := slices.IndexFunc(inv.uses, func(u use) bool { return u.role == roleFill }); i >= 0 {
		return inv.uses[i].word, true
	}
	return word{text: "."}, false
}
