package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
)

func (f fixture) report(status int, held engine.Request, outcome string) {
	f.t.Helper()
	f.Expect(status, hookKey, "POST /v1/fate/"+held.ApprovalID, api.Fate{Outcome: outcome})
}

func (f fixture) outcomes() string {
	var words []string
	for _, r := range f.audit("order=asc") {
		if r.Kind != api.KindAdmin {
			words = append(words, r.Outcome)
		}
	}
	return strings.Join(words, " ")
}

func TestAYesInThePromptLetsNothingThrough(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		f := start(t, database, func(o *Options) { o.Local = true })
		held := f.hold(shell("sudo ls"))
		f.Expect(http.StatusNotFound, f.newKey("local", "other", api.RoleHook), "POST /v1/fate/"+held.ApprovalID, api.Fate{Outcome: api.OutcomeRan})
		f.report(http.StatusBadRequest, held, api.OutcomeApproved)
		f.report(http.StatusOK, held, api.OutcomeRan)
		f.report(http.StatusOK, held, api.OutcomeRan)
		equal(t, "the log", f.outcomes(), "held approved allowed ran")
		equal(t, "who answered", f.audit("outcome=approved")[0].Approval.ResolvedBy, api.ByPrompt)
		equal(t, "the status", f.statusOf(held, "0").Decision, engine.Deny)
		f.decide(held, "deny:approval:withdrawn")
	})
}

func TestANamedKeyIsNotThePersonAtTheMachine(t *testing.T) {
	t.Parallel()
	f := start(t, testdb.SQLite(t), func(o *Options) { o.Local = true })
	key := f.newKey("local", "other", api.RoleHook)
	held := call[engine.Decision](f, key, "POST /v1/check", shell("sudo ls"))
	f.Expect(http.StatusForbidden, key, "POST /v1/fate/"+held.ApprovalID, api.Fate{Outcome: api.OutcomeRan})
}

func TestATeamsHoldIsNotThePromptsToAnswer(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		f := start(t, database, func(o *Options) { o.Local = false })
		held := f.hold(shell("sudo ls"))
		f.report(http.StatusForbidden, held, api.OutcomeRan)
		f.report(http.StatusForbidden, held, api.OutcomeDenied)
		equal(t, "promptable", f.wantPending(1)[0].Result.Promptable, false)
		f.report(http.StatusOK, held, api.OutcomeExpired)
		equal(t, "the log", f.outcomes(), "held expired")
	})
}
