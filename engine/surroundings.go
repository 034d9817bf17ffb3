package engine

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// MetaProject is the key of [Request.Meta] for [ProjectFacts], as JSON. A caller
// sets it for a server that cannot see its disk.
const MetaProject = "project"

const (
	// projectRoot starts a path that lies in the project.
	projectRoot = "<project>"
	rootProject = 'p'
)

// Surroundings tells rules about the project around a call.
type Surroundings interface {
	Location() Location
	// Remotes returns the project's git remotes, each as host/path.
	Remotes() []string
	// Branch describes the repository that holds dir, or reports false.
	Branch(dir string) (Branch, bool)
}

// Location is where a project lies.
type Location struct {
	Root string `json:"root"`           // as the call's folder spells it
	Real string `json:"real,omitempty"` // with links followed
	// Repository is the main checkout, which linked worktrees share. It is empty for a plain folder.
	Repository string `json:"repository,omitempty"`
}

// Branch is what a git command acts on when it names no branch.
type Branch struct {
	Head string `json:"head"` // empty when detached
	// Pushes has the branches besides Head that a bare git push updates; "*" is any.
	Pushes []string `json:"pushes,omitempty"`
}

// ProjectFacts is [Surroundings] as data.
type ProjectFacts struct {
	At        Location `json:"at"`
	RemoteIDs []string `json:"remotes,omitempty"`
	Checkout  *Branch  `json:"branch,omitempty"`
}

// Location implements [Surroundings].
func (f *ProjectFacts) Location() Location { return f.At }

// Remotes implements [Surroundings].
func (f *ProjectFacts) Remotes() []string { return f.RemoteIDs }

// Branch implements [Surroundings]. It knows of the project's own branch alone.
func (f *ProjectFacts) Branch(dir string) (Branch, bool) {
	if f.Checkout == nil || !within(dir, strings.ReplaceAll(f.At.Root, `\`, "/")) {
		return Branch{}, false
	}
	return *f.Checkout, true
}

// surroundings knows nothing where neither the request nor the layers do.
func (j *judge) surroundings() Surroundings {
	if j.around != nil {
		return j.around
	}
	j.around = j.policy.layers.Surroundings
	if text := j.req.Meta[MetaProject]; text != "" || j.around == nil {
		facts := &ProjectFacts{}
		// Facts that cannot be read are no facts. An SDK's caller may use this key for a name.
		if json.Unmarshal([]byte(text), facts) == nil || j.around == nil {
			j.around = facts
		}
	}
	return j.around
}

// location takes the call's folder for the project, if it knows no better.
func (j *judge) location() Location {
	found := j.surroundings().Location()
	found.Root = cmp.Or(found.Root, j.at.cwd)
	found.Real = cmp.Or(found.Real, found.Root)
	return found
}

// matchInProject matches a pattern that starts at the project's root, under each name of that root.
func (j *judge) matchInProject(p *pathPattern, f *file, wide bool) bool {
	found := j.location()
	roots := slices.Compact([]string{j.at.clean(found.Root), j.at.clean(found.Real)})
	if rest, ok := cutDir(f.path, j.at.cwd, false); ok && !within(j.at.cwd, roots[0]) {
		// The call's folder is a link into the middle of the project.
		led := *f
		led.path = path.Join(j.followed(j.at.cwd), rest)
		led.folded = foldName(led.path)
		led.bytes = bytesOf(led.folded)
		f = &led
	}
	for _, root := range roots {
		if other := j.at.secondName(root); other != "" {
			roots = append(roots, other)
		}
	}
	return slices.ContainsFunc(roots, func(root string) bool { return p.matchFrom(p.under(root), f, wide) })
}

// isFolder tells a project's folder from its remote.
func isFolder(project string) bool {
	return strings.HasPrefix(project, "/") || strings.HasPrefix(project, "~") || isWindowsPath(project)
}

// inProject reports whether the call is made in a project, given by folder or by remote.
func (j *judge) inProject(project string) bool {
	if !isFolder(project) {
		return slices.ContainsFunc(j.surroundings().Remotes(), func(remote string) bool {
			_, withoutHost, _ := strings.Cut(remote, "/")
			return wildcard(project, remote, true) || wildcard(project, withoutHost, true)
		})
	}
	folder := j.at.clean(project)
	matches := func(dir string) bool {
		dir = j.at.clean(dir)
		return within(dir, folder) || hasWildcard(folder) && wildcard(folder+"/*", dir+"/", false)
	}
	if matches(j.at.cwd) {
		return true
	}
	found := j.location()
	return matches(found.Real) || found.Repository != "" && matches(found.Repository)
}

// RemoteID gives the spellings of a git remote one form, host/path, without
// credentials: git@github.com:acme/app.git is github.com/acme/app.
func RemoteID(address string) string {
	_, rest, hasScheme := strings.Cut(address, "://")
	if !hasScheme {
		rest = strings.Replace(address, ":", "/", 1)
	}
	host, repository, _ := strings.Cut(rest, "/")
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	return strings.TrimSuffix(strings.TrimRight(host+"/"+strings.TrimLeft(repository, "/"), "/"), ".git")
}

// matchContext reports whether the parts of m that look beyond the piece hold.
// They come last, since they may cost a look at the disk.
func (m *matcher) matchContext(s *subject) bool {
	if m.arguments != nil && !m.matchArguments(s.call) {
		return false
	}
	if m.branches != nil && !m.matchValues(m.branches, s.call.branchesOf(s.command), false) {
		return false
	}
	return m.projects == nil || slices.ContainsFunc(m.projects, s.call.inProject)
}

// anyValue stands for a value that cannot be known.
const anyValue = "\x00"

// matchValues matches what a call has several of. One is enough to refuse it,
// and one that is not known counts; to let it pass takes all, and all known.
func (m *matcher) matchValues(patterns, values []string, fold bool) bool {
	if !m.lets {
		return slices.ContainsFunc(values, func(v string) bool { return v == anyValue || matchAny(patterns, v, fold) })
	}
	for _, v := range values {
		if v == anyValue || !matchAny(patterns, v, false) {
			return false
		}
	}
	return len(values) > 0
}
