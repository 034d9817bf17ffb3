package engine

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// target says where a loss lies. Rules match it by these names.
type target string

const (
	targetDisposable target = "disposable"    // the disk shows that a build remakes it, or that it is scratch
	targetNew        target = "new"           // a file to overwrite that is not there
	targetTemp       target = "temp"          // in a temp folder, and no more is known
	targetProject    target = "project"       // a part of the project
	targetUnknown    target = "unknown"       // only known at run time
	targetOutside    target = "outside"       // outside the project
	targetWhole      target = "whole-project" // the project, its history, or all of its changes

	// targetNone is no loss after all, as when git checkout is given a branch.
	targetNone target = "none"
)

// targets are in order of gravity.
var targets = []target{targetDisposable, targetNew, targetTemp, targetProject, targetUnknown, targetOutside, targetWhole}

// tempFolders are the systems' own. macOS has one more for each user.
var tempFolders = []string{"/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp"}

// tempFolderOf returns the system's temp folder that p is or lies in, or "".
func tempFolderOf(p string) string {
	for _, dir := range tempFolders {
		if withinAnyCase(p, dir) {
			return dir
		}
	}
	names := strings.SplitN(strings.TrimPrefix(p, "/private"), "/", 7)
	if len(names) >= 6 && names[1] == "var" && names[2] == "folders" && names[5] == "T" {
		return p[:strings.Index(p+"/", "/T/")+len("/T")]
	}
	return ""
}

// ground is what is known of the place where a request would destroy something.
type ground struct {
	at   *place
	disk *disk
}

func (g ground) home() string { return cmp.Or(g.disk.Home, g.at.home) }

// project is the call's folder, where the caller has not looked for a repository.
func (g ground) project() string {
	if g.disk.Project != "" {
		return g.disk.Project
	}
	return g.folderAsProject(g.at.cwd)
}

// folderAsProject returns dir, unless it holds much more than one piece of work.
func (g ground) folderAsProject(dir string) string {
	if withinAnyCase(g.home(), dir) || tempFolderOf(dir) == dir {
		return noProject
	}
	return dir
}

// lossKey names a loss in [disk.Targets].
func (g ground) lossKey(l *shell.Loss) string {
	if l.Git != nil && l.Git.IfFile {
		return "checkout " + path.Join(g.at.abs(l.Dir), l.Git.Pathspecs[0])
	}
	key := string(l.Kind) + " " + g.at.abs(l.Path)
	if l.Unknown || l.InTemp || l.Unentered != "" {
		key = "unsure " + key
	}
	if l.Tree {
		key = "tree " + key
	}
	if l.Search {
		key += "//" + strings.Join(l.Names, "/")
	}
	return key
}

// abandonedKey starts the key in [disk.Targets] of a move's destination, if that is disposable.
const abandonedKey = "destination of "

// abandons reports whether the disk has shown that a move is as good as a delete.
func (g ground) abandons(l *shell.Loss) bool {
	return l.Kind == shell.Moved && g.disk.Targets[abandonedKey+g.lossKey(l)] == targetDisposable
}

func (g ground) targetOf(l *shell.Loss) target {
	if g.disk.Targets != nil {
		if seen := g.disk.Targets[g.lossKey(l)]; slices.Contains(targets, seen) {
			return seen
		}
	}
	if l.Git != nil {
		return g.gitTarget(l)
	}
	p := g.at.abs(l.Path)
	if l.Unknown {
		return g.unknownTarget(p)
	}
	worst := g.pathTarget(l, p, l.Glob)
	if l.Glob {
		// Links and hidden files, which alone can lie elsewhere, are among the first.
		for _, match := range g.disk.Globs[p] {
			where := g.pathTarget(l, g.at.abs(match), false)
			if slices.Index(targets, where) > slices.Index(targets, worst) {
				worst = where
			}
		}
	}
	return worst
}

func (g ground) gitTarget(l *shell.Loss) target {
	namesProject := func(pathspec string) bool {
		return path.IsAbs(pathspec) && withinAnyCase(g.project(), resolve(pathspec, lookup(g.disk.Links)))
	}
	switch {
	case l.Git.IfFile:
		return targetNone // The disk would have shown a file.
	case l.Git.Everything, slices.ContainsFunc(l.Git.Pathspecs, namesProject):
		return targetWhole
	}
	return targetProject
}

// unknownTarget goes by the folder that a path starts with before its first variable.
func (g ground) unknownTarget(p string) target {
	variable := strings.IndexAny(p, "$`")
	known := p
	if variable >= 0 {
		known = p[:strings.LastIndexByte(p[:variable], '/')+1]
	}
	known = resolve(known, lookup(g.disk.Links))
	inTemp := tempFolderOf(known) != "" && !withinAnyCase(known, g.home())
	// A variable that holds a whole path, or a "..", may lead anywhere.
	mayLeave := variable < 0 || strings.Contains(p[variable:], "..")
	mayBeProject := withinAnyCase(g.project(), known) && !strings.HasPrefix(p, known+"/${mktemp")
	switch {
	case withinAnyCase(known, g.project()), known == resolve(g.at.cwd, lookup(g.disk.Links)):
		return targetUnknown
	case inTemp && (mayLeave || mayBeProject):
		return targetUnknown
	case inTemp:
		return targetTemp
	}
	return targetOutside
}

func (g ground) pathTarget(l *shell.Loss, written string, glob bool) target {
	links, project := lookup(g.disk.Links), g.project()
	p := entryOf(written, links)
	if l.Kind != shell.Deleted {
		p = resolve(written, links)
	}
	sweeps := l.Tree && (!l.Search || !l.Partial)
	if sweeps && l.Kind == shell.Deleted && project != noProject && takesIn(p, project, glob) {
		return targetWhole
	}
	rest, inProject := cutNames(p, project, glob)
	switch {
	case inProject && l.Kind == shell.Deleted && isAllOfProject(rest, sweeps, glob):
		return targetWhole
	case inProject:
		return targetProject
	case g.disk.Project == "" && tempFolderOf(p) != "" && !withinAnyCase(p, g.home()):
		return targetTemp
	}
	return targetOutside
}

// cutNames is cutDir for a path that may be a glob, in which a folder's own
// wildcards are spelt in brackets.
func cutNames(p, dir string, glob bool) (string, bool) {
	if glob && hasWildcard(dir) {
		dir = literalGlob(dir)
	}
	return cutDir(p, dir, true)
}

// takesIn reports whether p is dir or holds it, or is a glob that may.
func takesIn(p, dir string, glob bool) bool {
	if !glob {
		return withinAnyCase(dir, p)
	}
	patterns, names := strings.Split(p, "/"), strings.Split(dir, "/")
	return len(patterns) <= len(names) && slices.EqualFunc(patterns, names[:len(patterns)], globMatch)
}

// histories are the paths whose loss takes a repository's commits.
var histories = []string{".git", ".git/objects", ".git/objects/pack", ".git/refs", ".git/refs/heads", ".jj", ".hg"}

// isAllOfProject is given a path from the project's root.
func isAllOfProject(rest string, sweeps, glob bool) bool {
	dir, name := path.Split(rest)
	if glob && sweeps && strings.Trim(name, "*") == "" {
		rest = strings.TrimSuffix(dir, "/")
		return rest == "" || slices.Contains(histories, rest)
	}
	if glob {
		return sweeps && globMatch(rest, ".git")
	}
	return slices.Contains(histories, strings.ToLower(rest)) && (sweeps || rest == ".git")
}
