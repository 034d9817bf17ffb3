//go:build e2e

package viewer

import (
	"fmt"
	"math"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/browser"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

func (f *fixture) serve() *httptest.Server {
	viewer, err := NewViewer(f.Options, "human")
	testkit.Must(f.t, err)
	server := httptest.NewServer(viewer)
	f.t.Cleanup(server.Close)
	return server
}

func TestThePageStaysStillWhileANoteIsWritten(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	server := f.serve()
	page := browser.Open(t, "about:blank")
	for _, c := range []struct{ width, lines, first int }{{1280, 500, 3}, {1280, 30_000, 25_003}, {390, 2000, 1203}} {
		long := f.file(fmt.Sprint(c.lines, ".go"), strings.Repeat("total = add(total, 12) // A running sum, with a remark that wraps on a phone.\n", c.lines))
		f.step("codex", trace.OpRead, long, 1, 400, "")
		page.Emulate(int64(c.width), 800, "light")
		page.Go(fmt.Sprintf("%s/%s#L%d", server.URL, pageOf(long), c.first))
		page.Eval("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
		laidOut := page.Eval(`document.querySelector("#L300").checkVisibility({ contentVisibilityAuto: true })`)
		if c.lines > longFile && laidOut != "false" {
			t.Errorf("%+v: lines that are far out of view are laid out", c)
		}
		first := fmt.Sprintf("#L%d i", c.first)
		x, firstY := page.Centre(first)
		_, lastY := page.Centre(fmt.Sprintf("#L%d i", c.first+4))
		expectStill := func(after string) {
			t.Helper()
			if _, y := page.Centre(first); math.Abs(y-firstY) > 1 {
				t.Errorf("%+v: after %s, the line moved from %v to %v", c, after, firstY, y)
			}
		}
		page.ClickAt(x, firstY)
		page.ShiftClickAt(x, lastY)
		page.Press("Sum")
		expectStill("clicks and keys")

		meanwhile := fmt.Sprintf("Meanwhile, before %d", c.first)
		f.step("codex", trace.OpNote, long, c.first-2, c.first-2, meanwhile+strings.Repeat("\nand more", 5))
		page.Wait(fmt.Sprintf(`[...document.querySelectorAll(".note")].some(n => n.textContent.includes(%q))`, meanwhile))
		expectStill("a note from an agent")

		page.ClickAt(page.Centre("#add-note button"))
		page.Wait(fmt.Sprintf(`document.querySelector("#L%d.noted")`, c.first+4))
		records, _, err := f.Log.Read()
		testkit.Must(t, err)
		if note := records[len(records)-1]; note.Text != "Sum" || note.Range != (trace.Range{Start: c.first, End: c.first + 4}) {
			t.Errorf("%+v: the log gained %+v", c, note)
		}
	}
}

func TestFollowingAndItsTrueState(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	v := f.file("docs/policies/SECURITY_AND_DISCLOSURE.md", "text\n")
	read := func(steps int) {
		for range steps {
			f.step("codex", trace.OpRead, v, 1, 1, "")
		}
	}
	f.step("codex", trace.OpNote, v, 1, 1, "A note")
	read(stepsPerPage - 2)
	server := f.serve()
	page := browser.Open(t, server.URL+"/files.html")
	page.Emulate(390, 800, "light")
	if cut := page.Eval(`[...document.querySelectorAll(".name")].some(e => e.scrollWidth > e.clientWidth || e.clientHeight > 30)`); cut != "false" {
		t.Error("on a phone, a name is cut or squeezed")
	}
	page.Inspect("trace-long-names")

	inView := func(step int) string {
		return fmt.Sprintf(`document.querySelector("#step-%d")?.getBoundingClientRect().bottom <= innerHeight`, step)
	}
	page.Go(server.URL)
	page.Eval("scrollTo(0, document.documentElement.scrollHeight)")
	read(4)
	page.Wait(inView(stepsPerPage+3) + ` && location.pathname === "/index-2.html"`)
	read(50)
	page.Wait(inView(stepsPerPage + 53))

	x, y := page.Centre(fmt.Sprintf("#step-%d .badge", stepsPerPage+50))
	page.DoubleClickAt(x, y)
	page.WaitText("#connection", "Paused")
	read(1)
	page.ClickAt(x, y-80)
	page.Wait(inView(stepsPerPage + 54))
	page.WaitText("#connection", "Live")
	page.DoubleClickAt(page.Centre(fmt.Sprintf("#step-%d .badge", stepsPerPage+50)))
	page.WaitText("#connection", "Paused")
	server.Close()
	page.WaitText("#connection", "Offline")
}
