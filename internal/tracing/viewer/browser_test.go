//go:build e2e

package viewer

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/browser"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

const markupText = `<img src=x onerror="document.title='ran'"><b>bold</b>`

// investigation is a small audit by two agents, of this package's own source.
func investigation(t *testing.T) (*fixture, trace.Version) {
	f := newFixture(t)
	f.Title = "Viewer audit"
	own := func(name string) trace.Version {
		data, err := os.ReadFile(name)
		testkit.Must(t, err)
		return f.file("traceview/"+name, string(data))
	}
	viewer, render, scanner := own("viewer.go"), own("render.go"), own("highlight/highlight.go")
	own("tree.go")
	own("static/live.js")
	testkit.Must(t, f.Log.Append(&trace.Record{Agent: "claude-code", Op: trace.OpGrep, Query: "Mutex traceview", Shown: []trace.Excerpt{
		{Version: viewer, Ranges: []trace.Range{{Start: 11, End: 13}}}, {Version: render, Ranges: []trace.Range{{Start: 12, End: 12}}},
	}}))
	f.step("claude-code", trace.OpRead, viewer, 18, 80, "")
	f.step("codex", trace.OpOutline, render, 0, 0, "")
	f.step("codex", trace.OpRead, scanner, 1, scanner.Lines, "")
	f.step("claude-code", trace.OpNote, viewer, 20, 24, "One lock covers reading the log and drawing a page, so a slow page holds up the others.")
	testkit.Must(t, f.Log.Append(&trace.Record{Agent: "codex", Op: trace.OpRefused, Query: ".env", Text: "The policy holds this file for approval"}))
	f.step("codex", trace.OpRead, render, 30, 70, "")
	return f, viewer
}

func TestViewerInChromium(t *testing.T) {
	f, viewer := investigation(t)
	port := strconv.Itoa(testkit.FreePort(t))
	testkit.NewHome(t).Start("", "trace", "serve", "--log", string(f.Log), "--repo", f.Repo.Root, "--title", f.Title, "--port", port)
	address := "http://127.0.0.1:" + port + "/"
	testkit.Eventually(t, "the viewer answers", func() bool {
		resp, err := http.Get(address)
		return err == nil && resp.Body.Close() == nil
	})
	page := browser.Open(t, address)
	page.Inspect("trace-timeline")
	page.Go(address + "files.html")
	page.Inspect("trace-files")
	page.Click(`a[href="` + pageOf(viewer) + `"]`)
	page.Wait(`document.readyState === "complete" && document.querySelector("#L3")`)
	page.Inspect("trace-source")

	// A half-written note survives a live update, and then lands in the log as text.
	page.Click("#L3 i")
	page.Press(markupText)
	f.step("codex", trace.OpNote, viewer, 5, 5, "Written meanwhile")
	page.WaitText(".note", "Written meanwhile")
	page.Click("#add-note button")
	page.WaitText(".note", markupText)
	notes := func() []trace.Record {
		records, _, err := f.Log.Read()
		testkit.Must(t, err)
		return records[8:]
	}
	if got := notes(); len(got) != 1 || got[0].Text != markupText || got[0].Start != 3 || got[0].Agent != "human" {
		t.Fatalf("the log gained %+v", got)
	}
	page.Type("[name=lines]", "9999")
	page.Type("[name=text]", "kept")
	page.Click("#add-note button")
	page.WaitText("#add-note", "The note was not saved")

	// Markup in source is text too.
	html := f.file("page.html", markupText)
	f.step("codex", trace.OpRead, html, 1, 1, "")
	page.Go(address + pageOf(html))
	page.WaitText("#L1", markupText)
	if n := page.Eval(`document.querySelectorAll("main img, main b").length`); n != "0" {
		t.Errorf("%s elements came from the source", n)
	}

	// A page on another port can neither add a note nor read one.
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><form method="post" action="%s"><input name="lines" value="1"><input name="kind" value="x">`+
			`<input name="text" value="forged"><button>Send</button></form>`, address+pageOf(viewer))
	}))
	defer other.Close()
	page.Go(other.URL)
	if got := page.Eval(`fetch(document.forms[0].action).then(() => "read", () => "refused")`); got != "refused" {
		t.Errorf("another origin %s a page", got)
	}
	page.Click("button")
	page.WaitText("body", "cross-origin request detected")
	if got := notes(); len(got) != 2 {
		t.Errorf("the log gained %+v", got)
	}
}

func TestStaticCopyInChromium(t *testing.T) {
	f, viewer := investigation(t)
	f.step("codex", trace.OpNote, viewer, 1, 1, markupText)
	out := t.TempDir()
	testkit.NewHome(t).MustRun("trace", "render", "--log", string(f.Log), "--out", out)
	page := browser.Open(t, "file://"+filepath.ToSlash(out)+"/index.html")
	page.Click(`nav a[href="notes.html"]`)
	page.WaitText("h1", "Notes")
	page.Inspect("static-notes")
	page.Click(".what a")
	page.WaitText(".note", markupText)
	page.Wait(`document.scripts.length === 0 && getComputedStyle(document.querySelector("#L18")).display === "flex"`)
}
