package engine

import (
	"cmp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

var (
	shellMatchers = []string{"pattern", "command", "args", "flags", "piped_from", "runs_output_of", "construct", "words", "branch", "destroys", "target", "sql", "via", "output"}
	otherMatchers = []string{"pattern", "action", "paths", "domain", "url"}
	matcherKeys   = slices.Concat(shellMatchers, otherMatchers[1:], []string{"arguments", "project"})
	ruleKeys      = slices.Concat(matcherKeys, []string{"id", "message", "description", "unless", "conditions", "until", "second_person"})
	conditionKeys = []string{"require_prior", "time_window"}
)

// matchersOf returns the matchers that can hold for requests of a scope.
func matchersOf(scope string) []string {
	switch scope {
	case ScopeShell:
		return shellMatchers
	case ScopeFilesystem:
		return []string{"paths", "action", "destroys", "target"}
	case ScopeNetwork:
		return []string{"domain", "url", "action"}
	case ScopeMCPTool:
		return []string{"pattern", "action", "arguments", "sql"}
	}
	return otherMatchers
}

// saveList is the key of the rules that ask for a snapshot. They decide no verdict.
const saveList = "save"

func (l *loader) rules(n *yaml.Node, verdict Verdict, scope string) []*rule {
	return l.list(n, strings.ToLower(string(verdict)), verdict, scope)
}

func (l *loader) list(n *yaml.Node, list string, verdict Verdict, scope string) []*rule {
	lets := verdict == Allow && list != saveList
	keys := ruleKeys
	if l.layer == LayerPack {
		keys = append(slices.Clip(keys), "guards")
	}
	var rules []*rule
	for _, item := range l.List(n, list) {
		faults := l.Faults()
		f := l.Fields(item, "a rule", keys)
		r := &rule{
			matcher: l.matcher(f, scope, !lets),
			verdict: verdict,
			message: strings.TrimSpace(l.Text(f["message"], "message")),
			guards:  l.Choice(f["guards"], "guards", []string{guardsVanzik, guardsKeys}),
			until:   l.moment(f["until"]),
			admits:  l.layer == LayerPolicy,
			layer:   l.layer,
			file:    l.File,
			line:    item.Line,
			prefix:  list + ":" + scope + ":",
			named:   f["id"] != nil,
		}
		r.lets, r.others = lets, otherPrograms(r.command)
		r.secondPerson = l.Bool(f["second_person"], "second_person")
		if r.secondPerson && verdict != RequireApproval {
			l.Fail(f["second_person"], "move the rule to require_approval", "only a held call has an approver")
		}
		if verdict == Allow && f["until"] != nil {
			l.Fail(f["until"], "run `vanzik rule allow --for`", "an allow rule cannot end; an exception can")
		}
		r.id = r.prefix + l.Word(f["id"], "id")
		if !r.named {
			r.id += cmp.Or(r.subject(), "*")
		}
		for _, n := range l.OneOrMore(f["unless"], "unless") {
			given := l.Fields(n, "an exception", matcherKeys)
			exception := l.matcher(given, scope, true)
			if len(given) == 0 && l.Faults() == faults {
				l.Fail(n, "say what is excepted", "this exception is empty")
			}
			exception.lets = !r.lets
			r.unless = append(r.unless, exception)
		}
		for _, n := range l.OneOrMore(f["conditions"], "conditions") {
			c := l.complete(n, "a condition", conditionKeys, "require_prior")
			r.conditions = append(r.conditions, condition{l.Word(c["require_prior"], "require_prior"), l.duration(c["time_window"], "time_window")})
		}
		hasMatcher := slices.ContainsFunc(matcherKeys, func(key string) bool { return f[key] != nil })
		if !hasMatcher && l.Faults() == faults {
			l.Fail(item, "add one of "+strings.Join(matchersOf(scope), ", "), "this rule has nothing to match")
		}
		if verdict == Allow && r.spansCommands && slices.ContainsFunc(strings.Fields(r.pattern), isOperator) {
			l.Fail(f["pattern"], "allow each command by a rule of its own", "this pattern can never match: commands are allowed one at a time")
		}
		r.bySQL = r.readsSQL()
		if l.Faults() == faults {
			rules = append(rules, r)
		}
	}
	return rules
}

func isOperator(word string) bool {
	return slices.Contains([]string{"|", "||", "&&", ">", ">>", "<"}, word)
}
