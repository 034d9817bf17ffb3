package mask

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// arguments masks a tool's JSON arguments, and keeps them JSON. A value is
// masked for the name that it has, or else as the text that it is.
func (m *masker) arguments(text string) string {
	lenient := []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
	var out bytes.Buffer
	decoder, encoder := jsontext.NewDecoder(strings.NewReader(text), lenient...), jsontext.NewEncoder(&out, lenient...)
	// names has, for each depth, the name of the value that is being read. A list passes its own on.
	names := []string{""}
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return strings.TrimSuffix(out.String(), "\n")
		} else if err != nil {
			return m.text(text)
		}
		depth := decoder.StackDepth()
		switch token.Kind() {
		case '{', '[':
			names = append(names[:depth], names[depth-1])
		case '"', '0':
			value := token.String()
			masked := m.text(value)
			if container, read := decoder.StackIndex(depth); container == '{' && read%2 == 1 {
				names[depth] = value
			} else if isSecret(names[depth], value) {
				masked, m.found = Mark, append(m.found, value)
			}
			if masked != value {
				token = jsontext.String(masked)
			}
		}
		if encoder.WriteToken(token) != nil {
			return m.text(text)
		}
	}
}

// isSecret reports whether an argument's name gives its value away as a secret.
func isSecret(name, value string) bool {
	// An approver needs to see a key such as issue_key or primary_key.
	const shortestKey = 16
	name = strings.ToLower(name)
	switch {
	case value == "":
		return false
	case name == "authorization", name == "cookie":
		return true
	case strings.HasSuffix("_"+name, "_key") && !namesSecret(strings.ReplaceAll(name, "_", "")):
		return len(value) >= shortestKey && !strings.ContainsAny(value, " /.")
	}
	return namesSecret(name)
}

func namesSecret(name string) bool {
	assignment := "some_" + name + "=x"
	return name != "key" && Text(assignment) != assignment
}
