// Package mask hides the secrets in a request before it is stored or shown.
//
// It goes by patterns, so it misses a secret that looks like any other word.
// It errs towards showing text that could be code, since a person approves
// what they see.
package mask

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/mask/token"
)

// Mark stands where a secret was.
const Mark = token.Mark

const (
	secretName = `(?i:password|passwd|passphrase|[_-]pass|[_;]pwd|secret|token|credentials?|signature|[_-]auth|` +
		`_key|(?:api|access|account|secret|private|license|subscription)-?key|[?&](?:key|sig|auth|code))`
	// A value is quoted, or ends where the shell's word or a URL's parameter does.
	word  = "[^\\s'\"`;&|<>()\\\\]"
	value = `(\\"[^"\n]*\\"|"[^"\n]*"|'[^'\n]*'|` + word + `+)`
	// args are the words between a command's name and one of its flags.
	args = `\b[^;&|\n]*?\s`
)

// rule finds a secret as its pattern's first group. Text without any of its
// lower-case clues is spared the pattern.
type rule struct {
	clues   []string
	pattern func() *regexp.Regexp
}

var rules = sync.OnceValue(func() []rule {
	on := func(clues, pattern string) rule {
		return rule{strings.Fields(clues), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
	}
	const named = "pass pwd secret token credential sig auth key code="
	list := []rule{
		on("-----begin", `-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:(?:\s|\\[rn])*[A-Za-z0-9+/=]{16,})+(?:(?:\s|\\[rn])+[A-Za-z0-9+/=]+)?)`),
		on("hooks.slack.com /api/webhooks/", `(?:hooks\.slack\.com/\w+|/api/webhooks)/([\w/-]+)`),
	}
	for _, kind := range token.Kinds() {
		list = append(list, on(strings.ToLower(strings.Join(kind.Clues, " ")), kind.Likely()))
	}
	return append(list,
		on("@", `://[^\s/:@'"]*:([^\s/'"`+"`"+`;|<>]+)@`),
		on("@", `://([\w-]{20,})@`),
		on("authorization", `(?i:authorization\\?["']?\s*[:=]\s*\\?["']?(?:(?:bearer|basic|token|digest|apikey)\s+)?)(`+word+`+)`),
		on("bearer", `(?i:\bbearer\s+)([\w.~+/=-]{16,})`),
		on("cookie", `(?i:cookie:\s*|--cookie[ =]["']?)([\w.-]+=`+word+`+(?:; ?[\w.-]+=`+word+`+)*)`),
		on(named, secretName+`\\?["']?(?:=|[ \t]*:[ \t]*|[ \t]+=[ \t]*)`+value),
		on(named, `(?:\s-[\w-]*?|\b(?:set|setx|export)\s+[\w.:/-]*?)`+secretName+`[ \t]+`+value),
		on("curl", `\bcurl`+args+`(?:-[a-zA-Z]*[uU]|--user|--proxy-user)[ =]?["']?[^\s:'"]*:(`+word+`+)`),
		on("mysql mariadb", `\b(?:mysql|mariadb)\w*`+args+`-p`+value),
		on("sshpass login mongo", `\b(?:sshpass|login|mongo\w*)`+args+`-p[ \t]*`+value),
		on("redis-cli", `\bredis-cli`+args+`-a[ \t]+`+value),
	)
})

// Text returns s with its secrets masked.
func Text(s string) string { return new(masker).text(s) }

// Find returns what [Text] would mask in s.
func Find(s string) []string {
	var m masker
	m.text(s)
	return m.found
}

// Check returns a request and its decision with their secrets masked. A secret
// that is found in one field is masked in the decision too, whose piece of a
// command has lost the context that gave the secret away.
func Check(req engine.Request, d engine.Decision) (engine.Request, engine.Decision) {
	var m masker
	whole := d.Matched == req.Command
	for _, field := range [...]*string{&req.Command, &req.URL, &req.Path, &req.Domain, &req.Action} {
		*field = m.text(*field)
	}
	req.Meta = maps.Clone(req.Meta)
	for name, v := range req.Meta {
		switch name {
		case engine.MetaTransport, engine.MetaTool, engine.MetaCwd, engine.MetaHome, engine.MetaCallID: // never secret
		case engine.MetaArguments:
			req.Meta[name] = m.arguments(v)
		default:
			if req.Meta[name] = m.text(v); v != "" && Text(name+"=x") != name+"=x" {
				req.Meta[name] = Mark
			}
		}
	}
	for _, field := range [...]*string{&d.Matched, &d.Reason} {
		for _, secret := range m.found {
			*field = hide(*field, secret)
		}
	}
	if whole {
		d.Matched = req.Command
	} else {
		d.Matched = Text(d.Matched)
	}
	return req, d
}

// hide masks secret in s, also where s was cut short inside it.
func hide(s, secret string) string {
	const least = 4 // Anything shorter is also part of other words.
	if len(secret) < least {
		return s
	}
	s = strings.ReplaceAll(s, secret, Mark)
	if i := strings.LastIndex(s, secret[:least]); i >= 0 && strings.HasSuffix(s, "…") && strings.HasPrefix(secret, strings.TrimSuffix(s[i:], "…")) {
		return s[:i] + Mark + "…"
	}
	return s
}

// masker remembers the secrets that it has masked.
type masker struct{ found []string }

func (m *masker) text(s string) string {
	if len(s) < len("_key=x") {
		return s
	}
	lower := strings.ToLower(s)
	for _, r := range rules() {
		if slices.ContainsFunc(r.clues, func(clue string) bool { return strings.Contains(lower, clue) }) {
			s = m.apply(r.pattern(), s)
		}
	}
	return s
}

func (m *masker) apply(pattern *regexp.Regexp, s string) string {
	var out strings.Builder
	var quote quoting
	copied, scanned := 0, 0
	for _, match := range pattern.FindAllStringSubmatchIndex(s, -1) {
		start, end := match[2], match[3]
		quote, scanned = quote.after(s[scanned:start]), start
		secret := strings.Trim(s[start:end], `"'\`)
		if secret == "" || strings.HasPrefix(secret, Mark) || couldBeCode(s[start:end], quote) {
			continue
		}
		start += strings.Index(s[start:end], secret)
		out.WriteString(s[copied:start] + Mark)
		copied = start + len(secret)
		m.found = append(m.found, secret)
	}
	if copied == 0 {
		return s
	}
	return out.String() + s[copied:]
}

// couldBeCode reports whether masking value, which stands inside the given
// quotes, could hide something that a shell would act on.
func couldBeCode(value string, inside quoting) bool {
	text := strings.Trim(value, `"'\`)
	switch literal := value[0] == '\'' && inside == 0; {
	case literal:
		return false
	case text[0] == '$' || strings.Contains(text, "$(") || strings.Contains(text, "`"):
		return true // A reference to a secret is none.
	case text == value:
		return text[0] == '-' && len(text) < 20
	case quoting(value[0]) == inside:
		return true // This quote closes a string.
	}
	return inside != 0 && strings.ContainsAny(text, ";&|") && strings.Contains(text, " ")
}

// quoting is the quote character that is open at some point of a command, or 0.
type quoting byte

func (q quoting) after(text string) quoting {
	for i := 0; i < len(text); i++ {
		switch c := quoting(text[i]); {
		case c == '\\' && q != '\'':
			i++
		case c == q:
			q = 0
		case q == 0 && (c == '"' || c == '\''):
			q = c
		}
	}
	return q
}
