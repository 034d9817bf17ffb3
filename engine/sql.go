package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

func (m *matcher) matchStatement(statement string) bool {
	return statement != "" && slices.ContainsFunc(m.sql, func(pattern string) bool { return matchWords(pattern, statement, true) })
}

// readsSQL reports whether r is tried on each statement of a call.
func (r *rule) readsSQL() bool {
	return r.sql != nil || slices.ContainsFunc(r.unless, func(m matcher) bool { return m.sql != nil })
}

// maxStatementWork bounds a command's statements times its length.
const maxStatementWork = 1 << 27

// matchBySQL tries a rule, with its unless, on one statement at a time. A denial
// or a hold takes any statement, and an allow rule all of them.
func (j *judge) matchBySQL(r *rule, s *subject) bool {
	if s.command != nil && s.command.SQL == nil && r.sql != nil {
		return false
	}
	statements := j.statements(s, r)
	if len(statements) == 0 {
		statements = []string{""}
	}
	if len(statements)*len(s.text) > maxStatementWork {
		j.cutShort(s.scope, s.text, "it has too many statements")
		return false
	}
	one := *s
	for _, one.statement = range statements {
		_, ok := r.match(&one)
		if holds := ok && !r.excepts(&one); holds != r.lets {
			return holds
		}
	}
	return r.lets
}

// statementArguments are the names that tools give to an argument with SQL in it.
var statementArguments = []string{"sql*", "*sql", "query", "queries", "*_query", "statement", "statements", "stmt", "ddl", "command"}

// searchTools take a query that is words to look for.
var searchTools = []string{"*search*", "*docs*", "*find*", "*lookup*", "*resolve*", "*grep*"}

// statements returns the SQL that a command or an MCP tool is given.
func (j *judge) statements(s *subject, r *rule) []string {
	if s.command != nil {
		return s.command.SQL
	}
	_, tool, _ := strings.Cut(s.text, ":")
	otherTool := r.pattern != "" && !r.matchPattern(s)
	onlySearches := r.pattern == "" && matchAny(searchTools, tool, true)
	if otherTool || onlySearches {
		return nil
	}
	if j.sql != nil {
		return j.sql
	}
	// Only an argument that may hold SQL matters, so one that was cut is looked for by its name.
	given, _ := Arguments(*j.req)
	j.sql = []string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if matchAny(statementArguments, name[strings.LastIndexByte(name, '.')+1:], true) {
			j.sql = append(j.sql, shell.Statements(strings.Join(j.arguments()[name], "\n;\n"))...)
		}
	}
	if len(given) == 0 {
		j.arguments() // It holds a call whose arguments are all lost.
	}
	return j.sql
}
