package engine

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// firstMatches is how many files of a glob are recorded before any other glob's.
const firstMatches = 200

// expand returns the files that a shell would put in place of glob, with links
// and hidden files first: they are the likeliest to matter.
func (o *observer) expand(glob string) []string {
	found := []string{""}
	for name := range strings.SplitSeq(glob[1:], "/") {
		var next []string
		for _, dir := range found {
			if !o.spend(1) || len(dir) > maxPathLength {
				break
			}
			if hasWildcard(name) {
				next = append(next, o.matchIn(dir, name)...)
			} else {
				next = append(next, dir+"/"+name)
			}
		}
		found = next
	}
	if !hasWildcard(path.Base(glob)) {
		found = slices.DeleteFunc(found, func(p string) bool { return !exists(p) })
	}
	slices.SortStableFunc(found, func(a, b string) int { return o.rank(a) - o.rank(b) })
	return found
}

func (o *observer) rank(p string) int {
	if !o.plain[p] || strings.HasPrefix(path.Base(p), ".") {
		return 0
	}
	return 1
}

// matchIn returns the entries of a folder that match one name of a glob.
func (o *observer) matchIn(dir, pattern string) []string {
	var found []string
	actual := strings.TrimSuffix(resolve(dir, o.readlink), "/")
	entries := readDir(dir, maxOperandLookups-o.operandLookups+1)
	o.spend(len(entries))
	for _, entry := range entries {
		if !globMatch(pattern, entry.Name()) {
			continue
		}
		found = append(found, dir+"/"+entry.Name())
		if entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) == 0 {
			put(&o.plain, actual+"/"+entry.Name(), true)
		}
	}
	return found
}

// readDir returns up to limit entries of a folder, sorted.
func readDir(dir string, limit int) []fs.DirEntry {
	// The final slash makes opening anything but a folder fail, a FIFO above all.
	f, err := os.Open(native(dir + "/"))
	if err != nil {
		return nil
	}
	defer f.Close()
	entries, _ := f.ReadDir(max(limit, 1))
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}

func exists(p string) bool {
	_, err := os.Lstat(native(p))
	return err == nil
}

func (o *observer) recordFirst(glob string) {
	o.begin(glob) // Its links are followed even if expanding it has spent the operand's budget.
	found := o.expanded[glob]
	for _, match := range found[:min(len(found), firstMatches)] {
		if !o.fits(len(match)) {
			return
		}
		o.follow(match)
		put(&o.Globs, glob, append(o.Globs[glob], match))
	}
}

func (o *observer) recordRest(glob string) {
	found := o.expanded[glob]
	if len(found) <= firstMatches {
		return
	}
	names := map[string][]string{}
	for _, match := range found[firstMatches:] {
		dir, name := path.Split(match)
		size := len(name) + 1
		if names[dir] == nil {
			size += len(dir)
		}
		if !o.fits(size) {
			break
		}
		o.follow(match)
		names[dir] = append(names[dir], name)
	}
	joined := make(map[string]string, len(names))
	for dir := range names {
		joined[dir] = strings.Join(names[dir], "/")
	}
	put(&o.More, glob, joined)
}
