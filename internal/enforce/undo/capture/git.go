package capture

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/enforce/undo/gitstate"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

var errGitElsewhere = errors.New("git is pointed at another repository, by a flag or a variable; run it in that folder instead")

func (s *Survey) addGitLoss(loss engine.Loss) error {
	onlyIgnored := loss.Kind == engine.LossWorktree && loss.Ignored
	if loss.GitElsewhere && !onlyIgnored {
		return errGitElsewhere
	}
	dir := s.dirOf(loss)
	if files, ok := plainFiles(dir, loss); ok && loss.Kind == engine.LossDiscard && !s.call.Reshuffles {
		for _, file := range files {
			if err := s.add(file, claim{fate: discarded}); err != nil {
				return err
			}
		}
		return nil
	}
	r, err := s.repoAt(dir)
	if r == nil {
		return err // Where there is no repository, git destroys nothing.
	}
	scope := gitstate.Scope{Dir: dir, Pathspecs: loss.Pathspecs}
	switch {
	case loss.Kind == engine.LossStash:
		err = s.dropStashes(r, loss)
	case loss.Kind == engine.LossBranch:
		return s.dropRefs(r, loss)
	case loss.Kind == engine.LossWorktree:
		return s.removeWorktrees(r, loss)
	case loss.Unknown:
		s.stake.unknown = true
		return s.addUncommitted(r, claim{fate: discarded, risk: maybe})
	case loss.Kind == engine.LossClean:
		err = s.clean(r, scope, loss)
	case loss.Removes && loss.Submodules:
		err = s.deinit(r, scope)
	default:
		err = s.discard(r, scope, loss)
	}
	if s.call.Reshuffles {
		s.extras = append(s.extras, func() {
			// What the command is known to destroy is saved even if this is too much.
			_ = s.try(Most, func() error { return s.addUncommitted(r, claim{fate: discarded, risk: maybe, optional: true}) })
		})
	}
	return err
}

func (s *Survey) clean(r *repoState, scope gitstate.Scope, loss engine.Loss) error {
	paths, err := r.git.WouldClean(scope, loss.Flags)
	if err != nil {
		return err
	}
	if err := s.walk(claim{fate: deleted}).from(paths...); err != nil || !loss.Submodules {
		return err
	}
	entries, err := r.git.Index(gitstate.Scope{})
	for _, entry := range entries {
		dir := r.git.Path(entry.Name)
		if !gitstate.IsSubmodule(entry.IndexEntry) || !gitstate.IsRoot(dir) {
			continue
		}
		sub, err := s.repoAt(dir)
		if err == nil {
			err = s.clean(sub, gitstate.Scope{Dir: dir, Pathspecs: loss.Pathspecs}, loss)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func (s *Survey) dropStashes(r *repoState, loss engine.Loss) error {
	stashes, err := r.git.Stashes()
	// Each drop renumbers the stash, so a second one in the call may take any entry.
	all := len(loss.Refs) == 0 || loss.Unknown || len(r.Stashes) > 0
	var commits []string
	for _, ref := range loss.Refs {
		if _, err := strconv.Atoi(ref); err == nil {
			ref = "stash@{" + ref + "}"
		}
		commits = append(commits, r.git.Commit(ref))
	}
	r.Stashes = slices.DeleteFunc(stashes, func(stash store.Stash) bool { return !all && !slices.Contains(commits, stash.Commit) })
	return err
}

func (s *Survey) dropRefs(r *repoState, loss engine.Loss) error {
	refs, err := r.git.Refs("refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return err
	}
	if loss.Unknown || len(loss.Refs) == 0 {
		s.stake.unknown = true
		for _, name := range slices.Sorted(maps.Keys(refs)) {
			if ref := refs[name]; !strings.HasPrefix(name, "refs/remotes/") {
				ref.Risk = maybe
				r.addRef(ref)
			}
		}
		return nil
	}
	for _, name := range loss.Refs {
		ref := cmp.Or(refs[gitstate.BranchPrefix+name].Name, refs[name].Name, refs["refs/remotes/"+name].Name)
		if ref == "" && strings.Contains(name, "@") {
			ref = refs[r.git.FullName(name)].Name
		}
		if ref != "" {
			r.addRef(refs[string(ref)])
		}
	}
	return nil
}

func (s *Survey) removeWorktrees(r *repoState, loss engine.Loss) error {
	roots, err := r.git.Worktrees()
	if err != nil || len(roots) < 2 {
		return err
	}
	linked, named := roots[1:], s.expand(loss.Path, loss.Glob)
	// Git also takes the end of a worktree's path for its name.
	const separator = string(filepath.Separator)
	ending := separator + strings.TrimPrefix(filepath.Clean(native(loss.Path)), filepath.Clean(native(loss.Dir))+separator)
	for _, root := range linked {
		c := claim{fate: deleted}
		switch {
		case loss.Unknown:
			c.risk, s.stake.unknown = maybe, true
		case !slices.Contains(named, root) && !strings.HasSuffix(root, ending):
			continue
		}
		if loss.Ignored {
			// Git has the rest, so a worktree with much ignored data need not wait for a person.
			c.optional = true
			if s.try(Most, func() error { return s.deleteTree(root, c) }) != nil {
				s.skipped = append(s.skipped, store.Text(root))
			}
		} else if err := s.removeWorktree(root, c); err != nil {
			return err
		}
	}
	return nil
}

// removeWorktree adds a linked worktree's files, and its own folder in the
// repository. Once that is gone, nothing keeps its staged content or its HEAD from git gc.
func (s *Survey) removeWorktree(root string, c claim) error {
	if !gitstate.IsRoot(root) {
		return nil
	}
	r, err := s.repoAt(root)
	if err != nil {
		return err
	}
	st, err := r.status(gitstate.Scope{}, true)
	if err != nil {
		return err
	}
	for name := range st.staged {
		r.addStaged(name, st.entriesOf(name), maybe)
		r.keepBlobs(st.entriesOf(name))
	}
	if head := r.git.Head(); head.Commit != "" {
		head.Risk = maybe
		r.addRef(head)
	}
	if err := s.walk(claim{risk: c.risk}).from(r.git.Dir); err != nil {
		return err
	}
	return s.deleteTree(root, c)
}
