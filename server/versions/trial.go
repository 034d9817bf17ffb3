package versions

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

// mostDifferences bounds the records that one report counts.
const mostDifferences = 10 * api.MaxLimit

func (s *Service) getTrial(r *http.Request, caller server.Caller) (any, error) {
	trial, err := s.srv.Store().Trial(r.Context(), caller.Tenant)
	if err != nil || trial.Version == "" {
		return trial, err
	}
	trial.Text = ""
	return trial, s.countDifferences(r.Context(), caller.Tenant, &trial)
}

// countDifferences sums up the records whose verdict the trial would have changed.
func (s *Service) countDifferences(ctx context.Context, tenant string, trial *api.Trial) error {
	position := map[api.Difference]int{}
	filter := api.Filter{Trial: trial.Version, Limit: api.MaxLimit}
	trial.Partial = true
	for range mostDifferences / filter.Limit {
		records, err := s.srv.Store().Records(ctx, tenant, filter)
		if err != nil {
			return err
		}
		for _, r := range records {
			filter.Before = r.Seq
			if r.Trial == nil {
				continue
			}
			kind := api.Difference{Was: r.Trial.Was, Decision: r.Trial.Decision, Rule: r.Trial.Rule}
			if kind.Decision.Severity() < kind.Was.Severity() {
				kind.Rule = r.Result.MatchedRule
			}
			if _, seen := position[kind]; !seen {
				position[kind] = len(trial.Differences)
				trial.Differences = append(trial.Differences, kind)
				trial.Differences[position[kind]].Example = r.Request.Target()
			}
			trial.Differences[position[kind]].Count++
		}
		if int64(len(records)) < filter.Limit {
			trial.Partial = false
			break
		}
	}
	slices.SortStableFunc(trial.Differences, func(a, b api.Difference) int { return cmp.Compare(b.Count, a.Count) })
	return nil
}

func (s *Service) putTrial(r *http.Request, caller server.Caller) (any, error) {
	var asked api.Trial
	if err := server.ReadJSON(r, &asked); err != nil {
		return nil, err
	}
	candidate, err := engine.Load("policy", []byte(asked.Text))
	if err != nil {
		return nil, server.Refuse(http.StatusBadRequest, "%v", err)
	}
	if err := s.keepsNotifications(r.Context(), caller, candidate); err != nil {
		return nil, err
	}
	trial := api.Trial{Version: api.VersionOf(asked.Text), Text: asked.Text, By: caller.Name(), CreatedAt: time.Now().UTC()}
	err = s.srv.Store().Write(caller.Tenant, func(tx *store.Tx) error {
		tx.Append(server.AdminRecord(caller, "trial.start", trial.Version, "started a trial of policy %s", trial.Version))
		return tx.StartTrial(trial)
	})
	trial.Text = ""
	return trial, err
}

// running returns the tenant's trial, and refuses if it has none.
func (s *Service) running(ctx context.Context, tenant string) (api.Trial, error) {
	trial, err := s.srv.Store().Trial(ctx, tenant)
	if err == nil && trial.Version == "" {
		err = server.Refuse(http.StatusConflict, "no policy is on trial")
	}
	return trial, err
}

// end ends a trial, unless another has replaced it meanwhile.
func (s *Service) end(caller server.Caller, version, how string) error {
	err := s.srv.Store().Write(caller.Tenant, func(tx *store.Tx) error {
		if err := tx.EndTrial(version); err != nil {
			return err
		}
		tx.Append(server.AdminRecord(caller, "trial.end", version, "%s the trial of policy %s", how, version))
		return nil
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

func (s *Service) deleteTrial(r *http.Request, caller server.Caller) (any, error) {
	trial, err := s.running(r.Context(), caller.Tenant)
	if err != nil {
		return nil, err
	}
	trial.Text = ""
	return trial, s.end(caller, trial.Version, "stopped")
}

func (s *Service) postPromote(r *http.Request, caller server.Caller) (any, error) {
	trial, err := s.running(r.Context(), caller.Tenant)
	if err != nil {
		return nil, err
	}
	v, err := s.enforce(r.Context(), caller, "policy.promote", trial.Text, "promoted from a trial")
	if err != nil {
		return nil, err
	}
	return v, s.end(caller, trial.Version, "completed")
}
