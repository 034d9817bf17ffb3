package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// gitLosses records what a git command takes that git could not give back. That
// depends on flags and operands together, which the table cannot say.
func (inv *invocation) gitLosses() {
	if inv.Name != "git" || inv.w.remote || inv.spec == unknownProgram || inv.Leading == 0 {
		return
	}
	if inv.hasAnyFlag("h", "help", "dry-run") {
		return
	}
	forced := inv.hasGitFlag("f", "force")
	switch inv.Args[inv.Leading-1] {
	case "restore":
		inv.gitRestore()
	case "checkout":
		inv.gitCheckout(forced)
	case "switch":
		inv.resetBranches(inv.flagValues("C", "force-create"))
		if forced || inv.hasGitFlag("discard-changes") {
			inv.discard(inv.operandOr(0, "HEAD"), nil)
		}
	case "reset", "read-tree":
		if inv.hasGitFlag("hard") || inv.hasAnyFlag("reset") && inv.hasAnyFlag("u") {
			inv.discard(inv.operandOr(0, "HEAD"), nil)
		} else if inv.hasAnyFlag("merge") {
			inv.discard(inv.operandOr(0, "HEAD"), nil).Everything = false
		}
	case "merge", "rebase", "cherry-pick", "revert", "am":
		if inv.hasAnyFlag("abort") && slices.Contains([]string{"rebase", "am"}, inv.Args[inv.Leading-1]) {
			inv.discard("ORIG_HEAD", nil).Everything = false
		} else if inv.hasAnyFlag("abort", "skip") {
			inv.discard("HEAD", nil).Everything = false
		}
	case "apply":
		// git diff | git apply -R discards changes. Which ones, only the patch says.
		if inv.hasGitFlag("R", "reverse") && !inv.hasAnyFlag("cached", "check", "stat", "numstat", "summary") {
			inv.discard("", nil).Everything = false
		}
	case "checkout-index":
		if forced {
			inv.discard("", inv.operands)
		}
	case "rm":
		if forced && !inv.mode(roleInert) {
			inv.discard("HEAD", inv.operands).Removes = true
		}
	case "clean":
		inv.gitClean()
	case "submodule":
		if forced && inv.spec.name == "git submodule deinit" {
			loss := inv.discard("HEAD", inv.operands)
			loss.Submodules, loss.Everything = true, true
			// The table's line is for update too, which takes the changes of only some submodules.
			loss.Removes = slices.Contains(inv.Args, "deinit")
			last := &inv.Losses[len(inv.Losses)-1]
			last.Unknown = last.Unknown || !loss.Removes
		}
	default:
		inv.gitRefLosses(forced)
	}
}

// gitRefLosses follows the commands that take stashes, branches, tags and worktrees.
func (inv *invocation) gitRefLosses(forced bool) {
	subcommand := inv.Args[inv.Leading-1]
	switch action := subcommand + " " + inv.operandOr(0, ""); {
	case action == "stash drop":
		inv.addGitLoss(StashLost, inv.operands).Refs = []string{inv.operandOr(1, "stash@{0}")}
	case action == "stash clear":
		inv.addGitLoss(StashLost, nil).Everything = true
	case action == "worktree remove" && len(inv.operands) > 1:
		loss := inv.addLoss(WorktreeCut, inv.operands[1])
		loss.Tree, loss.Git = true, &GitLoss{Everything: forced, Ignored: !forced}
	case subcommand == "branch" && !inv.hasAnyFlag("r", "remotes"):
		inv.gitBranch(forced)
	case subcommand == "update-ref" && inv.hasAnyFlag("d"):
		inv.resetBranches([]string{inv.operandOr(0, "")})
	case subcommand == "tag" && forced && len(inv.operands) > 0:
		inv.resetBranches([]string{"refs/tags/" + inv.operands[0].text})
	case subcommand == "tag" && inv.hasAnyFlag("d", "delete"):
		var tags []string
		for _, v := range inv.operands {
			tags = append(tags, "refs/tags/"+v.text)
		}
		inv.resetBranches(tags)
	}
}

// hasGitFlag is hasAnyFlag for flags that git also takes by their beginning.
func (inv *invocation) hasGitFlag(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return inv.HasFlag(name, true) })
}

func (inv *invocation) operandOr(i int, otherwise string) string {
	if i < len(inv.operands) {
		return inv.operands[i].text
	}
	return otherwise
}

func (inv *invocation) isGitElsewhere() bool {
	// Scripts also keep git's own answer in a variable of this name, which changes nothing.
	redirects := func(v value) bool { return len(v) > 0 && !strings.Contains(v[0].text, "$(git rev-parse ") }
	return inv.hasAnyFlag("git-dir", "work-tree") ||
		slices.ContainsFunc(inv.w.vars["GIT_DIR"], redirects) || slices.ContainsFunc(inv.w.vars["GIT_WORK_TREE"], redirects)
}

// addGitLoss records a loss that depends on these words.
func (inv *invocation) addGitLoss(kind LossKind, words []word) *GitLoss {
	unknown := slices.ContainsFunc(words, func(v word) bool { return v.unknown }) || inv.hasAnyFlag("pathspec-from-file")
	git := &GitLoss{Submodules: inv.w.inSubmodules || inv.hasAnyFlag("recurse-submodules")}
	inv.Losses = append(inv.Losses, Loss{Kind: kind, Dir: inv.dir.text, Git: git, Unknown: unknown || inv.GitElsewhere || inv.dir.unknown})
	return git
}

