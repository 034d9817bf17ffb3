package teamlink_test

import "testing"

// A laptop's key cannot approve, and a command without --tenant is about another tenant.
func TestAdviceSuitsATeam(t *testing.T) {
	t.Parallel()
	tm, l := newTeam(t, 0), newLaptop(t)
	tm.MustRun("tenants", "add", "empty")
	wantWords(t, tm.MustRun("fleet", "--tenant", "empty"), "vanzik invites add --tenant empty")
	wantWords(t, l.MustRun("setup", "--no-service", "--server", tm.url, "--invite", tm.invite()), "wait at the team's server for an approver")
	wantWords(t, l.Run("keys"), "whose role may do this")
}
