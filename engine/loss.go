package engine

import (
	"path"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// LossKind is a way in which a call destroys work.
type LossKind string

// The kinds of loss. The first three have a Path, and the others are git's.
const (
	LossDelete    LossKind = "delete"    // Path is deleted, with all that is in it
	LossOverwrite LossKind = "overwrite" // Path gets other content, if it exists
	LossMove      LossKind = "move"      // Path moves away; the destination is a LossOverwrite
	LossDiscard   LossKind = "discard"   // changed and staged content that Pathspecs match
	LossClean     LossKind = "clean"     // untracked files that Pathspecs match
	LossStash     LossKind = "stash"     // the stash entries in Refs, or all of them
	LossBranch    LossKind = "branch"    // the branches in Refs are deleted or reset
	LossWorktree  LossKind = "worktree"  // the linked worktree at Path is removed
)

// Loss is one thing that a request would destroy. Its paths are absolute and
// clean, have forward slashes, and are not followed through links.
type Loss struct {
	Kind LossKind `json:"kind"`
	// Dir is the folder that the command runs in, after any cd or git -C.
	Dir string `json:"dir"`

	// Path ends in a slash where the command's own does, so that a link is followed.
	Path string `json:"path,omitempty"`
	// Glob says that Path has a shell's wildcards, in the syntax of [path.Match].
	Glob bool `json:"glob,omitempty"`
	// Names narrows a search such as find -name: only what has one of these names
	// goes, at any depth beneath Path. They are in the syntax of [path.Match].
	Names []string `json:"names,omitempty"`

	// Partial says that only some of what lies beneath Path is deleted.
	Partial bool `json:"partial,omitempty"`
	// Tree says that an overwrite reaches into Path if that is a folder. Without
	// it, a folder at Path loses nothing.
	Tree bool `json:"tree,omitempty"`
	// From is what is copied or moved to Path, if that is known. It may be a glob.
	From string `json:"from,omitempty"`
	// Abandoned says that a LossMove leads to a disposable place, such as a temp folder.
	Abandoned bool `json:"abandoned,omitempty"`

	// Pathspecs are git's, and start at Dir. None stands for the whole repository.
	Pathspecs []string `json:"pathspecs,omitempty"`
	// Ignored says that a LossClean takes ignored files too, and that a LossWorktree
	// takes no other work: git checks that.
	Ignored bool `json:"ignored,omitempty"`
	// Flags are those of a LossClean, one by one: -d, -f, -x, -X, --exclude=PATTERN.
	Flags []string `json:"flags,omitempty"`
	// Source is the revision whose content a LossDiscard puts in place, or empty
	// for the index. Where it is the first of Pathspecs too, it may be either.
	Source string `json:"source,omitempty"`
	// Removes says that a LossDiscard takes unchanged files too, as git rm does.
	// With Submodules it takes only their files, as git submodule deinit does.
	Removes bool `json:"removes,omitempty"`
	// Submodules says that the command reaches into submodules.
	Submodules bool `json:"submodules,omitempty"`
	// Refs are as the command spells them, such as "topic" or "stash@{1}".
	Refs []string `json:"refs,omitempty"`
	// GitElsewhere says that a flag or a variable names git's repository or work tree, in place of Dir.
	GitElsewhere bool `json:"git_elsewhere,omitempty"`

	// Unknown says that the targets, or Dir, are only known at run time.
	Unknown bool `json:"unknown,omitempty"`
	// InPlace marks a LossOverwrite of files which only the run will name, as with
	// sed -i after find or xargs, or tar x. Unless it is Unknown, they lie beneath Path.
	InPlace bool `json:"in_place,omitempty"`
	// Routine marks an overwrite by an agent's own tool for writing files.
	Routine bool `json:"routine,omitempty"`
}

// Losses lists what a request would destroy on the caller's machine, whether or
// not it exists. It reads no file. What [Observe] has shown to be disposable is
// left out, and so is a redirect to a path that is only known at run time.
func Losses(req Request) []Loss {
	at := placeOf(&req, "")
	g := ground{at: &at, disk: diskOf(&req)}
	var losses []Loss
	for _, c := range commandsOf(&req, &at) {
		for i := range c.Losses {
			if loss, ok := g.describe(&c.Losses[i]); ok {
				loss.GitElsewhere = c.GitElsewhere && c.Losses[i].Git != nil
				losses = append(losses, loss)
			}
		}
	}
	return losses
}

// Destroys reports whether [Losses] lists anything for a request that [Observe]
// has returned. It costs next to nothing.
func Destroys(req Request) bool { return strings.HasPrefix(req.Meta[MetaDisk], `{"loses":true`) }

// toolLosses returns what a tool that writes or deletes one file destroys.
func toolLosses(req *Request, at *place) []shell.Loss {
	if req.Scope != ScopeFilesystem || req.Path == "" {
		return nil
	}
	switch strings.ToLower(req.Action) {
	case ActionWrite:
		return []shell.Loss{{Kind: shell.Overwritten, Dir: at.cwd, Path: req.Path, Routine: true}}
	case ActionDelete:
		return []shell.Loss{{Kind: shell.Deleted, Dir: at.cwd, Path: req.Path}}
	}
	return nil
}

// worthSaving reports whether a snapshot could give back anything of a loss.
func worthSaving(l *shell.Loss, where target) bool {
	switch {
	case l.Kind == shell.Permissions, where == targetDisposable, where == targetNone:
		return false
	case l.Unknown && l.Git == nil:
		// All that can be saved for an unknown target is the project's work.
		return (l.Kind == shell.Deleted || l.InPlace) && where != targetTemp
	}
	return true
}

// describe returns a loss as callers see it, unless there is nothing to save.
func (g ground) describe(l *shell.Loss) (Loss, bool) {
	where := g.targetOf(l)
	if !worthSaving(l, where) {
		return Loss{}, false
	}
	loss := Loss{
		Kind: LossKind(l.Kind), Dir: g.spell(l.Dir), Glob: l.Glob, Names: l.Names, Partial: l.Partial,
		Tree: l.Tree, Unknown: l.Unknown || where == targetUnknown, Routine: l.Routine, Abandoned: g.abandons(l),
		InPlace: l.InPlace && (l.Unknown || l.Search),
	}
	if l.Path != "" {
		loss.Path = g.spell(l.Path)
	}
	if l.From != "" {
		loss.From = g.spell(l.From)
	}
	if git := l.Git; git != nil {
		loss.Pathspecs, loss.Refs, loss.Source, loss.Flags = git.Pathspecs, git.Refs, git.Source, git.Flags
		loss.Ignored, loss.Removes, loss.Submodules = git.Ignored, git.Removes, git.Submodules
	}
	return loss, true
}

// spell cleans a path. It follows links only where a ".." makes them matter.
func (g ground) spell(written string) string {
	p := g.at.abs(written)
	clean := path.Clean(p)
	if strings.Contains(p, "/..") {
		clean = entryOf(p, lookup(g.disk.Links))
	}
	if strings.HasSuffix(written, "/") && clean != "/" {
		clean += "/"
	}
	return display(clean)
}
