// Package api holds the objects that the server and its clients exchange.
package api

import (
	"context"
	"time"

	"github.com/vanzik/vanzik/engine"
)

// ApprovalTTL is how long a held call waits for its answer.
const ApprovalTTL = 5 * time.Minute

// MetaWaits is set to "true" in a request's meta by a caller that waits for the
// answer itself. If that caller goes away, its approval is withdrawn.
const MetaWaits = "waits"

// The values of [Status.Status].
const (
	StatusPending  = "pending"
	StatusResolved = "resolved"
)

// How an approval ended: the values of [Status.Outcome].
const (
	OutcomeApproved  = "approved"
	OutcomeDenied    = "denied"
	OutcomeExpired   = "expired"
	OutcomeWithdrawn = "withdrawn"
)

// Status is the state of one approval.
type Status struct {
	ID       string         `json:"id"`
	Status   string         `json:"status"`
	Decision engine.Verdict `json:"decision,omitempty"`
	Outcome  string         `json:"outcome,omitempty"`
	// Note is what the person who answered wants the agent to know.
	Note string `json:"note,omitempty"`
	// Reason says in a sentence why the request may not run, once that is so.
	Reason string `json:"reason,omitempty"`
}

// Checker is what an enforcement point needs from a server. The HTTP client
// and the server itself both implement it.
type Checker interface {
	// Check decides and audits one request.
	Check(ctx context.Context, req engine.Request) (engine.Decision, error)
	// Status reports an approval, waiting up to wait while it is pending.
	Status(ctx context.Context, id string, wait time.Duration) (Status, error)
	// Withdraw resolves the caller's own pending approval as denied.
	Withdraw(ctx context.Context, id string) error
}

// ToolScope is what the policy's tool_scope_map says of a tool. Scope is empty if it says nothing.
type ToolScope struct {
	Scope string `json:"scope"`
}
