package verify

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/server/mask/token"
	"github.com/vanzik/vanzik/settingsedit"
)

// findSecrets reports the strings of a file that are surely credentials, and notes those that no message may quote.
func (r *run) findSecrets(f *agents.Settings) {
	if f.Doc == nil {
		return
	}
	feature.EachText("", f.Doc.JSON(), func(path settingsedit.Path, name, text string) {
		sure := token.Find(name, text)
		for _, found := range feature.Secrets(name, text) {
			if isGenerated(name, found) {
				sure = append(sure, found)
			} else if strings.Contains(found, " ") {
				r.secrets = append(r.secrets, found) // A command line does not show where it ends.
			}
		}
		if len(sure) > 0 {
			r.secrets = append(r.secrets, sure...)
			value, _ := f.Doc.Get(path)
			at := value.Position()
			r.add(nil, secret, findings.Error, r.place(f.Path, at.Line, at.Column), "this value holds what looks like a secret",
				"revoke it, since the history keeps it, and take it from an environment variable")
		}
	})
}

var (
	// random matches a run of characters that no name has: long, and without separators.
	random = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Za-z0-9][A-Za-z0-9+/]{15,}`) })
	// publicName matches the name of a value that is generated, and yet no secret.
	publicName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)public|publishable|[_-](id|name|file|path|dir|address)$`)
	})
)

// isGenerated tells a credential that is worth an error from a placeholder, a name or a default password.
func isGenerated(name, credential string) bool {
	return !publicName().MatchString(name) && slices.ContainsFunc(random().FindAllString(credential, -1), func(run string) bool {
		isPath := strings.Contains(run, "/") && run == strings.ToLower(run)
		return !isPath && len(token.Find("secret", run)) > 0
	})
}

// redact keeps a message that quotes a command, of now or of the base, from spreading its secrets into logs.
func (r *run) redact(message string) string {
	for _, value := range r.secrets {
		message = strings.ReplaceAll(message, value, token.Mark)
	}
	parts := strings.Split(message, "`")
	for i, part := range parts {
		parts[i] = feature.HideCommand(part)
	}
	return strings.ReplaceAll(strings.Join(parts, "`"), token.Mark, "[secret]")
}
