//go:build e2e

package dashboard_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/server/api"
)

func (d *desk) records(n int) {
	d.t.Helper()
	d.Wait(fmt.Sprintf(`document.querySelectorAll(".record").length === %d`, n))
}

func (d *desk) open(hash string) { d.Eval(fmt.Sprintf("location.hash = %q", hash)) }

func TestCountsAndDaysLeadToTheirRecords(t *testing.T) {
	d := newDesk(t)
	zone, ahead := "Asia/Kathmandu", 5*time.Hour+45*time.Minute
	if hour := time.Now().Add(ahead).UTC().Hour(); hour == 23 { // The day must not end during the test.
		zone, ahead = "Pacific/Marquesas", -9*time.Hour-30*time.Minute
	}
	d.SetZone(zone)
	midnight := time.Now().Add(ahead).Truncate(24 * time.Hour).Add(-ahead)
	edit := engine.Request{Scope: "filesystem", Action: "write", Path: "=app.py", SessionID: "session-1"}
	blocked := engine.Decision{Decision: engine.Deny, MatchedRule: "deny:guard:sql"}
	testkit.Must(t, d.api.Record(t.Context(), []api.Record{
		{Kind: api.KindGuard, Timestamp: midnight.Add(-time.Second), Request: edit, Result: blocked},
		{Kind: api.KindGuard, Timestamp: midnight, Request: edit, Result: blocked},
	}))
	d.home.MustRun("deny", d.hold("sudo one"))
	testkit.Must(t, d.api.Withdraw(t.Context(), d.hold("sudo two")))
	d.check(engine.Request{Scope: "shell", Command: api.TestCommand, SessionID: api.TestSession, AgentID: "claude-code"})

	for period, denied := range map[string]int{"today": 2, "7d": 3, "30d": 3} {
		d.open("#/charts?period=" + period)
		d.WaitText(".tile.deny b", fmt.Sprint(denied))
		d.Click(".tile.deny")
		d.records(denied)
		d.Wait(`[...document.querySelectorAll(".record .badge")].every(b => b.textContent === "Denied")`)
	}
	yesterday := midnight.Add(ahead - time.Hour).UTC().Format(time.DateOnly)
	d.open("#/activity?from=" + yesterday + "&to=" + yesterday)
	d.records(1)
	d.Inspect("activity-range")

	d.Eval(`URL.createObjectURL = (file) => (window.saved = file.text(), "#" + location.hash.slice(1))`)
	d.Eval(`HTMLAnchorElement.prototype.click = () => {}`)
	d.Click("[name=csv]")
	d.Wait("window.saved")
	if file := d.Eval("saved"); strings.Count(file, "\n") != 2 || !strings.Contains(file, ",'=app.py,") {
		t.Errorf("the download:\n%s", file)
	}
}

func TestLinksAndBack(t *testing.T) {
	d := newDesk(t)
	records := make([]api.Record, 250)
	for i := range records {
		records[i] = api.Record{
			Timestamp: time.Now().Add(time.Duration(i-300) * time.Second), Result: engine.Decision{Decision: engine.Allow},
			Request: call("codex", "long-one", "shop", fmt.Sprint("echo step", i+1, "x")),
		}
	}
	testkit.Must(t, d.api.Record(t.Context(), records))
	d.hold("sudo id")
	d.waiting(1)
	d.Press("nhalf a thought")

	d.open("#/activity")
	d.Click(".records ~ button")
	d.records(200)
	d.Click(`[data-key="120"] summary`)
	d.Wait(`document.querySelector(".record[open] .actions")`)
	d.Eval(`document.querySelector(".record[open]").scrollIntoView()`)
	place := d.Eval("scrollY")
	d.Click(".actions a:nth-child(2)")
	d.WaitText(".record.linked[open]", "step120x")
	d.Wait(`(({ top }) => top > 0 && top < innerHeight)(document.querySelector(".linked").getBoundingClientRect())`)
	d.Inspect("timeline-at")
	d.Eval("history.back()")
	d.WaitText(".record[open]", "step120x")
	d.Wait(`location.hash === "#/activity" && scrollY === ` + place)
	d.Eval("history.back()")
	d.Wait(`document.querySelector("[name=note]").value === "half a thought"`)

	d.open("#/sessions")
	d.Wait(`document.querySelectorAll(".session").length === 2`)
	d.Type("[name=q]", "step7x")
	d.Wait(`document.querySelectorAll(".session").length === 1`)
	d.Click(".session .name")
	d.Click(".tabs a:last-child")
	d.WaitText(".record:first-child", "step1x")

	d.open("#/activity/251")
	d.WaitText(".opened", "sudo id")
	d.Inspect("record")
	d.Click(`.opened a[href^="#/policy"]`)
	d.WaitText(".one-rule", "a built-in pack")
	d.WaitText(".one-rule .record", "sudo id")
	d.Inspect("rule")
}
