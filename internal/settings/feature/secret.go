package feature

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/server/mask/token"
)

var (
	// secretName matches a name that says what its value is, as DB_PASSWORD and --api-key do.
	secretName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(token|secret|password|passwd|(api|access|secret|private)[_-]?key|authorization)$`)
	})
	// notLiteral matches a value that is a variable in some agent's spelling, a switch, a count, a flag or a path.
	notLiteral = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$\{|\{env:|^(\w+ )?\$\w+$|(?i:^(true|false|none|\d{0,3})$)|^(-|~?/|\.\.?/)`)
	})
)

// IsSecret reports whether a value is a credential, by its looks or by its name.
// It is stricter than `vanzik verify`, since it judges what is about to be copied.
func IsSecret(name, value string) bool {
	if flag, rest, ok := strings.Cut(value, "="); ok && !strings.ContainsAny(flag, " /") && isNamedSecret(flag, rest) {
		return true
	}
	return isNamedSecret(name, value) || len(token.Find(name, value)) > 0
}

func isNamedSecret(name, value string) bool {
	return name != "" && secretName().MatchString(name) && !notLiteral().MatchString(value)
}

// ArgumentName returns what names the argument at an index: the flag before it, if there is one.
func ArgumentName(args []string, i int) string {
	if i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") {
		return args[i-1]
	}
	return ""
}

// HoldsSecret reports whether any text in a JSON value is a credential.
func HoldsSecret(name string, value []byte) bool {
	parsed := gjson.ParseBytes(value)
	switch {
	case parsed.IsArray():
		var args []string
		for i, element := range parsed.Array() {
			args = append(args, element.Str)
			if HoldsSecret(ArgumentName(args, i), []byte(element.Raw)) {
				return true
			}
		}
	case parsed.IsObject():
		for key, member := range parsed.ForEach {
			if HoldsSecret(key.Str, []byte(member.Raw)) {
				return true
			}
		}
	}
	return parsed.Type == gjson.String && IsSecret(name, parsed.Str)
}
