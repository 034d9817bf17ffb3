package capture

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/enforce/undo/gitstate"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// stake is what the list of files does not tell of a call.
type stake struct {
	committed int  // deleted files that are left to git
	commits   int  // that HEAD moves back over
	unknown   bool // some targets are only known at run time
}

// Stake says what a person approves, such as "discards changes in 14 files; a
// copy will be kept". It is empty if the call loses nothing.
func (s *Survey) Stake() string {
	damage := s.damage()
	switch {
	case damage == "":
		return ""
	case len(s.skipped) == 1:
		return damage + "; a copy will be kept, except of " + string(s.skipped[0])
	case len(s.skipped) > 1:
		return fmt.Sprintf("%s; a copy will be kept, except of %s and %d more", damage, s.skipped[0], len(s.skipped)-1)
	}
	return damage + "; a copy will be kept"
}

func (s *Survey) damage() string {
	files := map[fate]int{deleted: s.stake.committed}
	perhaps := 0
	for _, i := range s.items {
		switch {
		case i.Kind == store.Folder, i.fate == bystander:
		case !i.Maybe, i.fate == overwritten:
			files[i.fate]++
		case i.Kind != store.Absent:
			perhaps++
		}
	}
	var parts []string
	say := func(n int, format, noun string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf(format, Count(n, noun)))
		}
	}
	say(files[discarded], "discards changes in %s", "file")
	say(files[deleted], "deletes %s", "file")
	say(files[overwritten], "overwrites %s", "file")
	say(s.stake.commits, "leaves %s behind", "commit")
	if refs := describeRefs(s.contents().Repos); len(refs) > 0 {
		parts = append(parts, "drops "+strings.Join(refs, ", "))
	}
	if len(parts) == 0 || s.stake.unknown {
		say(perhaps, "may destroy any of %s", "file")
	}
	if len(parts) == 0 && s.stake.unknown {
		return "destroys what is only known at run time"
	}
	return strings.Join(parts, ", ")
}

// describeRefs names the branches, tags and stash entries that a call is sure to drop.
func describeRefs(repos []store.Repo) []string {
	const most = 3
	var names []string
	stashes := 0
	for _, r := range repos {
		stashes += len(r.Stashes)
		for _, ref := range r.Refs {
			if !ref.Maybe {
				names = append(names, DescribeRef(ref.Name))
			}
		}
	}
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("%d more", len(names)-most))
	}
	switch {
	case stashes == 1:
		names = append(names, "1 stash")
	case stashes > 1:
		names = append(names, fmt.Sprintf("%d stashes", stashes))
	}
	return names
}

// DescribeRef returns a reference's name as people say it, such as "branch topic".
func DescribeRef(ref store.Text) string {
	if name, ok := strings.CutPrefix(string(ref), gitstate.BranchPrefix); ok {
		return "branch " + name
	}
	if name, ok := strings.CutPrefix(string(ref), "refs/tags/"); ok {
		return "tag " + name
	}
	return string(ref)
}

// summarize fills in what a list shows of a snapshot's contents.
func summarize(snapshot *store.Snapshot) {
	var folder, onlyFile string
	widen := func(dir string) {
		if folder == "" {
			folder = dir
		}
		for !paths.Within(dir, folder) && folder != filepath.Dir(folder) {
			folder = filepath.Dir(folder)
		}
	}
	for _, f := range snapshot.Files {
		widen(filepath.Dir(string(f.Path)))
		if f.Kind == store.Regular || f.Kind == store.Link {
			snapshot.FileCount++
			onlyFile = string(f.Path)
		}
	}
	var parts []string
	switch name, err := filepath.Rel(string(snapshot.Project), onlyFile); {
	case snapshot.FileCount > 1:
		parts = append(parts, Count(snapshot.FileCount, "file"))
	case snapshot.FileCount == 0:
	case err == nil && filepath.IsLocal(name):
		parts = append(parts, name)
	default:
		parts = append(parts, onlyFile)
	}
	var staged, commits, committed bool
	for _, r := range snapshot.Repos {
		widen(string(r.Root))
		staged, commits, committed = staged || len(r.Index) > 0, commits || r.Pack != "", committed || len(r.Committed) > 0
	}
	if committed {
		parts = append(parts, "committed files")
	}
	if staged {
		parts = append(parts, "the index")
	}
	refs := describeRefs(snapshot.Repos)
	parts = append(parts, refs...)
	if commits && len(refs) == 0 {
		parts = append(parts, "commits")
	}
	if len(parts) == 0 {
		parts = append(parts, "folders and missing files")
	}
	snapshot.Folder, snapshot.Saved = store.Text(folder), strings.Join(parts, ", ")
}
