package shell

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// readSQL records the statements that a database client is given.
func (inv *invocation) readSQL() {
	w := inv.w
	if !inv.spec.database {
		return
	}
	given := false
	readStream := func(s *stream) {
		inv.addSQL(s.word().text)
		if !s.exact() {
			inv.SQL = append(inv.SQL, "")
		}
	}
	for _, u := range inv.uses {
		switch u.role {
		case roleSQL:
			inv.addSQL(u.text)
		case roleSQLFile:
			readStream(w.content(u.word))
		default:
			continue
		}
		given = true
	}
	if w.in != nil || !given {
		readStream(w.in)
	}
}

func (inv *invocation) addSQL(text string) {
	if inv.w.spend(len(text) + commandCost) {
		inv.SQL = append(inv.SQL, Statements(text)...)
	}
}

// Statements splits SQL into its distinct statements, each in one spelling: upper
// case, single spaces, no comments, and every string as two quotes. A query in
// brackets is a statement of its own, and so is the one that follows a WITH.
func Statements(text string) []string {
	r := sqlReader{seen: map[string]bool{}}
	r.read(text)
	// Databases disagree on backslashes in strings and on #, so both readings count.
	if strings.ContainsAny(text, `\#`) {
		r.mysql = true
		r.read(text)
	}
	return r.statements
}

type sqlReader struct {
	mysql      bool
	statements []string
	seen       map[string]bool

	tokens []string // of the current statement
	opened []int    // where in tokens each open bracket is
}

func (r *sqlReader) read(text string) {
	for text != "" {
		token, rest := r.token(text)
		text = rest
		switch token {
		case "":
		case ";", "GO":
			r.end()
		case "(":
			r.opened = append(r.opened, len(r.tokens))
			r.tokens = append(r.tokens, token)
		case ")":
			r.close()
		default:
			r.tokens = append(r.tokens, token)
		}
	}
	r.end()
}

// token reads one token, which is empty for space and comments.
func (r *sqlReader) token(text string) (token, rest string) {
	c := text[0]
	// psql's \c and sqlite's .mode end with their line.
	isClientCommand := c == '\\' || c == '.' && len(r.tokens) == 0
	switch {
	case c <= ' ':
		return "", text[1:]
	case isClientCommand:
		_, rest, _ = strings.Cut(text, "\n")
		return ";", rest
	case strings.HasPrefix(text, "--"), c == '#' && r.mysql:
		_, rest, _ = strings.Cut(text, "\n")
		return "", rest
	case strings.HasPrefix(text, "/*!"): // MySQL runs what is in it.
		return "", strings.TrimLeft(text[3:], "0123456789")
	case strings.HasPrefix(text, "/*"):
		_, rest, _ = strings.Cut(text[2:], "*/")
		return "", rest
	case c == '\'':
		return "''", text[quotedLength(text, r.mysql):]
	case c == '"' || c == '`':
		// A quoted name must not be taken for a keyword.
		end := quotedLength(text, r.mysql)
		return strings.ToUpper(strings.Join(strings.Fields(text[:end]), "_")), text[end:]
	}
	if tag := dollarTag(text); tag != "" {
		if len(r.tokens) == 0 || slices.Contains([]string{"DO", "END"}, r.tokens[0]) {
			return ";", text[len(tag):] // The body of a DO block runs at once.
		}
		_, rest, _ = strings.Cut(text[len(tag):], tag)
		return "''", rest
	}
	end := 0
	for end < len(text) && isInSQLName(text[end]) {
		end++
	}
	end = max(end, 1)
	return strings.ToUpper(text[:end]), text[end:]
}

func isInSQLName(c byte) bool { return isName(c) || c == '.' || c == '$' || c >= utf8.RuneSelf }

// quotedLength returns the length of the string that text starts with, quotes included.
func quotedLength(text string, escapes bool) int {
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return i + 1
		}
		if escapes && text[i] == '\\' {
			i++
		}
	}
	return len(text)
}

// dollarTag returns the $$ or $name$ that text starts with.
func dollarTag(text string) string {
	if text[0] != '$' {
		return ""
	}
	end := 1
	for end < len(text) && isName(text[end]) {
		end++
	}
	if end == len(text) || text[end] != '$' {
		return ""
	}
	return text[:end+1]
}

var sqlVerbs = []string{"SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "WITH"}

// close reads a closing bracket, and sets a query inside it apart.
func (r *sqlReader) close() {
	if depth := len(r.opened); depth > 0 {
		start := r.opened[depth-1] + 1
		r.opened = r.opened[:depth-1]
		if start < len(r.tokens) && slices.Contains(sqlVerbs, r.tokens[start]) {
			r.add(r.tokens[start:])
			r.tokens = append(r.tokens[:start], "…")
		}
	}
	r.tokens = append(r.tokens, ")")
}

func (r *sqlReader) end() {
	r.add(r.tokens)
	r.tokens, r.opened = r.tokens[:0], r.opened[:0]
}

// add records a statement, without the words that only lead up to it.
func (r *sqlReader) add(tokens []string) {
	if len(tokens) > 1 && tokens[0] == "BEGIN" {
		tokens = tokens[1:]
	}
	if len(tokens) == 0 {
		return
	}
	start := -1
	switch {
	case tokens[0] == "WITH", tokens[0] == "EXPLAIN" && slices.Contains(tokens, "ANALYZE"):
		start = slices.IndexFunc(tokens[1:], func(t string) bool { return t != "WITH" && slices.Contains(sqlVerbs, t) })
	case tokens[0] == "IF":
		start = slices.IndexFunc(tokens[1:], func(t string) bool { return t == "DROP" || t == "TRUNCATE" || t == "DELETE" })
	}
	statement := strings.Join(tokens[start+1:], " ")
	if !r.seen[statement] {
		r.seen[statement] = true
		r.statements = append(r.statements, statement)
	}
}
