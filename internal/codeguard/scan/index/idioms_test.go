//go:build cgo

package index_test

import (
	"testing"
)

// idioms has, by name, a project and its findings: a rule, with "?" when it is for review.
type idioms map[string]struct {
	files files
	want  string
}

func (cases idioms) run(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if answer := newProject(t, c.files).Scan(nil); rulesOf(answer) != c.want {
				t.Errorf("want %q, got %+v", c.want, answer)
			}
		})
	}
}

const command, maybeCommand = "command-injection", "command-injection?"

func TestSerializers(t *testing.T) {
	project := func(serializer, view string) files {
		return files{"api.py": `import os
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
class Numbered(serializers.Serializer):
    title = serializers.IntegerField()
class Clip(serializers.Serializer):
    title = serializers.CharField()
    start = serializers.IntegerField()
    ` + serializer + `
class Clips(viewsets.ModelViewSet):
    serializer_class = Clip
    ` + view + "\n"}
	}
	post := func(field string) string {
		return "def post(self, request):\n        s = self.get_serializer(data=request.data)\n        s.is_valid(raise_exception=True)\n" +
			"        os.system(f\"cut {s.validated_data['" + field + "']}\")"
	}
	const perform = "def perform_create(self, serializer): os.system('cut ' + serializer.validated_data['title'])"
	const chooses = "def get_serializer_class(self): return Numbered if self.action == 'a' else Clip\n    "
	idioms{
		"a text field":          {project("", post("title")), command},
		"a number":              {project("", post("start")), ""},
		"a model's field":       {project("", post("other")), maybeCommand},
		"a field's method":      {project("def validate_title(self, v): return v", post("title")), maybeCommand},
		"a check of all fields": {project("def validate(self, data): check(data['title'])", post("title")), maybeCommand},
		"a check of another":    {project("def validate(self, data): check(data['start'])", post("title")), command},
		"a field's validators":  {project("tag = serializers.CharField(validators=[slug])", post("tag")), maybeCommand},
		"a read-only field":     {project("tag = serializers.CharField(read_only=True)", post("tag")), ""},
		"a list of numbers":     {project("ids = serializers.ListField(child=serializers.IntegerField())", post("ids")), ""},
		"a choice of classes":   {project("", chooses+post("title")), maybeCommand},
		"an action's own class": {project("", "@action(detail=False, serializer_class=Numbered)\n    "+post("title")), ""},
		"an unknown class":      {project("", "@action(serializer_class=elsewhere)\n    "+post("title")), maybeCommand},
		"its own constructor":   {project("def __init__(self, **kwargs): super().__init__(**kwargs)", post("title")), maybeCommand},
		"the saved record":      {project("", "def perform_update(self, s): os.system(f'cut {s.instance.id}')"), ""},
		"a form's validators": {files{"a.py": "import os\nfrom django import forms\nclass F(forms.Form):\n    t = forms.CharField(validators=[slug])\n" +
			"def view(request): os.system('ls ' + F(request.POST).cleaned_data['t'])"}, maybeCommand},
		"perform_create":         {project("", perform), command},
		"perform_create, chosen": {project("", chooses+perform), maybeCommand},
		"create":                 {project("def create(self, validated_data): os.system('cut ' + validated_data.pop('title'))", ""), command},
		"create with a number":   {project("def create(self, validated_data): os.system(f\"cut {validated_data['start']}\")", ""), ""},
		"update":                 {project("def update(self, instance, validated_data): os.system('cut ' + validated_data.get('title'))", ""), command},
		"the stored object":      {project("def update(self, instance, validated_data): os.system('cut ' + instance.title)", ""), ""},
		"create of another sort": {project("", "def create(self, validated_data): os.system('cut ' + validated_data['title'])"), ""},
	}.run(t)
}

func TestClassesAsDependencies(t *testing.T) {
	project := func(class, param string) files {
		return files{"app.py": `import os, auth_kit
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Literal
from fastapi import Depends, FastAPI, Query
from pydantic import BaseModel, field_validator
app = FastAPI()
def fixed(): return "a"
` + class + `
@app.get("/")
def view(` + param + `): os.system(f"ls {p.order}")
`}
	}
	const bare, model = "p: P = Depends()", "class P(BaseModel):\n    order: str = 'id'"
	record := func(members string) files { return project("@dataclass\nclass P:\n    "+members, bare) }
	idioms{
		"a dataclass":          {record("order: str = 'id'"), command},
		"a model":              {project(model, bare), command},
		"annotated":            {project(model, "p: Annotated[P, Depends()]"), command},
		"named":                {project(model, "p=Depends(P)"), command},
		"inherited":            {project(model+"\nclass Q(P):\n    page: int", "p: Q = Depends()"), command},
		"overridden":           {project(model+"\nclass Q(P):\n    order: int", "p: Q = Depends()"), ""},
		"a choice":             {record("order: Literal['a', 'b']"), ""},
		"a pattern":            {record("order: str = Query(pattern='^[a-z]+$')"), ""},
		"a field's dependency": {record("order: str = Depends(fixed)"), ""},
		"a class variable":     {record("order: ClassVar[str] = 'id'"), ""},
		"not a parameter":      {record("order: str = field(init=False)"), ""},
		"checked afterwards":   {record("order: str\n    def __post_init__(self): check(self.order)"), maybeCommand},
		"a validator":          {project(model+"\n    @field_validator('order')\n    def known(cls, v): return v", bare), maybeCommand},
		"a plain class":        {project("class P:\n    order: str = 'id'", bare), ""},
		"a library's provider": {project(model, "p: P = Depends(auth_kit.current())"), ""},
		"the same, annotated":  {project(model, "p: Annotated[P, Depends(auth_kit.current)]"), ""},
		"a callable object":    {project("class S:\n    def __init__(self, order: str): self.order = order\n    def __call__(self): return self", "p=Depends(S('id'))"), ""},
	}.run(t)
}

