//go:build e2e

package dashboard_test

import (
	"os"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

func TestUndoFromARecord(t *testing.T) {
	d := newDesk(t)
	d.home.Write("project/.hg/requires", "") // It makes the folder a project.
	path := d.home.Write("project/<b>notes.txt", "an hour of work\n")
	d.released(d.hook("rm '<b>notes.txt'"))
	testkit.Must(t, os.Remove(path))

	d.Eval(`location.hash = "#/activity"`)
	d.WaitText(".record", "notes.txt")
	d.Click(".record summary")
	d.Click(".undo button")
	d.WaitText(".undo", "restore <b>notes.txt")
	d.Inspect("undo")
	if _, err := os.Stat(path); err == nil {
		t.Fatal("the preview has restored the file")
	}
	d.Click(".undo button:last-child")
	d.WaitText(".undo", "To take that back, run vanzik undo sn_")
	if got := d.home.Read("project/<b>notes.txt"); got != "an hour of work\n" {
		t.Errorf("the file holds %q", got)
	}
}
