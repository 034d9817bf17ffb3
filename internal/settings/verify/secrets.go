package verify

import (
	"regexp"
	"strings"
	"sync"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/settingsedit"
)

// Each pattern has the secret as its one group.
var secretPatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		// Providers' tokens.
		regexp.MustCompile(`\b(sk-[\w-]{20,}|[sr]k_live_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abeprs]-[\w-]{10,}|` +
			`(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{35}|npm_\w{36}|hf_\w{30,}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})`),
		regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----([\s\S]{40,})`),
		// A password in an address.
		regexp.MustCompile(`\w://[^\s/:@]+:([^\s/@$<{]{8,})@`),
		// A value that its name gives away.
		regexp.MustCompile(`(?i)(?:(?:api|access|secret|private|auth)[_-]?key|token|secret|password|authorization|bearer|basic)["']?[=: ]+["']?([\w+][\w+/.=~-]{15,})`),
	}
})

var notSecret = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i:your|example|placeholder|change.?me|replace|dummy|xxxx|\.\.\.|\*\*\*)|^[A-Z0-9]+(_[A-Z0-9]+)+$|^[\w.-]+(/[\w.-]+)*\.[a-z]{2,4}$`)
})

// findSecrets reports the strings of a file that look like credentials.
func (r *run) findSecrets(f *agents.Settings) {
	var walk func(name string, v settingsedit.Value)
	walk = func(name string, v settingsedit.Value) {
		for _, key := range v.Keys() {
			inner, _ := v.Get(settingsedit.Path{key})
			walk(key, inner)
		}
		previous := ""
		for _, element := range v.Elements() {
			walk(previous, element) // An argument is named by the flag before it.
			if previous = element.Text(); !strings.HasPrefix(previous, "-") {
				previous = ""
			}
		}
		if found := secretsIn(name, v.Text()); len(found) > 0 {
			r.secrets = append(r.secrets, found...)
			at := v.Position()
			r.add(nil, secret, findings.Error, r.place(f.Path, at.Line, at.Column), "this value holds what looks like a secret",
				"revoke it, since the history keeps it, and take it from an environment variable")
		}
	}
	if f.Doc != nil {
		top, _ := f.Doc.Get(nil)
		walk("", top)
	}
}

func secretsIn(name, text string) []string {
	var found []string
	if len(text) < 16 {
		return nil
	}
	for i, pattern := range secretPatterns() {
		for _, at := range pattern.FindAllStringSubmatchIndex(name+"="+text, -1) {
			if at[2] <= len(name) {
				continue
			}
			// Generated secrets mix letters and digits; words and names seldom do.
			value := (name + "=" + text)[at[2]:at[3]]
			if i == 1 || strings.ContainsAny(value, "0123456789") && !notSecret().MatchString(value) {
				found = append(found, value)
			}
		}
	}
	return found
}

// redact keeps a message that quotes a command from spreading its secrets into logs.
func (r *run) redact(message string) string {
	for _, value := range r.secrets {
		message = strings.ReplaceAll(message, value, "[secret]")
	}
	return message
}
