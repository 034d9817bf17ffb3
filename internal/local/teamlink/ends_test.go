//go:build unix

package teamlink_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
)

func TestTheLaptopsLogHasTheTeamsAnswers(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 0)
	l := newLaptop(t).join(tm)
	held := l.hook("make deploy")
	tm.MustRun("approve", tm.Pending(1)[0])
	l.want(held)
	held = l.hook("make deploy")
	tm.MustRun("deny", tm.Pending(1)[0], "--note", "not today")
	l.want(held, "not today")

	var got []string
	for r, err := range clientOf(t, l.Home).Records(t.Context(), api.Filter{Kind: api.KindApproval, Ascending: true}) {
		testkit.Must(t, err)
		got = append(got, r.Outcome+" "+r.Request.Command)
	}
	if want := []string{"approved make deploy", "denied make deploy"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	wantWords(t, l.MustRun("audit"), "not today")
	if r := l.MustRun("setup", "--yes", "--server", "local"); strings.Contains(r.Stderr, "lacks") {
		t.Errorf("all was sent, but: %s", r.Stderr)
	}
}

func TestADenialThatTheTeamCouldNotLogArrivesLater(t *testing.T) {
	t.Parallel()
	database := testdb.SQLite(t)
	tm := newTeam(t, 0, "--database", database)
	l := newLaptop(t).join(tm)
	testdb.Exec(t, database, "ALTER TABLE claims RENAME TO claims_away")
	l.want(l.hook("make deploy"), "cannot write the audit log")
	testdb.Exec(t, database, "ALTER TABLE claims_away RENAME TO claims")
	tm.wantLog("DENY make deploy")
}

func TestLeavingWithUnsentRecords(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 0)
	l := newLaptop(t).join(tm)
	l.want(l.hook("ls"))
	tm.wantLog("ALLOW ls")
	tm.wire.Cut()
	l.want(l.hook("npm test"))
	wantWords(t, l.Run("setup", "--dry-run", "--server", "local"), "of this machine's records", "To send them first")
	wantWords(t, l.MustRun("setup", "--yes", "--server", "local"), "of this machine's records", "will not be sent")
	wantWords(t, l.MustRun("audit", "--json"), "npm test")
}
