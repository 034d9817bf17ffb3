// Package client talks to a Vanzik server over HTTP.
package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server/api"
)

// maxReply bounds what a server can make its client read.
const maxReply = 256 << 20

// Client is safe for concurrent use. A refusal by the server is an [*api.Error].
type Client struct {
	endpoint state.Endpoint
	http     *http.Client
}

// New returns a client of the endpoint's server and tenant.
func New(endpoint state.Endpoint) *Client {
	return &Client{endpoint, &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment, // It leaves out loopback.
			DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			TLSClientConfig:     trust(endpoint),
			TLSHandshakeTimeout: 10 * time.Second,
			MaxIdleConnsPerHost: 64,
			IdleConnTimeout:     time.Minute,
			DisableCompression:  true,
		},
		// A redirect would carry the key, or the verdict, to someone else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// hook calls a route of the tenant with the hook key.
func (c *Client) hook(ctx context.Context, method, route string, in, out any) error {
	return c.Do(ctx, c.endpoint.HookKey, method, c.Path(route), in, out)
}

// admin calls a route of the tenant with the admin key.
func admin[T any](ctx context.Context, c *Client, method, route string, in any) (out T, err error) {
	err = c.Do(ctx, c.endpoint.AdminKey, method, c.Path(route), in, &out)
	weakKey := api.KeyRefused(err)
	_, down := errors.AsType[*net.OpError](err)
	switch {
	case weakKey && strings.HasPrefix(route, "tenants"):
		return out, hint.Wrap(err, "run this on the server's machine, or set VANZIK_API_KEY to the admin.key that is there")
	case weakKey:
		return out, hint.Wrap(err, "set VANZIK_API_KEY to a key of %s whose role may do this, and name its tenant with --tenant", c.endpoint.URL)
	case down && !c.endpoint.Config.Remote && startable(c.endpoint.URL):
		return out, hint.Wrap(err, "start it with `vanzik server start`, or run `vanzik setup`")
	}
	return out, err
}

// refusedWith reports whether err is the server's refusal with that status.
func refusedWith(err error, code int) bool {
	refusal, ok := errors.AsType[*api.Error](err)
	return ok && refusal.Code == code
}

// startable reports whether `vanzik server start` could serve that address.
func startable(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Scheme == "http" && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// Tenant returns the tenant that the client acts for.
func (c *Client) Tenant() string { return cmp.Or(c.endpoint.Tenant, api.LocalTenant) }

// Path returns the path of a route under /v1, for the endpoint's tenant.
func (c *Client) Path(route string) string {
	if tenant := c.Tenant(); tenant != api.LocalTenant {
		return "/v1/t/" + url.PathEscape(tenant) + "/" + route
	}
	return "/v1/" + route
}

// Do sends in as JSON, unless it is nil, and decodes the reply into out.
func (c *Client) Do(ctx context.Context, key, method, path string, in, out any) error {
	if scheme, _, _ := strings.Cut(strings.ToLower(c.endpoint.URL), "://"); scheme != "http" && scheme != "https" {
		return fmt.Errorf("the server's address %q must start with http:// or https://", c.endpoint.URL)
	}
	var body bytes.Buffer
	if in != nil {
		encoder := json.NewEncoder(&body)
		encoder.SetEscapeHTML(false)
		limit := api.MaxBody
		if _, isCall := in.(api.Call); isCall {
			limit = api.MaxCallBody
		}
		if err := encoder.Encode(in); err != nil {
			return err
		} else if body.Len() > limit {
			return &api.Error{Code: http.StatusRequestEntityTooLarge, Message: fmt.Sprintf("the request is larger than %d bytes", limit)}
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.endpoint.URL+path, &body)
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	if key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	resp, err := c.http.Do(req)
	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return fmt.Errorf("the certificate of %s is from an unknown authority: to trust it, save the authority's certificate as %s",
			c.endpoint.URL, authorityFile(c.endpoint))
	} else if err != nil {
		return fmt.Errorf("cannot reach the server at %s: %w", c.endpoint.URL, errors.Unwrap(err))
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	if err != nil {
		return fmt.Errorf("the server at %s broke off its answer: %w", c.endpoint.URL, err)
	}
	if resp.StatusCode != http.StatusOK {
		refusal := &api.Error{Code: resp.StatusCode}
		if json.Unmarshal(reply, refusal) != nil || refusal.Message == "" {
			refusal.Message = fmt.Sprintf("the server at %s answered %s", c.endpoint.URL, resp.Status)
			// Go, nginx and Apache all say so in these letters.
			if resp.StatusCode == http.StatusBadRequest && resp.TLS == nil && bytes.Contains(reply, []byte("HTTPS")) {
				refusal.Message += ": its address must start with https://"
			}
		}
		return refusal
	}
	if !strings.HasPrefix(resp.Header.Get("Content-Type"), "application/json") || json.Unmarshal(reply, out) != nil {
		return fmt.Errorf("the answer from %s is not a Vanzik server's", c.endpoint.URL)
	}
	return nil
}

// Health asks whether the server runs. It sends no key.
func (c *Client) Health(ctx context.Context) (health api.Health, err error) {
	err = c.Do(ctx, "", http.MethodGet, "/health", nil, &health)
	return health, err
}
