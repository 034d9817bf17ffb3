package viewer

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// fixture is a plain folder of files, and a log of reading them.
type fixture struct {
	t testing.TB
	Options
}

func newFixture(t testing.TB) *fixture {
	r, err := repo.Find(t.TempDir())
	testkit.Must(t, err)
	f := &fixture{t, Options{Log: trace.Log(filepath.Join(t.TempDir(), "log.jsonl")), Repo: r}}
	testkit.Must(t, f.Log.Create())
	return f
}

// file writes a file, and keeps a copy as the reader does.
func (f *fixture) file(name, content string) trace.Version {
	path := f.Repo.Path(name)
	testkit.Must(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
	testkit.Must(f.t, os.WriteFile(path, []byte(content), 0o644))
	hash, err := f.Log.Keep([]byte(content))
	testkit.Must(f.t, err)
	return trace.Version{File: name, Hash: hash, Lines: len(trace.Lines([]byte(content)))}
}

func (f *fixture) step(agent string, op trace.Op, v trace.Version, start, end int, text string) {
	r := trace.Record{Agent: agent, Op: op, Version: v, Range: trace.Range{Start: start, End: end}}
	if op == trace.OpNote {
		r.Kind, r.Text = "finding", text
	}
	testkit.Must(f.t, f.Log.Append(&r))
}

// render returns the text of each file of a static copy.
func (f *fixture) render() map[string]string {
	out := f.t.TempDir()
	result, err := Render(f.t.Context(), f.Options, out, false)
	testkit.Must(f.t, err)
	pages := map[string]string{}
	for _, name := range result.Written {
		data, err := os.ReadFile(filepath.Join(out, name))
		testkit.Must(f.t, err)
		pages[name] = string(data)
	}
	return pages
}

func pageOf(v trace.Version) string { return newModel().touch(0, v).page }

func contains(t *testing.T, page string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s:\n%.4000s", want, page)
		}
	}
}

func TestSourceIsShownAsItWasRead(t *testing.T) {
	f := newFixture(t)
	old := f.file("pay/charge.go", "\ufeffpackage pay\r\n/* one\r\ntwo */\r\nvar limit = 10")
	f.step("codex", trace.OpRead, old, 1, 2, "")
	f.step("codex", trace.OpNote, old, 2, 3, "No upper bound")
	testkit.Must(t, f.Log.Append(&trace.Record{Agent: "claude-code", Op: trace.OpGrep, Query: "o", Shown: []trace.Excerpt{
		{Version: old, Ranges: []trace.Range{{Start: 2, End: 3}}},
	}}))
	changed := f.file("pay/charge.go", "package pay\n\n\nvar limit = 99\n")
	f.step("codex", trace.OpRead, changed, 4, 4, "")
	f.file("pay/charge.go", "never read\n")
	f.file("pay/refund.go", "never read\n")

	pages := f.render()
	contains(t, pages[pageOf(old)],
		`3 of 4 lines read`, `seen in 2 versions`,
		`<p id="L1" class="read"><i>1</i><code><span class="k">package</span> pay</code>`,
		`No upper bound</p></article></div><div class="lines"><p id="L2" class="read noted">`,
		`<p id="L3" class="glimpsed noted"><i>3</i><code><span class="c">two */</span>`,
		`<p id="L4" class=""><i>4</i><code><span class="k">var</span> limit = <span class="n">10</span>`)
	contains(t, pages[pageOf(changed)], `1 of 4 lines read`, `<span class="n">99</span>`)
	contains(t, pages["files.html"], `1 of 2 files`, `2 versions`, `1 note`, `changed`, `>0%`, `refund.go</code><span>not read`)
	if got := strings.Count(pages["agent-"+slug("codex")+".html"], `<li id="step-`); got != 3 {
		t.Errorf("codex has %d steps, want 3", got)
	}
	for name, page := range pages {
		if strings.Contains(page, "never read") {
			t.Errorf("%s shows content that nobody read", name)
		}
	}

	testkit.Must(t, os.RemoveAll(f.Log.Store()))
	contains(t, f.render()[pageOf(old)], "cannot be shown as it was when read", `<article class="note"`)
}

func TestEveryTextStaysText(t *testing.T) {
	const hostile = "\"><script>alert(1)</script>{}\x1b\u202e"
	f := newFixture(t)
	f.Title = hostile
	v := f.file("a.js", "// "+hostile+"\xff\n"+hostile)
	v.File, v.Rev, v.Committed = hostile+"/a.js", hostile, true
	f.step(hostile, trace.OpRead, v, 1, 2, "")
	f.step(hostile, trace.OpNote, v, 1, 1, hostile)
	f.step(hostile, trace.OpOutline, trace.Version{File: "b", Hash: hostile}, 0, 0, "")
	testkit.Must(t, f.Log.Append(&trace.Record{Op: hostile, Session: hostile, Query: hostile, Kind: hostile, Text: hostile}))
	pages := f.render()
	for name, page := range pages {
		if strings.Contains(page, "<script") || strings.ContainsAny(page, "\x1b\u202e\ufffd") {
			t.Errorf("%s is not inert:\n%s", name, page)
		}
	}
	contains(t, pages[pageOf(v)], `&#34;&gt;&lt;script&gt;alert(1)&lt;/script&gt;{}<span class="escape">\x1b</span><span class="escape">\u202e</span>`, `\xff`)
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	f := newFixture(t)
	v := f.file("a.py", strings.Repeat("pass\n", 10))
	for i := range 2*stepsPerPage + 1 {
		f.step("agent"+strconv.Itoa(i%2), []trace.Op{trace.OpRead, trace.OpNote, trace.OpNote}[i%3], v, i%10+1, 10, "note")
	}
	pages := f.render()
	for _, name := range []string{"index-3.html", "notes-2.html", "agent-" + slug("agent0") + "-2.html"} {
		contains(t, pages[name], `<li id="step-1001"`)
	}
	for name, page := range pages {
		for _, link := range regexp.MustCompile(`(?:href|src)="([^"#]*)#?([^"]*)"`).FindAllStringSubmatch(page, -1) {
			if target, ok := pages[link[1]]; !ok || link[2] != "" && !strings.Contains(target, ` id="`+link[2]+`"`) {
				t.Fatalf("%s has a dead link: %s", name, link[0])
			}
		}
	}
}

func TestCoverageCountsEachLineOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := &version{Version: trace.Version{Lines: 300}}
		seen := map[int]bool{}
		for _, start := range rapid.SliceOf(rapid.IntRange(1, 300)).Draw(t, "starts") {
			r := trace.Range{Start: start, End: rapid.IntRange(start, 300).Draw(t, "end")}
			list := rapid.SampledFrom([]*[]trace.Range{&v.read, &v.glimpsed}).Draw(t, "list")
			*list = append(*list, r)
			for line := r.Start; line <= r.End; line++ {
				seen[line] = true
			}
		}
		c := v.coverage()
		if c.seen != len(seen) || (c.percent() == 0) != (len(seen) == 0) || (c.percent() == 100) != (len(seen) == 300) {
			t.Fatalf("%+v is %d%%, want %d lines", c, c.percent(), len(seen))
		}
	})
}

func ask(v *Viewer, page string, form url.Values, header ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodGet, "http://127.0.0.1:7000/"+page, strings.NewReader(form.Encode()))
	if form != nil {
		r.Method = http.MethodPost
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for i := 0; i < len(header); i += 2 {
		if r.Header.Set(header[i], header[i+1]); header[i] == "Host" {
			r.Host = header[i+1]
		}
	}
	w := httptest.NewRecorder()
	v.ServeHTTP(w, r)
	return w
}

func TestViewerFollowsTheLog(t *testing.T) {
	f := newFixture(t)
	testkit.Must(t, os.Remove(string(f.Log)))
	viewer, err := NewViewer(f.Options, "human")
	testkit.Must(t, err)
	first := ask(viewer, "index.html", nil)
	contains(t, first.Body.String(), "Nothing was read yet")
	current := []string{"If-None-Match", first.Header().Get("ETag")}
	if code := ask(viewer, "index.html", nil, current...).Code; code != http.StatusNotModified {
		t.Errorf("an unchanged page is %d", code)
	}
	f.step("codex", trace.OpRead, f.file("a.go", "x\n"), 1, 1, "")
	contains(t, ask(viewer, "index.html", nil, current...).Body.String(), "a.go:1")

	testkit.Must(t, os.WriteFile(string(f.Log), []byte(`{"op":"re`), 0o600))
	contains(t, ask(viewer, "index.html", nil).Body.String(), "Nothing was read yet", "line 1 was skipped: the last line is torn")
	for _, page := range []string{"a.go", "..%2Flog.jsonl", "index-2.html"} {
		if code := ask(viewer, page, nil).Code; code != http.StatusNotFound {
			t.Errorf("%s is %d", page, code)
		}
	}
}

func TestOnlyGoodNotesFromTheViewerAreLogged(t *testing.T) {
	f := newFixture(t)
	v := f.file("a.go", "1\n2\n3\n")
	f.step("codex", trace.OpRead, v, 1, 1, "")
	viewer, err := NewViewer(f.Options, "reviewer")
	testkit.Must(t, err)
	for _, tc := range []struct {
		lines, kind, text string
		header            []string
		want              int
	}{
		{"1", "todo", "x", []string{"Origin", "http://127.0.0.1:7001"}, 403},
		{"1", "todo", "x", []string{"Origin", "null"}, 403},
		{"1", "todo", "x", []string{"Sec-Fetch-Site", "same-site"}, 403},
		{"1", "todo", "x", []string{"Host", "rebound.example:7000", "Sec-Fetch-Site", "same-origin"}, 403},
		{"0", "todo", "x", nil, 400}, {"3-2", "todo", "x", nil, 400}, {"2-4", "todo", "x", nil, 400}, {"", "todo", "x", nil, 400},
		{"1", "two words", "x", nil, 400}, {"1", "todo", " ", nil, 400},
		{"1", "todo", strings.Repeat("x", trace.MaxNoteSize+1), nil, 400},
		{"2 - 3", "todo", "one\r\ntwo", []string{"Origin", "http://127.0.0.1:7000"}, 303},
	} {
		got := ask(viewer, pageOf(v), url.Values{"lines": {tc.lines}, "kind": {tc.kind}, "text": {tc.text}}, tc.header...)
		if got.Code != tc.want {
			t.Errorf("%.80s: %d %s", fmt.Sprint(tc), got.Code, got.Body)
		}
	}
	records, _, err := f.Log.Read()
	testkit.Must(t, err)
	note := records[len(records)-1]
	if len(records) != 2 || note.Agent != "reviewer" || note.Version != v || note.Range != (trace.Range{Start: 2, End: 3}) || note.Text != "one\ntwo" {
		t.Errorf("the log holds %+v", records)
	}
}