// discard records that content from source takes the place of the changes in pathspecs.
func (inv *invocation) discard(source string, pathspecs []word) *GitLoss {
	loss := inv.addGitLoss(Discarded, pathspecs)
	loss.Source, loss.Pathspecs = source, texts(pathspecs)
	loss.Everything = takesEverything(loss.Pathspecs)
	if inv.hasAnyFlag("p", "patch", "pathspec-from-file") {
		loss.Everything = false
	}
	return loss
}

// takesEverything reports whether pathspecs leave a command the whole folder, but
// for what they exclude.
func takesEverything(pathspecs []string) bool {
	includes := func(pathspec string) bool {
		return !strings.HasPrefix(pathspec, ":!") && !strings.HasPrefix(pathspec, ":^") && !strings.HasPrefix(pathspec, ":(exclude")
	}
	return !slices.ContainsFunc(pathspecs, includes) || slices.ContainsFunc(pathspecs, isSweeping)
}

// isSweeping reports whether a pathspec takes in the whole folder, or more.
func isSweeping(pathspec string) bool {
	for _, magic := range [...]string{":/", ":(top)", ":(glob)"} {
		pathspec = strings.TrimPrefix(pathspec, magic)
	}
	return !isAbs(pathspec) && strings.Trim(path.Clean(pathspec), "./*") == ""
}

func (inv *invocation) gitRestore() {
	staged := inv.hasGitFlag("S", "staged")
	if staged && !inv.hasGitFlag("W", "worktree") {
		return
	}
	if len(inv.operands) == 0 && !inv.hasAnyFlag("p", "patch", "pathspec-from-file") {
		return
	}
	source := ""
	if staged {
		source = "HEAD"
	}
	inv.discard(cmp.Or(append(inv.flagValues("s", "source"), source)...), inv.operands)
}

func (inv *invocation) gitCheckout(forced bool) {
	operands := inv.operands
	inv.resetBranches(inv.flagValues("B"))
	switches := inv.hasAnyFlag("b", "B", "orphan", "detach", "t", "track")
	switch revisions := inv.beforeDashes - 1; {
	case revisions == 0 && len(operands) > 0:
		inv.discard("", operands)
	case revisions > 0 && len(operands) > revisions:
		inv.discard(operands[0].text, operands[revisions:])
	case len(operands) > 1 && !switches:
		// The first is a revision or a path; whoever saves the files finds out which.
		inv.discard(operands[0].text, operands)
	case forced:
		inv.discard(inv.operandOr(0, "HEAD"), nil)
	case inv.hasAnyFlag("p", "patch", "pathspec-from-file"):
		inv.discard("", nil)
	case len(operands) == 1 && !switches && revisions < 0 && operands[0].text != "-":
		loss := inv.discard("", operands)
		loss.IfFile = !loss.Everything && !looksLikeFile(operands[0])
	}
}

// looksLikeFile reports whether a word is spelt as no branch usually is.
func looksLikeFile(v word) bool {
	if v.unknown {
		return false
	}
	extension := strings.TrimPrefix(path.Ext(v.text), ".")
	hasExtension := extension != "" && extension != "x" && isLetter(extension[0]) && !strings.ContainsAny(extension, "-_")
	return hasExtension || strings.HasPrefix(v.text, ".") || strings.HasSuffix(v.text, "/") || isAbs(v.text) || strings.ContainsAny(v.text, "*?")
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func (inv *invocation) gitClean() {
	if inv.hasAnyFlag("n") {
		return
	}
	loss := inv.addGitLoss(Cleaned, inv.operands)
	loss.Pathspecs, loss.Ignored = texts(inv.operands), inv.hasAnyFlag("x", "X")
	loss.Everything = takesEverything(loss.Pathspecs)
	for _, f := range inv.flags {
		if !f.cluster && f.name == "force" {
			loss.Flags = append(loss.Flags, "-f")
		}
		for _, letter := range f.name {
			if f.cluster && strings.ContainsRune("dxXf", letter) {
				loss.Flags = append(loss.Flags, "-"+string(letter))
			}
		}
	}
	for _, pattern := range inv.flagValues("e", "exclude") {
		loss.Flags = append(loss.Flags, "--exclude="+pattern)
	}
}

func (inv *invocation) gitBranch(forced bool) {
	names := texts(inv.operands)
	if len(names) == 0 {
		return
	}
	// Of the letters, only those after the subcommand count: git's own -C names a folder.
	copies := slices.Contains(inv.Words[slices.Index(inv.Words, "branch"):], "-C")
	renames := inv.hasAnyFlag("M") || copies || forced && inv.hasAnyFlag("m", "move", "copy")
	switch {
	case inv.hasAnyFlag("D"), forced && inv.hasAnyFlag("d", "delete"), renames:
		inv.resetBranches(names)
	case forced:
		inv.resetBranches(names[:1])
	}
}

// resetBranches records that refs are deleted, or pointed somewhere else.
func (inv *invocation) resetBranches(refs []string) {
	// The value of git's own -C is a folder, and no ref.
	refs = slices.DeleteFunc(refs, func(ref string) bool {
		return slices.ContainsFunc(inv.uses, func(u use) bool { return u.role == roleDir && u.text == ref })
	})
	if len(refs) > 0 {
		inv.addGitLoss(BranchLost, inv.argv).Refs = refs
	}
}
