package server

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

func TestApprovalIsSpentExactlyOnce(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b fixture) {
		held := a.hold(shell("sudo ls"))
		equal(t, "replay while pending", b.decide(held, "require_approval:").ApprovalID, held.ApprovalID)
		equal(t, "status", b.statusOf(held, "0.01").Status, api.StatusPending)
		b.approve(held)
		a.approve(held)
		a.Expect(http.StatusConflict, adminKey, "POST /v1/deny/"+held.ApprovalID, nil)
		equal(t, "status", a.statusOf(held, "0"), api.Status{ID: held.ApprovalID, Status: "resolved", Decision: engine.Allow, Outcome: "approved"})
		equal(t, "allowed", race(a, b, 100, func(int) engine.Request { return held }), 1)
		a.wantPending(0)
		a.Expect(http.StatusConflict, hookKey, "POST /v1/withdraw/"+held.ApprovalID, nil)
		for _, query := range []string{"kind=approval", "kind=check&decision=ALLOW"} {
			if got := a.audit(query); len(got) != 1 || got[0].Approval.ResolvedBy != "admin" || got[0].Approval.ResolvedAt.IsZero() || got[0].Result.ApprovalID != held.ApprovalID {
				t.Errorf("%s: %+v", query, got)
			}
		}
	})
}

func TestApprovalIsForTheSameUnmaskedRequest(t *testing.T) {
	eachServer(t, func(t *testing.T, f fixture) {
		const command = "sudo ls --password hunter22"
		held := f.hold(shell(command, "cwd", "/a"))
		equal(t, "shown", f.wantPending(1)[0].Request.Command, "sudo ls --password [REDACTED]")
		f.approve(held)
		for _, change := range []func(*engine.Request){
			func(r *engine.Request) { r.Command = "sudo ls --password hunter23" },
			func(r *engine.Request) { r.Command = "sudo ls --password [REDACTED]" },
			func(r *engine.Request) { r.Meta = map[string]string{"cwd": "/b"} },
			func(r *engine.Request) { r.AgentID = "other" },
			func(r *engine.Request) { r.SessionID = "other" },
			func(r *engine.Request) { r.EstCost = 1 },
		} {
			other := held
			change(&other)
			f.decide(other, "deny:approval:mismatch")
		}
		f.decide(held, "allow:approval:approved")
		held.ApprovalID = "ap_none"
		f.decide(held, "deny:approval:unknown")
		for _, route := range []string{"audit", "approvals?resolved=true"} {
			equal(t, "the secret is in "+route, strings.Contains(f.Expect(http.StatusOK, adminKey, "GET /v1/"+route, nil), "hunter"), false)
		}
	})
}

func TestDenialWakesTheWaiterWithItsNote(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b fixture) {
		events := make(chan store.Event, 100)
		defer a.Store().Subscribe(func(e store.Event) { events <- e })()
		held := a.hold(shell("sudo ls"))
		woken := make(chan api.Status)
		go func() { woken <- a.statusOf(held, "60") }()
		testkit.Eventually(t, "the caller waits", func() bool { return a.waiters.count() == 1 })
		b.Expect(http.StatusOK, adminKey, "POST /v1/deny/"+held.ApprovalID, api.Answer{Note: "Use the script"})
		equal(t, "status", <-woken, api.Status{ID: held.ApprovalID, Status: "resolved", Decision: engine.Deny, Outcome: "denied", Note: "Use the script", Reason: "A person denied it: Use the script"})
		a.decide(held, "deny:approval:denied")
		a.Expect(http.StatusConflict, adminKey, "POST /v1/approve/"+held.ApprovalID, nil)
		for e := range events {
			if e.Kind == store.ApprovalResolved {
				equal(t, "the event has the approval only where it was answered", e.Approval != nil, a == b)
				break
			}
		}
	})
}

func TestExpiry(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		slow := start(t, database)
		approved := slow.hold(shell("sudo ls a"))
		slow.approve(approved)
		testkit.Must(t, slow.Close())
		f := start(t, database, func(o *Options) { o.ApprovalTTL = 50 * time.Millisecond })
		ignored := f.hold(shell("sudo ls b"))
		equal(t, "outcome", f.statusOf(ignored, "60").Outcome, api.OutcomeExpired)
		f.Expect(http.StatusConflict, adminKey, "POST /v1/approve/"+ignored.ApprovalID, nil)
		f.decide(ignored, "deny:approval:expired")
		f.decide(approved, "deny:approval:expired")
		equal(t, "audited", f.audit("kind=approval")[0].Approval.Outcome, api.OutcomeExpired)
	})
}

func TestApprovalForTheSession(t *testing.T) {
	eachPair(t, func(_ *testing.T, a, b fixture) {
		held := a.hold(shell("sudo ls", "call_id", "1"))
		a.Expect(http.StatusOK, adminKey, "POST /v1/approve/"+held.ApprovalID, api.Answer{ForSession: true})
		a.decide(held, "allow:approval:approved")
		b.decide(shell("sudo ls", "call_id", "2"), "allow:approval:session")
		b.decide(shell("sudo ls", "call_id", "3"), "allow:approval:session")
		b.hold(shell("sudo ls -l"))
		b.hold(shell("sudo ls", "cwd", "/elsewhere"))
		other := shell("sudo ls")
		other.SessionID = "next"
		b.hold(other)
		other.SessionID = ""
		a.Expect(http.StatusBadRequest, adminKey, "POST /v1/approve/"+b.hold(other).ApprovalID, api.Answer{ForSession: true})
	})
}

func waiting(meta ...string) engine.Request {
	return shell("sudo ls", append(meta, "waits", "true")...)
}

