package api

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/vanzik/vanzik/engine"
)

// How many records one query returns: when it names no limit, and at most.
const (
	DefaultLimit = 100
	MaxLimit     = 1000
)

// Filter selects audit records. Its zero value selects the newest.
type Filter struct {
	AgentID, SessionID, Scope, Transport, Rule, Kind string
	Decision                                         engine.Verdict
	// Key and Person select by who made the request.
	Key, Person string
	// Trial selects the checks that this version, on trial, would have decided differently.
	Trial string
	// Outcome is a value of [Record.Outcome], or several with commas between them.
	Outcome string
	// Family widens SessionID to that session's children, at any depth.
	Family bool
	// Search holds words that must all occur. The last may be the start of a word.
	Search string
	// Since is inclusive, and Until exclusive.
	Since, Until time.Time
	// After and Before are exclusive bounds on [Record.Seq], for paging.
	After, Before int64
	Limit, Offset int64
	// Ascending puts the oldest record first.
	Ascending bool
}

func (f *Filter) fields() (map[string]*string, map[string]*int64, map[string]*time.Time) {
	return map[string]*string{
			"agent_id": &f.AgentID, "session_id": &f.SessionID, "scope": &f.Scope, "transport": &f.Transport,
			"rule": &f.Rule, "kind": &f.Kind, "decision": (*string)(&f.Decision), "q": &f.Search,
			"key": &f.Key, "person": &f.Person, "trial": &f.Trial, "outcome": &f.Outcome,
		},
		map[string]*int64{"after": &f.After, "before": &f.Before, "limit": &f.Limit, "offset": &f.Offset},
		map[string]*time.Time{"since": &f.Since, "until": &f.Until}
}

// Query returns the filter as the query of GET /v1/audit.
func (f Filter) Query() url.Values {
	query := url.Values{}
	texts, numbers, times := f.fields()
	for name, text := range texts {
		if *text != "" {
			query.Set(name, *text)
		}
	}
	for name, number := range numbers {
		if *number != 0 {
			query.Set(name, strconv.FormatInt(*number, 10))
		}
	}
	for name, t := range times {
		if !t.IsZero() {
			query.Set(name, t.Format(time.RFC3339Nano))
		}
	}
	if f.Family {
		query.Set("family", "true")
	}
	if f.Ascending {
		query.Set("order", "asc")
	}
	return query
}

// ParseFilter is the inverse of [Filter.Query].
func ParseFilter(query url.Values) (Filter, error) {
	var f Filter
	var err error
	texts, numbers, times := f.fields()
	for name := range query {
		value := query.Get(name)
		switch {
		case value == "":
		case texts[name] != nil:
			*texts[name] = value
		case numbers[name] != nil:
			if *numbers[name], err = strconv.ParseInt(value, 10, 64); err != nil || *numbers[name] < 0 {
				return f, fmt.Errorf("%s must be a whole number, 0 or more", name)
			}
		case times[name] != nil:
			if *times[name], err = ParseTime(value, time.Now()); err != nil {
				return f, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	f.Family = query.Get("family") == "true"
	f.Ascending = query.Get("order") == "asc"
	f.Decision = engine.Verdict(strings.ToUpper(string(f.Decision)))
	switch {
	case !slices.Contains([]string{"", "asc", "desc"}, query.Get("order")):
		return f, errors.New("order must be asc or desc")
	case f.Decision != "" && f.Decision.Severity() == 0:
		return f, errors.New("decision must be ALLOW, DENY or REQUIRE_APPROVAL")
	case !slices.Contains([]string{"", KindCheck, KindApproval, KindRun, KindGuard, KindRetention, KindAdmin, KindTest}, f.Kind):
		return f, errors.New("kind must be check, approval, run, guard, retention, admin or test")
	}
	f.Outcome = strings.ToLower(f.Outcome)
	for outcome := range strings.SplitSeq(f.Outcome, ",") {
		if f.Outcome != "" && !slices.Contains(Outcomes(), outcome) {
			return f, errors.New("outcome must be one or more of " + strings.Join(Outcomes(), ", "))
		}
	}
	return f, nil
}

// ParseTime reads an RFC 3339 time, a date in the local zone, or an age such
// as "90m" or "7d".
func ParseTime(s string, now time.Time) (time.Time, error) {
	if age, err := ParseDuration(s); err == nil {
		return now.Add(-age), nil
	}
	// An unescaped "+" in a query arrives as a space.
	if t, err := time.Parse(time.RFC3339, strings.Replace(s, " ", "+", 1)); err == nil {
		return t, nil
	}
	if t, err := time.ParseInLocation(time.DateOnly, s, time.Local); err == nil {
		return t, nil
	}
	return time.Time{}, fmt.Errorf("%q is not a time: use an age (90m, 7d), a date (2026-01-31) or RFC 3339", s)
}

// ParseDuration is [time.ParseDuration] with whole days ("90d"), and without
// negative durations.
func ParseDuration(s string) (time.Duration, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(s, "d"), 10, 16); err == nil && strings.HasSuffix(s, "d") {
		return time.Duration(days) * 24 * time.Hour, nil
	}
	d, err := time.ParseDuration(s)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%q is not a duration such as 90d, 12h or 30m", s)
	}
	return d, nil
}
