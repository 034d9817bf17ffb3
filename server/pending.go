package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/vanzik/vanzik/server/api"
)

// page is a part of a list. Its body is the bare list that it always was, and
// its headers say what is left.
type page struct {
	items any
	// next is the query of the following page, if there is one.
	next url.Values
	// total is the length of the whole list, or 0 if that is not told.
	total int
}

// announce sets the page's headers, and returns its body.
func (p page) announce(header http.Header) any {
	if p.next != nil {
		header.Set("Link", fmt.Sprintf(`<?%s>; rel="next"`, p.next.Encode()))
	}
	if p.total > 0 {
		header.Set("X-Total-Count", strconv.Itoa(p.total))
	}
	return p.items
}

// pendingPage returns the pending approvals that the query's after and limit ask for.
func (s *Server) pendingPage(ctx context.Context, caller Caller, query url.Values) (page, error) {
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "0"))
	if err != nil || limit < 0 {
		return page{}, refuse(http.StatusBadRequest, "limit must be a whole number, 0 or more")
	}
	limit = min(cmp.Or(limit, api.MaxLimit), api.MaxLimit)
	// One more than the limit shows whether another page follows.
	found := []api.Approval{}
	for after, more := query.Get("after"), true; more && len(found) <= limit; {
		stored, err := s.store.PendingAfter(ctx, caller.Tenant, after, limit+1)
		if err != nil {
			return page{}, missing(err, "approval", after)
		}
		if more = len(stored) > limit; more {
			after = stored[limit].ID
		}
		seen, err := s.visible(ctx, caller, stored)
		if err != nil {
			return page{}, err
		}
		found = append(found, seen...)
	}
	if len(found) <= limit {
		return page{items: found}, nil
	}
	p := page{items: found[:limit], next: url.Values{"after": {found[limit-1].ID}, "limit": {strconv.Itoa(limit)}}}
	if caller.SeesAll() {
		p.total, err = s.store.CountPending(ctx, caller.Tenant)
	}
	return p, err
}
