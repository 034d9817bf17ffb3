package client

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/vanzik/vanzik/server/api"
)

// Identity returns whom the server takes the admin key for.
func (c *Client) Identity(ctx context.Context) (api.Identity, error) {
	return admin[api.Identity](ctx, c, http.MethodGet, "identity", nil)
}

// Invites returns the tenant's invites, oldest first.
func (c *Client) Invites(ctx context.Context) ([]api.Invite, error) {
	return admin[[]api.Invite](ctx, c, http.MethodGet, "invites", nil)
}

// AddInvite makes an invite. Only this reply holds its token.
func (c *Client) AddInvite(ctx context.Context, asked api.NewInvite) (api.Invite, error) {
	return admin[api.Invite](ctx, c, http.MethodPost, "invites", asked)
}

// RevokeInvite ends an invite. The keys that it gave stay valid.
func (c *Client) RevokeInvite(ctx context.Context, id string) (api.Invite, error) {
	return admin[api.Invite](ctx, c, http.MethodDelete, "invites/"+url.PathEscape(id), nil)
}

// Join trades an invite for a key.
func (c *Client) Join(ctx context.Context, join api.Join) (joined api.Joined, err error) {
	err = c.Do(ctx, "", http.MethodPost, "/v1/join", join, &joined)
	return joined, err
}

// Sync reports on this laptop and returns the team's policy, waiting up to wait
// while it is the one in the report. A bundle that has not changed has no texts.
func (c *Client) Sync(ctx context.Context, report api.Report, wait time.Duration) (bundle api.Bundle, err error) {
	err = c.hook(ctx, http.MethodPost, fmt.Sprintf("sync?wait=%.3f", wait.Seconds()), report, &bundle)
	return bundle, err
}

// Upload sends a stretch of this laptop's log.
func (c *Client) Upload(ctx context.Context, batch api.Batch) (receipt api.Receipt, err error) {
	err = c.hook(ctx, http.MethodPost, "batches", batch, &receipt)
	return receipt, err
}

// Fleet returns the tenant's laptops.
func (c *Client) Fleet(ctx context.Context) ([]api.Laptop, error) {
	return admin[[]api.Laptop](ctx, c, http.MethodGet, "fleet", nil)
}

// PolicyHistory returns the tenant's policy versions, newest first.
func (c *Client) PolicyHistory(ctx context.Context) ([]api.PolicyVersion, error) {
	return admin[[]api.PolicyVersion](ctx, c, http.MethodGet, "policy/versions", nil)
}

// PolicyVersion returns the entry with that number or version, with its text.
func (c *Client) PolicyVersion(ctx context.Context, id string) (api.PolicyVersion, error) {
	return admin[api.PolicyVersion](ctx, c, http.MethodGet, "policy/versions/"+url.PathEscape(id), nil)
}

// Rollback puts an earlier policy back in force: with no id, the one before.
func (c *Client) Rollback(ctx context.Context, id string) (api.PolicyVersion, error) {
	return admin[api.PolicyVersion](ctx, c, http.MethodPost, "policy/rollback", api.Rollback{To: id})
}

// Trial returns the policy on trial, and what it would have decided differently.
func (c *Client) Trial(ctx context.Context) (api.Trial, error) {
	return admin[api.Trial](ctx, c, http.MethodGet, "policy/trial", nil)
}

// StartTrial runs a policy beside the one in force.
func (c *Client) StartTrial(ctx context.Context, text string) (api.Trial, error) {
	return admin[api.Trial](ctx, c, http.MethodPut, "policy/trial", api.Trial{Text: text})
}

// StopTrial ends the trial, and keeps the policy in force.
func (c *Client) StopTrial(ctx context.Context) (api.Trial, error) {
	return admin[api.Trial](ctx, c, http.MethodDelete, "policy/trial", nil)
}

// Promote puts the policy on trial in force.
func (c *Client) Promote(ctx context.Context) (api.PolicyVersion, error) {
	return admin[api.PolicyVersion](ctx, c, http.MethodPost, "policy/promote", nil)
}
