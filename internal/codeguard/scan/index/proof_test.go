//go:build cgo

package index_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/codeguard/scan/index"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/testkit"
)

func TestOnlyProofBlocks(t *testing.T) {
	const flask = "import os\nfrom flask import Flask, request\napp = Flask(__name__)\n"
	express := func(helper, body string) files {
		return files{"a.js": helper + "\napp.get('/u/:id', async (req, res) => {\n" + body + "\n});"}
	}
	python := func(helper, route, body string) files {
		return files{"a.py": flask + helper + "\n@app.route('" + route + "')\ndef view(name=None):\n    " + body}
	}
	nest := func(declarations, param, body string) files {
		return files{"a.ts": "import { Body, Post, createParamDecorator } from '@nestjs/common';\nimport { IsUrl } from 'class-validator';\n" +
			declarations + "\nclass C { @Post() f(" + param + ") { " + body + " } }"}
	}
	link := func(options, body string) files {
		return nest("class Link { @IsUrl("+options+") url: string; }", "@Body() link: Link", body)
	}
	const own = "const Own = createParamDecorator((key, ctx) => ctx.switchToHttp().getRequest()"
	const onHost = "const u = new URL(req.query.u);\nif (!u.hostname.endsWith('.example.com')) return;\n"
	const spreads = "const column = (v) => (typeof v === 'object' ? { ...v }.name : 'id');"
	const lookUp = "def known(name):\n    found = None\n    for kind, names in TABLE.items():\n        if name in names:\n" +
		"            found = kind\n            break\n    if found is None:\n        raise ValueError(name)"
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"a member of the globals":   {express("const cache = globalThis['c'] || make();", "cache.fetch(req.query.k)"), ""},
		"fetch among the globals":   {express("", "globalThis['fetch'](req.query.k)"), "ssrf"},
		"text is no object":         {express(spreads, "pool.query('SELECT a FROM t ORDER BY ' + column(req.params.id))"), ""},
		"a member may be an object": {express(spreads, "pool.query('SELECT a FROM t ORDER BY ' + column(req.body.by))"), "sql-injection?"},
		"a body is an object":       {express(spreads, "pool.query('SELECT a FROM t ORDER BY ' + column(req.body))"), "sql-injection"},
		"a default is overridden":   {express("", "eval({ code: '1', ...req.query }.code)"), "code-evaluation"},
		"a default object":          {express("", "eval((req.body || { code: '1' }).code)"), "code-evaluation"},
		"the request is overridden": {express("", "eval({ ...req.query, code: '1' }.code)"), ""},
		"a test for text":           {express("", "if (typeof req.query.c === 'string') eval(req.query.c)"), "code-evaluation"},
		"a test for a number":       {express("", "if (typeof req.body.n === 'number') eval(req.body.n)"), ""},
		"a record was found":        {express("", "if (!await orm.find({ id: req.params.id })) return;\neval(req.params.id)"), "code-evaluation?"},
		"the file exists":           {express("const fs = require('fs');", "if (fs.existsSync(req.query.f)) fs.readFileSync(req.query.f)"), "path-traversal"},
		"a check on some paths":     {express("", "if (strict) { if (!known.includes(req.query.c)) return; }\neval(req.query.c)"), "code-evaluation?"},
		"a check on another path":   {express("", "if (strict) { if (!known.includes(req.query.c)) return; } else eval(req.query.c)"), "code-evaluation"},
		"a page's segment":          {files{"app/[team]/page.tsx": "import { redirect } from 'next/navigation';\nexport default ({ params }) => redirect(`/${params.team}/home`);"}, ""},
		"an unknown schema":         {express("import { z } from 'zod';", "eval(z.object({ c: elsewhere }).parse(req.body).c)"), "code-evaluation?"},
		"any URL":                   {link("", "fetch(link.url)"), "ssrf"},
		"a URL on some hosts":       {link("{ host_whitelist: ['a.example'] }", "fetch(link.url)"), "ssrf?"},
		"a URL by other options":    {link("options()", "fetch(link.url)"), "ssrf?"},
		"a URL is not any text":     {link("", "eval(link.url)"), "code-evaluation?"},
		"a decorator's data":        {nest(own+".query[key]);", "@Own('c') c", "eval(c)"), "code-evaluation"},
		"a decorator with a pipe":   {nest(own+".query[key]);", "@Own('c', SomePipe) c", "eval(c)"), "code-evaluation?"},
		"a decorator's user":        {nest(own+".user);", "@Own() user", "eval(user.script)"), ""},
		"a checked URL's origin":    {express("", onHost+"fetch(u.origin + '/a')"), ""},
		"a checked URL's query":     {express("", onHost+"fetch(u.searchParams.get('to'))"), "ssrf"},
		"a checked URL as code":     {express("", onHost+"eval(u.href)"), "code-evaluation"},
		"JSON holds no file":        {express("", "const f = req.body.f;\nif (f instanceof File) eval(f.name)"), "code-evaluation?"},
		"a client's own agent":      {express("import axios from 'axios';", "axios.create({ baseURL: req.query.u, httpAgent })"), "ssrf?"},
		"a browser's route":         {files{"a.js": "page.route('/a', (r) => eval(r.body));"}, ""},
		"parsed JSON is sent":       {express("", "res.send(JSON.parse(req.query.j))"), "xss?"},
		"a member of it is sent":    {express("", "res.send(JSON.parse(req.query.j).name)"), "xss"},
		"one flow, two sinks": {
			express("const run = (sql) => replica\n  ? replica.query(sql)\n  : pool.query(sql);", "run('SELECT a FROM t WHERE b = ' + req.query.b)"), "sql-injection",
		},
		"dots are removed":   {python("", "/", "open('f/' + request.args['n'].replace('..', ''))"), ""},
		"a removal forms it": {python("", "/", "open('f/' + request.args['n'].replace('../', ''))"), "path-traversal"},
		"one segment":        {python("", "/<name>", "open(os.path.join('f', name))"), ""},
		"several segments":   {python("", "/<path:name>", "open(os.path.join('f', name))"), "path-traversal"},
		"an allow-list":      {python(lookUp, "/<name>", "known(name)\n    os.system('make ' + name)"), ""},
		"a JSON reply":       {python("", "/", "return {'name': request.args['n']}"), ""},
		"nothing to decode into": {
			files{"a.go": "package a\nimport (\"encoding/json\"; \"net/http\"; \"os\")\n" +
				"func h(w http.ResponseWriter, r *http.Request) { json.NewDecoder(r.Body).Decode(); os.Remove(r.FormValue(\"a\")) }"}, "path-traversal",
		},
		"a token in a test": {files{"tests/data/a.txt": "ghp_" + strings.Repeat("aB3dE5gH7jK9", 3)}, "provider-token?"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if answer := newProject(t, nil).judge(c.files); rulesOf(answer) != c.want {
				t.Errorf("want %q, got %+v", c.want, answer)
			}
		})
	}
}

