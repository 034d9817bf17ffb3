package rules

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
)

// compiler adds one document to a set, and collects its mistakes.
type compiler struct {
	set    *Set
	file   string
	custom bool
	tree   *yaml.Node
	errs   []error

	language *Language
	// entry is the line of the list entry that is being compiled.
	entry int
}

func (c *compiler) failf(line int, format string, args ...any) {
	if line == 0 {
		line = c.entry
	}
	c.errs = append(c.errs, fmt.Errorf("%s:%d: %s", c.file, line, fmt.Sprintf(format, args...)))
}

func (c *compiler) need(present bool, what string) {
	if !present {
		c.failf(0, "this entry needs %s", what)
	}
}

// node returns what is under some keys of the document, or an empty node.
func (c *compiler) node(keys ...string) *yaml.Node {
	n := c.tree
	for _, key := range keys {
		i := slices.IndexFunc(n.Content, func(k *yaml.Node) bool { return k.Value == key })
		if i < 0 || i+1 == len(n.Content) {
			return &yaml.Node{}
		}
		n = n.Content[i+1]
	}
	return n
}

// each compiles the entries of the list that is under keys.
func each[T any](c *compiler, entries []T, compile func(T), keys ...string) {
	list := c.node(keys...)
	for i, entry := range entries {
		c.entry = list.Line
		if i < len(list.Content) {
			c.entry = list.Content[i].Line
		}
		compile(entry)
	}
}

func (c *compiler) document(doc document) {
	for _, id := range slices.Sorted(maps.Keys(doc.Rules)) {
		e := doc.Rules[id]
		c.entry = c.node("rules", id).Line
		c.need(e.Title.text != "" && e.Fix.text != "", "a title and a fix")
		if c.set.rules[id] != nil {
			c.failf(0, "the rule %q is built in", id)
			continue
		}
		severity := c.oneOf(e.Severity, "severity", "low", "medium", "high", "critical")
		c.set.rules[id] = &Rule{ID: id, Title: e.Title.text, Fix: e.Fix.text, Severity: protocol.Severity(severity)}
	}
	each(c, doc.Secrets, func(e secretEntry) {
		c.need(e.Label.text != "" && e.Matches.text != "" && len(e.Contains) > 0, "label, contains and matches")
		c.set.Secrets = append(c.set.Secrets, Secret{c.rule(e.Rule), e.Label.text, e.Contains.texts(), c.regexp(e.Matches)})
	}, "secrets")
	c.section(ir.JavaScript, doc.JavaScript)
	c.section(ir.Python, doc.Python)
	c.section(ir.Go, doc.Go)
}

func (c *compiler) oneOf(w word, what string, choices ...string) string {
	if list := strings.Join(choices, ", "); w.text == "" {
		c.need(false, what+": one of "+list)
	} else if !slices.Contains(choices, w.text) {
		c.failf(w.line, "unknown %s %q: use one of %s", what, w.text, list)
	}
	return w.text
}

func (c *compiler) rule(w word) *Rule {
	return c.set.rules[c.oneOf(w, "rule", slices.Sorted(maps.Keys(c.set.rules))...)]
}

// kinds returns the kinds that are named, or otherwise when there are none.
func (c *compiler) kinds(list words, otherwise Kinds) Kinds {
	if len(list) == 0 {
		return otherwise
	}
	var kinds Kinds
	for _, w := range list {
		if i := slices.Index(kindRules, c.oneOf(w, "kind", kindRules...)); i >= 0 {
			kinds |= 1 << i
		}
	}
	return kinds
}

func (c *compiler) regexp(w word) *regexp.Regexp {
	if w.text == "" {
		return nil
	}
	re, err := regexp.Compile(w.text)
	if err != nil {
		c.failf(w.line, "%v", err)
	}
	return re
}

func (c *compiler) filter(e filterEntry) Filter {
	return Filter{c.regexp(e.Matches), c.regexp(e.Unless)}
}

var validStep = regexp.MustCompile(`^[^\s()|*]+(\|[^\s()|*]+)*(\(\))*$`)

const maxAlternatives = 2000

// names returns the places that patterns such as "fs.readFile|open" stand for,
// and makes those that are new. A leading dot stands for any object.
func (c *compiler) names(patterns ...word) []*Name {
	var out []*Name
	for _, pattern := range patterns {
		names := []*Name{c.language.Root}
		text, loose := strings.CutPrefix(pattern.text, ".")
		if loose {
			names[0] = c.language.Any
		}
		for step := range strings.SplitSeq(text, ".") {
			if !validStep.MatchString(step) || len(names) > maxAlternatives {
				c.failf(pattern.line, "%q is not a name like module.function, module.Class().method or .method", pattern.text)
				names = nil
				break
			}
			members := strings.TrimRight(step, "()")
			names = c.step(names, strings.Split(members, "|")...)
			for range strings.Count(step, "()") {
				names = c.step(names, "()")
			}
		}
		out = append(out, names...)
	}
	return out
}

func (c *compiler) step(from []*Name, steps ...string) []*Name {
	var out []*Name
	for _, parent := range from {
		if parent.kids == nil {
			parent.kids = map[string]*Name{}
		}
		loose := parent == c.language.Any
		for _, step := range steps {
			kid := parent.kids[step]
			if kid == nil {
				kid = &Name{Label: step, Method: loose || parent.Method || step == "()", Loose: loose}
				if step == "()" {
					kid.Label = parent.Label
				}
				parent.kids[step] = kid
			}
			kid.Loose, kid.Custom = kid.Loose && !c.custom, kid.Custom || c.custom
			out = append(out, kid)
		}
	}
	return out
}
