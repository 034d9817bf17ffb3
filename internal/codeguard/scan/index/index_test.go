//go:build cgo

package index_test

import (
	"context"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/testkit"
)

const (
	route  = "const db = require('./db');\napp.get('/u', (req, res) => db.find(req.query.name));\n"
	bad    = "exports.find = (name) => pool.query(`SELECT * FROM u WHERE n = '${name}'`);\n"
	inline = "app.get('/u', (req, res) => pool.query('SELECT * FROM u WHERE n = ' + req.query.name));\n"
	good   = "exports.find = (name) => pool.query('SELECT * FROM u WHERE n = $1', [name]);\n"
)

func rulesOf(answer protocol.Response) string {
	var ids []string
	for _, f := range answer.Findings {
		if ids = append(ids, f.Rule); !f.Blocks() {
			ids[len(ids)-1] += "?"
		}
	}
	return strings.Join(ids, " ")
}

func TestFindingShowsEveryHop(t *testing.T) {
	answer := newProject(t, files{"app.js": route}).judge(files{"db.js": "\n" + bad})
	want := []protocol.Hop{
		{File: "app.js", Line: 2, Text: "req.query.name"},
		{File: "app.js", Line: 2, Text: "passed to find() as name"},
		{File: "db.js", Line: 2, Text: "pool.query()"},
	}
	if len(answer.Findings) != 1 || !slices.Equal(answer.Findings[0].Hops, want) || answer.Findings[0].Severity != protocol.Critical {
		t.Errorf("%+v", answer)
	}
}

func TestOnlyWhatTheEditIntroduces(t *testing.T) {
	const ignore = "// vanzik-ignore sql-injection: an operator's console\n"
	for name, c := range map[string]struct {
		before, edit files
		want, note   string
	}{
		"another function":  {files{"db.js": bad}, files{"db.js": "exports.x = 1;\n" + bad}, "", ""},
		"other SQL":         {files{"db.js": bad}, files{"db.js": strings.Replace(bad, "*", "id", 1)}, "", ""},
		"a renamed route":   {files{"db.js": bad}, files{"app.js": strings.Replace(route, "/u", "/v", 1)}, "", ""},
		"a second route":    {files{"db.js": bad}, files{"app.js": route + "app.get('/v', (req, res) => db.find(req.query.name));"}, "sql-injection?", ""},
		"a copy of a route": {files{"db.js": bad}, files{"copy.js": route}, "sql-injection?", ""},
		"the first caller":  {files{"db.js": bad, "app.js": ""}, files{"copy.js": route}, "sql-injection", ""},
		"a step of its own": {files{"db.js": bad}, files{"copy.js": strings.Replace(route, "req.query.name", "`a' OR n = '${req.query.name}`", 1)}, "sql-injection", ""},
		"a wildcard":        {files{"db.js": bad}, files{"copy.js": strings.Replace(route, "req.query.name", "`%${req.query.name}%`", 1)}, "sql-injection?", ""},
		"a copy of a sink":  {files{"app.js": inline}, files{"app.js": inline + inline}, "sql-injection", ""},
		"another builder": {
			files{"db.js": "const run = (sql) => pool.query(sql);\nexports.find = (n) => run('SELECT * FROM u WHERE n = ' + n);\nexports.drop = (n) => run('DELETE FROM u WHERE n = ' + n);"},
			files{"copy.js": strings.Replace(route, "find", "drop", 1)}, "sql-injection", "",
		},
		"a second sink":     {files{"db.js": bad}, files{"db.js": strings.Replace(bad, "=> ", "=> pool.query('DELETE FROM u WHERE n = ' + name) &&\n", 1)}, "sql-injection", ""},
		"review to proven":  {files{"db.js": strings.Replace(bad, "${name}", "${tidy(name)}", 1)}, files{"db.js": bad}, "sql-injection", ""},
		"unknown function":  {files{"db.js": good}, files{"db.js": strings.Replace(bad, "${name}", "${tidy(name)}", 1)}, "sql-injection?", ""},
		"a test's server":   {files{"db.js": bad}, files{"app.test.js": route}, "", ""},
		"an ignored file":   {files{".gitignore": "\ufeffscratch/\r\n"}, files{"scratch/a/app.js": route + "app.get('/', (req, res) => eval(req.query.x))"}, "", ""},
		"suppressed":        {files{"db.js": "'use strict';\n" + ignore + good}, files{"db.js": "'use strict';\n" + ignore + bad}, "", ""},
		"self-suppressed":   {files{"db.js": good}, files{"db.js": ignore + bad}, "sql-injection", "the edit itself adds it"},
		"moved suppression": {files{"db.js": "a();\n" + ignore + "b();\n" + good}, files{"db.js": "a();\nb();\n" + ignore + bad}, "sql-injection", "the edit itself adds it"},
		"no reason":         {files{"db.js": "a();\n// vanzik-ignore sql-injection\n" + good}, files{"db.js": "a();\n// vanzik-ignore sql-injection\n" + bad}, "sql-injection", "no reason"},
		"new suppression":   {files{"db.js": good}, files{"db.js": ignore + good}, "", "db.js:1 has a new suppression"},
		"new rules":         {files{"db.js": good}, files{"db.js": bad, protocol.RulesFile: "javascript: {sanitisers: [calls: .query]}"}, "sql-injection", "changes the guard's rules"},
		"TLS in Python":     {nil, files{"a.py": "import requests\nrequests.get(URL, verify=False)"}, "tls-check-disabled?", ""},
		"TLS in Go":         {nil, files{"a.go": "package a\nvar c = tls.Config{InsecureSkipVerify: true}"}, "tls-check-disabled?", ""},
		"TLS in Node":       {nil, files{"a.js": "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0'"}, "tls-check-disabled?", ""},
		"weak hash":         {nil, files{"a.js": "require('crypto').createHash('md5').update(password).digest()"}, "weak-password-hash?", ""},
		"hash of a file":    {nil, files{"a.py": "import hashlib\nhashlib.md5(data)"}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, files{"app.js": route})
			p.write(c.before)
			answer := p.judge(c.edit)
			if notes := strings.Join(answer.Notes, "\n"); rulesOf(answer) != c.want || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
				t.Errorf("want %q and the note %q, got %+v", c.want, c.note, answer)
			}
		})
	}
}

