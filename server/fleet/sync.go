package fleet

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/vanzik/vanzik/server"
	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

const (
	mostReport = 16 << 10 // bytes of JSON
	// lookAgain covers a change whose notice from another replica was lost.
	lookAgain = 4 * time.Second
)

// postSync takes a laptop's report, and answers with the bundle as soon as that
// differs from the laptop's. After the wait it answers with the versions alone.
func (s *Service) postSync(r *http.Request, caller server.Caller) (any, error) {
	wait, err := server.WaitOf(r)
	if err != nil {
		return nil, err
	}
	var report api.Report
	if err := server.ReadJSON(r, &report); err != nil {
		return nil, err
	}
	if data, _ := json.Marshal(report); len(data) > mostReport {
		return nil, server.Refuse(http.StatusRequestEntityTooLarge, "the report is larger than %d bytes", mostReport)
	}
	// A setup that only looks at the policy sends no report.
	if caller.Key != "" && report.Version != "" {
		// The policy goes out even while the database takes no writes.
		_ = s.srv.Store().Write(caller.Tenant, func(tx *store.Tx) error { return tx.SaveReport(caller.Key, report) })
	}
	waiting, cancel := context.WithTimeout(r.Context(), wait)
	defer cancel()
	for {
		s.mu.Lock()
		changed := s.changed
		s.mu.Unlock()
		bundle, err := s.versions.Bundle(context.WithoutCancel(waiting), caller.Tenant)
		if err != nil || bundle.Version != report.PolicyVersion || bundle.Trial.Version != report.TrialVersion {
			return bundle, err
		}
		select {
		case <-changed:
		case <-time.After(lookAgain):
		case <-waiting.Done():
			bundle.Text, bundle.Trial.Text = "", ""
			return bundle, nil
		}
		if _, err := s.srv.Authorize(r, api.RoleHook); err != nil {
			return nil, err
		}
	}
}
