package toolscope

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/vanzik/vanzik/engine"
)

// The last word of an argument's name says what it holds, as in file_path or targetUrl.
const (
	pathWords    = "path file filepath filename dir directory folder source src from destination dest dst to target uri"
	sourceWords  = "source src from old"
	urlWords     = "url uri href link endpoint address"
	commandWords = "command cmd script commandline"
	dirWords     = "cwd workdir dir directory"
)

// The words of a tool's name say what it does to files. Any other tool writes.
const (
	writeWords  = "write edit create update replace append patch save put set move rename copy"
	readWords   = "read get list ls search find grep glob tree stat info view cat open show"
	deleteWords = "delete remove rm unlink rmdir trash"
)

// Arguments returns the checks of the paths, URLs or commands in a tool's JSON
// arguments, given its scope. Input that is no JSON object is one such value.
func Arguments(scope, tool string, input []byte) []engine.Request {
	switch scope {
	case "", engine.ScopeMCPTool:
		return nil
	case engine.ScopeFilesystem, engine.ScopeNetwork, engine.ScopeBrowser, engine.ScopeShell:
	default:
		return []engine.Request{{Scope: scope, Command: tool}}
	}
	var checks []engine.Request
	object := gjson.ParseBytes(input)
	if object.IsObject() {
		checks = targets(scope, tool, object)
	}
	// `{ make; }` only starts like an object, and a lenient tool may take a faulty one.
	if !object.IsObject() || !json.Valid(input) {
		checks = append(checks, targets(scope, tool, gjson.Result{Type: gjson.String, Str: string(input)})...)
	}
	return checks
}

func targets(scope, tool string, args gjson.Result) (checks []engine.Request) {
	switch scope {
	case engine.ScopeFilesystem:
		for _, v := range values(args, pathWords) {
			for _, path := range paths(v.Str) {
				for _, action := range actions(verbs(tool, args), v.name) {
					checks = append(checks, engine.Request{Scope: scope, Action: action, Path: path})
				}
			}
		}
	case engine.ScopeNetwork, engine.ScopeBrowser:
		for _, v := range values(args, urlWords) {
			checks = append(checks, engine.Request{Scope: scope, URL: v.Str})
		}
	case engine.ScopeShell:
		meta := map[string]string{}
		for _, v := range named(args, nil, dirWords) {
			meta[engine.MetaCwd] = v.Str
		}
		for _, command := range commands(args) {
			checks = append(checks, engine.Request{Scope: scope, Command: command, Meta: meta})
		}
	}
	return checks
}

// paths returns the files that a value may name. A tool may take a file: URL for
// a URL, or for a relative path, which ".." then leads out of the folder "file:".
func paths(value string) []string {
	// URL parsers skip blank space at the ends, and tabs and line breaks anywhere.
	address := strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(strings.TrimSpace(value))
	scheme, rest, _ := strings.Cut(address, ":")
	if !strings.EqualFold(scheme, "file") || rest == "" {
		return []string{value}
	}
	if end := strings.IndexAny(rest, "?#"); end > 0 {
		rest = rest[:end]
	}
	if host, ok := strings.CutPrefix(rest, "//"); ok {
		_, rest, _ = strings.Cut(host, "/")
		rest = "/" + rest
	}
	if decoded, err := url.PathUnescape(rest); err == nil {
		rest = decoded
	}
	if strings.Index(rest, ":/") == len("/C") && rest[0] == '/' {
		rest = rest[1:]
	}
	if strings.Contains(value, "..") {
		return []string{rest, value}
	}
	return []string{rest}
}

// verbs returns the words that say what a call does. Anthropic's text editor
// is one tool, which reads when its command is view.
func verbs(tool string, args gjson.Result) []string {
	if command := named(args, nil, "command"); strings.HasPrefix(tool, "str_replace_") && len(command) == 1 && command[0].Str == "view" {
		return []string{"view"}
	}
	return words(tool[strings.LastIndex(tool, ":")+1:])
}

