package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// Check decides and audits one request. One that is too large to send is
// denied, or padding would get any command past a caller that fails open.
func (c *Client) Check(ctx context.Context, req engine.Request) (decision engine.Decision, err error) {
	err = c.hook(ctx, http.MethodPost, "check", req, &decision)
	if tooLarge(err) {
		return api.DenyTooLarge(), nil
	}
	return decision, err
}

// CheckCall implements [api.CallChecker].
func (c *Client) CheckCall(ctx context.Context, checks []engine.Request) ([]engine.Decision, error) {
	// One check goes by the route that every server has, which costs an older one no extra round trip.
	if len(checks) == 1 {
		return nil, errors.ErrUnsupported
	}
	var reply api.Decisions
	err := c.hook(ctx, http.MethodPost, "checks", api.Call{Checks: checks}, &reply)
	if refusedWith(err, http.StatusNotFound) || tooLarge(err) {
		// The server is an older one, or a proxy in front of it takes less.
		return nil, errors.ErrUnsupported
	}
	return reply.Decisions, err
}

func tooLarge(err error) bool { return refusedWith(err, http.StatusRequestEntityTooLarge) }

// Status reports an approval, waiting up to wait while it is pending.
func (c *Client) Status(ctx context.Context, id string, wait time.Duration) (status api.Status, err error) {
	err = c.hook(ctx, http.MethodGet, fmt.Sprintf("status/%s?wait=%.3f", url.PathEscape(id), wait.Seconds()), nil, &status)
	return status, err
}

// TryKey returns nil if the server accepts the hook key. It leaves no record.
func (c *Client) TryKey(ctx context.Context) error {
	_, err := c.ToolScope(ctx, "any")
	return err
}

// ToolScope returns the scope that the policy's tool_scope_map gives a tool, or "".
func (c *Client) ToolScope(ctx context.Context, tool string) (string, error) {
	var reply api.ToolScope
	err := c.hook(ctx, http.MethodGet, "tool-scope?tool="+url.QueryEscape(tool), nil, &reply)
	return reply.Scope, err
}

// Withdraw takes back the caller's own request.
func (c *Client) Withdraw(ctx context.Context, id string) error {
	return c.hook(ctx, http.MethodPost, "withdraw/"+url.PathEscape(id), nil, new(api.Answered))
}

// Record audits decisions that were made without the server, in as many
// requests as they need. After a failure it is safe to send them all again.
func (c *Client) Record(ctx context.Context, records []api.Record) error {
	if len(records) == 0 {
		return nil
	}
	err := c.hook(ctx, http.MethodPost, "records", records, new(api.Recorded))
	if !tooLarge(err) {
		return err
	}
	if half := len(records) / 2; half > 0 {
		if err := c.Record(ctx, records[:half]); err != nil {
			return err
		}
		return c.Record(ctx, records[half:])
	}
	// The log would not keep this much of one record anyway.
	const most = 32 << 10
	r := records[0]
	for _, text := range []*string{&r.Request.Command, &r.Request.Path, &r.Request.URL, &r.Result.Reason} {
		*text = (*text)[:min(len(*text), most)]
	}
	return c.hook(ctx, http.MethodPost, "records", []api.Record{r}, new(api.Recorded))
}
