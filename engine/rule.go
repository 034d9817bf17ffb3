package engine

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vanzik/vanzik/engine/shell"
)

type rule struct {
	matcher
	unless     []matcher
	conditions []condition
	others     programSet // the programs that it cannot be about
	bySQL      bool       // it is tried on each statement of a call

	verdict Verdict
	id      string
	prefix  string // of id: the list and the scope
	named   bool   // id ends in the author's own name for the rule
	message string
	until   time.Time
	// admits is set for a hold that stands in for an allow rule; see [judge.refusal].
	admits       bool
	secondPerson bool
	guards       string // guardsVanzik, guardsKeys or ""

	layer, file string
	line        int
}

// condition holds when the agent was earlier allowed something like pattern.
type condition struct {
	pattern string
	window  time.Duration
}

func (c condition) String() string {
	if c.window > 0 {
		return "after " + c.pattern + ", within " + c.window.String()
	}
	return "after " + c.pattern
}

// matcher holds for a subject when all of its parts that are set do.
type matcher struct {
	// wide is set where a miss is worse than a needless match, as it is for all
	// but allow rules. Letter case, a program's folder, abbreviated flags and the
	// place of an operand then make no difference.
	wide bool
	// lets is set where a match lets a call pass: in an allow rule, an exception,
	// and the unless of a denial or a hold.
	lets bool

	pattern       string
	spansCommands bool // pattern has shell operators
	command       []string
	args, flags   [][]string // each item lists alternatives
	pipedFrom     []string
	runsOutputOf  []string
	forkBomb      bool
	words         [][][]string // lines, each of words, each of alternatives

	effects

	branches, projects []string
	arguments          map[string][]string

	action  string
	paths   []pathPattern
	domains []domainPattern
	url     string
}

// subject is one piece of a request, ready to be matched.
type subject struct {
	scope, action string
	text          string         // what patterns see
	plain         string         // a command's text, without its folder and global options
	command       *shell.Command // in scope shell
	pipeline      bool           // text is shell source, not one command's words
	file          *file
	host, url     string
	losses        []shell.Loss // of a file that a redirect or a tool writes
	harms         []harm
	statement     string // the one that a rule about SQL is being tried on
	call          *judge // of the whole request
	// seenBy, if set, picks the only rules that are tried on it.
	seenBy func(*rule) bool
}

// match reports whether m holds for s, and by which of its paths or domains.
func (m *matcher) match(s *subject) (by string, ok bool) {
	if s.pipeline && !m.spansCommands {
		return "", false
	}
	if !m.matchAction(s.action) {
		return "", false
	}
	if !m.matchEffects(s) || s.scope == ScopeShell && !m.matchCommand(s.command) {
		return "", false
	}
	if m.pattern != "" && !m.matchPattern(s) {
		return "", false
	}
	if m.url != "" && !m.matchURL(s) {
		return "", false
	}
	if m.domains != nil {
		i := slices.IndexFunc(m.domains, func(d domainPattern) bool { return d.match(s.host) })
		if i < 0 {
			return "", false
		}
		by = m.domains[i].text
	}
	if m.paths == nil {
		return by, m.matchContext(s)
	}
	for i := range m.paths {
		if p := &m.paths[i]; s.file != nil && p.match(s.file, m.wide) {
			return p.text, m.matchContext(s)
		}
	}
	return "", false
}

func (m *matcher) matchAction(action string) bool {
	return m.action == "" || m.action == action || m.action == ActionWrite && action == ActionDelete
}

func (m *matcher) matchURL(s *subject) bool {
	address := s.url
	if address != "" && wildcard(m.url, address, m.wide) {
		return true
	}
	if address == "" && s.host != "" && strings.Contains(s.text, ":") {
		address = s.text // It is a host with a port.
	}
	return m.wide && address != "" && slices.ContainsFunc(urlSpellings(address), func(other string) bool { return wildcard(m.url, other, true) })
}