func TestNestedQueryBuilders(t *testing.T) {
	query := func(code string) files {
		return files{"a.ts": "import { Brackets, NotBrackets, Raw } from 'typeorm';\napp.get('/', (req, res) => {\nconst q = req.query.q;\n" + code + "\n});"}
	}
	where := func(condition string) files { return query("repo.createQueryBuilder('i').andWhere(" + condition + ")") }
	const sql = "sql-injection"
	idioms{
		"brackets":             {where("new Brackets((qb) => { qb.where(`name ILIKE '%${q}%'`); })"), sql},
		"any operator":         {where("new Brackets((a) => a.where('x').orWhere(new NotBrackets((b) => b.where(`starts_with(name, '${q}')`))))"), sql},
		"bound":                {where("new Brackets((qb) => qb.where('name ILIKE :q', { q: `%${q}%` }).orWhere({ name: q }))"), ""},
		"a subquery":           {where("(qb) => 'id IN ' + qb.subQuery().select('id').orderBy(q).getQuery()"), sql},
		"a returned condition": {where("() => `tags ? '${q}'`"), sql},
		"a raw operator":       {query("repo.findBy({ name: Raw((column) => `${column} ILIKE '${q}'`) })"), sql},
		"a bound raw operator": {query("repo.findBy({ name: Raw((column) => `${column} ILIKE :q`, { q }) })"), ""},
		"an untyped builder":   {query("builder.orWhere(`id IN (${q})`)"), sql},
		"a column's name":      {query("builder.where(`meta.${q}`, 1)"), ""},
		"knex":                 {query("db('t').where(function () { this.whereRaw(`name ILIKE '${q}'`); })"), sql},
		"bun": {files{"a.go": `package a
import ("net/http"; "github.com/uptrace/bun")
var db *bun.DB
func h(w http.ResponseWriter, r *http.Request) {
	db.NewDelete().WhereGroup(" AND ", func(q *bun.DeleteQuery) *bun.DeleteQuery { return q.Where("a ILIKE " + r.FormValue("a")) })
}`}, sql},
	}.run(t)
}

func TestURLsFromParts(t *testing.T) {
	handler := func(code string) files {
		return files{"a.go": "package a\nimport (\"net/http\"; \"net/http/httputil\"; \"net/url\")\n" +
			"func f(w http.ResponseWriter, r *http.Request) {\nh := r.FormValue(\"h\")\n" + code + "\n}"}
	}
	const proxy = "httputil.NewSingleHostReverseProxy"
	idioms{
		"the host":       {handler(proxy + `(&url.URL{Scheme: "http", Host: h})`), "ssrf"},
		"the path":       {handler(proxy + `(&url.URL{Scheme: "http", Host: "a.example", Path: h})`), ""},
		"a known host":   {handler(`if h != "a.example" { return }; ` + proxy + `(&url.URL{Host: h})`), ""},
		"set afterwards": {handler(`u, _ := url.Parse("http://a.example/"); u.Host = h; ` + proxy + `(u)`), "ssrf"},
		"a request":      {handler(`http.DefaultClient.Do(&http.Request{URL: &url.URL{Host: h}})`), "ssrf"},
		"a rewrite":      {handler(`_ = httputil.ReverseProxy{Rewrite: func(p *httputil.ProxyRequest) { p.SetURL(&url.URL{Host: h}) }}`), "ssrf"},
		"in JavaScript":  {files{"a.js": "app.get('/', (req, res) => { const u = new URL('https://a.example/'); u.hostname = req.query.h; fetch(u); });"}, "ssrf"},
	}.run(t)
}

