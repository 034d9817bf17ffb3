package engine

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

func (l *loader) matcher(f map[string]*yaml.Node, scope string, wide bool) matcher {
	usable := matchersOf(scope)
	for _, key := range matcherKeys {
		if f[key] != nil && key != "project" && scope != "" && !slices.Contains(usable, key) {
			l.Fail(f[key], "this scope matches by "+strings.Join(usable, ", "), "%s can never match in scope %s", key, scope)
			delete(f, key)
		}
	}
	m := matcher{
		wide:         wide,
		effects:      l.effects(f),
		pattern:      l.Word(f["pattern"], "pattern"),
		url:          l.Word(f["url"], "url"),
		command:      l.programs(f["command"], "command"),
		pipedFrom:    l.programs(f["piped_from"], "piped_from"),
		runsOutputOf: l.programs(f["runs_output_of"], "runs_output_of"),
		forkBomb:     l.Choice(f["construct"], "construct", []string{"fork_bomb"}) != "",
	}
	if scope == ScopeShell {
		m.pattern = strings.Join(strings.Fields(m.pattern), " ")
		m.spansCommands = strings.ContainsAny(m.pattern, "|&;<>(")
	}
	if scope == ScopeFilesystem {
		m.action = l.Choice(f["action"], "action", fileActions)
	} else {
		m.action = l.Word(f["action"], "action")
	}
	for _, n := range l.OneOrMore(f["args"], "args") {
		m.args = append(m.args, l.alternatives(n, "an item of args"))
	}
	for _, n := range l.OneOrMore(f["flags"], "flags") {
		names := l.alternatives(n, "an item of flags")
		for i, name := range names {
			names[i] = strings.TrimLeft(name, "-")
			bare, _, _ := strings.Cut(names[i], "=")
			if bare == "" || strings.ContainsAny(bare, " *") {
				l.Fail(n, `name one flag in each item, such as "f|force"`, "flag %q can never match", name)
			}
		}
		m.flags = append(m.flags, names)
	}
	for _, n := range l.OneOrMore(f["paths"], "paths") {
		m.paths = append(m.paths, l.paths(n, wide)...)
	}
	// A project's rule is about the same files, whichever of its folders a call is made in.
	for i := range m.paths {
		if l.layer == LayerProject && m.paths[i].root == '.' {
			m.paths[i].root = rootProject
		}
	}
	for _, n := range l.OneOrMore(f["domain"], "domain") {
		m.domains = append(m.domains, l.domain(n))
	}
	l.contextMatchers(&m, f)
	return m
}

// contextMatchers reads the matchers that look beyond the piece.
func (l *loader) contextMatchers(m *matcher, f map[string]*yaml.Node) {
	m.arguments = l.arguments(f["arguments"])
	if m.arguments != nil && len(m.arguments) == 0 {
		l.Fail(f["arguments"], "name one, as in {repo: acme/app}", "arguments is empty")
	}
	for _, n := range l.OneOrMore(f["branch"], "branch") {
		for _, name := range l.alternatives(n, "branch") {
			m.branches = append(m.branches, strings.TrimPrefix(name, "refs/heads/"))
		}
	}
	if m.branches != nil && m.command != nil && !matchAny(m.command, "git", false) {
		l.Fail(f["branch"], "use it with `command: git`", "branch can never match: only git commands have one")
	}
	for _, n := range l.OneOrMore(f["project"], "project") {
		project := l.Word(n, "project")
		if project != "" && !isFolder(project) {
			if strings.HasPrefix(project, ".") || !strings.Contains(project, "/") {
				l.Fail(n, "give a folder such as ~/code/app, or a remote such as github.com/acme/app", "project %q can never match", project)
			}
			project = RemoteID(project)
		}
		m.projects = append(m.projects, project)
	}
	for _, n := range l.OneOrMore(f["words"], "words") {
		line := [][]string{}
		for word := range strings.FieldsSeq(l.Text(n, "an item of words")) {
			line = append(line, strings.Split(word, "|"))
		}
		m.words = append(m.words, line)
	}
}

func (l *loader) domain(n *yaml.Node) domainPattern {
	text := l.Word(n, "domain")
	pattern, err := compileDomain(text)
	if err != nil {
		l.Fail(n, err.Error(), "domain %q can never match", text)
	}
	return pattern
}

// paths reads one item of a list of paths.
func (l *loader) paths(n *yaml.Node, wide bool) []pathPattern {
	text := l.Word(n, "a path")
	if text == agentSettings {
		return builtInSettings()
	}
	patterns, err := compilePaths(text, wide)
	if err != nil {
		l.Fail(n, err.Error(), "path %q can never match", text)
	}
	return patterns
}

// alternatives splits "a|b".
func (l *loader) alternatives(n *yaml.Node, what string) []string {
	text := l.Word(n, what)
	names := strings.Split(text, "|")
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
		if names[i] == "" && text != "" {
			l.Fail(n, "remove the stray |", "%s has an empty alternative", what)
		}
	}
	return names
}

// programs reads program names, given as "a|b" or as a list.
func (l *loader) programs(n *yaml.Node, what string) []string {
	var names []string
	for _, item := range l.OneOrMore(n, what) {
		for _, name := range l.alternatives(item, what) {
			if strings.ContainsAny(name, ` /\`) {
				l.Fail(item, "give the program's bare name, and put the rest in args and flags", "%s %q can never match", what, name)
			}
			names = append(names, strings.TrimSuffix(strings.ToLower(name), ".exe"))
		}
	}
	return names
}

// arguments reads globs for each of an MCP call's arguments.
func (l *loader) arguments(n *yaml.Node) map[string][]string {
	if n == nil {
		return nil
	}
	patterns := map[string][]string{}
	l.Entries(n, "arguments", func(key, value *yaml.Node) {
		for _, item := range l.OneOrMore(value, "an argument's values") {
			if item.Kind == yaml.MappingNode {
				l.Fail(item, "name a nested argument with a dot, such as "+key.Value+".name", "an argument's value must be text")
			}
			patterns[key.Value] = append(patterns[key.Value], item.Value)
		}
	})
	return patterns
}

func (l *loader) effects(f map[string]*yaml.Node) effects {
	e := effects{
		destroys: l.choices(f["destroys"], "destroys", destroyedKinds),
		via:      l.programs(f["via"], "via"),
		output:   l.Choice(f["output"], "output", []string{"shown", "captured"}),
	}
	if f["target"] != nil {
		var names []string
		for _, t := range targets {
			names = append(names, string(t))
		}
		e.targets = l.choices(f["target"], "target", names)
	}
	for _, n := range l.OneOrMore(f["sql"], "sql") {
		for _, pattern := range l.alternatives(n, "sql") {
			e.sql = append(e.sql, strings.Join(strings.Fields(strings.TrimSuffix(pattern, ";")), " "))
		}
	}
	return e
}

// choices reads some of the known words, given as "a|b" or as a list.
func (l *loader) choices(n *yaml.Node, what string, known []string) []string {
	var chosen []string
	for _, item := range l.OneOrMore(n, what) {
		for _, name := range l.alternatives(item, what) {
			one := *item
			one.Kind, one.Value = yaml.ScalarNode, name
			chosen = append(chosen, l.Choice(&one, what, known))
		}
	}
	return chosen
}
