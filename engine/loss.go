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

	// Pathspecs are git's, and start at Dir. None stands for the whole repository.
	Pathspecs []string `json:"pathspecs,omitempty"`
	// Ignored says that a LossClean takes ignored files too.
	Ignored bool `json:"ignored,omitempty"`
	// Refs are as the command spells them, such as "topic" or "stash@{1}".
	Refs []string `json:"refs,omitempty"`

	// Unknown says that the targets, or Dir, are only known at run time.
	Unknown bool `json:"unknown,omitempty"`
	// Routine marks an overwrite by an agent's own tool for writing files.
	Routine bool `json:"routine,omitempty"`
}

// Losses lists what a request would destroy on the caller's machine, whether or
// not it exists. It reads no file. What [Observe] has shown to be disposable is
// left out, and so is an overwrite of a path that is only known at run time.
func Losses(req Request) []Loss {
	at := placeOf(&req, "")
	if req.Scope == ScopeFilesystem && req.Path != "" {
		loss := Loss{Dir: display(at.cwd), Path: display(path.Clean(at.abs(req.Path)))}
		switch strings.ToLower(req.Action) {
		case ActionWrite:
			loss.Kind, loss.Routine = LossOverwrite, true
		case ActionDelete:
			loss.Kind = LossDelete
		default:
			return nil
		}
		return []Loss{loss}
	}
	if req.Scope != ScopeShell {
		return nil
	}
	var losses []Loss
	for _, c := range analyze(&req, &at).Commands {
		for _, f := range c.Files {
			if f.Action == shell.Delete {
				target := display(path.Clean(at.abs(f.Path)))
				losses = append(losses, Loss{Kind: LossDelete, Dir: c.Dir, Path: target, Glob: f.Glob, Unknown: f.Unknown})
			}
		}
	}
	return losses
}
