package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"
)

// Exception lets one narrow thing pass that a rule would hold or deny.
type Exception struct {
	ID    string `json:"id"`
	Scope string `json:"scope"`
	// Allow is a command, a glob over paths, a domain, a URL, or a glob over a tool's name.
	Allow  string `json:"allow"`
	Action string `json:"action,omitempty"`
	// Arguments, if set, has every argument that an MCP call may have, with its possible values.
	Arguments map[string][]string `json:"arguments,omitzero"`
	// Project is the folder of the one project in which a user's exception counts.
	Project string `json:"project,omitempty"`
	// Dir is the folder of the project that a command runs in, and that relative paths start at.
	Dir string `json:"dir,omitempty"`
	// Branch is a glob over the only branches that a git command may act on.
	Branch string    `json:"branch,omitempty"`
	Until  time.Time `json:"until,omitzero"`
	// Force says that denials are lifted too.
	Force   bool   `json:"force,omitempty"`
	Message string `json:"message,omitempty"`

	Layer string `json:"layer,omitempty"`
	File  string `json:"file,omitempty"`
	Line  int    `json:"line,omitempty"`
}

// Hash identifies what the exception allows, whatever its name, message and place.
func (e Exception) Hash() string {
	data, _ := json.Marshal(Exception{ // Strings always encode.
		Scope: e.Scope, Allow: e.Allow, Action: e.Action, Arguments: e.Arguments,
		Project: e.Project, Dir: e.Dir, Branch: e.Branch, Until: e.Until.UTC(), Force: e.Force,
	})
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// exception is an [Exception], ready to be matched.
type exception struct {
	Exception
	// narrow matches all but commands and paths.
	narrow matcher
	paths  []pathPattern
}

// bound reports whether the exception belongs to one project.
func (e *exception) bound() bool { return e.Project != "" || e.Layer == LayerProject }

// mayLift reports whether e has the standing to lift r. A nil r is denial by default.
func (e *exception) mayLift(r *rule) bool {
	if r == nil {
		return e.Force || e.Layer != LayerProject
	}
	if e.Layer == LayerProject && r.guard() == guardsKeys {
		return false
	}
	return e.Force || r.verdict != Deny
}

// exceptionFor returns an exception that lifts r from s, or nil.
func (j *judge) exceptionFor(r *rule, s *subject) *exception {
	for _, e := range j.policy.exceptions() {
		if e.mayLift(r) && j.covers(e, r, s) && j.policy.layers.inForce(e) {
			return e
		}
	}
	return nil
}

func (j *judge) covers(e *exception, r *rule, s *subject) bool {
	partOfCommand := e.Scope == ScopeShell && j.req.Scope == ScopeShell
	if e.Scope != s.scope && !partOfCommand {
		return false
	}
	roots, here := j.rootsFor(e)
	switch {
	case !here:
		return false
	case partOfCommand:
		return j.coversCommandPiece(e, roots, s)
	case e.Scope == ScopeFilesystem:
		return j.coversFile(e, roots, r, s)
	}
	if _, ok := e.narrow.match(s); !ok {
		return false
	}
	if e.Arguments == nil {
		return true
	}
	for name := range j.arguments() {
		if _, listed := e.Arguments[name]; !listed {
			return false
		}
	}
	return true
}

// rootsFor returns the names of the folder that an exception belongs to, the one
// without links last. It reports false if the call is made somewhere else.
func (j *judge) rootsFor(e *exception) ([]string, bool) {
	if !e.bound() {
		return []string{j.at.cwd, j.followed(j.at.cwd)}, true
	}
	found := j.location()
	roots := []string{j.at.clean(found.Root), j.at.clean(found.Real)}
	if e.Layer == LayerProject {
		return roots, true
	}
	folder := j.at.clean(e.Project)
	if found.Repository != "" {
		return roots, j.at.clean(found.Repository) == folder || slices.Contains(roots, folder)
	}
	// Outside a repository, the project is the folder with all that is in it.
	return []string{folder}, within(j.at.cwd, folder) || within(roots[1], folder)
}

// followed returns where an absolute path leads, as far as the request's links tell.
func (j *judge) followed(p string) string { return resolve(p, lookup(j.observed().Links)) }

// anchored returns where a path of an exception lies. Only links on the way to
// the project, the home folder or a top folder such as /tmp are followed: one
// further down may have been made since, and lead anywhere.
func (j *judge) anchored(p, root string) string {
	top, _, _ := strings.Cut(p[1:], "/")
	for _, anchor := range [...]string{root, j.at.home, "/" + top} {
		if rest, ok := cutDir(p, anchor, false); ok {
			return path.Join(j.followed(anchor), rest)
		}
	}
	return p
}

func (j *judge) coversFile(e *exception, roots []string, r *rule, s *subject) bool {
	if s.file == nil || s.file.vague || !e.narrow.matchAction(s.action) {
		return false
	}
	f := *s.file
	f.links, f.tree = nil, false
	// If the rule is about something beneath the path, so must the exception be.
	forWhatIsBeneath := false
	if s.file.tree && r != nil {
		alone := *s
		alone.file = &f
		_, matches := r.match(&alone)
		forWhatIsBeneath = !matches
	}
	for i := range e.paths {
		p := &e.paths[i]
		if forWhatIsBeneath && (p.rest == nil || p.rest[len(p.rest)-1] != "**") {
			continue
		}
		// A glob may take in more than a pattern that its own text happens to match.
		if f.glob && strings.ContainsAny(p.text, "?[") {
			continue
		}
		for _, root := range roots {
			dir := j.fixedFolder(p, e, root)
			// What starts with ** would match anywhere.
			if p.root == '/' && p.fixed == "/" && e.bound() && !within(f.path, root) {
				continue
			}
			if p.matchFrom(dir, &f, false) || p.matchFrom(j.anchored(dir, root), &f, false) {
				return true
			}
		}
	}
	return false
}

// fixedFolder returns the part of an exception's pattern that has no wildcards, as an absolute path.
func (j *judge) fixedFolder(p *pathPattern, e *exception, root string) string {
	switch p.root {
	case '~':
		return p.under(j.at.home)
	case '.':
		return p.under(path.Join(root, e.Dir))
	case rootProject:
		return p.under(j.at.clean(j.location().Real))
	}
	return p.fixed
}