func TestReducedRealCases(t *testing.T) {
	data, err := os.ReadFile(testkit.Shared(t, "cases", "guard.jsonl"))
	testkit.Must(t, err)
	empty := newProject(t, nil)
	for line := range strings.Lines(string(data)) {
		var c struct{ Name, Path, Text, Want string }
		testkit.Must(t, json.Unmarshal([]byte(line), &c))
		answer, got := empty.judge(files{c.Path: c.Text}), "silent"
		if len(blocks(answer)) > 0 {
			got = "block"
		} else if len(answer.Findings) > 0 {
			got = "note"
		}
		if got != c.Want {
			t.Errorf("%s: want %s, got %+v", c.Name, c.Want, answer)
		}
	}
}

func TestSaysWhatWasNotAnalysed(t *testing.T) {
	p := newProject(t, files{"U.java": "class U {}", "web/V.java": "", "a.py": "import unheard_of"})
	for name, want := range map[string][]string{
		"U.java": {"U.java was not analysed"},
		".":      {".java files (2) were not analysed", "no request sources"},
		"a.py":   {"no request sources"},
	} {
		got := p.Scan([]string{name}).Partial
		for i, start := range want {
			if len(got) != len(want) || !strings.HasPrefix(got[i], start) {
				t.Errorf("%s: want %q, got %q", name, want, got)
			}
		}
	}
	p.write(files{"app.js": "const db = require('./lib/db');\napp.get('/', (req, res) => db.find(req.query.a));", "lib/db.js": "exports.find = (a) => a;"})
	if got := p.Scan([]string{"app.js", "lib", "lib/db.js"}).Partial; len(got) > 0 {
		t.Errorf("a route and its helper: %q", got)
	}
	if got := p.Scan([]string{"app.js", "a.py"}).Partial; len(got) != 1 || !strings.HasPrefix(got[0], "no request sources were found in a.py") {
		t.Errorf("a file that no route uses: %q", got)
	}
	since := p.Judge(t.Context(), []protocol.Change{{Path: "U.java", Remove: true}}, true).Partial
	if len(since) != 1 || !strings.HasPrefix(since[0], ".java files (1) were not analysed") {
		t.Errorf("a branch that adds another language: %q", since)
	}
}

