package api

import (
	"context"
	"time"

	"github.com/vanzik/vanzik/engine"
)

// Approval is a held request, as the person who answers it sees it: with its
// secrets masked.
type Approval struct {
	ID       string         `json:"id"`
	TenantID string         `json:"tenant_id"`
	Request  engine.Request `json:"request"`
	// Result says which rule held the request, and for which piece of it.
	Result engine.Decision `json:"result"`
	// Key names the key that the request came with, unless it was the server's own.
	Key       string    `json:"key,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	Resolution
	// Pieces are all the parts of the request that are held. One answer covers them all.
	Pieces []engine.Piece `json:"pieces,omitempty"`
	// Diff is what a held write would change. It is there only while the approval is pending.
	Diff string `json:"diff,omitempty"`
}

// MaxDiff is about the most bytes of a diff that an approval keeps.
const MaxDiff = 64 << 10

// Diff is the body of POST /v1/diff/{id}.
type Diff struct {
	Diff string `json:"diff"`
}

// DiffSender is a [Checker] that can show a person what a held write would change.
type DiffSender interface {
	// SendDiff adds a unified diff to the caller's own pending approval. The
	// server masks it, never audits it, and drops it when the approval ends.
	SendDiff(ctx context.Context, id, diff string) error
}

// Resolution is how an approval ended. It is zero while the approval is pending.
type Resolution struct {
	Outcome    string    `json:"outcome,omitempty"`
	ResolvedAt time.Time `json:"resolved_at,omitzero"`
	// ResolvedBy names the key that answered.
	ResolvedBy string `json:"resolved_by,omitempty"`
	Answer
}

// Answer is what a person can add to a yes or a no.
type Answer struct {
	// Note is passed on to the agent.
	Note string `json:"note,omitempty"`
	// ForSession also approves the same request for the rest of the agent's session.
	ForSession bool `json:"for_session,omitempty"`
}

// Answered is the reply to an approval, a denial or a withdrawal.
type Answered struct {
	ID     string `json:"id"`
	Status string `json:"status"`
}
