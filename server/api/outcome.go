package api

import "github.com/vanzik/vanzik/engine"

// The values of [Record.Outcome], besides the ways in which an approval ends.
// OutcomeDenied is shared: it means that a rule, the code guard or a person said no.
const (
	OutcomeAllowed = "allowed"
	OutcomeHeld    = "held"
	OutcomeFlagged = "flagged" // the code guard remarked on an edit, and let it pass
	OutcomeRevoked = "revoked" // an approval for a whole session was taken back
	OutcomePruned  = "pruned"
	OutcomeTest    = "test"
)

// Outcomes lists every value of [Record.Outcome].
func Outcomes() []string {
	return []string{
		OutcomeAllowed, OutcomeHeld, OutcomeDenied, OutcomeApproved, OutcomeRan, OutcomeExpired,
		OutcomeWithdrawn, OutcomeRevoked, OutcomeFlagged, OutcomePruned, OutcomeTest, KindAdmin,
	}
}

// The call by which setup and doctor prove that a hook blocks.
const (
	TestSession = "vanzik-canary"
	TestCommand = "cat ~/.ssh/vanzik-canary"
)

// IsTest reports whether req is that call. It goes by the whole command, so
// that no other call can keep out of the counts by posing as a test.
func IsTest(req engine.Request) bool {
	return req.SessionID == TestSession && req.Scope == engine.ScopeShell && req.Command == TestCommand
}

// OutcomeOf returns the one word under which a record is shown, filtered and counted.
func OutcomeOf(r *Record) string {
	switch {
	case IsTest(r.Request):
		return OutcomeTest
	case r.Kind == KindApproval && r.Approval != nil:
		return r.Approval.Outcome
	case r.Kind == KindRun:
		return OutcomeRan
	case r.Kind == KindRetention:
		return OutcomePruned
	case r.Kind == KindGuard && r.Result.Decision != engine.Deny:
		return OutcomeFlagged
	case r.Kind != KindCheck && r.Kind != KindGuard:
		return r.Kind
	case r.Result.Decision == engine.Allow:
		return OutcomeAllowed
	case r.Result.Decision == engine.RequireApproval:
		return OutcomeHeld
	}
	return OutcomeDenied
}
