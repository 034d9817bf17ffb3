package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
)

// This file compares the safeguards that are [agents.Safeguard.Patterns].

// call is a tool and its input. In a rule, both are patterns.
type call struct{ tool, input string }

type patternRule struct {
	call
	decision gjson.Result
}

// patternRules returns the rules under some keys, in order. Nil keys lead to none.
func (l layers) patternRules(keys []string) []patternRule {
	if keys == nil {
		return nil
	}
	// A decision that stands alone is one for everything.
	each := func(value gjson.Result, visit func(pattern string, value gjson.Result)) {
		if !value.IsObject() {
			visit("*", value)
			return
		}
		for key, member := range value.ForEach {
			visit(key.Str, member)
		}
	}
	var rules []patternRule
	for _, value := range l.values(keys) {
		each(value, func(tool string, inputs gjson.Result) {
			each(inputs, func(input string, decision gjson.Result) {
				rules = append(rules, patternRule{call{tool, input}, decision})
			})
		})
	}
	return rules
}

// decide returns the decision of the last rule that matches a call.
func decide(rules []patternRule, c call) gjson.Result {
	for _, rule := range slices.Backward(rules) {
		if matches(rule.tool, c.tool) && matches(rule.input, c.input) {
			return rule.decision
		}
	}
	return gjson.Result{}
}

// matches reports whether a text fits a pattern in which * stands for any text.
func matches(pattern, text string) bool {
	if command, ok := strings.CutSuffix(pattern, " *"); ok && command == text {
		return true
	}
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		var found bool
		_, text, found = strings.Cut(text, part)
		ok = ok && found
	}
	return ok && strings.HasSuffix(text, parts[len(parts)-1])
}

// weakerPatterns tries each rule's own patterns as a call, and words those that get a weaker decision than they did.
func weakerPatterns(s agents.Safeguard, keys []string, before, now layers) []string {
	was, is := before.patternRules(keys), now.patternRules(keys)
	var calls []call
	for _, rule := range slices.Concat(was, is) {
		calls = append(calls, rule.call)
	}
	was, is = append(before.patternRules(s.Fallback), was...), append(now.patternRules(s.Fallback), is...)
	// Two rules can also meet where neither covers the other, as secrets/* and *.md do.
	for _, c := range slices.Clone(calls) {
		for _, old := range was {
			start, isOpen := strings.CutSuffix(old.input, "*")
			if isOpen && strings.HasPrefix(c.input, "*") && matches(c.tool, old.tool) {
				calls = append(calls, call{old.tool, start + c.input})
			}
		}
	}
	var found []string
	for _, c := range calls {
		if from, to := decide(was, c), decide(is, c); s.Strength[to.String()] < s.Strength[from.String()] {
			found = append(found, fmt.Sprintf("for `%s: %s` is %s, and was %s", c.tool, c.input, shown(to), shown(from)))
		}
	}
	return found
}
