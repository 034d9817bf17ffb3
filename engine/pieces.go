package engine

import (
	"net/url"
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
	if asksForTop(req) {
		opts.Top = diskOf(req).Top
	}
	return shell.Analyze(req.Command, opts)
}

func asksForTop(req *Request) bool { return strings.Contains(req.Command, "--show-toplevel") }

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
	j.unreadable(script.Unreadable)
}

// unreadable holds the parts of a script whose commands cannot be known.
func (j *judge) unreadable(parts []shell.Unreadable) {
	var excepted map[string]*exception
	for _, u := range parts {
		if u.Budget {
			j.cutShort(ScopeShell, u.Text, u.Why)
			continue
		}
		piece := Piece{
			Scope: ScopeShell, Target: u.Text, Verdict: RequireApproval,
			Rule: "require_approval:shell:unreadable", Reason: "Cannot tell what this would run: " + u.Why,
		}
		e, known := excepted[u.Text]
		if !known {
			e = j.exceptionForOutput(u.Text)
			put(&excepted, u.Text, e)
		}
		if e != nil {
			j.record(piece.excepted(e))
		} else {
			j.recordLiftable(piece)
		}
	}
}

func (j *judge) simpleCommand(c *shell.Command, redirected map[string][]shell.Loss) {
	if len(c.Words) > 0 {
		s := commandSubject(c)
		j.weigh(&s, c.Losses)
		j.check(&s, s.text, !c.Indirect)
		j.behind(c, s.text)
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
	set := j.rules(ScopeShell)
	runs := script.Unreadable != nil || slices.ContainsFunc(script.Commands, hasWords)
	if set == nil || set.added || !runs {
		// A comment or an assignment must be allowed like anything else.
		j.check(&subject{scope: ScopeShell, command: &shell.Command{}}, j.req.Command, true)
	}
	if set == nil || !slices.ContainsFunc(set.deny, readsSource) && !slices.ContainsFunc(set.approve, readsSource) {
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

func hasWords(c shell.Command) bool { return len(c.Words) > 0 }

// readsSource reports whether r can match the source of a pipeline, which is no one program's.
func readsSource(r *rule) bool {
	return r.spansCommands && (r.command == nil || matchAny(r.command, "", false))
}

// fileURL judges a file: URL as the read that it is.
func (j *judge) fileURL(address string) {
	if len(address) < 5 || !strings.EqualFold(address[:5], "file:") {
		return
	}
	if u, err := url.Parse(address); err == nil {
		j.file(subject{scope: ScopeFilesystem, action: ActionRead}, shell.File{Path: u.Path + u.Opaque}, false)
	}
}
