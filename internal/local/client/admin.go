package client

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/server/api"
)

// Approvals returns all the pending approvals, oldest first.
func (c *Client) Approvals(ctx context.Context) ([]api.Approval, error) {
	return c.ApprovalsAfter(ctx, "", 0)
}

// ApprovalsAfter returns the pending approvals that follow the one with some
// id, if any, page after page: all of them when limit is 0.
func (c *Client) ApprovalsAfter(ctx context.Context, after string, limit int) ([]api.Approval, error) {
	all := []api.Approval{}
	for limit == 0 || len(all) < limit {
		size := api.MaxLimit
		if limit > 0 {
			size = min(size, limit-len(all))
		}
		page, err := admin[[]api.Approval](ctx, c, http.MethodGet, fmt.Sprintf("approvals?limit=%d&after=%s", size, url.QueryEscape(after)), nil)
		if err != nil {
			return nil, err
		}
		// An older server knows no pages, and starts from the oldest again.
		seen := slices.IndexFunc(page, func(a api.Approval) bool { return a.ID == after })
		page = page[seen+1:]
		all = append(all, page[:min(len(page), size)]...)
		if len(page) < size {
			break
		}
		after = all[len(all)-1].ID
	}
	return all, nil
}

// Approve lets a held call run.
func (c *Client) Approve(ctx context.Context, id string, answer api.Answer) (api.Answered, error) {
	return c.answer(ctx, "approve/", id, answer)
}

// Deny blocks a held call.
func (c *Client) Deny(ctx context.Context, id string, answer api.Answer) (api.Answered, error) {
	return c.answer(ctx, "deny/", id, answer)
}

func (c *Client) answer(ctx context.Context, route, id string, answer api.Answer) (api.Answered, error) {
	answered, err := admin[api.Answered](ctx, c, http.MethodPost, route+url.PathEscape(id), answer)
	if refusedWith(err, http.StatusNotFound) {
		err = hint.Wrap(err, "`vanzik approvals` lists the calls that wait; on a team server, give both commands the call's --tenant")
	}
	return answered, err
}

// Audit returns one page of records, waiting up to wait while there is none.
func (c *Client) Audit(ctx context.Context, filter api.Filter, wait time.Duration) ([]api.Record, error) {
	return admin[[]api.Record](ctx, c, http.MethodGet, fmt.Sprintf("audit?%s&wait=%.3f", filter.Query().Encode(), wait.Seconds()), nil)
}

// Records yields the records that pass a filter, page after page: all of them
// when the filter has no limit. An error is the last thing that it yields.
func (c *Client) Records(ctx context.Context, filter api.Filter) iter.Seq2[api.Record, error] {
	return func(yield func(api.Record, error) bool) {
		page := filter
		for sent := int64(0); filter.Limit == 0 || sent < filter.Limit; page.Offset = 0 {
			page.Limit = api.MaxLimit
			if filter.Limit > 0 {
				page.Limit = min(page.Limit, filter.Limit-sent)
			}
			records, err := c.Audit(ctx, page, 0)
			if err != nil {
				yield(api.Record{}, err)
				return
			}
			for _, r := range records {
				sent++
				if !yield(r, nil) {
					return
				}
				if filter.Ascending {
					page.After = r.Seq
				} else {
					page.Before = r.Seq
				}
			}
			if int64(len(records)) < page.Limit {
				return
			}
		}
	}
}

// Verify checks the audit log's hash chain.
func (c *Client) Verify(ctx context.Context) (api.Verification, error) {
	return admin[api.Verification](ctx, c, http.MethodGet, "audit/verify", nil)
}

// Prune removes the records that were written before until. With dryRun it only counts them.
func (c *Client) Prune(ctx context.Context, until time.Time, dryRun bool) (api.Pruned, error) {
	return admin[api.Pruned](ctx, c, http.MethodPost, fmt.Sprintf("audit/prune?%s&dry_run=%t", api.Filter{Until: until}.Query().Encode(), dryRun), nil)
}

// Policy returns the policy in force, with any error of its last reload.
func (c *Client) Policy(ctx context.Context) (api.Policy, error) {
	return admin[api.Policy](ctx, c, http.MethodGet, "policy", nil)
}

// Keys returns the tenant's named keys.
func (c *Client) Keys(ctx context.Context) ([]api.Key, error) {
	return admin[[]api.Key](ctx, c, http.MethodGet, "keys", nil)
}

// AddKey makes a key. Only this reply holds its secret.
func (c *Client) AddKey(ctx context.Context, asked api.NewKey) (api.Key, error) {
	return admin[api.Key](ctx, c, http.MethodPost, "keys", asked)
}

// ConfirmKey says whom a key belongs to.
func (c *Client) ConfirmKey(ctx context.Context, name, person string) (api.Key, error) {
	return admin[api.Key](ctx, c, http.MethodPut, "keys/"+url.PathEscape(name)+"/person", api.Confirmation{Person: person})
}

// RevokeKey ends a key's use.
func (c *Client) RevokeKey(ctx context.Context, name string) (api.Key, error) {
	return admin[api.Key](ctx, c, http.MethodDelete, "keys/"+url.PathEscape(name), nil)
}

// Tenants returns all tenants.
func (c *Client) Tenants(ctx context.Context) ([]api.Tenant, error) {
	return admin[[]api.Tenant](ctx, c, http.MethodGet, "tenants", nil)
}

// AddTenant makes a tenant.
func (c *Client) AddTenant(ctx context.Context, tenant api.Tenant) (api.Tenant, error) {
	return admin[api.Tenant](ctx, c, http.MethodPost, "tenants", tenant)
}

// SetPolicy replaces a tenant's policy.
func (c *Client) SetPolicy(ctx context.Context, tenant api.Tenant) (api.Tenant, error) {
	return admin[api.Tenant](ctx, c, http.MethodPut, "tenants/"+url.PathEscape(tenant.ID), tenant)
}

// RemoveTenant removes a tenant with its keys and all its data.
func (c *Client) RemoveTenant(ctx context.Context, id string) (api.Tenant, error) {
	return admin[api.Tenant](ctx, c, http.MethodDelete, "tenants/"+url.PathEscape(id), nil)
}
