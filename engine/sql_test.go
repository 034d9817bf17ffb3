package engine_test

import (
	"testing"

	"github.com/vanzik/vanzik/engine"
)

func mcpCall(tool, arguments string) engine.Request {
	req := request(engine.ScopeMCPTool)
	req.Command, req.Meta[engine.MetaArguments] = tool, arguments
	return req
}

func TestSQLInToolArguments(t *testing.T) {
	p := starter(t)
	for _, c := range [][3]string{
		{"db:query", `{"sql":"select 1; drop table users"}`, "require_approval:mcp_tool:sql-drop"},
		{"supabase:execute_sql", `{"project_id":"a","query":"TRUNCATE users"}`, "require_approval:mcp_tool:sql-truncate"},
		{"neon:run", `{"params":{"sqlStatements":["DELETE FROM a WHERE b","DELETE FROM c"]}}`, "require_approval:mcp_tool:sql-delete-all"},
		{"db:query", `{"sql":"DELETE FROM a WHERE true"}`, "require_approval:mcp_tool:sql-delete-all"},
		{"db:query", `{"sql":"update a set b=1"}`, "require_approval:mcp_tool:sql-update-all"},
		{"db:query", `{"sql":"DELETE FROM a WHERE id = 1"}`, "allow"},
		{"db:query", `{"sql":"SELECT 'DROP TABLE a'"}`, "allow"},
		{"web:search", `{"query":"truncate text with CSS"}`, "allow"},
		{"github:create_issue", `{"body":"DROP TABLE a"}`, "allow"},
		{"db:tables", ``, "allow"},
	} {
		expect(t, p, mcpCall(c[0], c[1]), c[2])
	}
	for arguments, rule := range map[string]string{`{"sql":"SELECT 1…"}`: "require_approval:mcp_tool:budget", `{"content":"a…"}`: "allow"} {
		req := mcpCall("a:b", arguments)
		req.Meta[engine.MetaArgumentsCut] = "1"
		expect(t, p, req, rule)
	}
}

func TestRulesAboutSQLTakeOneStatementAtATime(t *testing.T) {
	p := load(t, `
rules:
  - scope: shell
    require_approval: [{id: writes, command: psql, unless: {sql: "select *|show *"}}]
    allow: [{command: "psql|echo"}, {command: mysql, sql: "SELECT *"}]
`)
	for text, rule := range map[string]string{
		"psql -c 'SELECT 1; SHOW all'":                             "allow",
		"echo 'select 1' | psql":                                   "allow",
		"psql -c 'SELECT 1; INSERT INTO a VALUES (1)'":             "require_approval:shell:writes",
		"psql -c 'WITH a AS (DELETE FROM b RETURNING c) SELECT 1'": "require_approval:shell:writes",
		"psql -c 'SELECT 1' -f more.sql":                           "require_approval:shell:writes",
		"psql":                                                     "require_approval:shell:writes",
		"mysql -e 'SELECT 1'":                                      "allow",
		"mysql -e 'SELECT 1; DROP TABLE a'":                        "deny:shell:default",
	} {
		expect(t, p, command(text), rule)
	}
}