func TestSecrets(t *testing.T) {
	// Built here, so that this file holds nothing that looks like a secret.
	sum := sha512.Sum512([]byte("not a secret"))
	random := strings.NewReplacer("+", "a", "/", "b", "=", "c").Replace(base64.StdEncoding.EncodeToString(sum[:]))
	header := "-----BEGIN RSA " + "PRIVATE KEY-----"
	for text, want := range map[string]string{
		header + "\r\n" + random:                   "private-key",
		`{"key": "` + header + `\n` + random:       "private-key",
		`if (pem.startsWith("` + header + `"))`:    "",
		"gh" + "p_" + random[:36]:                  "provider-token",
		"gh" + "p_" + strings.Repeat("x", 36):      "",
		"AK" + "IA" + strings.ToUpper(random[:16]): "provider-token",
		"AK" + "IA" + "IOSFODNN7EXAMPLE":           "",
		"sk_" + "live_" + random[:30]:              "provider-token",
	} {
		p := newProject(t, files{".gitignore": ".env\n"})
		answer := p.judge(files{"deploy/settings.yaml": text})
		if rulesOf(answer) != want || strings.Contains(fmt.Sprint(answer), random[:16]) {
			t.Errorf("%.30s: want %q, got %+v", text, want, answer)
		}
		p.write(files{"old.txt": text})
		if answer := p.judge(files{".env": text, "old.txt": "more\n" + text}); len(answer.Findings) > 0 {
			t.Errorf("%.30s is ignored or old, but: %+v", text, answer)
		}
	}
}

func TestProjectRules(t *testing.T) {
	p := newProject(t, files{
		"lib/__init__.py": "", "lib/store.py": "def run(q): pass\ndef tidy(q): return q\n",
		"a.py": "import queue_kit\nfrom lib.store import run\ndef job(): run(queue_kit.message().text)\n",
		"b.py": "import queue_kit\nfrom lib import store\ndef job(): store.run(store.tidy(queue_kit.message().text))\n",
	})
	const own = "python:\n  sources: [values: queue_kit.message()]\n  sinks: [{kind: sql-injection, calls: lib.store.run}]\n"
	for _, step := range [][2]string{{"", ""}, {own, "sql-injection sql-injection"}, {own + "  sanitisers: [calls: .tidy]\n", "sql-injection"}, {"python: 3", ""}} {
		if p.write(files{protocol.RulesFile: step[0]}); rulesOf(p.Scan(nil)) != step[1] {
			t.Errorf("with %q: %+v", step[0], p.Scan(nil))
		}
	}
	if p.RulesError() == nil {
		t.Error("the broken rules are not reported")
	}
}

