package settingsedit_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/settingsedit"
)

func TestTOMLAppend(t *testing.T) {
	const group = `{"hooks":[{"cmd":"a \"b\""}],"match":"x"}`
	const tables = "[[hooks.Pre]]\nmatch = \"x\"\n\n[[hooks.Pre.hooks]]\ncmd = \"a \\\"b\\\"\""
	const inline = `{ hooks = [{ cmd = "a \"b\"" }], match = "x" }`
	for name, text := range map[string]string{
		"empty file":         "«" + tables + "\n»",
		"only a comment":     "# hi«\n\n" + tables + "»\n",
		"no final newline":   "a = 1 # one«\n\n" + tables + "»",
		"BOM and CRLF":       "\ufeff" + strings.ReplaceAll("a = 1«\n\n"+tables+"»\n", "\n", "\r\n"),
		"after its siblings": "[[hooks.Pre]]\n\n[[hooks.Pre.hooks]]\nn = 1\n# n = 2«\n\n" + tables + "»\n\n# About z.\n[z]\n",
		"under its parent":   "[hooks]\non = true«\n\n" + tables + "»\n\n[z]\n",
		"indented, tight":    "a=1\n[[hooks.Pre]]\nn=1\n  [[hooks.Pre.hooks]]\n  c='c'«\n[[hooks.Pre]]\nmatch='x'\n  [[hooks.Pre.hooks]]\n  cmd='a \"b\"'»\n# About z.\n[z]\n",
		"empty inline array": "[hooks]\nPre = [«" + inline + "»]\n",
		"inline array":       "[hooks]\nPre = [\n  { n = 1 }, # one«\n  " + inline + ",»\n]\n",
		"inline neighbours":  "[hooks]\nPost = [{ hooks = [{ n = 1 }] }]«\nPre = [" + inline + "]»\n",
		"inline table":       "hooks = { on = true«, Pre = [" + inline + "]» }\n",
		"dotted keys":        "hooks.on = true«\nhooks.Pre = [" + inline + "]»\nz = 1\n",
	} {
		t.Run(name, func(t *testing.T) { checkAppend(t, settingsedit.ParseTOML, text, path{"hooks", "Pre"}, group) })
	}
	checkAppend(t, settingsedit.ParseTOML, "[[g]]\n[[g.h]]\nn = 1«\n[[g.h]]\nn = 2»\n[[g]]\n", path{"g", 0, "h"}, `{"n":2}`)
	checkAppend(t, settingsedit.ParseTOML, `args = ["-y"«, "C:\\x\u007f"»] # c`, path{"args"}, "\"C:\\\\x\x7f\"")
}

func TestTOMLSetNewKey(t *testing.T) {
	for _, tc := range []struct {
		text string
		path path
	}{
		{"a = 1«\nk = true»\n\n[t]\n", path{"k"}},
		{"«k = true\n»# About t.\n[t]\n", path{"k"}},
		{"#:schema s«\nk = true»\n\n# About t.\n[t]\n", path{"k"}},
		{"[t] # c«\nk = true»\n[t.u]\n", path{"t", "k"}},
		{"[t]\n\ta = 1«\n\t\"k.é\" = true»\n", path{"t", "k.é"}},
		{"a = 1«\n\n[t.u]\nk = true»\n", path{"t", "u", "k"}},
		{"[t.u]\na = 1«\n\n[t]\nk = true»\n", path{"t", "k"}},
		{"t = {« k = true »}\n", path{"t", "k"}},
	} {
		checkSet(t, settingsedit.ParseTOML, tc.text, tc.path, "true")
	}
}

func TestTOMLSetAndSetBack(t *testing.T) {
	const before = "[s.a] # c\ncommand = 'C:\\npx' # d\nargs = [\n  \"-y\",\n]\nn = 0x10\n\n[s.a.env]\nK = \"v\"\n"
	const after = "[s.a] # c\ncommand = \"gw\" # d\nargs = [\n  \"npx\",\n  \"-y\",\n]\nn = 0x10\n\n[s.a.env]\nK = \"v\"\n"
	doc := open(t, settingsedit.ParseTOML, before)
	original, _ := doc.Get(path{"s", "a"})
	must(t, doc.Set(path{"s", "a"}, []byte(`{"command":"gw","args":["npx","-y"],"n":16,"env":{"K":"v"}}`)))
	expect(t, doc, after)
	later := reopen(t, settingsedit.ParseTOML, doc, after)
	must(t, later.Set(path{"s", "a"}, original.JSON()))
	expect(t, later, before)
}