// age makes every claim and answer older, or with a negative age younger.
func (f fixture) age(age time.Duration) {
	db := testdb.Open(f.t, f.opts.Store.Database)
	defer db.Close()
	for _, update := range []string{"claims SET active_at = active_at - $1", "approvals SET resolved_at = resolved_at - $1 WHERE resolved_at > 0"} {
		_, err := db.Exec("UPDATE "+update, age.Microseconds())
		testkit.Must(f.t, err)
	}
}

func TestWhichArrivalsAreOneCall(t *testing.T) {
	const atOnce = -time.Minute // however slow the machine
	otherSession := waiting("call_id", "1")
	otherSession.SessionID = "other"
	for name, c := range map[string]struct {
		first, second engine.Request
		apart         time.Duration
		joined        bool
	}{
		"same id":             {waiting("call_id", "1", "tool", "Bash"), waiting("call_id", "1", "tool", "Shell", "cwd", "/a"), 30 * time.Second, true},
		"one without id":      {waiting("call_id", "1", "cwd", "/a"), waiting(), atOnce, true},
		"no ids":              {waiting(), waiting(), atOnce, true},
		"no ids, later":       {waiting(), waiting(), 2 * time.Second, false},
		"no ids, two folders": {waiting("cwd", "/a"), waiting("cwd", "/b"), atOnce, false},
		"two ids":             {waiting("call_id", "1"), waiting("call_id", "2"), atOnce, false},
		"two sessions":        {waiting("call_id", "1"), otherSession, atOnce, false},
		"two checks":          {waiting("call_id", "1"), shell("sudo ls -l", "waits", "true", "call_id", "1"), atOnce, false},
		"SDK":                 {shell("sudo ls"), shell("sudo ls"), atOnce, false},
		"SDK and hook":        {shell("sudo ls"), waiting(), atOnce, false},
	} {
		for _, sequence := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				f := start(t, testdb.SQLite(t))
				first := f.hold(c.first)
				if sequence {
					f.approve(first)
					f.decide(first, "allow:approval")
				}
				f.age(c.apart)
				second := f.hold(c.second)
				f.approve(first)
				if !c.joined {
					f.decide(second, "require_approval:")
					return
				}
				f.wantPending(0)
				f.decide(second, "allow:approval")
				f.decide(second, "deny:approval:spent")
				if !sequence {
					f.decide(first, "allow:approval")
				}
				f.decide(first, "deny:approval:spent")
			})
		}
	}
}

func TestOneAnswerServesFewLateArrivals(t *testing.T) {
	eachServer(t, func(_ *testing.T, f fixture) {
		for id, most := range map[string]int{"1": sameCallClaims, "": sameCheckClaims} {
			req := shell("sudo ls "+id, "waits", "true", "call_id", id)
			f.approve(f.hold(req))
			f.age(-time.Minute)
			for range most - 1 {
				f.decide(f.hold(req), "allow:approval")
			}
			f.decide(f.hold(req), "require_approval:")
		}
	})
}

func TestWithdrawalStrandsNobody(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b fixture) {
		first, second := a.hold(waiting("call_id", "1")), b.hold(waiting("call_id", "1"))
		for range 2 {
			a.Expect(http.StatusOK, hookKey, "POST /v1/withdraw/"+first.ApprovalID, nil)
		}
		equal(t, "the first", b.statusOf(first, "0").Outcome, api.OutcomeWithdrawn)
		b.Expect(http.StatusOK, adminKey, "POST /v1/approve/"+b.wantPending(1)[0].ID, nil)
		b.decide(first, "deny:approval:withdrawn")
		b.decide(second, "allow:approval")

		for _, held := range []engine.Request{a.hold(waiting("call_id", "2")), b.hold(waiting("call_id", "2"))} {
			a.wantPending(1)
			first = held
			testkit.Must(t, a.Checker().Withdraw(t.Context(), held.ApprovalID))
		}
		a.wantPending(0)
		equal(t, "status", a.statusOf(first, "0").Decision, engine.Deny)
		a.Expect(http.StatusConflict, adminKey, "POST /v1/approve/"+first.ApprovalID, nil)
	})
}

func TestLeases(t *testing.T) {
	eachPair(t, func(t *testing.T, a, b fixture) {
		sdk, stays, leaves := a.hold(shell("sudo ls sdk")), a.hold(waiting("call_id", "1")), a.hold(waiting("call_id", "2"))
		ctx, leave := context.WithCancel(t.Context())
		go b.Checker().Status(t.Context(), stays.ApprovalID, time.Minute) //nolint:errcheck // Only the waiting matters.
		go b.Checker().Status(ctx, leaves.ApprovalID, time.Minute)        //nolint:errcheck // Likewise.
		testkit.Eventually(t, "both wait", func() bool { return b.waiters.count() == 2 })
		leave()
		testkit.Eventually(t, "one is withdrawn", func() bool { return len(a.audit("kind=approval")) > 0 })
		time.Sleep(localLease)
		pending := a.wantPending(2)
		equal(t, "pending", pending[0].ID+pending[1].ID, sdk.ApprovalID+stays.ApprovalID)
		equal(t, "outcome", a.statusOf(leaves, "0").Outcome, api.OutcomeWithdrawn)
	})
}

func TestCallersGetTimeToComeBackAfterARestart(t *testing.T) {
	testdb.Each(t, func(t *testing.T, database string) {
		f := start(t, database)
		held := f.hold(waiting())
		testkit.Must(t, f.Close())
		testdb.Exec(t, database, "UPDATE claims SET lease_until = 1")
		f = start(t, database)
		time.Sleep(3 * tick)
		f.approve(held)
		f.decide(held, "allow:approval")
	})
}
