//go:build e2e

package dashboard_test

import (
	"strings"
	"testing"
)

func TestAlwaysAllowHere(t *testing.T) {
	d := newDesk(t)
	policy := d.home.Read(".vanzik/policy.yaml")
	const command = "git push --force origin scratch"
	hook := d.hook("make test && " + command)
	d.waiting(1)
	d.Press("e")
	d.WaitText(".offer", command)
	d.Inspect("exception")
	if d.home.Read(".vanzik/policy.yaml") != policy {
		t.Error("showing an exception wrote it")
	}
	d.Click("[name=add]:enabled")
	d.released(hook)
	d.released(d.hook(command))
	d.WaitText(".exceptions", command)
	d.Inspect("exceptions")
	wider := d.hook(command + " main")
	d.waiting(1)
	d.Press("d")
	wider.Wait()

	d.Click(".exceptions [name=revoke]")
	d.Wait(`document.querySelector(".exceptions").hidden`)
	if d.home.Read(".vanzik/policy.yaml") != policy {
		t.Error("revoking the exception did not give the policy back")
	}

	// One step leads from the chart to the rule, and to an exception for its calls.
	d.Press("4")
	d.Click(`.rule a[href*="require_approval"]`)
	d.WaitText(".one-rule", "git push")
	d.Inspect("rule-with-exceptions")
	d.Click(".decided > [name=always]")
	d.Click("[name=add]:enabled")
	d.Wait(`[...document.querySelectorAll(".toasted")].filter(t => t.textContent.startsWith("Added")).length === 2`)
	if list := d.home.MustRun("rule", "list").Stdout; !strings.Contains(list, command) {
		t.Errorf("the rules:\n%s", list)
	}

	d.home.MustRun("pause", "1h")
	d.WaitText("#paused", "Holds are paused until")
	d.released(d.hook("sudo id"))
	d.Press("2")
	d.WaitText(".record:first-child", "paused")
	d.Inspect("paused")
	d.Click("#resume")
	d.Wait(`document.querySelector("#paused").hidden`)
}
