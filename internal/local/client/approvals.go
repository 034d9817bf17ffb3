package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// SendDiff implements [api.DiffSender].
func (c *Client) SendDiff(ctx context.Context, id, diff string) error {
	// The server keeps less still, and says that there is more.
	diff = diff[:min(len(diff), 2*api.MaxDiff)]
	return c.hook(ctx, http.MethodPost, "diff/"+url.PathEscape(id), api.Diff{Diff: diff}, new(api.Status))
}

// Approval returns one approval, pending or ended.
func (c *Client) Approval(ctx context.Context, id string) (api.Approval, error) {
	return admin[api.Approval](ctx, c, http.MethodGet, "approvals/"+url.PathEscape(id), nil)
}

// Grants returns the approvals for a whole session that are in force, newest first.
func (c *Client) Grants(ctx context.Context) ([]api.Approval, error) {
	return admin[[]api.Approval](ctx, c, http.MethodGet, "grants", nil)
}

// RevokeGrant takes back an approval for a whole session.
func (c *Client) RevokeGrant(ctx context.Context, id string) (api.Answered, error) {
	return admin[api.Answered](ctx, c, http.MethodDelete, "grants/"+url.PathEscape(id), nil)
}

// ProposeException returns the exceptions with which a held request would pass. It writes nothing.
func (c *Client) ProposeException(ctx context.Context, req engine.Request) (api.Proposal, error) {
	proposal, err := admin[api.Proposal](ctx, c, http.MethodPost, "exceptions", api.ExceptionRequest{Request: req})
	if refusedWith(err, http.StatusNotFound) {
		return proposal, errors.New("only your own machine's server adds exceptions, and none lifts a team's rule")
	}
	return proposal, err
}

// AddException adds the exceptions that [Client.ProposeException] returned for the request.
func (c *Client) AddException(ctx context.Context, req engine.Request, proposal api.Proposal) error {
	_, err := admin[api.Proposal](ctx, c, http.MethodPost, "exceptions", api.ExceptionRequest{Request: req, Proposal: proposal.ID})
	return err
}

// ReportFate implements [api.FateReporter].
func (c *Client) ReportFate(ctx context.Context, id, outcome string) error {
	return c.hook(ctx, http.MethodPost, "fate/"+url.PathEscape(id), api.Fate{Outcome: outcome}, new(api.Answered))
}
