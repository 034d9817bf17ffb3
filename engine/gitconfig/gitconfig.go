// Package gitconfig reads git's configuration without running git, which takes
// milliseconds and would act on what the repository's own settings say.
package gitconfig

import "strings"

// Setting is one line of git's configuration, named as `git config` names it.
type Setting struct{ Name, Value string }

// Parse reads the settings that git itself writes, in order. It follows no include.
func Parse(text string) []Setting {
	var settings []Setting
	section := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(line, "["); ok {
			header, line, _ = strings.Cut(header, "]")
			kind, name, named := strings.Cut(header, " ")
			section = strings.ToLower(kind) + "."
			if named {
				section += strings.Trim(name, `" `) + "."
			}
		}
		if comment := strings.IndexAny(line, "#;"); comment >= 0 {
			line = line[:comment]
		}
		key, value, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		if key != "" {
			settings = append(settings, Setting{section + strings.ToLower(key), strings.Trim(value, "\" \t")})
		}
	}
	return settings
}