func TestConstrainedParameters(t *testing.T) {
	hono := func(path, read string) files {
		return files{"a.ts": "import { Hono } from 'hono';\nconst app = new Hono();\napp.get('/n/:id{[0-9]+}', (c) => c.text('n'));\n" +
			"app.get('" + path + "', (c) => c.html(`<p>${c.req." + read + "}</p>`));"}
	}
	express := func(before, path, param string) files {
		return files{"a.js": before + "\nconst app = require('express')();\napp.get(" + path + ", (req, res) => eval(req.params" + param + "));"}
	}
	golang := func(path, read string) files {
		return files{
			"routes.go": "package a\nfunc routes() { router.Get(`" + path + "`, show) }",
			"show.go": `package a
import ("net/http"; "os"; "github.com/go-chi/chi/v5"; "github.com/gofiber/fiber/v2"; "github.com/gorilla/mux")
func show(w http.ResponseWriter, r *http.Request, c *fiber.Ctx) { os.Remove("files/" + ` + read + ") }",
		}
	}
	const code, path = "code-evaluation", "path-traversal"
	idioms{
		"Hono":                {hono("/p/:id{[0-9]+}", "param('id')"), ""},
		"nested braces":       {hono("/p/:id{[0-9]{4}}/a", "param().id"), ""},
		"a loose pattern":     {hono("/p/:id{.+}", "param('id')"), "xss"},
		"another route's":     {hono("/p/:id", "param('id')"), "xss"},
		"another parameter's": {hono("/p/:id{[0-9]+}/:idea", "param('idea')"), "xss"},
		"the query":           {hono("/p/:id{[0-9]+}", "query('id')"), "xss"},
		"a parent's":          {hono("/", "param('id')"), "xss?"},
		"Express":             {express("", `'/:id(\\d+)'`, ".id"), ""},
		"an encoded value":    {express("", `'/:id([%0-9A-F]+)'`, ".id"), code},
		"an optional part":    {express("", `'/:id{/:action}'`, ".id"), code},
		"a whole pattern":     {express("", `/^\/p\/(\d+)$/`, "[0]"), code + "?"},
		"a callback":          {express("app.param('id', check);", "'/:id'", ".id"), code + "?"},
		"one for several":     {express("app.param(['a', 'id'], check);", "'/:id'", ".id"), code + "?"},
		"another's callback":  {express("app.param('a', check);", "'/:a/:id'", ".id"), code},
		"NestJS":              {files{"a.ts": `import { Get, Param } from '@nestjs/common'; class C { @Get(':id(\\d+)') f(@Param('id') id) { eval(id); } }`}, ""},
		"gorilla/mux":         {golang("/f/{id:[0-9]+}", `mux.Vars(r)["id"]`), path + "?"},
		"chi":                 {golang("/f/{id:[a-z]{2}}", `chi.URLParam(r, "id")`), path + "?"},
		"Fiber":               {golang("/f/:id<int>", `c.Params("id")`), path + "?"},
		"only a length":       {golang("/f/:id<minLen(2)>", `c.Params("id")`), path},
		"anything":            {golang("/f/{id:.*}", `mux.Vars(r)["id"]`), path},
	}.run(t)

	p := newProject(t, golang("/f/{id:[0-9]+}", `mux.Vars(r)["id"]`))
	if answer := p.judge(files{"routes.go": golang("/f/{id}", "")["routes.go"]}); rulesOf(answer) != path {
		t.Errorf("an edit that drops the constraint: %+v", answer)
	}
}

func TestKoa(t *testing.T) {
	route := func(code string) files {
		return files{"a.js": "const { exec } = require('child_process');\nconst Router = require('@koa/router');\n" +
			"const numeric = (ctx, next) => /^\\d+$/.test(ctx.query.n) ? next() : ctx.throw(400);\n" +
			"new Router().post('/:id', numeric, async (ctx) => { " + code + " });"}
	}
	idioms{
		"the application": {files{"a.js": "const Koa = require('koa');\nnew Koa().use((ctx) => require('child_process').exec(ctx.query.c));"}, command},
		"a parameter":     {route("exec('ls ' + ctx.params.id)"), command},
		"the body":        {route("exec('ls ' + ctx.request.body.dir)"), command},
		"a redirect":      {route("ctx.redirect(ctx.query.to)"), "open-redirect"},
		"the state":       {route("exec('ls ' + ctx.state.dir)"), ""},
		"middleware":      {route("exec('ls ' + ctx.query.n)"), ""},
		"a refusal":       {route("if (!/^\\w+$/.test(ctx.query.d)) ctx.throw(400); exec('ls ' + ctx.query.d)"), ""},
		"an assertion":    {route("ctx.assert(/^\\w+$/.test(ctx.query.d), 400); exec('ls ' + ctx.query.d)"), ""},
	}.run(t)
}

func TestEveryParameterOfAView(t *testing.T) {
	idioms{"the second": {files{
		"urls.py":  "from django.urls import path\nfrom views import show\nurlpatterns = [path('<int:a>/<b>', show)]",
		"views.py": "import os\ndef show(request, a, b): os.system('ls ' + b)",
	}, command}}.run(t)
}
