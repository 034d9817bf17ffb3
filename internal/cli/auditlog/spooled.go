package auditlog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// Spooled prints the newest of some records that no server has audited yet, as far as a filter selects them.
func Spooled(records []api.Record, f api.Filter, emit Printer) error {
	for i := range records {
		r := &records[i]
		r.Kind, r.Offline, r.TenantID = cmp.Or(r.Kind, api.KindCheck), true, api.LocalTenant
		r.AgentID, r.SessionID, r.Transport = r.Request.AgentID, r.Request.SessionID, r.Request.Meta[engine.MetaTransport]
		r.Outcome = api.OutcomeOf(r)
	}
	records = slices.DeleteFunc(records, func(r api.Record) bool { return !selects(f, r) })
	if f.Limit > 0 {
		records = records[max(0, int64(len(records))-f.Limit):]
	}
	for _, r := range records {
		if err := emit(r); err != nil {
			return err
		}
	}
	return nil
}

func selects(f api.Filter, r api.Record) bool {
	for _, pair := range [][2]string{
		{f.AgentID, r.AgentID}, {f.Scope, r.Request.Scope}, {f.Transport, r.Transport}, {f.Kind, r.Kind},
		{f.Rule, r.Result.MatchedRule}, {string(f.Decision), string(r.Result.Decision)}, {f.Key, ""}, {f.Person, ""}, {f.Trial, ""},
	} {
		if pair[0] != "" && pair[0] != pair[1] {
			return false
		}
	}
	if f.SessionID != "" && f.SessionID != r.SessionID && f.SessionID != r.Request.ParentSessionID {
		return false
	}
	text := strings.ToLower(r.Request.Target() + " " + r.Result.Reason + " " + r.Result.MatchedRule)
	for word := range strings.FieldsSeq(strings.ToLower(f.Search)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	if f.Outcome != "" && !slices.Contains(strings.Split(f.Outcome, ","), r.Outcome) {
		return false
	}
	return !r.Timestamp.Before(f.Since) && (f.Until.IsZero() || r.Timestamp.Before(f.Until))
}
