package dashboard

import (
	"testing"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
)

// oneProposal stands in for the rule book, which the server may not import.
type oneProposal struct{ added []api.Exception }

func (o *oneProposal) Propose(req engine.Request) (api.Proposal, func() error, error) {
	proposal := api.Proposal{ID: "current", Exceptions: []api.Exception{{ID: "x", Scope: req.Scope, Allows: req.Command}}}
	return proposal, func() error { o.added = proposal.Exceptions; return nil }, nil
}

func (o *oneProposal) Exceptions() ([]api.Exception, error) {
	return append([]api.Exception{}, o.added...), nil
}
func (*oneProposal) Remove(string) error             { return nil }
func (*oneProposal) PausedUntil() (time.Time, error) { return time.Time{}, nil }
func (*oneProposal) Resume() error                   { return nil }

func TestAnExceptionIsAddedOnlyAsItWasShown(t *testing.T) {
	r := start(t, testdb.SQLite(t))
	r.expect(404, "POST /v1/t/other/exceptions", r.tenant("other"), `{"request":`+held+`,"proposal":"current"}`)
	for _, c := range []struct {
		proposal      string
		status, added int
	}{{"", 200, 0}, {"outdated", 409, 0}, {"current", 200, 1}} {
		r.expect(c.status, "POST /v1/exceptions", adminKey, `{"request":`+held+`,"proposal":"`+c.proposal+`"}`)
		if got := r.expect(200, "GET /v1/exceptions", adminKey, ""); len(got.Array()) != c.added {
			t.Errorf("after the proposal %q: %s", c.proposal, got.Raw)
		}
	}
}
