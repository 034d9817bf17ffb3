package engine

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// Limits on what Observe does. Past any of them it records that it was cut
// short, and the call is held. Those of one operand keep it from using up the rest.
const (
	maxOperandLookups = 50_000    // links tested and folder entries read, for one operand
	maxLookups        = 250_000   // the same, for one request
	maxRecorded       = 512 << 10 // bytes of names, for one request
)

// Moved says that a file or folder is not in its usual place, as when
// VANZIK_HOME is set. Paths under Path then also meet the rules for Usual.
type Moved struct{ Path, Usual string }

// Observe returns req with what a verdict needs from this machine recorded in
// its meta: the home folder, the links that its paths pass through, the files
// that its globs take in, and which of the things that it destroys are
// disposable. Any server then decides it as this machine would.
func Observe(req Request, home string, moved ...Moved) Request {
	return ObserveFunc(req, home, func() []Moved { return moved })
}

// ObserveFunc is [Observe] for a caller that must look for what has moved. It
// calls moved only for a request that touches or destroys something.
func ObserveFunc(req Request, home string, moved func() []Moved) Request {
	if req.Scope != ScopeShell && req.Path == "" {
		return req
	}
	meta := make(map[string]string, len(req.Meta)+2)
	maps.Copy(meta, req.Meta)
	delete(meta, MetaDisk)
	if home != "" {
		meta[MetaHome] = home
	}
	req.Meta = meta

	o := observer{at: placeOf(&req, "")}
	if asksForTop(&req) {
		o.noteTop()
		o.recordIn(meta)
	}
	commands := commandsOf(&req, &o.at)
	o.files(commands)
	if len(o.paths) > 0 {
		o.noteMoved(moved())
	}
	o.losses(commands, moved)
	o.recordIn(meta)
	return req
}

// commandsOf returns a shell request's commands, and then one without words for
// its redirects. Any other request is one such command, which has its path.
func commandsOf(req *Request, at *place) []shell.Command {
	if req.Scope == ScopeShell {
		script := analyze(req, at)
		return append(script.Commands, shell.Command{Losses: script.Redirected})
	}
	return []shell.Command{{Files: []shell.File{{Path: req.Path, Glob: isGlob(req.Path)}}, Losses: toolLosses(req, at)}}
}

type observer struct {
	disk
	at       place
	paths    []string            // where the request's paths lead
	plain    map[string]bool     // known not to be links
	expanded map[string][]string // all the matches of each glob

	operand        string // the path that is being looked at
	operandLookups int
	lookups        int
	recorded       int
}

func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// native returns the path that this system knows p by.
func native(p string) string {
	if runtime.GOOS == "windows" {
		return filepath.FromSlash(display(p))
	}
	return p
}

// begin gives an operand a budget of its own.
func (o *observer) begin(operand string) { o.operand, o.operandLookups = operand, 0 }

// spend reports whether the budgets allow n more lookups.
func (o *observer) spend(n int) bool {
	o.operandLookups += n
	o.lookups += n
	return o.checkLimit(o.operandLookups <= maxOperandLookups && o.lookups <= maxLookups)
}

// fits reports whether there is room to record n more bytes.
func (o *observer) fits(n int) bool {
	o.recorded += n
	return o.checkLimit(o.recorded <= maxRecorded)
}

// checkLimit notes the first operand that a limit cuts short, and returns kept.
func (o *observer) checkLimit(kept bool) bool {
	if !kept && o.Spent == "" {
		o.Spent = display(o.operand[:min(len(o.operand), maxTarget)])
	}
	return kept
}

// files looks at the cheapest things first, so that what a limit leaves out is
// the far end of a wide glob, wherever that stands in the command.
func (o *observer) files(commands []shell.Command) {
	var globs []string
	for i := range commands {
		for _, f := range commands[i].Files {
			p := o.at.abs(f.Path)
			o.begin(p)
			o.follow(p)
			if _, seen := o.expanded[p]; f.Glob && !seen {
				put(&o.expanded, p, nil)
				globs = append(globs, p)
			}
		}
	}
	for _, glob := range globs {
		o.begin(glob)
		o.expanded[glob] = o.expand(glob)
		o.recordFirst(glob)
	}
	slices.SortStableFunc(globs, func(a, b string) int { return len(o.expanded[a]) - len(o.expanded[b]) })
	for _, glob := range globs {
		o.begin(glob)
		o.recordRest(glob)
	}
}

func (o *observer) readlink(p string) (string, bool) {
	if target, ok := o.Links[p]; ok || o.plain[p] {
		return target, ok
	}
	// Links under /proc and /dev/fd describe this process, not the caller's.
	if strings.HasPrefix(p, "/proc/") || p == "/dev/fd" || !o.spend(1) {
		return "", false
	}
	target, err := os.Readlink(native(p))
	if err != nil {
		put(&o.plain, p, true)
		return "", false
	}
	if runtime.GOOS == "windows" {
		target = windowsPath(target, o.at.cwd)
	}
	if !o.fits(len(p) + len(target)) {
		return "", false
	}
	put(&o.Links, p, target)
	return target, true
}

// follow records the links on the way to p, whether ".." is folded first or not.
func (o *observer) follow(p string) {
	end := resolve(p, o.readlink)
	o.paths = append(o.paths, end)
	if strings.Contains(p, "..") {
		o.paths = append(o.paths, resolve(path.Clean(p), o.readlink))
	}
	if len(end) >= maxPathLength {
		// No link can be read this deep, though a command that starts nearer can pass one.
		_, err := os.Lstat(native(path.Dir(end[:maxPathLength-1])))
		isOneLongName := strings.LastIndexByte(end[:maxPathLength-1], '/') < maxPathLength-1-maxNameLength
		o.checkLimit(err != nil || isOneLongName)
	}
}

// maxNameLength is the longest name that a folder can hold.
const maxNameLength = 255

// noteMoved records the moved files that the request's paths have to do with.
func (o *observer) noteMoved(moved []Moved) {
	// Links that only these paths pass through are not worth recording.
	aside := o.aside()
	for _, m := range moved {
		actual, usual := resolve(o.at.abs(m.Path), aside.readlink), o.at.clean(m.Usual)
		related := func(p string) bool { return withinAnyCase(p, actual) }
		if m.Path != "" && actual != usual && slices.ContainsFunc(o.paths, related) {
			put(&o.Moved, actual, usual)
		}
	}
}

// aside returns an observer whose links are not recorded.
func (o *observer) aside() *observer { return &observer{at: o.at, plain: o.plain} }
