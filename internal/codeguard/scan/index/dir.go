package index

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/codeguard/scan/taint"
	"github.com/vanzik/vanzik/settingsedit"
)

// dir is a folder as it was last listed, without what is ignored.
type dir struct {
	files, subdirs []string // paths, in order
	// ignore has the patterns of this folder and those above it.
	ignore     []gitignore.Pattern
	ignoreText []byte
}

// stamp is what changes when a file does.
type stamp struct {
	Size, Modified, Changed int64
	// Recent is true when the file may change again within its clock's resolution.
	Recent bool
}

const clockResolution = 2 * time.Second

func stampOf(info fs.FileInfo) stamp {
	changed := changeTime(info)
	return stamp{info.Size(), info.ModTime().UnixNano(), changed.UnixNano(), time.Since(changed) < clockResolution}
}

// foreignDirs hold other people's code, or a tool's own files.
var foreignDirs = []string{".git", ".hg", ".svn", "node_modules", "vendor", "site-packages", "__pycache__", ".venv", ".tox", ".next"}

func ignores(patterns []gitignore.Pattern, name string, isDir bool) bool {
	return isDir && slices.Contains(foreignDirs, path.Base(name)) ||
		len(patterns) > 0 && gitignore.NewMatcher(patterns).Match(strings.Split(name, "/"), isDir)
}

func (x *Index) ignoreRules(name string) (patterns []gitignore.Pattern, text []byte) {
	var domain []string
	text = settingsedit.TrimBOM(x.readFile(path.Join(name, ".gitignore")))
	if name == "." {
		text = slices.Concat(x.readFile(".git/info/exclude"), []byte("\n"), text)
	} else {
		domain, patterns = strings.Split(name, "/"), slices.Clip(x.dirs[path.Dir(name)].ignore)
	}
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, "\r\n")
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, domain))
		}
	}
	return patterns, text
}

// list reads a folder, whose parent has been listed, and queues what has changed in it.
func (x *Index) list(name string) {
	delete(x.unlisted, name)
	full := filepath.Join(x.root, filepath.FromSlash(name))
	x.watcher.add(name, full) // first, so that no change falls between the two
	before, now := x.dirs[name], &dir{}
	if before == nil {
		before = &dir{}
	}
	now.ignore, now.ignoreText = x.ignoreRules(name)
	entries, _ := os.ReadDir(full) // A folder that cannot be read is empty.
	for _, entry := range entries {
		member := path.Join(name, entry.Name())
		switch {
		case ignores(now.ignore, member, entry.IsDir()):
		case entry.IsDir():
			now.subdirs = append(now.subdirs, member)
		case len(x.files) >= maxFiles && x.files[member] == nil:
			x.overflow = true
		case entry.Type().IsRegular():
			info, err := entry.Info()
			if err == nil && (info.Size() <= protocol.MaxFileSize || ir.LanguageOf(member) != "") {
				now.files = append(now.files, member)
				x.saw(member, stampOf(info))
			}
		}
	}
	x.dirs[name] = now
	for _, member := range before.files {
		if _, found := slices.BinarySearch(now.files, member); !found {
			x.remove(x.files[member])
		}
	}
	for _, sub := range before.subdirs {
		if _, found := slices.BinarySearch(now.subdirs, sub); !found {
			x.removeDir(sub)
		}
	}
	for _, sub := range now.subdirs {
		if x.dirs[sub] == nil && !x.overflow {
			x.unlisted[sub] = true
		} else if !bytes.Equal(before.ignoreText, now.ignoreText) {
			x.relist(sub)
		}
	}
}

func (x *Index) relist(name string) {
	if d := x.dirs[name]; d != nil {
		x.unlisted[name] = true
		for _, sub := range d.subdirs {
			x.relist(sub)
		}
	}
}

// saw queues a file for reading unless it is as it was.
func (x *Index) saw(name string, now stamp) {
	next := &file{Path: name, Stamp: now}
	if f := x.files[name]; f != nil {
		if f.Stamp == now && !now.Recent {
			return
		}
		next.admitted, next.Result = f.admitted, f.Result
	}
	x.files[name], x.unread[name] = next, true
}

func (x *Index) remove(f *file) {
	gone := &file{Path: f.Path, admitted: f.admitted, Result: f.Result}
	x.admit(gone)
	x.setResult(gone, taint.Result{})
	delete(x.files, f.Path)
	delete(x.stale, f.Path)
}

func (x *Index) removeDir(name string) {
	delete(x.unlisted, name)
	d := x.dirs[name]
	if d == nil {
		return
	}
	delete(x.dirs, name)
	for _, member := range d.files {
		x.remove(x.files[member])
	}
	for _, sub := range d.subdirs {
		x.removeDir(sub)
	}
}

// dir returns a folder, listing it now if the index has not got to it. It is
// safe for concurrent use, and returns nil for one that is missing or ignored.
func (x *Index) dir(name string) *dir {
	x.mu.RLock()
	d, settled := x.dirs[name], len(x.unlisted) == 0
	x.mu.RUnlock()
	if settled {
		return d
	}
	if name != "." && x.dir(path.Dir(name)) == nil {
		return nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.unlisted[name] {
		x.list(name)
	}
	return x.dirs[name]
}

// lookup is like dir, for a file.
func (x *Index) lookup(name string) *file {
	if !fs.ValidPath(name) || x.dir(path.Dir(name)) == nil {
		return nil
	}
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.files[name]
}

// Ignored reports whether a file, which need not exist, is left out of the project.
func (x *Index) Ignored(name string) bool {
	var patterns []gitignore.Pattern
	parts := strings.Split(name, "/")
	for i := range parts {
		if d := x.dir(path.Join(".", path.Join(parts[:i]...))); d != nil {
			patterns = d.ignore
		}
		if ignores(patterns, path.Join(parts[:i+1]...), i+1 < len(parts)) {
			return true
		}
	}
	return false
}