// After any series of changes, an index that followed them, and one that was
// saved on the way, agree with a new one.
func TestIncrementalEqualsCold(t *testing.T) {
	testkit.Seed(t)
	choices := map[string][]string{
		"app.js": {route, "\n\n" + route, "export {}"}, "db.js": {bad, good, "\n" + bad, "module.exports = require('./db/index')"},
		"db/index.js": {bad, good}, "db.ts": {good}, ".gitignore": {"db/\n", "app.js\n", ""},
		"web/v.py": {"from pkg import q\ndef v(request): q.go(request.GET['a'])"}, "pkg/q.py": {"def go(a): eval(a)", "def go(a): pass"},
		"h.go": {"package m\nimport \"net/http\"\nfunc h(w http.ResponseWriter, r *http.Request) { run(r.FormValue(\"a\")) }"},
		"r.go": {"package m\nimport \"os\"\nfunc run(a string) { os.Remove(a) }", "package m"},
	}
	names := []string{"app.js", "db.js", "db/index.js", "db.ts", ".gitignore", "web/v.py", "pkg/q.py", "h.go", "r.go"}
	rounds := 0
	rapid.Check(t, func(rt *rapid.T) {
		if rounds++; rounds > 25 && !rt.Failed() {
			return
		}
		p := newProject(t, nil)
		defer p.Close()
		saved := filepath.Join(t.TempDir(), "index")
		for range rapid.IntRange(5, 25).Draw(rt, "steps") {
			switch name := rapid.SampledFrom(names).Draw(rt, "file"); rapid.IntRange(0, 7).Draw(rt, "action") {
			case 0:
				p.remove(strings.Split(name, "/")[0])
			case 1:
				testkit.Must(t, p.Save(saved, "test"))
			default:
				p.write(files{name: rapid.SampledFrom(choices[name]).Draw(rt, "text")})
			}
		}
		for _, from := range []string{"", saved} {
			other := &project{t: t, root: p.root}
			other.open()
			other.Load(from, "test")
			other.update()
			if got, want := p.Scan(nil), other.Scan(nil); !reflect.DeepEqual(got, want) {
				rt.Fatalf("followed: %+v\nfrom %q: %+v", got, from, want)
			}
			other.Close()
		}
	})
}

func TestRenamedFolder(t *testing.T) {
	p := newProject(t, files{"a/b/app.js": route, "a/b/db.js": good})
	testkit.Must(t, os.Rename(filepath.Join(p.root, "a"), filepath.Join(p.root, "c")))
	p.update()
	if p.write(files{"c/b/db.js": bad}); rulesOf(p.Scan([]string{"c"})) != "sql-injection" {
		t.Errorf("%+v", p.Scan(nil))
	}
}

func TestColdIndexFollowsImports(t *testing.T) {
	p := newProject(t, files{"db.js": bad})
	p.open()
	if answer := p.judge(files{"app.js": route}); rulesOf(answer) != "sql-injection" {
		t.Errorf("%+v", answer)
	}
	late, cancel := context.WithCancel(t.Context())
	cancel()
	if answer := p.Judge(late, []protocol.Change{{Path: "app.js", Content: []byte(route)}}, false); len(answer.Partial) == 0 {
		t.Errorf("no time, yet not partial: %+v", answer)
	}
}

func TestOddFilesAreNamed(t *testing.T) {
	lines := []string{"app.get('/', (req, res) => f0(req.query.x));"}
	for i := range 15 {
		lines = append(lines, fmt.Sprintf("function f%d(x) { f%d(x + 'a'); f%[2]d(x + 'b'); f%[2]d(x + 'c') }", i, i+1))
	}
	calls := strings.Join(lines, "\n")
	for name, c := range map[string][2]string{
		"binary.py": {"\x00\x01\x02", "binary"},
		"huge.js":   {strings.Repeat("a = 1;\n", 200_000), "larger than"},
		"min.js":    {strings.Repeat("a=1;", 10_000), "minified"},
		"deep.ts":   {strings.Repeat("[\n", 3000) + strings.Repeat("]\n", 3000), "too complex"},
		"deep.go":   {"package a\nvar a = " + strings.Repeat("(\n", 3000) + "1" + strings.Repeat(")", 3000), "too complex"},
		"calls.js":  {calls, "more paths"},
	} {
		if answer := newProject(t, nil).judge(files{name: c[0]}); !strings.Contains(strings.Join(answer.Partial, ""), c[1]) {
			t.Errorf("%s: %+v", name, answer)
		}
	}
}
