package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/vanzik/vanzik/server/api"
)

// SignInLink returns a link that opens the tenant's dashboard signed in, once.
// Its token is in the fragment, which reaches no proxy's log.
func (c *Client) SignInLink(ctx context.Context) (string, error) {
	link, err := admin[api.Token](ctx, c, http.MethodPost, "sign-in-links", nil)
	if err != nil {
		return "", err
	}
	return c.Dashboard() + "#sign-in=" + url.QueryEscape(link.Token), nil
}

// Dashboard returns the address of the tenant's dashboard.
func (c *Client) Dashboard() string {
	page := c.endpoint.URL + "/dashboard"
	if tenant := c.Tenant(); tenant != api.LocalTenant {
		page += "?tenant=" + url.QueryEscape(tenant)
	}
	return page
}
