package engine

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/engine/shell"
)

var exceptionKeys = []string{"id", "scope", "allow", "action", "arguments", "project", "dir", "branch", "until", "force", "message", "description"}

func (l *loader) exceptions(n *yaml.Node) []*exception {
	var all []*exception
	for _, item := range l.List(n, "exceptions") {
		faults := l.Faults()
		e := l.exception(item)
		if l.Faults() == faults {
			all = append(all, e)
		}
	}
	return all
}

func (l *loader) exception(n *yaml.Node) *exception {
	f := l.complete(n, "an exception", exceptionKeys, "scope", "allow")
	e := &exception{Exception: Exception{
		Scope:     l.scope(f["scope"]),
		Allow:     l.Word(f["allow"], "allow"),
		Action:    l.Word(f["action"], "action"),
		Arguments: l.arguments(f["arguments"]),
		Project:   l.Word(f["project"], "project"),
		Dir:       l.Word(f["dir"], "dir"),
		Branch:    l.Word(f["branch"], "branch"),
		Until:     l.moment(f["until"]),
		Force:     l.Bool(f["force"], "force"),
		Message:   strings.TrimSpace(l.Text(f["message"], "message")),
		Layer:     l.layer,
		File:      l.File,
		Line:      n.Line,
	}}
	e.ID = "allow:" + e.Scope + ":" + cmp.Or(l.Word(f["id"], "id"), e.Allow)
	e.narrow = matcher{lets: true, action: e.Action, arguments: e.Arguments}
	l.exceptionPlace(e, f)
	if e.Arguments != nil && e.Scope != ScopeMCPTool {
		l.Fail(f["arguments"], "remove the key", "arguments can never match in scope %s", e.Scope)
	}
	if e.Branch != "" && (e.Scope != ScopeShell || !strings.Contains(e.Allow, "git ")) {
		l.Fail(f["branch"], "remove the key", "branch can only match a git command")
	}
	if e.Allow != "" && e.Scope != "" {
		l.exceptionTarget(e, f)
	}
	return e
}

func (l *loader) exceptionPlace(e *exception, f map[string]*yaml.Node) {
	switch {
	case e.Project != "" && l.layer == LayerProject:
		l.Fail(f["project"], "remove the key", "a project's exception counts in that project alone")
	case e.Project != "" && !isFolder(e.Project):
		l.Fail(f["project"], "start it with / or ~", "an exception's project is a folder, and %q is not one", e.Project)
	case e.Dir != "" && !e.bound():
		l.Fail(f["dir"], "add `project:`", "dir is a folder of a project, and this exception names none")
	case isFolder(e.Dir) || path.Clean(e.Dir) == ".." || strings.HasPrefix(path.Clean(e.Dir), "../"):
		l.Fail(f["dir"], "give it from the project's root, such as web/app", "dir %q is not in the project", e.Dir)
	}
}

func (l *loader) exceptionTarget(e *exception, f map[string]*yaml.Node) {
	n := f["allow"]
	switch {
	case e.Scope == ScopeShell:
		if e.Action != "" {
			l.Fail(f["action"], "remove the key", "action can never match in scope shell")
		}
		l.exceptionCommand(n, e.Allow)
	case e.Scope == ScopeFilesystem:
		l.Choice(f["action"], "action", fileActions)
		e.paths = l.paths(n, false)
	case e.Scope == ScopeCost:
		l.Fail(f["scope"], "raise the limits of scope cost instead", "a cost cannot be excepted")
	case e.Scope != ScopeNetwork && e.Scope != ScopeBrowser && e.Scope != ScopeData:
		e.narrow.pattern = e.Allow
	case strings.Contains(e.Allow, "://"):
		e.narrow.url = e.Allow
	default:
		e.narrow.domains = []domainPattern{l.domain(n)}
	}
}

// exceptionCommand refuses a command that does not say in full what it allows.
func (l *loader) exceptionCommand(n *yaml.Node, command string) {
	if strings.Contains(command, "\u00a0") && !strings.ContainsAny(command, `'"`) {
		l.Fail(n, "replace it with a plain space, or put the word in quotes", "%q has a no-break space, which does not part words", command)
		return
	}
	script := shell.Analyze(command, shell.Options{})
	// What a named command prints, as in curl URL | sh, is as narrow as it can be.
	namesItsSource := slices.ContainsFunc(script.Commands, func(c shell.Command) bool { return len(c.RunsOutputOf) > 0 })
	if len(script.Unreadable) > 0 && !namesItsSource {
		l.Fail(n, "write one command as you would type it", "cannot tell what %q would run: %s", command, script.Unreadable[0].Why)
		return
	}
	if !slices.ContainsFunc(script.Commands, hasWords) {
		l.Fail(n, "write one command as you would type it", "%q runs nothing", command)
	}
	for _, c := range script.Commands {
		if slices.ContainsFunc(c.Files, func(f shell.File) bool { return f.Unknown }) {
			l.Fail(n, "name the paths themselves", "%q has a path that is only known when it runs, which could be any", command)
		}
	}
}

// moment reads the end of a rule or an exception.
func (l *loader) moment(n *yaml.Node) time.Time {
	text := l.Word(n, "until")
	if text == "" {
		return time.Time{}
	}
	for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02 15:04:05Z07:00", time.DateOnly, "2006/01/02"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t
		}
	}
	l.Fail(n, "write a day or a time, such as 2030-01-31 or 2030-01-31T18:00:00Z", "until is %q", text)
	return time.Time{}
}
