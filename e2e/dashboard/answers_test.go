//go:build e2e

package dashboard_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/server/api"
)

// pause is longer than the page waits after a key that it has dropped.
const pause = 1100 * time.Millisecond

func (d *desk) hold(command string) string {
	return d.check(engine.Request{Scope: "shell", Command: command, AgentID: "claude-code", SessionID: "session-1"}).ApprovalID
}

func (d *desk) outcomes(ids ...string) string {
	all := make([]string, len(ids))
	for i, id := range ids {
		a, err := d.api.Approval(d.t.Context(), id)
		testkit.Must(d.t, err)
		all[i] = a.Outcome
	}
	return strings.Join(all, ",")
}

func TestKeysWorkDownTheList(t *testing.T) {
	d := newDesk(t)
	var ids []string
	for i := range 5 {
		ids = append(ids, d.hold(fmt.Sprint("sudo call", i+1)))
	}
	d.waiting(5)
	d.Press("jj")
	for _, left := range []int{5, 4} {
		d.waiting(left)
		d.Press("a")
	}
	d.waiting(3)
	if got := d.outcomes(ids...); got != ",,approved,approved," {
		t.Errorf("J, J, A, A: %s", got)
	}

	// The page times the keys itself, so that a busy machine cannot stretch the gaps.
	d.Press("kk")
	d.waiting(3)
	d.Eval(`[0, 450, 900].forEach((after, i) => {
		const key = new KeyboardEvent("keydown", { key: "ada"[i], bubbles: true });
		Object.defineProperty(key, "timeStamp", { value: performance.now() + after });
		setTimeout(() => document.body.dispatchEvent(key), after);
	})`)
	d.WaitText(".toasted", "A did nothing")
	d.waiting(2)
	if got := d.outcomes(ids[0], ids[1], ids[4]); got != "approved,," {
		t.Errorf("A, D, A: %s", got)
	}
}

// witness notes, apart from the app's own reckoning, how long each call that
// the page answers had been in view, and selected or under the pointer.
const witness = `{
	const since = new Map();
	const note = (what, holds) => holds ? since.has(what) || since.set(what, performance.now()) : since.delete(what);
	function look() {
		for (const card of document.querySelectorAll(".approval")) {
			const { top, bottom } = card.querySelector(".subject").getBoundingClientRect();
			note("visible " + card.dataset.key, bottom > 0 && top < innerHeight);
			note("selected " + card.dataset.key, card.matches(".selected"));
			points.forEach(([x, y], i) => note("under " + i + card.dataset.key, card.contains(document.elementFromPoint(x, y))));
		}
	}
	window.points = [...document.querySelectorAll("[name=approve]")].slice(0, 2).map(b => b.getBoundingClientRect()).map(r => [r.x + 20, r.y + 15]);
	new MutationObserver(look).observe(document.querySelector("main"), { childList: true, subtree: true, attributeFilter: ["class"] });
	addEventListener("scroll", look);
	look();
	let aim, drops = 0;
	addEventListener("keydown", () => (aim = "selected "), true);
	addEventListener("click", (e) => (aim = "under " + points.findIndex(([, y]) => Math.abs(y - e.y) < 2)), true);
	new MutationObserver(() => document.querySelector("#toast").textContent.includes("did nothing") && drops++).observe(document.querySelector("#toast"), { childList: true });
	const answers = {}, send = fetch;
	window.fetch = (url, options) => {
		const id = url.match(/\/(?:approve|deny)\/(.*)/)?.[1];
		const age = (what) => performance.now() - (since.get(what + id) ?? performance.now());
		if (id) answers[id] = Math.min(age("visible "), age(aim));
		return send(url, options);
	};
	window.testimony = () => JSON.stringify({ points, answers, drops });
}`

var (
	seed   = flag.Uint64("seed", 1, "of TestNoAnswerReachesACallThatWasNotMeant")
	rounds = flag.Int("rounds", 6, "of TestNoAnswerReachesACallThatWasNotMeant")
)

