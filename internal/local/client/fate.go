package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/vanzik/vanzik/server/api"
)

// ReportFate implements [api.FateReporter].
func (c *Client) ReportFate(ctx context.Context, id, outcome string) error {
	return c.hook(ctx, http.MethodPost, "fate/"+url.PathEscape(id), api.Fate{Outcome: outcome}, new(api.Answered))
}