func TestSaysWhatDoesNotParse(t *testing.T) {
	for name, text := range (files{"a.py": "import os\ndef f(:\n", "a.ts": "let a;\nf(a;\n", "a.go": "package a\nfunc f( {}\n"}) {
		says := func(answer protocol.Response) bool {
			return strings.Contains(strings.Join(answer.Partial, ";"), name+" was analysed only in part: line 2 ")
		}
		p := newProject(t, files{name: text})
		if answer := p.Scan(nil); !says(answer) {
			t.Errorf("checking %s: %q", name, answer.Partial)
		}
		if answer := p.Judge(t.Context(), []protocol.Change{{Path: name, Remove: true}}, true); !says(answer) {
			t.Errorf("a branch that adds %s: %q", name, answer.Partial)
		}
	}
	p := newProject(t, files{"app.js": route, "a.test.ts": "f(", "a.tsx": `const a = <a href="/?a=1&b=2">Terms & conditions</a>;`})
	if got := p.Scan(nil).Partial; len(got) > 0 {
		t.Errorf("nothing is hidden, yet: %q", got)
	}
}

func TestWorktreesShareParsedFiles(t *testing.T) {
	shared := t.TempDir()
	worktree := func() *project {
		p := &project{t: t, root: t.TempDir()}
		x, err := index.Open(p.root, false)
		testkit.Must(t, err)
		testkit.Must(t, x.Share(shared, "test"))
		p.Index = x
		p.write(files{"app.js": route, "db.js": bad})
		return p
	}
	kept := func() []string {
		names, _ := filepath.Glob(filepath.Join(shared, "*", "*-d"))
		return names
	}
	first := worktree()
	first.judge(files{"db.js": good})
	if second := worktree(); len(kept()) != 2 || rulesOf(second.Scan(nil)) != "sql-injection" {
		t.Errorf("two files are kept as %q, and give %+v", kept(), second.Scan(nil))
	}

	// An index that is loaded later finds one file damaged, and the other gone.
	saved := filepath.Join(t.TempDir(), "index")
	testkit.Must(t, first.Save(saved, "test"))
	testkit.Must(t, os.WriteFile(kept()[0], []byte("damaged"), 0o600))
	testkit.Must(t, os.Remove(kept()[1]))
	first.open()
	testkit.Must(t, first.Share(shared, "test"))
	first.Load(saved, "test")
	if first.write(files{"db.js": good}); rulesOf(first.Scan(nil)) != "" {
		t.Errorf("the fix was missed: %+v", first.Scan(nil))
	}
	if answer := first.judge(files{"db.js": bad}); rulesOf(answer) != "sql-injection" {
		t.Errorf("the flow was missed: %+v", answer)
	}
}
