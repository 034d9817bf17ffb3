package kit

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/settingsedit"
)

// This file has what Gemini CLI shares with the agents that were forked from it.

// QuoteUnexpanded returns a quoting that keeps each "$" apart from the name
// after it, because the agent expands $NAME in its settings before any shell sees the quotes.
func QuoteUnexpanded(h agents.Host) func(string) string {
	return func(program string) string {
		if h.OS == "windows" {
			return strings.ReplaceAll(QuotePowerShell(program), "`$", "$('$')")
		}
		return strings.ReplaceAll(QuotePOSIX(program), `\$`, `\$""`)
	}
}

// Expand fills in the variables that the agent expands in its settings.
func Expand(h agents.Host, line string) string {
	return variable().ReplaceAllStringFunc(line, func(text string) string {
		name, fallback, _ := strings.Cut(strings.Trim(text, "${}"), ":-")
		return cmp.Or(h.Env(name), fallback, text)
	})
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(\w+|\{[^}]+\})`) })

// TrustLevel returns what the longest fitting rule of a trustedFolders.json says of a folder, or "".
func (f Source) TrustLevel(dir string) string {
	var longest, level string
	for _, rule := range f.Names(nil) {
		covered, value := rule, f.At(settingsedit.Path{rule}).Str
		if value == "TRUST_PARENT" {
			covered = filepath.Dir(rule)
		}
		if Within(dir, covered) && len(rule) > len(longest) {
			longest, level = rule, value
		}
	}
	return level
}

// IsTrusted reports whether a [Source.TrustLevel] is one of trust.
func IsTrusted(level string) bool { return level == "TRUST_FOLDER" || level == "TRUST_PARENT" }
