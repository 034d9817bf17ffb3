package server

import (
	"cmp"
	"context"
	"slices"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// noteTeamsAnswer adds to a laptop's log, once, how a call that its team's server
// held has ended. The team's log has that already, so a failure stops nothing.
func (s *Server) noteTeamsAnswer(ctx context.Context, tenant, id string, status api.Status) {
	if status.Status != api.StatusResolved || status.Outcome == "" {
		return
	}
	holds, err := s.store.Records(ctx, tenant, api.Filter{Kind: api.KindCheck, Decision: engine.RequireApproval, Limit: api.DefaultLimit})
	if i := slices.IndexFunc(holds, func(r api.Record) bool { return r.Forwarded && r.Result.ApprovalID == id }); i >= 0 {
		hold := holds[i]
		result := hold.Result
		result.Decision, result.ApprovalURL = verdictOf(status.Outcome), ""
		result.Reason = "At the team's server: " + cmp.Or(status.Reason, status.Outcome)
		record := newRecord(Caller{Key: hold.Key, Person: hold.Person}, hold.Request, result)
		record.ID, record.Kind, record.Forwarded = "ended/"+id, api.KindApproval, true
		err = s.store.Write(tenant, func(tx *store.Tx) error {
			record.Approval = &api.Resolution{Outcome: status.Outcome, ResolvedAt: tx.Now}
			_, err := tx.AppendOnce(record)
			return err
		})
	}
	if err != nil {
		s.opts.Log.Warn("cannot log the team's answer", "approval", id, "error", err)
	}
}

// withdrawAtTeam gives up a call that the team's server holds, and logs how it has ended there.
func (s *Server) withdrawAtTeam(tenant, id string) error {
	return s.forward(func(ctx context.Context) error {
		refusal := s.opts.Team.Withdraw(ctx, id)
		if status, err := s.opts.Team.Status(ctx, id, 0); err == nil {
			s.noteTeamsAnswer(ctx, tenant, id, status)
		}
		return refusal
	})
}