// asAgentsName spells a tool as Codex and others do, who turn marks into underscores.
func asAgentsName(tool string) string {
	return strings.ReplaceAll(strings.ReplaceAll(tool, "-", "_"), ".", "_")
}

func (m *matcher) matchPattern(s *subject) bool {
	if s.scope == ScopeMCPTool && m.wide {
		return matchWords(asAgentsName(m.pattern), asAgentsName(s.text), true)
	}
	if s.command == nil {
		return matchWords(m.pattern, s.text, m.wide)
	}
	fold := s.command.PowerShell
	if matchWords(m.pattern, s.text, fold) {
		return true
	}
	return s.plain != s.text && (m.wide || fold && s.command.OnPath()) && matchWords(m.pattern, s.plain, fold)
}

// matchWords is wildcard, except that "ls *" also matches "ls".
func matchWords(pattern, text string, fold bool) bool {
	if wildcard(pattern, text, fold) {
		return true
	}
	bare, ok := strings.CutSuffix(pattern, " *")
	return ok && wildcard(bare, text, fold)
}

func (m *matcher) matchCommand(c *shell.Command) bool {
	if m.command != nil && (!matchAny(m.command, c.Name, false) || !m.wide && !c.OnPath()) {
		return false
	}
	for _, names := range m.flags {
		if !slices.ContainsFunc(names, func(name string) bool { return c.HasFlag(name, m.wide) }) {
			return false
		}
	}
	if m.words != nil && !slices.ContainsFunc(m.words, func(line [][]string) bool { return m.matchLine(line, c) }) {
		return false
	}
	return (c.ForkBomb || !m.forkBomb) && m.matchArgs(c) &&
		matchSome(m.pipedFrom, c.PipedFrom) && matchSome(m.runsOutputOf, c.RunsOutputOf)
}

// matchLine matches all words after the program, one by one. A final "..." is any further words.
func (m *matcher) matchLine(line [][]string, c *shell.Command) bool {
	if len(c.Words) == 0 {
		return false
	}
	words := c.Words[1:]
	for i, choices := range line {
		if i == len(line)-1 && choices[0] == "..." {
			return true
		}
		if i == len(words) || !matchAny(choices, words[i], false) {
			return false
		}
		// What is only known at run time may become any words.
		if m.lets && strings.ContainsAny(words[i], "$`") {
			return false
		}
	}
	return len(words) == len(line)
}

// matchArgs looks for m.args among the operands, in order.
func (m *matcher) matchArgs(c *shell.Command) bool {
	found := 0
	for i, arg := range c.Args {
		switch {
		case found == len(m.args):
			return true
		case matchAny(m.args[found], arg, c.PowerShell):
			found++
		case !m.wide, found == 0 && i+1 == c.Leading:
			return false
		}
	}
	return found == len(m.args)
}

func matchAny(patterns []string, s string, fold bool) bool {
	for _, pattern := range patterns {
		if wildcard(pattern, s, fold) {
			return true
		}
	}
	return false
}

// matchSome reports whether one of names matches, or nothing is asked for.
func matchSome(patterns, names []string) bool {
	return patterns == nil || slices.ContainsFunc(names, func(name string) bool { return matchAny(patterns, name, false) })
}

// wildcard matches s against a pattern in which * is any text, slashes and
// line feeds included, and ? is any one character.
func wildcard(pattern, s string, fold bool) bool {
	p, i, star, retry := 0, 0, -1, 0
	for i < len(s) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			p++
			if p == len(pattern) {
				return true
			}
			star, retry = p, i
		case p < len(pattern) && pattern[p] == '?':
			_, size := utf8.DecodeRuneInString(s[i:])
			p, i = p+1, i+size
		case p < len(pattern) && (pattern[p] == s[i] || fold && lower(pattern[p]) == lower(s[i])):
			p, i = p+1, i+1
		case star < 0:
			return false
		default:
			retry++
			p, i = star, retry
		}
	}
	return strings.TrimLeft(pattern[p:], "*") == ""
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