func TestTOMLTableComesBackExactly(t *testing.T) {
	for name, before := range map[string]string{
		"a comment on the last key": "[s.db]\ncommand = \"old\"\nenv.A = \"b\" # why\n",
		"no final newline, CRLF":    "[s.db]\r\ncommand = 'old'\r\nenv.A = 'b' # why",
		"dotted keys":               "s.db.command = 'old'\ns.db.env.A = 'b' # why\nz = 1\n",
		"parts that stand apart":    "[s.db]\ncommand = 'old'\n\n[z]\n\n# About env.\n[s.db.env]\nA = 'b' # why\n",
	} {
		t.Run(name, func(t *testing.T) {
			const users = "# The user's.\n"
			doc := open(t, settingsedit.ParseTOML, before)
			original, _ := doc.Get(path{"s", "db"})
			for _, value := range []string{`{"command":"new"}`, `{"url":"newer","headers":{"H":"v"}}`} {
				must(t, doc.Set(path{"s", "db"}, []byte(value)))
			}
			later := reopen(t, settingsedit.ParseTOML, doc, users+string(doc.Bytes()))
			must(t, later.Set(path{"s", "db"}, original.JSON()))
			expect(t, later, users+before)
			if !later.Ledger.IsZero() {
				t.Error("the ledger is not empty")
			}
		})
	}
}

func TestTOMLEmptyATableInPlace(t *testing.T) {
	doc := open(t, settingsedit.ParseTOML, "[[g]]\nmatch = 1\n\n[[g.h]]\nn = 1\n\n[[g]]\nmatch = 2\n")
	must(t, doc.Set(path{"g", 0}, []byte(`{"h":[]}`)))
	expect(t, doc, "[[g]]\nh = []\n\n[[g]]\nmatch = 2\n")
}

func TestTOMLRemove(t *testing.T) {
	for _, tc := range []struct {
		text string
		path path
	}{
		{"«a = \"\"\"\n[t]\n\"\"\"\"\n»b = 1\n", path{"a"}},
		{"«a = 1 »# why\n", path{"a"}},
		{"«[t]\n# inside\na = 1 # inside\n\n»# About u.\n[u]\n", path{"t"}},
		{"x = 1«\n\n[t]»\n\n[u]«\n\n[t.v]\na = 1»\n", path{"t"}},
		{"«t.a = 1\n»b = 1«\nt.c = 1»\n", path{"t"}},
		{"[t]«\na = 1»\n", path{"t", "a"}},
		{"t = { «a = 1, »b = 2 }", path{"t", "a"}},
		{"[[g]]«\n[[g]]\n[g.h]»\n[[g]]\nn = 3\n", path{"g", 1}},
	} {
		want, content := marked(tc.text)
		checkRemove(t, open(t, settingsedit.ParseTOML, content), tc.path, want)
	}
}

func TestTOMLReading(t *testing.T) {
	doc := open(t, settingsedit.ParseTOML, `n = [1_000, +1.5, 0o17, -inf, 1979-05-27 07:32:00Z] # c
"a#b" . 'c' = """
x\
   y"""

[[t.u]]
[[t.u]]
  v = { w.x = false }
`)
	const want = `{"n":[1000,1.5,15,"-inf","1979-05-27 07:32:00Z"],"a#b":{"c":"xy"},"t":{"u":[{},{"v":{"w":{"x":false}}}]}}`
	if got := string(doc.JSON()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if got := doc.Position(path{"t", "u", 1}).String() + " " + doc.Position(path{"t", "u", 1, "v"}).String(); got != "7:1 8:3" {
		t.Errorf("the positions are %s", got)
	}
	if got := doc.Comments(); len(got) != 1 || got[0].Line != 1 {
		t.Errorf("the comments are at %v", got)
	}
}

func TestTOMLErrors(t *testing.T) {
	parseError := func(content string) error {
		_, err := settingsedit.ParseTOML("f", []byte(content))
		return err
	}
	const content = "i = { a.b = 1 }\n[[g]]\n"
	doc := open(t, settingsedit.ParseTOML, content)
	for _, tc := range []struct {
		err, cause error
		want       string
	}{
		{parseError("a = 1\nb = \n"), settingsedit.ErrSyntax, "f:2:"},
		{parseError("a = 1\n\na = 2\n"), settingsedit.ErrSyntax, "f:3:1"},
		{parseError("a =\u00a01\n"), settingsedit.ErrSyntax, `f:1:4: unexpected character '\u00a0'`},
		{parseError("a = “x”\n"), settingsedit.ErrSyntax, `f:1:5: unexpected character '“'`},
		{parseError("[t]\n[t]\n"), settingsedit.ErrSyntax, "f:2:"},
		{parseError(strings.Repeat("a.", 300) + "a = 1"), settingsedit.ErrLimit, "200 levels"},
		{parseError(strings.Repeat("[[a]]\n", settingsedit.MaxTOMLKeys)), settingsedit.ErrLimit, "more keys and tables"},
		{doc.Set(path{"k"}, []byte(`[null]`)), settingsedit.ErrValue, "TOML has no null"},
		{doc.Set(path{"k"}, []byte(`9223372036854775808`)), settingsedit.ErrValue, "too large for TOML"},
		{doc.Append(path{"g"}, []byte(`1`)), settingsedit.ErrType, "f:2:1: g is an array of tables"},
		{doc.Set(path{"i", "a", "c"}, []byte(`1`)), settingsedit.ErrLayout, "f:1:5: i is an inline table with dotted keys"},
	} {
		if !errors.Is(tc.err, tc.cause) || !strings.Contains(tc.err.Error(), tc.want) {
			t.Errorf("got %v, want %v with %q", tc.err, tc.cause, tc.want)
		}
	}
	expect(t, doc, content)
}
