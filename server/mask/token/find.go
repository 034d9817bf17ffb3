package token

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Mark stands where a secret was.
const Mark = "[REDACTED]"

// finder has a secret as the one group of its pattern.
type finder struct {
	// clues spare a text the pattern unless it holds one. There may be none.
	clues   []string
	pattern func() *regexp.Regexp
	// distinct is set where the pattern alone tells a secret from a name.
	distinct bool
}

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var finders = sync.OnceValue(func() []finder {
	const telltale = `(?i:(?:api|access|secret|private|auth)[_-]?key|token|secret|password|authorization|bearer|basic)`
	var list []finder
	for _, kind := range Kinds() {
		list = append(list, finder{kind.Clues, lazy(kind.Likely()), kind.full > 0})
	}
	return append(list,
		finder{[]string{"PRIVATE KEY"}, lazy(`-----BEGIN [A-Z ]*PRIVATE KEY-----([^-"]{40,})`), true},
		finder{[]string{"@"}, lazy(`\w://[^\s/:@]*:([^\s/@$<{]{8,})@`), false},
		finder{nil, lazy(telltale + `["']?[=: ]+["']?([\w+][\w+/.=~-]{15,})`), false},
	)
})

var (
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)your|example|placeholder|change.?me|replace|dummy|xxxx|\.\.\.|\*\*\*`)
	})
	variableOrFile = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[A-Z0-9]+(_[A-Z0-9]+)+$|^[\w.-]+(/[\w.-]+)*\.[a-z]{2,4}$`)
	})
)

// Find returns what looks like a real secret in the value of a setting: a
// provider's token, a private key, a password in an address, or a value that
// its name gives away. Placeholders and variables are none. The name may be empty.
func Find(name, value string) []string {
	const shortest = 16
	if len(value) < shortest {
		return nil
	}
	text := name + "=" + value
	holds := func(clue string) bool { return strings.Contains(value, clue) }
	var found []string
	for _, f := range finders() {
		if f.clues != nil && !slices.ContainsFunc(f.clues, holds) {
			continue
		}
		for _, at := range f.pattern().FindAllStringSubmatchIndex(text, -1) {
			secret := text[at[2]:at[3]]
			inValue := at[2] > len(name)
			if inValue && f.isReal(secret) && !slices.Contains(found, secret) {
				found = append(found, secret)
			}
		}
	}
	return found
}

func (f finder) isReal(secret string) bool {
	if len(secret) < 200 && placeholder().MatchString(secret) { // A long key holds any word by chance.
		return false
	}
	// Generated secrets mix letters and digits; words and names seldom do.
	return f.distinct || strings.ContainsAny(secret, "0123456789") && !variableOrFile().MatchString(secret)
}

// Hide returns text with a [Mark] for all that [Find] finds in it, and is
// otherwise exact: it suits a diff of a settings file.
func Hide(text string) string {
	for _, secret := range Find("", text) {
		text = strings.ReplaceAll(text, secret, Mark)
	}
	return text
}
