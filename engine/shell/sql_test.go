package shell

import (
	"slices"
	"strings"
	"testing"
)

func TestStatements(t *testing.T) {
	for text, want := range map[string]string{
		"drop\n\ttable/**/a;;":                                  "DROP TABLE A",
		"SELECT 'a;''b' -- ; DROP x":                            "SELECT '' ''",
		`DELETE FROM "a where b"`:                               `DELETE FROM "A_WHERE_B"`,
		"DELETE FROM a USING (SELECT 1 WHERE b) c":              "SELECT 1 WHERE B|DELETE FROM A USING ( … ) C",
		"WITH a AS (SELECT 1 WHERE b) DELETE FROM c":            "SELECT 1 WHERE B|DELETE FROM C",
		"EXPLAIN ANALYZE DELETE FROM a":                         "DELETE FROM A",
		"DO $$ BEGIN DROP TABLE a; END $$":                      "DO|DROP TABLE A|END",
		"CREATE FUNCTION f() AS $x$ a; DROP TABLE b; $x$":       "CREATE FUNCTION F ( ) AS ''",
		"IF OBJECT_ID('a') IS NOT NULL DROP TABLE a\nGO\nUSE b": "DROP TABLE A|USE B",
		".mode csv\nDROP TABLE a":                               "DROP TABLE A",
		"/*!40000 DROP TABLE a*/":                               "DROP TABLE A * /",
		// What MySQL and PostgreSQL read differently is read both ways.
		`SELECT 'a\'; DROP TABLE b; -- '`: "SELECT ''|DROP TABLE B",
		"# it's old\nDROP TABLE a":        "# IT ''|DROP TABLE A",
	} {
		if got := strings.Join(Statements(text), "|"); got != want {
			t.Errorf("%q: want %q, got %q", text, want, got)
		}
	}
}

func FuzzStatements(f *testing.F) {
	f.Add("WITH a AS (SELECT 'b' /* c */) DELETE FROM `d`; DO $e$ f $e$")
	f.Fuzz(func(t *testing.T, text string) {
		if got := Statements("DROP TABLE a;" + text); !slices.Contains(got, "DROP TABLE A") || slices.Contains(got, "") {
			t.Fatalf("%q: got %q", text, got)
		}
	})
}
