package codex

import (
	"regexp"
	"strings"
	"sync"

	"github.com/vanzik/vanzik/agents"
)

// starlarkToken matches a comment, a string, a name or a mark.
var starlarkToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`#.*|(?s:""".*?"""|'''.*?''')|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S`)
})

// ruleCall is one call of prefix_rule.
type ruleCall struct {
	line    int
	pattern []string
	// decision is Allow unless the call spells out a stricter one.
	decision agents.Decision
}

// ruleCalls reads the calls of prefix_rule. It does not run the file's Starlark.
func ruleCalls(text string) []ruleCall {
	var tokens []string
	var lines []int // one for each token
	line, counted := 1, 0
	for _, at := range starlarkToken().FindAllStringIndex(text, -1) {
		line += strings.Count(text[counted:at[0]], "\n")
		counted = at[0]
		if token := text[at[0]:at[1]]; token[0] != '#' {
			tokens = append(tokens, token)
			lines = append(lines, line)
		}
	}
	var found []ruleCall
	for len(tokens) > 1 {
		if tokens[0] != "prefix_rule" || tokens[1] != "(" {
			tokens = tokens[1:]
			continue
		}
		rule := ruleCall{line: lines[len(lines)-len(tokens)], decision: agents.Allow}
		var arguments [][]string
		arguments, tokens = listItems(tokens[1:])
		rule.pattern = argument(arguments, "pattern", 0)
		for _, d := range []agents.Decision{agents.Deny, agents.Ask} {
			if unquoted(argument(arguments, "decision", 1)) == ruleDecision(d) {
				rule.decision = d
			}
		}
		found = append(found, rule)
	}
	return found
}

// ReadRules returns the rules of a file that deny or hold a command.
func (plugin) ReadRules(name string, text []byte) []agents.Permission {
	if !strings.HasSuffix(name, ".rules") {
		return nil
	}
	var found []agents.Permission
	for _, rule := range ruleCalls(string(text)) {
		if rule.decision == agents.Allow {
			continue
		}
		for _, command := range commandsOf(rule.pattern) {
			found = append(found, agents.Permission{Decision: rule.decision, Action: agents.RunShell, Target: command})
		}
	}
	return found
}

// listItems splits what the first token's bracket encloses at its commas, and returns the tokens after it.
func listItems(tokens []string) (items [][]string, rest []string) {
	depth, start := 0, 1
	for i, t := range tokens {
		switch t {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth == 0 || depth == 1 && t == "," {
			if start < i {
				items = append(items, tokens[start:i])
			}
			start = i + 1
		}
		if depth == 0 {
			return items, tokens[i+1:]
		}
	}
	return items, nil
}

// argument finds an argument by its name, or else by its position.
func argument(arguments [][]string, name string, position int) []string {
	for i, a := range arguments {
		isNamed := len(a) > 2 && a[1] == "="
		if isNamed && a[0] == name {
			return a[2:]
		} else if !isNamed && i == position {
			return a
		}
	}
	return nil
}

func unquoted(tokens []string) string { return strings.Trim(strings.Join(tokens, ""), `"'`) }

// commandsOf spells out a pattern, in which a list stands for any of its words.
// One that is computed, or stands for too many commands, keeps its own spelling.
func commandsOf(pattern []string) []string {
	const most = 1000
	asWritten := []string{strings.Join(pattern, "")}
	if len(pattern) == 0 || pattern[0] != "[" {
		return asWritten
	}
	words, rest := listItems(pattern)
	commands := []string{""}
	for _, word := range words {
		choices := [][]string{word}
		if word[0] == "[" {
			choices, _ = listItems(word)
		}
		if len(rest) > 0 || len(commands)*len(choices) > most {
			return asWritten
		}
		var longer []string
		for _, start := range commands {
			for _, choice := range choices {
				longer = append(longer, strings.TrimSpace(start+" "+unquoted(choice)))
			}
		}
		commands = longer
	}
	return commands
}
