package verify

import (
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/server/mask/token"
	"github.com/vanzik/vanzik/settingsedit"
)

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
			previous = element.Text()
			if !strings.HasPrefix(previous, "-") {
				previous = ""
			}
		}
		if found := token.Find(name, v.Text()); len(found) > 0 {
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

// redact keeps a message that quotes a command from spreading its secrets into logs.
func (r *run) redact(message string) string {
	for _, value := range r.secrets {
		message = strings.ReplaceAll(message, value, "[secret]")
	}
	return token.Hide(message)
}
