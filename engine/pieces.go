package engine

import (
	"encoding/json"
	"maps"
	"net/url"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"weak"

	"github.com/vanzik/vanzik/engine/shell"
)

// analysis is the outcome of analysing a command.
type analysis struct {
	command string
	opts    shell.Options
	script  *shell.Script
}

// lastLong spares Decide the work that Observe has just done on a long command.
// It is weak, so that the memory goes with the next collection.
var lastLong atomic.Pointer[weak.Pointer[analysis]]

const longCommand = 64 << 10

// analyze returns what a shell request may do. The result may be shared.
func analyze(req *Request, at *place) *shell.Script {
	opts := shell.Options{PowerShell: req.Meta[MetaShell] == ShellPowerShell}
	if at.cwd != unknownCwd {
		opts.Dir = display(at.cwd)
	}
	if at.home != unknownHome {
		opts.Home = display(at.home)
	}
	if len(req.Command) < longCommand {
		return shell.Analyze(req.Command, opts)
	}
	if last := lastLong.Load(); last != nil {
		if a := last.Value(); a != nil && a.command == req.Command && reflect.DeepEqual(a.opts, opts) {
			return a.script
		}
	}
	a := &analysis{req.Command, opts, shell.Analyze(req.Command, opts)}
	lastLong.Store(new(weak.Make(a)))
	return a.script
}

// script judges each command of a shell request, with its files and URLs.
func (j *judge) script() {
	script := analyze(j.req, &j.at)
	ran := false
	j.commands = script.Commands
	for i := range script.Commands {
		c := &script.Commands[i]
		j.command = i
		if len(c.Words) > 0 {
			ran = true
			s := subject{scope: ScopeShell, command: c, text: c.Text()}
			s.plain = s.text
			if c.Plain != nil {
				s.plain = strings.Join(c.Plain, " ")
			}
			j.check(&s, s.text, !c.Indirect)
		}
		for _, f := range c.Files {
			j.redirect = f
			j.file(subject{scope: ScopeFilesystem, action: string(f.Action)}, f, f.Direct)
		}
		for _, address := range c.URLs {
			for _, host := range hostsOf(address) {
				j.check(&subject{scope: ScopeNetwork, host: host, url: address}, address, false)
			}
		}
	}
	j.command = len(j.commands)
	if set := j.sets[ScopeShell]; set == nil || set.added || !ran && script.Unreadable == nil {
		// A comment or an assignment must be allowed like anything else.
		j.check(&subject{scope: ScopeShell, command: &shell.Command{}}, j.req.Command, true)
	} else if slices.ContainsFunc(set.deny, spansCommands) || slices.ContainsFunc(set.approve, spansCommands) {
		for _, source := range append(slices.Clip(script.Pipelines), j.req.Command) {
			text := strings.Join(strings.Fields(source), " ")
			j.check(&subject{scope: ScopeShell, command: &shell.Command{}, text: text, plain: text, pipeline: true}, text, false)
		}
	}
	for _, u := range script.Unreadable {
		j.recordLiftable(Piece{
			Scope: ScopeShell, Target: u.Text, Verdict: RequireApproval,
			Rule: "require_approval:shell:unreadable", Reason: "Cannot tell what this would run: " + u.Why,
		})
	}
}

// isGlob reports whether a path may be a pattern: some tools that read take one.
func isGlob(p string) bool { return strings.ContainsAny(p, "*?") }

func spansCommands(r *rule) bool { return r.spansCommands }

// fileURL judges a file: URL as the read that it is.
func (j *judge) fileURL(address string) {
	if len(address) < 5 || !strings.EqualFold(address[:5], "file:") {
		return
	}
	if u, err := url.Parse(address); err == nil {
		j.file(subject{scope: ScopeFilesystem, action: ActionRead}, shell.File{Path: u.Path + u.Opaque}, false)
	}
}

// observed returns what the request says of the caller's disk.
func (j *judge) observed() *disk {
	if j.disk == nil {
		j.disk = &disk{}
		if text := j.req.Meta[MetaDisk]; text != "" && json.Unmarshal([]byte(text), j.disk) != nil {
			j.disk = &disk{}
		}
	}
	return j.disk
}

// file judges a path under each of its names: as it is written, as the files
// that it takes in if it is a glob, and as what those lead to.
func (j *judge) file(s subject, f shell.File, full bool) {
	j.observed()
	p := j.at.abs(f.Path)
	j.names(s, f, p, full)
	if f.Glob {
		f.Glob = false
		for _, match := range j.disk.Globs[p] {
			j.names(s, f, j.at.abs(match), full)
		}
	}
}

func (j *judge) names(s subject, f shell.File, p string, full bool) {
	clean := path.Clean(p)
	if j.at.cwd == unknownCwd && strings.HasPrefix(p, unknownCwd) && !strings.HasPrefix(clean, unknownCwd) {
		f.Unknown = true // It climbs out of a folder that is not known.
	}
	check := func(name string, links map[string]string, full bool) {
		target := display(clean)
		if name != clean {
			target += " -> " + display(name)
		}
		if f.Listing {
			// What is shown is the names in the folder, not the file of that name.
			name = path.Join(name, "\x00")
		}
		folded := foldName(name)
		if strings.Contains(folded, `\`) {
			folded = path.Clean(strings.ReplaceAll(folded, `\`, "/"))
		}
		s.file = &file{path: name, folded: folded, glob: f.Glob, tree: f.Tree, vague: f.Unknown, at: &j.at, links: links}
		j.check(&s, target, full)
	}
	check(clean, nil, full)
	if other := j.at.secondName(clean); other != "" {
		check(path.Clean(other), nil, false)
	}
	leads := []string{clean}
	if links := j.disk.Links; links != nil {
		// Some agents fold ".." before they follow links; the kernel does it after.
		for _, name := range [...]string{resolve(p, lookup(links)), resolve(clean, lookup(links))} {
			if !slices.Contains(leads, name) {
				leads = append(leads, name)
				check(name, links, full)
			}
		}
	}
	if j.disk.Moved == nil {
		return
	}
	for _, actual := range slices.Sorted(maps.Keys(j.disk.Moved)) {
		for _, name := range leads {
			if rest, ok := cutDir(name, actual, true); ok {
				check(path.Join("/", j.disk.Moved[actual], rest), nil, false)
			}
		}
	}
}
