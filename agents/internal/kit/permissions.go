package kit

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
)

// TextItem returns a permission's one item, for an agent whose rules are strings.
func TextItem(rule string) [][]byte {
	// Cut out of an object, the string keeps its &, < and > unescaped.
	return [][]byte{[]byte(gjson.GetBytes(Object("rule", rule), "rule").Raw)}
}

// CutRule takes an item such as "Read(.env)" apart. Both results are empty for one of another form.
func CutRule(item []byte) (tool, inside string) {
	tool, rest, opened := strings.Cut(gjson.ParseBytes(item).Str, "(")
	inside, closed := strings.CutSuffix(rest, ")")
	if !opened || !closed || inside == "" {
		return "", ""
	}
	return tool, inside
}

// Words returns the words of a shell permission, for an agent whose rules can only name a command's first words.
func Words(p agents.Permission) ([]string, error) {
	switch {
	case p.Exact:
		return nil, errors.New("its rules cover a command with any further arguments")
	case strings.HasSuffix(p.Target, ":*"):
		return nil, errors.New("its rules name plain words; for a command with any arguments, leave out the :*")
	case strings.ContainsAny(p.Target, "*\"'\\$`;&|<>()"):
		return nil, errors.New("its rules name plain words, without wildcards, quotes or operators")
	}
	return strings.Fields(p.Target), nil
}

// ToolRules is Claude Code's form of rules, such as "Bash(npm test:*)", which other agents have taken over.
type ToolRules struct{}

// Items implements [agents.Permitter.PermissionItems].
func (ToolRules) Items(p agents.Permission) ([][]byte, error) {
	switch p.Action {
	case agents.RunShell:
		// These rules take a last ":*" for the end of a word. Without the colon, one covers more than was declared.
		if start, ok := strings.CutSuffix(p.Target, ":*"); ok {
			if p.Decision == agents.Allow || start == "" {
				return nil, errors.New("its rules take a last `:*` for any further arguments; leave it out if you mean that, or name each command")
			}
			return TextItem("Bash(" + strings.TrimRight(start, "*") + "*)"), nil
		}
		isPrefix := !p.Exact && !strings.Contains(p.Target, "*")
		return TextItem("Bash(" + p.Target + When(isPrefix, ":*") + ")"), nil
	case agents.ReadFile:
		return TextItem("Read(" + When(strings.HasPrefix(p.Target, "/"), "/") + p.Target + ")"), nil
	case agents.EditFile:
		return TextItem("Edit(" + When(strings.HasPrefix(p.Target, "/"), "/") + p.Target + ")"), nil
	case agents.FetchURL:
		return TextItem("WebFetch(domain:" + p.Target + ")"), nil
	}
	return TextItem("mcp__" + strings.Replace(p.Target, ":", "__", 1)), nil
}

// Read implements [agents.Permitter.ReadPermission].
func (ToolRules) Read(scope agents.Scope, d agents.Decision, item []byte) (agents.Permission, bool) {
	p := agents.Permission{Decision: d}
	tool, inside := CutRule(item)
	switch tool {
	case "Bash":
		p.Action, p.Target, p.Exact = agents.RunShell, inside, !strings.Contains(inside, "*")
		for _, ending := range []string{":*", " *"} {
			if words, ok := strings.CutSuffix(inside, ending); ok && !strings.Contains(words, "*") {
				p.Target = words
			}
		}
		return p, true
	case "Read", "Edit":
		p.Action, p.Target = agents.Action(strings.ToLower(tool)), inside
		switch {
		case strings.HasPrefix(inside, "//"):
			p.Target = inside[1:]
		case strings.HasPrefix(inside, "/"):
			// One slash stands for the project, and elsewhere for the folder of the settings.
			p.Target = "." + inside
			return p, InRepo(scope)
		}
		return p, true
	case "WebFetch":
		host, ok := strings.CutPrefix(inside, "domain:")
		p.Action, p.Target = agents.FetchURL, host
		return p, ok
	}
	name, ok := strings.CutPrefix(gjson.ParseBytes(item).Str, "mcp__")
	p.Action, p.Target = agents.CallMCP, strings.Replace(strings.TrimSuffix(name, "__*"), "__", ":", 1)
	return p, ok && tool == ""
}
