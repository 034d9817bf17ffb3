package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// LossKind is a way in which a command destroys something.
type LossKind string

// The kinds of loss. Those from Discarded on are git's.
const (
	Deleted     LossKind = "delete"
	Overwritten LossKind = "overwrite"
	Moved       LossKind = "move"
	Permissions LossKind = "permissions" // the modes or owners of a whole tree
	Discarded   LossKind = "discard"
	Cleaned     LossKind = "clean"
	StashLost   LossKind = "stash"
	BranchLost  LossKind = "branch"
	WorktreeCut LossKind = "worktree"
)

// Loss is something that a command destroys, if it exists.
type Loss struct {
	Kind LossKind
	Dir  string // the folder that the command works in
	Path string // as in [File]; the folder that is searched, for a search
	// Written is the [File.Path] of the same file.
	Written string
	From    string // the source of a copy or a move, as a glob if Path is one

	Names []string // a search only takes what has one of these names
	Git   *GitLoss // for git's kinds

	Glob    bool // Path has wildcards
	Tree    bool // it reaches into Path, if that is a folder
	Search  bool // it takes what a search finds at any depth beneath Path
	Partial bool // only some of the tree goes
	Routine bool // it is an agent's ordinary way to edit a file
	InPlace bool // the file is edited, as by sed -i
	Link    bool // Path becomes a link to From

	Unknown bool // the target is only known at run time
	Fresh   bool // the target is, or lies in, what mktemp has just made
	InTemp  bool // Path starts at /tmp, which stands for $TMPDIR
	// Unentered is the folder that Path starts at, if a cd to it may have failed
	// without stopping the script.
	Unentered string
}

// GitLoss says what a git command takes.
type GitLoss struct {
	Pathspecs []string // none stands for the whole repository
	Refs      []string
	Source    string   // the revision whose content takes the place of the files'; empty for the index
	Flags     []string // of git clean, spelt one by one

	Everything bool // the command sweeps the repository, or the folder that it runs in
	Removes    bool // files without changes go too, as with git rm
	Ignored    bool // ignored files go too; of a worktree, nothing else is lost
	Submodules bool
	// IfFile says that the one pathspec may just as well name a branch.
	IfFile bool
}

// runTimeNumber matches the spellings of a name's part that is a number or a date.
var runTimeNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$(\$|\{\$\}|RANDOM\b|\{RANDOM\}|BASHPID\b|\(date \+%[sYymdHMS][-_%sYymdHMSN]*\))`)
})

// lossOf describes the loss of what the operand v names from dir.
func (w *walker) lossOf(kind LossKind, dir, v word) Loss {
	full := w.pathFrom(dir, v)
	loss := Loss{
		Kind: kind, Dir: dir.text, Path: cmp.Or(full.glob, full.text), Glob: full.glob != "",
		Unknown: full.unknown || full.has(mayBeCut), InTemp: full.has(inTemp),
	}
	loss.Written = loss.Path
	if full.has(mayNotBeEntered) {
		loss.Unentered = dir.text
	}
	if !loss.Unknown || full.has(mayBeCut) {
		return loss
	}
	if rest, ok := strings.CutPrefix(loss.Path, freshTemp); ok {
		loss.Fresh = !strings.Contains(rest, "..") && !strings.ContainsAny(rest, "$`")
	}
	if strings.HasPrefix(full.text, "/tmp/") && !loss.Fresh && strings.Contains(full.text, "$") {
		numbered := runTimeNumber().ReplaceAllLiteralString(full.pattern(), "[0-9]*")
		if !strings.ContainsAny(numbered, "$`") {
			loss.Path, loss.Glob, loss.Unknown = numbered, true, false
		}
	}
	loss.Unknown = loss.Unknown && !loss.InTemp
	return loss
}

// addLoss records a loss, and returns it for its flags to be set.
func (inv *invocation) addLoss(kind LossKind, v word) *Loss {
	w := inv.w
	harmless := inv.spec.harmless || inv.mode(roleKeep)
	if harmless || w.remote || v.pipe || isPseudoFile(v.text) || !w.spend(wordCost) {
		return &Loss{}
	}
	loss := w.lossOf(kind, inv.dir, v)
	if s := w.searches[v.text]; s != nil && v.unknown && w.spend(len(s.names)) {
		if s == inv.lastSearch {
			return &Loss{} // It is another name of the same search.
		}
		inv.lastSearch = s
		loss = w.lossOf(kind, s.dir, s.root)
		loss.Tree, loss.Search, loss.Partial, loss.Names = true, true, s.narrowed, s.names
	}
	inv.Losses = append(grown(inv.Losses), loss)
	return &inv.Losses[len(inv.Losses)-1]
}

func (inv *invocation) addDeleted(v word) {
	loss := inv.addLoss(Deleted, v)
	// GNU rm takes any beginning of --recursive.
	const full = "recursive"
	abbreviated := slices.ContainsFunc(inv.flags[:min(len(inv.flags), 8)], func(f flag) bool {
		return !f.cluster && f.name != "" && strings.HasPrefix(full, f.name)
	})
	loss.Tree = loss.Tree || inv.spec.recursive || inv.mode(roleRecurse) || abbreviated
}

// addCopy records that source lands on target.
func (inv *invocation) addCopy(source, target word) *Loss {
	loss := inv.addLoss(Overwritten, target)
	loss.Link, loss.InPlace = inv.spec.name == "ln", loss.Unknown
	if from := inv.w.pathFrom(inv.dir, source); !from.unknown && !isRemotePath(source.text) {
		loss.From = cmp.Or(from.glob, from.text)
	}
	return loss
}
