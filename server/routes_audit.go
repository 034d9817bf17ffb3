package server

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/vanzik/vanzik/server/api"
	"github.com/vanzik/vanzik/server/store"
)

func filterOf(r *http.Request) (api.Filter, error) {
	filter, err := api.ParseFilter(r.URL.Query())
	if err != nil {
		return filter, refuse(http.StatusBadRequest, "%v", err)
	}
	return filter, nil
}

// getAudit waits, if asked to, until a record passes the filter.
func (s *Server) getAudit(r *http.Request, caller Caller) (any, error) {
	filter, err := filterOf(r)
	wait, waitErr := WaitOf(r)
	if err := cmp.Or(err, waitErr); err != nil {
		return nil, err
	}
	filter = caller.Narrow(filter)
	written := make(chan struct{}, 1)
	defer s.store.Subscribe(func(e store.Event) {
		if e.Kind == store.RecordWritten && e.Tenant == caller.Tenant || e.Kind == store.Missed {
			signal(written)
		}
	})()
	waiting, cancel := context.WithTimeout(r.Context(), wait)
	defer cancel()
	for {
		records, err := s.store.Records(r.Context(), caller.Tenant, filter)
		if err != nil || len(records) > 0 || wait == 0 {
			return records, err
		}
		select {
		case <-written:
			time.Sleep(50 * time.Millisecond) // A busy log must not turn into a busy loop.
		case <-waiting.Done():
			return records, nil
		}
	}
}

func (s *Server) postRecords(r *http.Request, caller Caller) (any, error) {
	var records []api.Record
	if err := ReadJSON(r, &records); err != nil {
		return nil, err
	}
	if records == nil {
		return nil, refuse(http.StatusBadRequest, "the body must be an array of records")
	}
	added, err := s.record(caller, records)
	return api.Recorded{Added: added}, err
}

func (s *Server) getVerify(r *http.Request, caller Caller) (any, error) {
	return s.store.Verify(r.Context(), caller.Tenant)
}

func (s *Server) postPrune(r *http.Request, caller Caller) (any, error) {
	filter, err := filterOf(r)
	var pruned api.Pruned
	switch {
	case err != nil:
	case filter.Until.IsZero():
		err = refuse(http.StatusBadRequest, "until is missing")
	case r.URL.Query().Get("dry_run") == "true":
		pruned.Removed, err = s.store.Prune(r.Context(), caller.Tenant, filter.Until, true)
	default:
		pruned.Removed, err = s.prune(r.Context(), caller.Tenant, caller.Name(), filter.Until)
	}
	return pruned, err
}

const maxSteps = 1500

// parseEdges reads the bounds of a chart's steps. The caller names them because
// only it knows where its days begin.
func parseEdges(list string) ([]time.Time, error) {
	var edges []time.Time
	for text := range strings.SplitSeq(list, ",") {
		edge, err := api.ParseTime(text, time.Now())
		if err != nil {
			return nil, refuse(http.StatusBadRequest, "edges: %v", err)
		}
		rises := len(edges) == 0 || edge.After(edges[len(edges)-1])
		if !rises || !edge.Equal(edge.Truncate(time.Minute)) {
			return nil, refuse(http.StatusBadRequest, "edges must be whole minutes, in rising order")
		}
		edges = append(edges, edge.UTC())
	}
	if len(edges) < 2 || len(edges) > maxSteps+1 {
		return nil, refuse(http.StatusBadRequest, "edges must bound 1 to %d steps", maxSteps)
	}
	return edges, nil
}

func (s *Server) getStats(r *http.Request, caller Caller) (any, error) {
	filter, err := filterOf(r)
	if err != nil {
		return nil, err
	}
	if list := r.URL.Query().Get("edges"); list != "" {
		edges, err := parseEdges(list)
		if err != nil {
			return nil, err
		}
		return s.store.StatsBetween(r.Context(), caller.Tenant, edges)
	}
	until := cmp.Or(filter.Until, time.Now())
	since := cmp.Or(filter.Since, until.Add(-24*time.Hour))
	step, err := api.ParseDuration(cmp.Or(r.URL.Query().Get("step"), "1h"))
	if err != nil || step == 0 || step%time.Minute != 0 {
		return nil, refuse(http.StatusBadRequest, "step must be whole minutes, such as 5m, 1h or 1d")
	}
	if until.Sub(since)/step > maxSteps {
		return nil, refuse(http.StatusBadRequest, "the period has more than %d steps", maxSteps)
	}
	return s.store.Stats(r.Context(), caller.Tenant, since, until, step)
}

func (s *Server) getSessions(r *http.Request, caller Caller) (any, error) {
	filter, err := filterOf(r)
	if err != nil {
		return nil, err
	}
	return s.store.FindSessions(r.Context(), caller.Tenant, filter)
}
