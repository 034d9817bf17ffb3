package feature

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/server/mask"
	"github.com/vanzik/vanzik/server/mask/token"
	"github.com/vanzik/vanzik/settingsedit"
)

// This file judges what is about to be copied into a committed file, or
// printed. It is stricter than `vanzik verify`, which must raise no false alarm.

var (
	// secretName matches a name that says what its value is, as DB_PASSWORD and --api-key do.
	secretName = pattern(`(?i)(token|secret|password|passwd|passphrase|[_-]pass|[_-]pwd|(api|access|secret|private)[_-]?key|authorization|^cookie)$`)
	// doubtfulName matches one that may, as OPENAI_KEY does and SORT_KEY does not. The value must look generated.
	doubtfulName = pattern(`(?i)(^|[_-])(key|pat|auth|secret|token|credentials?)([_-]|$)`)
	generated    = pattern(`^[\w+/=-]{16,}$`)
	// notLiteral matches a variable in some agent's spelling, a switch, a count or a path.
	notLiteral = pattern(`\$\{|\{env:|^(\w+ )?\$\w+$|(?i:^(true|false|none|\d{0,3})$)|^(~?/|\.\.?/)`)
	// assignment captures each NAME=value in a command line, an address or a connection string.
	assignment = pattern(`([\w-]+)=([^\s'"$;&|()]+)`)
	// ordinary matches a word, a file's name or punctuation, which can follow "token:" in any text.
	ordinary = pattern(`^([a-z_-]*|\W*|[\w./-]+\.[a-z]{2,4})$`)
)

// secretsIn returns the credentials in a value, by their looks or by their name, which may be empty.
func secretsIn(name, value string) []string {
	if isNamedSecret(name, value) {
		return []string{value}
	}
	found := token.Find(name, value)
	variables, _ := agents.Variables(value)
	for _, v := range variables {
		fallback := strings.TrimPrefix(v.Default, ":-")
		if isNamedSecret(name, fallback) || isNamedSecret(v.Name, fallback) {
			found = append(found, fallback)
		}
	}
	if strings.Contains(value, "=") {
		for _, m := range assignment().FindAllStringSubmatch(value, -1) {
			if isNamedSecret(m[1], m[2]) {
				found = append(found, m[2])
			}
		}
	}
	for _, text := range mask.Find(value) {
		if isSecretWithin(value, text) {
			found = append(found, text)
		}
	}
	return found
}

func isNamedSecret(name, value string) bool {
	isNextFlag := strings.HasPrefix(name, "-") && strings.HasPrefix(value, "-")
	if name == "" || isNextFlag || notLiteral().MatchString(value) {
		return false
	}
	looksGenerated := generated().MatchString(value) && strings.ContainsAny(value, "0123456789")
	return secretName().MatchString(name) || looksGenerated && doubtfulName().MatchString(name)
}

// isSecretWithin sifts what the audit log would mask, where a word too many costs nothing.
func isSecretWithin(value, text string) bool {
	before, _, _ := strings.Cut(value, text)
	inVariable := strings.HasSuffix(before, "{env:") || strings.Count(before, "${") > strings.Count(before, "}")
	if inVariable || notLiteral().MatchString(text) {
		return false
	}
	if strings.Contains(value, ":"+text+"@") {
		// postgres:postgres is what a database on a developer's own machine comes with.
		return !strings.Contains(value, "//"+text+":"+text+"@")
	}
	return !ordinary().MatchString(text)
}

// IsSecret reports whether a value is or holds a credential. The name may be empty.
func IsSecret(name, value string) bool { return len(secretsIn(name, value)) > 0 }

// Hide returns a value with a mark in place of each credential.
func Hide(name, value string) string {
	found := secretsIn(name, value)
	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) }) // One may be part of another.
	for _, secret := range found {
		value = strings.ReplaceAll(value, secret, token.Mark)
	}
	return value
}

// ArgumentName returns what names the argument at an index: the flag before it, if there is one.
func ArgumentName(args []string, i int) string {
	if i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") {
		return args[i-1]
	}
	return ""
}

// eachText visits the strings in a JSON value, each with the key or the flag that names it.
func eachText(name string, value gjson.Result, visit func(name, text string)) {
	switch {
	case value.IsArray():
		var args []string
		for i, element := range value.Array() {
			args = append(args, element.Str)
			eachText(ArgumentName(args, i), element, visit)
		}
	case value.IsObject():
		for key, member := range value.ForEach {
			eachText(key.Str, member, visit)
		}
	case value.Type == gjson.String:
		visit(name, value.Str)
	}
}

// HoldsSecret reports whether any text in a JSON value is a credential.
func HoldsSecret(name string, value []byte) bool {
	holds := false
	eachText(name, gjson.ParseBytes(value), func(name, text string) { holds = holds || IsSecret(name, text) })
	return holds
}

// Diff returns the diff of some changes without their files' credentials. A line
// alone need not show that it holds one: the flag before it can be out of sight.
func Diff(changes ...settingsedit.Change) string {
	var all strings.Builder
	for _, c := range changes {
		diff := c.Diff()
		hide := func(name, text string) {
			for _, spell := range []func(string) string{doubleQuoted, singleQuoted} {
				if strings.Contains(diff, spell(text)) {
					diff = strings.ReplaceAll(diff, spell(text), spell(Hide(name, text)))
				}
			}
		}
		for _, data := range [][]byte{c.File.Data, c.New} {
			if doc, err := Parse(c.File.Path, data); err == nil {
				eachText("", gjson.ParseBytes(doc.JSON()), hide)
			}
		}
		all.WriteString(token.Hide(diff))
	}
	return all.String()
}

func doubleQuoted(text string) string { return string(ToJSON(text)) }
func singleQuoted(text string) string { return "'" + text + "'" }
