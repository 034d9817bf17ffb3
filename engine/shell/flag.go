package shell

import (
	"path"
	"slices"
	"strings"
)

func (r *argReader) isFlag(text string) bool {
	spec := r.spec
	bundle := spec.bundled && r.position() == 1
	switch {
	case bundle:
		return text != ""
	case len(text) < 2:
		return false
	case text[0] == '-':
		return true
	case text[0] == '+':
		return spec.has(roleSource) || spec.name == "cargo" // sh +x, cargo +nightly
	case text[0] == '/':
		return (spec.isCmdlet || spec.inPwsh) && isCmdSwitch(text)
	}
	return spec.keyed && strings.Contains(text, "=")
}

// isCmdSwitch spots the switches of cmd and its commands: /c, /s/q, Git Bash's //c.
func isCmdSwitch(text string) bool {
	if len(text) == 2 || text == "//c" {
		return true
	}
	return strings.Trim(text, "/sqfSQF") == "" && 2*strings.Count(text, "/") == len(text)
}

// offValues switch a flag off: --dry-run=false is no dry run.
var offValues = []string{"false", "f", "0", "$false", "none"}

// flag reads an option, with its values.
func (r *argReader) flag(v word) {
	spec := r.spec
	// To a program with subcommands, a final -h asks for help. Elsewhere it may name a host, or halt.
	if v.text == "-h" && len(r.unread) == 0 && r.subcommandAt > 0 {
		r.flags = append(r.flags, flag{name: "help"})
	}
	dashes := 0
	if strings.HasPrefix(v.text, "--") || strings.HasPrefix(v.text, "//") {
		dashes = 2
	} else if strings.IndexByte("-+/", v.text[0]) >= 0 {
		dashes = 1
	}
	folded := r.PowerShell || spec.inPwsh
	if dashes < 2 && !spec.oneDash && !spec.keyed && !folded {
		r.cluster(v, dashes)
		return
	}
	separator := "="
	if folded {
		separator = ":"
	}
	name, value, hasValue := strings.Cut(v.text[dashes:], separator)
	var attached []word
	if hasValue {
		attached = []word{v.cut(len(v.text) - len(value))}
	}
	if folded {
		name = strings.ToLower(name)
	}
	if v.text[0] == '/' && slices.Contains(strings.Split(name, "/"), "s") {
		name = "recurse"
	}
	if !hasValue || !slices.Contains(offValues, strings.ToLower(value)) {
		r.flags = append(r.flags, flag{name: name, value: r.valueOf(attached)})
	}
	o, known := spec.option(name)
	r.mayBeValue = !known && !hasValue
	if known {
		r.values(o, attached)
	}
}

// valueOf returns the value of the flag that was just read, if it takes one.
func (r *argReader) valueOf(attached []word) string {
	switch {
	case attached != nil:
		return attached[0].text
	case len(r.unread) > 0:
		return r.unread[0].text
	}
	return ""
}

// cluster reads short options such as -xzf, of which one may have a value attached.
func (r *argReader) cluster(v word, dashes int) {
	letters := v.text[dashes:]
	r.mayBeValue = false
	for i := range len(letters) {
		o, known := r.spec.options[letters[i:i+1]]
		r.mayBeValue = !known
		if !known {
			continue
		}
		takesRest := o.values[0].takesValue() || o.values[0] == roleEdit || o.values[0] == roleGlued
		if dashes == 0 || !takesRest {
			r.values(o, nil)
			continue
		}
		var attached []word
		if i+1 < len(letters) {
			attached = []word{v.cut(dashes + i + 1)}
		}
		r.flags = append(r.flags, flag{name: letters[:i+1], cluster: true, value: r.valueOf(attached)})
		r.values(o, attached)
		return
	}
	r.flags = append(r.flags, flag{name: letters, cluster: true, value: r.valueOf(nil)})
}

// values takes an option's values: the attached one, then the next words.
func (r *argReader) values(o option, attached []word) {
	if o.first {
		r.skipped = 1
	}
	for _, role := range o.values {
		var v word
		switch {
		case !role.takesValue():
			if !r.mode(role) {
				r.modes = append(r.modes, role)
			}
			continue
		case role == roleLine || role == roleCommand || role == roleSkip:
			r.rest = slices.Concat(attached, r.takeRest())
			r.uses = append(r.uses, use{role: role})
			return
		case attached != nil:
			v, attached = attached[0], nil
		case len(r.unread) > 0:
			v = r.next()
		default:
			continue
		}
		r.uses = append(r.uses, use{role, v})
		if role == roleModule {
			r.noteTool(v)
		}
	}
}

// flag is one option, without its dashes.
type flag struct {
	name    string
	cluster bool   // name is letters, each a flag of its own
	value   string // what is attached to it, or else the next word
}

// HasFlag reports whether the command was given a flag, named without dashes.
// One letter is also found in a cluster such as -rf. With abbreviated set, a
// long flag is also found by its beginning, as GNU tools and git accept it.
// NAME=VALUE asks for a value too, which may have wildcards and is in any case.
func (c *Command) HasFlag(name string, abbreviated bool) bool {
	if c.PowerShell {
		name, abbreviated = strings.ToLower(name), true
	}
	if bare, pattern, ok := strings.Cut(name, "="); ok {
		return slices.ContainsFunc(c.flagValues(bare), func(value string) bool {
			matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(value))
			return matched
		})
	}
	for _, f := range c.flags {
		switch {
		case f.name == name:
			return true
		case f.cluster && len(name) == 1 && strings.Contains(f.name, name):
			return true
		case !f.cluster && abbreviated && f.name != "" && strings.HasPrefix(name, f.name):
			return true
		}
	}
	return false
}

// flagValues returns the values that were given to any of these flags.
func (c *Command) flagValues(names ...string) []string {
	var values []string
	for _, f := range c.flags {
		name := f.name
		if f.cluster && name != "" {
			name = name[len(name)-1:]
		}
		if slices.Contains(names, name) {
			values = append(values, f.value)
		}
	}
	return values
}