func actions(tool, argument []string) []string {
	source := hasAny(argument, sourceWords)
	switch {
	case hasAny(tool, deleteWords):
		return []string{engine.ActionDelete}
	case source && hasAny(tool, "move rename"):
		return []string{engine.ActionRead, engine.ActionDelete}
	case source && hasAny(tool, "copy"), hasAny(tool, readWords) && !hasAny(tool, writeWords):
		return []string{engine.ActionRead}
	}
	return []string{engine.ActionWrite}
}

// commands reads both a command line, and a program with a list of arguments.
// Of several keys for either, it cannot know which the tool reads, and takes each.
func commands(args gjson.Result) []string {
	var heads []string
	byKey := map[string][]string{}
	args.ForEach(func(key, v gjson.Result) bool {
		switch name := strings.Join(words(key.Str), ""); {
		case v.IsArray() && hasAny([]string{name}, "command cmd commandline"):
			heads = append(heads, strings.TrimSpace(line(v)))
		case hasAny([]string{name}, "args arguments argv"):
			// Of equal keys, parsers take the first or the last.
			byKey[name] = append(byKey[name][:min(1, len(byKey[name]))], line(v))
		default:
			for _, command := range named(v, words(key.Str), commandWords) {
				heads = append(heads, command.Str)
			}
		}
		return true
	})
	tails := slices.Concat(byKey["args"], byKey["arguments"], byKey["argv"])
	if len(heads) == 0 {
		// The program has a key of another name, or is the first of the arguments.
		args.ForEach(func(key, v gjson.Result) bool {
			text := strings.TrimSpace(line(v))
			isWords := v.Str != "" || v.IsArray()
			isTail := byKey[strings.Join(words(key.Str), "")] != nil
			if isWords && text != "" && !isTail {
				heads = append(heads, text)
			}
			return true
		})
	}
	if len(heads) == 0 {
		return tails
	}
	if len(tails) == 0 {
		return heads
	}
	var lines []string
	for _, head := range heads {
		for _, tail := range tails {
			lines = append(lines, head+tail)
		}
	}
	return lines
}

// line returns a list of words, or a piece of a command line, with a space in front.
func line(v gjson.Result) string {
	if v.Type == gjson.String {
		return " " + v.Str
	}
	var text strings.Builder
	for _, word := range v.Array() {
		// Only a NUL byte cannot be quoted, and no program can be given one.
		quoted, _ := syntax.Quote(word.String(), syntax.LangBash)
		text.WriteString(" " + quoted)
	}
	return text.String()
}

type value struct {
	gjson.Result
	name []string
}

// values returns the strings whose names end in one of the words. If there is
// none, the tool names them otherwise, and every string at the top, or in a list there, counts.
func values(args gjson.Result, wanted string) []value {
	found := named(args, nil, wanted)
	if len(found) == 0 {
		args.ForEach(func(key, v gjson.Result) bool {
			for _, element := range v.Array() {
				if element.Str != "" {
					found = append(found, value{element, words(key.Str)})
				}
			}
			return true
		})
	}
	return found
}

// named visits both of two equal keys, since tools disagree on which one counts.
func named(v gjson.Result, name []string, wanted string) (found []value) {
	if v.IsObject() || v.IsArray() {
		v.ForEach(func(key, inner gjson.Result) bool {
			if v.IsObject() {
				name = words(key.Str)
			}
			found = append(found, named(inner, name, wanted)...)
			return true
		})
	} else if v.Str != "" && len(name) > 0 {
		last := name[len(name)-1]
		if hasAny([]string{last, strings.TrimSuffix(last, "s"), strings.Join(name, "")}, wanted) {
			found = append(found, value{v, name})
		}
	}
	return found
}

// words splits a name in snake, kebab or camel case.
func words(name string) []string {
	var b strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			b.WriteByte(' ')
		}
		b.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(b.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

func hasAny(words []string, wanted string) bool {
	for word := range strings.FieldsSeq(wanted) {
		if slices.Contains(words, word) {
			return true
		}
	}
	return false
}
