package server

import (
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

func TestAnApprovalListsEveryHeldPiece(t *testing.T) {
	eachServer(t, func(t *testing.T, f fixture) {
		f.hold(shell(`sudo ls one && ls a && DB_PASSWORD=hunter2222 sudo ls two hunter2222 && sudo ls one`))
		var got []string
		for _, piece := range f.wantPending(1)[0].Pieces {
			got = append(got, piece.Target+": "+piece.Reason)
		}
		equal(t, "pieces", strings.Join(got, "\n"), "sudo ls one: The policy asks for approval\nsudo ls two [REDACTED]: The policy asks for approval")
	})
}

func TestADiffIsMaskedBoundedAndGoneOnceAnswered(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b fixture) {
		held := a.hold(shell("sudo ls tee"))
		route := "POST /v1/diff/" + held.ApprovalID
		a.Expect(http.StatusNotFound, a.newKey("local", "other", api.RoleHook), route, api.Diff{Diff: "+forged"})
		a.Expect(http.StatusOK, hookKey, route, api.Diff{Diff: "+API_TOKEN=hunter2222\n" + strings.Repeat("+quokka\n", api.MaxDiff/2)})
		a.Expect(http.StatusOK, hookKey, route, api.Diff{Diff: "+swapped"})
		diff := b.wantPending(1)[0].Diff
		if !strings.HasPrefix(diff, "+API_TOKEN=[REDACTED]\n+quokka") || len(diff) > api.MaxDiff+100 || !strings.Contains(diff, "too long") {
			t.Errorf("the diff has %d bytes: %.80q", len(diff), diff)
		}

		b.approve(held)
		a.Expect(http.StatusConflict, hookKey, route, api.Diff{Diff: "+quokka"})
		for _, line := range []string{"GET /v1/approvals/" + held.ApprovalID, "GET /v1/approvals?resolved=true", "GET /v1/audit"} {
			equal(t, line+" has the diff", strings.Contains(a.Expect(http.StatusOK, adminKey, line, nil), "quokka"), false)
		}
		if database := a.opts.Store.Database; !store.IsPostgres(database) {
			for _, name := range []string{database, database + "-wal"} {
				data, err := os.ReadFile(name)
				testkit.Must(t, err)
				equal(t, name+" has the diff", strings.Contains(string(data), "quokka"), false)
			}
		}
	})
}

func TestAGrantIsListedAndCanBeRevoked(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b fixture) {
		once, first, second := a.hold(shell("sudo ls once")), a.hold(shell("sudo ls id")), a.hold(shell("sudo ls id"))
		a.approve(once)
		for _, id := range []string{first.ApprovalID, second.ApprovalID} {
			a.Expect(http.StatusOK, adminKey, "POST /v1/approve/"+id, api.Answer{ForSession: true})
		}
		a.decide(shell("sudo ls id"), "allow:approval:session")
		equal(t, "grants", len(call[[]api.Approval](b, adminKey, "GET /v1/grants", nil)), 2)

		b.Expect(http.StatusConflict, adminKey, "DELETE /v1/grants/"+once.ApprovalID, nil)
		for range 2 {
			b.Expect(http.StatusOK, adminKey, "DELETE /v1/grants/"+first.ApprovalID, nil)
		}
		a.Expect(http.StatusConflict, adminKey, "POST /v1/approve/"+first.ApprovalID, api.Answer{ForSession: true})
		a.hold(shell("sudo ls id"))
		equal(t, "grants left", len(call[[]api.Approval](a, adminKey, "GET /v1/grants", nil)), 0)
		equal(t, "audited", len(a.audit("outcome=revoked")), 1)
	})
}

func TestANoteArrivesWholeAndIsLoggedMasked(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b fixture) {
		const note = "About the password: never change it"
		held := a.hold(shell("sudo ls passwd"))
		b.Expect(http.StatusOK, adminKey, "POST /v1/deny/"+held.ApprovalID, api.Answer{Note: note})
		equal(t, "the agent's note", a.statusOf(held, "0").Note, note)
		a.decide(held, "deny:approval:denied")
		equal(t, "the log has it whole", strings.Contains(a.Expect(http.StatusOK, adminKey, "GET /v1/audit", nil), note), false)
	})
}

// A hook's five minutes start a moment before its approval's, so it gives up first.
func TestACallerThatRunsOutOfTimeHasNotWithdrawn(t *testing.T) {
	f := start(t, testdb.SQLite(t))
	held := f.hold(shell("sudo ls id"))
	testkit.Must(t, f.change(api.LocalTenant, held.ApprovalID, func(tx *store.Tx, claim store.Claim) error {
		tx.Now = claim.Approval.ExpiresAt.Add(-200 * time.Millisecond)
		return release(tx, claim, "The caller withdrew the request")
	}))
	equal(t, "status", f.statusOf(held, "0").Outcome, api.OutcomeExpired)
	equal(t, "audited", f.audit("kind=approval")[0].Outcome, api.OutcomeExpired)
}

func TestOnlyTheTestCallItselfIsATest(t *testing.T) {
	f := start(t, testdb.SQLite(t))
	for _, command := range []string{api.TestCommand, api.TestCommand + "; mkfs"} {
		req := shell(command)
		req.SessionID = api.TestSession
		f.decide(req, "deny:")
	}
	equal(t, "tests", len(f.audit("kind=test")), 1)
	equal(t, "denials", len(f.audit("decision=DENY")), 1)
	equal(t, "counted", call[api.Stats](f, adminKey, "GET /v1/stats", nil).Total, api.Counts{Denied: 1})
}