func TestNoAnswerReachesACallThatWasNotMeant(t *testing.T) {
	d, random := newDesk(t), rand.New(rand.NewPCG(*seed, 17))
	var ids []string
	arrive := func() { ids = append(ids, d.hold(fmt.Sprint("sudo call", len(ids)))) }
	for range 3 {
		arrive()
	}
	d.waiting(3)
	d.Eval("(() => " + witness + ")()")
	var seen struct {
		Points  [][2]float64
		Answers map[string]float64
		Drops   int
	}
	hear := func() { testkit.Must(t, json.Unmarshal([]byte(d.Eval("testimony()")), &seen)) }
	hear()
	click := func() {
		point := seen.Points[random.IntN(len(seen.Points))]
		d.ClickAt(point[0], point[1])
	}
	for round := range *rounds {
		// A calm answer, and then a flurry.
		time.Sleep(pause)
		d.Wait(`!document.querySelector("[aria-disabled], [aria-busy]")`)
		if round%2 == 0 {
			d.Press("a")
		} else {
			click()
		}
		arrive()
		for range 7 {
			time.Sleep([]time.Duration{0, 20, 90, 200, 450, 550}[random.IntN(6)] * time.Millisecond)
			switch pending, _ := d.api.Approvals(t.Context()); random.IntN(8) {
			case 0, 1:
				arrive()
			case 2:
				if len(pending) > 0 { // The page may have answered it just now.
					_, _ = d.api.Deny(t.Context(), pending[random.IntN(min(2, len(pending)))].ID, api.Answer{})
				}
			case 3:
				d.Press(string("jk"[random.IntN(2)]))
			case 4, 5:
				click()
			default:
				d.Press(string("aasd"[random.IntN(4)]))
			}
		}
	}
	d.Wait(`!document.querySelector("[aria-busy]")`)
	hear()
	for id, ms := range seen.Answers {
		if ms < 500 {
			t.Errorf("%s was answered after %.0f ms", id, ms)
		}
	}
	approved := 0
	for _, id := range ids {
		if d.outcomes(id) == api.OutcomeApproved {
			if approved++; seen.Answers[id] == 0 {
				t.Errorf("%s was approved unseen", id)
			}
		}
	}
	t.Logf("%d calls, %d answers from the page, %d approved, %d dropped", len(ids), len(seen.Answers), approved, seen.Drops)
	if approved == 0 || seen.Drops == 0 {
		t.Error("the run tried nothing")
	}
}

func TestACardIsEnoughToDecideOn(t *testing.T) {
	d := newDesk(t)
	hook := d.hook(`echo "next: sudo id" && sudo id && git push --force && cat .env`)
	d.waiting(1)
	d.Wait(`[...document.querySelectorAll("mark")].map(m => m.textContent).join() === "sudo id,git push --force,cat .env"`)
	d.Wait(`document.querySelector("mark").previousSibling.textContent.includes("next: sudo id")`)
	if n := d.Eval(`document.querySelectorAll(".pieces li").length`); n != "3" {
		t.Errorf("%s pieces: %s", n, d.Text(".approval"))
	}
	d.WaitText(".pieces", "a built-in pack")
	d.Inspect("card-pieces")

	// A grant is plain to see, and can be taken back.
	d.waiting(1)
	d.Press("s")
	d.released(hook)
	d.WaitText(".grants", "sudo id")
	d.WaitText(".record", "for the session")
	d.Inspect("grants")
	d.Click("[name=revoke]")
	d.Wait(`document.querySelector(".grants").hidden`)

	d.home.Write(".vanzik/policy.yaml", `{version: "1", rules: [{scope: filesystem, require_approval: [{paths: ["/**"]}]}, {scope: mcp_tool, require_approval: [{pattern: "*"}]}]}`)
	d.home.Write("project/deploy.yaml", "replicas: 1\npassword: hunter2222\n")
	d.call("Edit", map[string]any{"file_path": d.home.Project + "/deploy.yaml", "old_string": "replicas: 1", "new_string": "replicas: 9"})
	d.WaitText(".diff .added", "+replicas: 9")
	d.WaitText(".diff", "password: [REDACTED]")
	d.call("mcp__github__delete_repo", map[string]any{"repo": "acme/shop", "id": uint64(9007199254740993)})
	d.WaitText(".arguments", `"id": 9007199254740993`)
	d.waiting(2)
	d.Inspect("card-diff")
}

func TestManyCallsComeInPages(t *testing.T) {
	d := newDesk(t)
	var last string
	for i := range 103 {
		last = d.hold(fmt.Sprint("sudo call", i+1))
	}
	d.WaitText("main", "100 of 103 waiting calls")
	d.Wait(`document.title === "(103) Vanzik"`)
	d.open("#/approvals/" + last)
	d.WaitText(".selected", "sudo call103")
	d.Click(`a[href*="after="]`)
	d.waiting(3)
}
