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
	// variableOrSwitch matches a variable in some agent's spelling, a switch or a count.
	variableOrSwitch = pattern(`\$\{|\{env:|^(\w+ )?\$\w+$|(?i:^(true|false|none|\d{0,3})$)`)
	// filePath matches a path. A generated secret can start with a slash too, so
	// one from the root must start with a word, or end as a file's name does.
	filePath = pattern(`^(~|\.\.?)/|^/([a-z._][a-z\d._-]+|[A-Z][a-z]+|[a-z]/Users)/|^/[a-z./_-]*$|^/[\w./ -]+\.[a-z]\w{1,3}$`)
	// inAddress captures the password in Go's form of a database's address, or a token in a user's place.
	inAddress = pattern(`[\w.-]:([^\s'"]+)@(?:tcp|unix)[46]?\(|https?://([A-Za-z\d]{16,})(?::[^\s/@]*)?@`)
	// assignment captures each NAME=value in a command line, an address or a connection string.
	assignment = pattern(`([\w-]+)=([^\s'"$;&|()]+)`)
	// ordinary matches a word, a file's name or punctuation, which can follow "token:" in any text.
	ordinary = pattern(`^([a-z_-]*|\W*|[\w./-]+\.[a-z]{2,4})$`)
)

func notLiteral(value string) bool {
	return variableOrSwitch().MatchString(value) || filePath().MatchString(value)
}

func looksGenerated(value string) bool {
	return generated().MatchString(value) && strings.ContainsAny(value, "0123456789")
}

// Secrets returns the credentials in a value, by their looks or by their name, which may be empty.
func Secrets(name, value string) []string {
	if isNamedSecret(name, value) {
		return []string{value}
	}
	found := token.Find(name, value)
	if password := passwordIn(name, value); password != "" {
		found = append(found, password)
	}
	// A helper such as apiKeyHelper prints what its name says.
	if printed, ok := strings.CutPrefix(value, "echo "); ok && looksGenerated(strings.Trim(printed, `"'`)) {
		found = append(found, Secrets(strings.TrimSuffix(name, "Helper"), strings.Trim(printed, `"'`))...)
	}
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
	for _, text := range suspectsIn(value) {
		if isSecretWithin(value, text) {
			found = append(found, text)
		}
	}
	return found
}

// suspectsIn returns the parts of a value that stand where a credential would.
func suspectsIn(value string) []string {
	suspects := mask.Find(value)
	if strings.Contains(value, "@") {
		for _, m := range inAddress().FindAllStringSubmatch(value, -1) {
			if m[1] != "" || looksGenerated(m[2]) {
				suspects = append(suspects, m[1]+m[2])
			}
		}
	}
	if strings.Contains(value, " -") {
		suspects = append(suspects, secretWords(value)...)
	}
	return suspects
}

func isNamedSecret(name, value string) bool {
	isNextFlag := strings.HasPrefix(name, "-") && strings.HasPrefix(value, "-")
	if name == "" || isNextFlag || notLiteral(value) {
		return false
	}
	return secretName().MatchString(name) || looksGenerated(value) && doubtfulName().MatchString(name)
}

// isSecretWithin sifts what the audit log would mask, where a word too many costs nothing.
func isSecretWithin(value, text string) bool {
	before, _, _ := strings.Cut(value, text)
	inVariable := strings.HasSuffix(before, "{env:") || strings.Count(before, "${") > strings.Count(before, "}")
	if inVariable || notLiteral(text) {
		return false
	}
	if strings.Contains(value, ":"+text+"@") {
		// postgres:postgres is what a database on a developer's own machine comes with.
		return !strings.Contains("//"+value, "//"+text+":"+text+"@")
	}
	return !ordinary().MatchString(text)
}

// IsSecret reports whether a value is or holds a credential. The name may be empty.
func IsSecret(name, value string) bool { return len(Secrets(name, value)) > 0 }

// Hide returns a value with a mark in place of each credential.
func Hide(name, value string) string { return hideAll(value, Secrets(name, value)) }

func hideAll(value string, found []string) string {
	slices.SortFunc(found, func(a, b string) int { return len(b) - len(a) }) // One may be part of another.
	for _, secret := range found {
		value = strings.ReplaceAll(value, secret, token.Mark)
	}
	return value
}

// EachText visits the strings in a JSON value, each with its path and the key or the flag that names it.
func EachText(name string, value []byte, visit func(path settingsedit.Path, name, text string)) {
	// The command is the one beside a list, whose arguments that may hold.
	var walk func(path settingsedit.Path, command, name string, value gjson.Result)
	walk = func(path settingsedit.Path, command, name string, value gjson.Result) {
		switch {
		case value.IsArray():
			var args []string
			for i, element := range value.Array() {
				args = append(args, element.Str)
				walk(path.Child(i), "", ArgumentName(command, args, i), element)
			}
		case value.IsObject():
			command = value.Get("command").Str
			for key, member := range value.ForEach {
				walk(path.Child(key.Str), command, key.Str, member)
			}
		case value.Type == gjson.String:
			visit(path, name, value.Str)
		}
	}
	walk(nil, "", name, gjson.ParseBytes(value))
}

// HoldsSecret reports whether any text in a JSON value is a credential.
func HoldsSecret(name string, value []byte) bool {
	holds := false
	EachText(name, value, func(_ settingsedit.Path, name, text string) { holds = holds || IsSecret(name, text) })
	return holds
}

// Diff returns the diff of some changes without their files' credentials. A line
// alone need not show that it holds one: the flag before it can be out of sight.
func Diff(changes ...settingsedit.Change) string {
	var all strings.Builder
	for _, c := range changes {
		diff := c.Diff()
		hide := func(_ settingsedit.Path, name, text string) {
			for _, spell := range []func(string) string{doubleQuoted, singleQuoted} {
				if strings.Contains(diff, spell(text)) {
					diff = strings.ReplaceAll(diff, spell(text), spell(Hide(name, text)))
				}
			}
			// A string can be spelt in other ways, such as over several lines.
			diff = hideAll(diff, slices.DeleteFunc(Secrets(name, text), func(found string) bool { return !looksGenerated(found) }))
		}
		for _, data := range [][]byte{c.File.Data, c.New} {
			if doc, err := Parse(c.File.Path, data); err == nil {
				EachText("", doc.JSON(), hide)
			}
		}
		all.WriteString(token.Hide(diff))
	}
	return all.String()
}

func doubleQuoted(text string) string { return string(ToJSON(text)) }
func singleQuoted(text string) string { return "'" + text + "'" }
