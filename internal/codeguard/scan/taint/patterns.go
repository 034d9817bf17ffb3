package taint

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/ir"
	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// This file judges the regular expressions that programs check and clean data with.

// dangers has, for each kind, the characters that an injection needs.
var dangers = []struct {
	kinds rules.Kinds
	chars string
}{
	{rules.SQL, `'`},
	{rules.Command, ";|&$`"},
	{rules.Code | rules.Deserialisation, "("},
	{rules.Path, "/"},
	{urls, "/."},
	{rules.XSS, "<"},
}

// foreignURLs lead somewhere that the programmer did not choose.
var foreignURLs = []string{"http://attacker.example/", "https://attacker.example/", "//attacker.example/", "attacker.example"}

// source returns a pattern in Go's syntax, as far as the two agree.
func (v *value) source() string {
	if v.form != pattern {
		return v.text
	}
	flags, source, _ := strings.Cut(v.text, "/")
	if strings.Contains(flags, "i") {
		return "(?i)" + source
	}
	return source
}

// allowedBy returns the kinds that text which matches a pattern is harmless for.
// A pattern that Go cannot read gets the benefit of the doubt.
func allowedBy(source string) rules.Kinds {
	source = strings.ReplaceAll(source, `\Z`, `\z`)
	re, err := regexp.Compile(source)
	if err != nil {
		return rules.All
	}
	tree, _ := syntax.Parse(source, syntax.Perl)
	if !anchored(tree, syntax.OpBeginText, 0) {
		return 0
	}
	var kinds rules.Kinds
	if !slices.ContainsFunc(foreignURLs, re.MatchString) {
		kinds = urls
	}
	if anchored(tree, syntax.OpEndText, -1) {
		for _, d := range dangers {
			if d.kinds != urls && !strings.ContainsFunc(d.chars, func(c rune) bool { return admits(tree, c) }) {
				kinds |= d.kinds
			}
		}
		if !admits(tree, '.') {
			kinds |= rules.Path
		}
	}
	return kinds
}

// anchored reports whether every alternative has an anchor at its start (0) or end (-1).
func anchored(re *syntax.Regexp, anchor syntax.Op, side int) bool {
	switch re.Op {
	case syntax.OpConcat, syntax.OpCapture:
		return anchored(re.Sub[(len(re.Sub)+side)%len(re.Sub)], anchor, side)
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !anchored(sub, anchor, side) })
	}
	return re.Op == anchor
}

// admits reports whether the data can put a character where it likes.
func admits(re *syntax.Regexp, c rune) bool {
	switch re.Op {
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return true
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			if re.Rune[i] <= c && c <= re.Rune[i+1] {
				return true
			}
		}
	}
	return slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return admits(sub, c) })
}

// caughtBy returns the kinds whose dangerous characters a pattern all finds.
func caughtBy(re *regexp.Regexp) rules.Kinds {
	var kinds rules.Kinds
	for _, d := range dangers {
		if !strings.ContainsFunc(d.chars, func(c rune) bool { return re.FindString(string(c)) == "" }) {
			kinds |= d.kinds
		}
	}
	return kinds
}

// stopsClimbing reports whether a replacement leaves no "../" in a path, even in
// one that is written so that the removal forms it.
func stopsClimbing(re *regexp.Regexp, with string) bool {
	return !slices.ContainsFunc([]string{"../a", "a/../../a", "....//a", "..././a", ".../...//a"}, func(path string) bool {
		return strings.Contains(re.ReplaceAllLiteralString(path, with), "../")
	})
}

// matches is a test against a pattern. Python's match and fullmatch add anchors.
func matches(function string, operands []*value) *value {
	i := slices.IndexFunc(operands, func(v *value) bool { return len(v.taints) > 0 })
	j := slices.IndexFunc(operands, func(v *value) bool { return len(v.taints) == 0 })
	if i < 0 || j < 0 {
		return unknown
	}
	data, by := operands[i].taints, operands[j]
	// The groups of a match are parts of the data.
	v := &value{taints: derived(data, function)}
	if by.form != pattern && by.form != exact {
		v.ifTrue = vouch(data, safety{maybe: rules.All})
		v.ifFalse = v.ifTrue
		return v.sealed()
	}
	source := by.source()
	if re, err := regexp.Compile(source); err == nil {
		caught := caughtBy(re)
		if re.MatchString("../") && !re.MatchString("a") {
			caught |= rules.Path
		}
		v.ifFalse = vouch(data, safeFor(caught))
	}
	if function == "fullmatch" {
		source = "^(?:" + source + ")$"
	} else if function == "match" && !strings.HasPrefix(by.text, "/") && i > j {
		source = "^(?:" + source + ")"
	}
	allowed := allowedBy(source)
	v.ifTrue = vouch(data, safeFor(allowed))
	if allowed&urls != 0 {
		v.ifTrue = v.ifTrue.plus(wholes(data))
	}
	return v.sealed().cleaned(safeFor(allowed))
}

// replaced returns text after a replacement, which may be a sanitiser.
func (r *run) replaced(n *ir.Node, subject, old, with *value, everywhere bool) *value {
	if len(with.taints) > 0 { // A template is being filled in.
		before, after, _ := strings.Cut(subject.text, old.text)
		return r.concat(n, &value{taints: subject.taints, text: before, form: subject.form}, with, text(after)).sealed()
	}
	if len(subject.taints) == 0 {
		return &value{text: subject.text, form: subject.form.altered()}
	}
	var s safety
	source := regexp.QuoteMeta(old.text)
	if old.form == pattern {
		flags, _, _ := strings.Cut(old.text, "/")
		source, everywhere = old.source(), everywhere || strings.Contains(flags, "g")
	}
	re, err := regexp.Compile(source)
	switch {
	case err != nil || old.form != pattern && old.form != exact:
		s.maybe = rules.All
	case !everywhere:
	case old.text == "'" && strings.Contains(with.text, `\'`) || with.text == `'"'"'` || with.text == `'\''`:
		s = safeFor(rules.Command | rules.SQL)
	default:
		s = safeFor(caughtBy(re))
		if stopsClimbing(re, with.text) {
			s = s.or(safeFor(rules.Path))
		}
	}
	v := &value{taints: subject.taints, text: subject.text, form: subject.form}
	return v.sealed().edit(func(t *taint) {
		t.safety = t.or(s)
		// After normalising, only a leading "../" can climb.
		if t.normalised && err == nil && re.ReplaceAllString("../../a", "") == "a" {
			t.safety = t.or(safeFor(rules.Path))
		}
	})
}
