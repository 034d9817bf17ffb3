package engine

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// analyze returns what a shell request may do.
func analyze(req *Request, at *place) *shell.Script {
	opts := shell.Options{PowerShell: req.Meta[MetaShell] == ShellPowerShell}
	if at.cwd != unknownCwd {
		opts.Dir = display(at.cwd)
	}
	if at.home != unknownHome {
		opts.Home = display(at.home)
	}
	return shell.Analyze(req.Command, opts)
}

// script judges each command of a shell request, with its files and URLs.
func (j *judge) script() {
	script := analyze(j.req, &j.at)
	var redirected map[string][]shell.Loss
	for i, l := range script.Redirected {
		put(&redirected, l.Written, script.Redirected[i:i+1])
	}
	j.commands = script.Commands
	for j.command = 0; j.command < len(j.commands); j.command++ {
		j.simpleCommand(&j.commands[j.command], redirected)
	}
	j.wholeScript(script)
	for _, u := range script.Unreadable {
		if u.Budget {
			j.cutShort(ScopeShell, u.Text, u.Why)
			continue
		}
		j.recordLiftable(Piece{
			Scope: ScopeShell, Target: u.Text, Verdict: RequireApproval,
			Rule: "require_approval:shell:unreadable", Reason: "Cannot tell what this would run: " + u.Why,
		})
	}
}

func (j *judge) simpleCommand(c *shell.Command, redirected map[string][]shell.Loss) {
	if len(c.Words) > 0 {
		s := subject{scope: ScopeShell, command: c, text: c.Text()}
		s.plain = s.text
		if c.Plain != nil {
			s.plain = strings.Join(c.Plain, " ")
		}
		j.weigh(&s, c.Losses)
		j.check(&s, s.text, !c.Indirect)
	}
	for _, f := range c.Files {
		j.redirect = f
		s := subject{scope: ScopeFilesystem, action: string(f.Action)}
		if f.Direct && f.Action == shell.Write {
			s.losses = redirected[f.Path]
		}
		j.file(s, f, f.Direct)
	}
	for _, address := range c.URLs {
		for _, host := range hostsOf(address) {
			j.check(&subject{scope: ScopeNetwork, host: host, url: address}, address, false)
		}
	}
}

// wholeScript judges what belongs to no one command.
func (j *judge) wholeScript(script *shell.Script) {
	set := j.sets[ScopeShell]
	runs := script.Unreadable != nil || slices.ContainsFunc(script.Commands, func(c shell.Command) bool { return len(c.Words) > 0 })
	if set == nil || set.added || !runs {
		// A comment or an assignment must be allowed like anything else.
		j.check(&subject{scope: ScopeShell, command: &shell.Command{}}, j.req.Command, true)
		return
	}
	if !slices.ContainsFunc(set.deny, spansCommands) && !slices.ContainsFunc(set.approve, spansCommands) {
		return
	}
	for _, source := range append(slices.Clip(script.Pipelines), j.req.Command) {
		text := strings.Join(strings.Fields(source), " ")
		j.check(&subject{scope: ScopeShell, command: &shell.Command{}, text: text, plain: text, pipeline: true}, text, false)
	}
}

// cutShort holds a call that a limit kept from being looked at in full. What was
// not seen may be denied, so nothing lifts this hold, and it names the decision.
func (j *judge) cutShort(scope, target, why string) {
	j.record(Piece{
		Scope: scope, Target: target, Verdict: RequireApproval, Rule: "require_approval:" + scope + ":budget",
		Reason: "Cannot check all of this call: " + why,
	})
}

// checkBudgets holds the call if the look at its paths was cut short, here or by Observe.
func (j *judge) checkBudgets() {
	if j.disk != nil && j.disk.Spent != "" {
		j.cutShort(ScopeFilesystem, j.disk.Spent, "this path leads to too many files or links; name fewer at a time")
	}
	if j.at.tooCostly != "" {
		j.cutShort(ScopeFilesystem, display(j.at.tooCostly), "comparing its paths with the rules takes too long")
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
		j.disk = diskOf(j.req)
	}
	return j.disk
}

// maxMatches is the most files of globs that one decision judges.
const maxMatches = 250_000

// file judges a path under each of its names: as it is written, as the files
// that it takes in if it is a glob, and as what those lead to.
func (j *judge) file(s subject, f shell.File, full bool) {
	j.observed()
	p := j.at.abs(f.Path)
	j.names(s, f, p, full)
	if !f.Glob {
		return
	}
	if j.matches > maxMatches {
		j.at.tooCostly = p
		return
	}
	f.Glob = false
	for _, match := range j.disk.matches(p) {
		j.matches++
		j.names(s, f, j.at.abs(match), full)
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
		j.weigh(&s, s.losses)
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
