package gitstate

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

// Modes of index entries.
const (
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

// The flags of an index entry that a user sets, as git numbers them.
const (
	flagAssumeUnchanged = 1 << 15
	flagIntentToAdd     = 1 << 29
	flagSkipWorktree    = 1 << 30
)

// Tracked is an entry of the index, with what git last saw of its file.
type Tracked struct {
	Name string
	store.IndexEntry
	seen fileStat
}

// IsSubmodule reports whether an entry names a commit of another repository.
func IsSubmodule(entry store.IndexEntry) bool { return entry.Mode == modeSubmodule }

// Index returns the entries in a scope, in order.
func (g *Git) Index(scope Scope) ([]Tracked, error) {
	items, err := g.list(scope, "ls-files", "-z", "--stage", "--debug", "--full-name")
	if err != nil {
		return nil, err
	}
	return parseIndex(items)
}

var errListing = errors.New("git lists its index in an unknown way")

// parseIndex reads the output of ls-files, split at each NUL. That follows the
// name, so each item but the first starts with the details of the entry before:
//
//	100644 BLOB 0⇥NAME␀  ctime: 1:2⏎  mtime: 3:4⏎  dev: …⏎  uid: …⏎  size: 5⇥flags: 0⏎
func parseIndex(items []string) ([]Tracked, error) {
	if len(items) == 0 {
		return nil, nil
	}
	entries := make([]Tracked, len(items)-1)
	heading := items[0]
	for i := range entries {
		e, fields := &entries[i], fieldReader{rest: heading}
		e.Mode, e.Blob = fields.upTo(" "), fields.upTo(" ")
		e.Stage = int(fields.number("", "\t", 10))
		e.Name = fields.rest

		fields.rest = items[i+1]
		e.seen.changed = fields.number("ctime: ", ":", 10)*1e9 + fields.number("", "\n", 10)
		e.seen.modified = fields.number("mtime: ", ":", 10)*1e9 + fields.number("", "\n", 10)
		e.seen.size = fields.number("size: ", "\t", 10)
		e.Flags = uint32(fields.number("flags: ", "\n", 16) & (flagAssumeUnchanged | flagIntentToAdd | flagSkipWorktree))
		if fields.failed {
			return nil, errListing
		}
		heading = fields.rest
	}
	return entries, nil
}

type fieldReader struct {
	rest   string
	failed bool
}

func (r *fieldReader) upTo(end string) string {
	field, rest, ok := strings.Cut(r.rest, end)
	r.rest, r.failed = rest, r.failed || !ok
	return field
}

func (r *fieldReader) number(label, end string, base int) int64 {
	r.upTo(label)
	n, err := strconv.ParseInt(r.upTo(end), base, 64)
	r.failed = r.failed || err != nil
	return n
}

// ByName groups entries, since a conflict has several for one name.
func ByName(entries []Tracked) map[string][]store.IndexEntry {
	named := make(map[string][]store.IndexEntry, len(entries))
	for _, e := range entries {
		named[e.Name] = append(named[e.Name], e.IndexEntry)
	}
	return named
}

// Differing returns the names in a scope for which the index and a commit
// disagree, each with the commit's blob, or "" where it has none. An empty commit
// stands for the time before the first.
func (g *Git) Differing(commit string, scope Scope) (map[string]string, error) {
	emptyTree := g.hashObject("tree", nil)
	items, err := g.list(scope, "diff-index", "--cached", "-z", "--raw", "--no-abbrev", "--no-renames",
		"--ignore-submodules=none", cmp.Or(commit, emptyTree))
	differing := map[string]string{}
	for ; len(items) >= 2; items = items[2:] {
		fields := strings.Fields(items[0]) // :MODE MODE BLOB BLOB STATUS
		if len(fields) != 5 {
			return nil, errListing
		}
		blob := fields[2]
		if strings.Trim(blob, "0") == "" {
			blob = ""
		}
		differing[items[1]] = blob
	}
	return differing, err
}

// SetIndex makes the index hold exactly these entries for each name. Their blobs
// must be in the repository.
func (g *Git) SetIndex(all []store.Staged) error {
	if len(all) == 0 {
		return nil
	}
	var removals, additions []string
	flagged := map[uint32][]string{}
	for _, staged := range all {
		name := string(staged.Name)
		removals = append(removals, fmt.Sprintf("0 %s\t%s", g.noObject(), name))
		for _, e := range staged.Entries {
			for _, flag := range []uint32{flagAssumeUnchanged, flagIntentToAdd, flagSkipWorktree} {
				if e.Flags&flag != 0 {
					flagged[flag] = append(flagged[flag], name)
				}
			}
			if e.Flags&flagIntentToAdd == 0 {
				additions = append(additions, fmt.Sprintf("%s %s %d\t%s", e.Mode, e.Blob, e.Stage, name))
			}
		}
	}
	if _, err := g.run(join(append(removals, additions...), "\x00"), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	var err error
	mark := func(flag uint32, args ...string) {
		if names := flagged[flag]; len(names) > 0 && err == nil {
			_, err = g.run(join(names, "\x00"), args...)
		}
	}
	flagged[flagIntentToAdd] = g.existing(flagged[flagIntentToAdd])
	mark(flagIntentToAdd, "--literal-pathspecs", "add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul")
	mark(flagAssumeUnchanged, "update-index", "-z", "--assume-unchanged", "--stdin")
	mark(flagSkipWorktree, "update-index", "-z", "--skip-worktree", "--stdin")
	return err
}

func (g *Git) existing(names []string) (found []string) {
	for _, name := range names {
		if paths.Exists(g.Path(name)) {
			found = append(found, name)
		}
	}
	return found
}

// noObject is the id that stands for none.
func (g *Git) noObject() string { return strings.Repeat("0", 2*g.newHash().Size()) }
