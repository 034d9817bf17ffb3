package api

import (
	"time"
)

// NewKey asks for a key.
type NewKey struct {
	Name   string `json:"name"`
	Role   Role   `json:"role,omitempty"`
	Person string `json:"person,omitempty"`
	// For is how long the key lasts, such as "90d". Without it, the key lasts until it is revoked.
	For string `json:"for,omitempty"`
}

// Confirmation says whom a key belongs to.
type Confirmation struct {
	Person string `json:"person"`
}

// NewInvite asks for an invite.
type NewInvite struct {
	// Person is the only one whom the invite's keys can belong to. Without it, each laptop names its own.
	Person string `json:"person,omitempty"`
	// For is how long the invite lasts; the default is "7d".
	For string `json:"for,omitempty"`
	// Uses is how many laptops can join with it; the default is 1.
	Uses int64 `json:"uses,omitempty"`
}

// Invite lets laptops get hook keys of their own.
type Invite struct {
	ID        string    `json:"id"`
	TenantID  string    `json:"tenant_id"`
	Person    string    `json:"person,omitempty"`
	Uses      int64     `json:"uses"`
	Used      int64     `json:"used"`
	CreatedBy string    `json:"created_by"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
	// Token is given once, when the invite is made.
	Token string `json:"token,omitempty"`
}

// Join trades an invite's token for a key.
type Join struct {
	Token  string `json:"token"`
	Person string `json:"person,omitempty"`
	Host   string `json:"host,omitempty"`
	// DryRun leaves the invite unused, and makes no key.
	DryRun bool `json:"dry_run,omitempty"`
}

// Joined is the reply to a [Join].
type Joined struct {
	Key    Key    `json:"key"`
	Policy Bundle `json:"policy"`
}

// Report is what a laptop says of itself.
type Report struct {
	Host    string `json:"host,omitempty"`
	Version string `json:"version,omitempty"`
	// PolicyVersion and TrialVersion are those of the last [Bundle] that it could load.
	PolicyVersion string `json:"policy_version,omitempty"`
	TrialVersion  string `json:"trial_version,omitempty"`
	// Problem says why it could not load a newer one.
	Problem string `json:"problem,omitempty"`
	// Unsent counts the records that it has yet to send.
	Unsent int64        `json:"unsent,omitempty"`
	Agents []AgentState `json:"agents,omitempty"`
}

// AgentState says whether an agent on a laptop would really run the hook.
type AgentState struct {
	ID      string `json:"id"`
	Guarded bool   `json:"guarded"`
	// State is the word that `vanzik status` prints.
	State string `json:"state"`
	// Only says where a guarded agent runs the hook, if not everywhere.
	Only string `json:"only,omitempty"`
}

// Laptop is a hook key, with the last [Report] that came with it.
type Laptop struct {
	Key    string `json:"key"`
	Person string `json:"person,omitempty"`
	// Unconfirmed is the key's [Key.Unconfirmed].
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	Report
	// LastSeen is by the server's clock. It is zero for a key that was never used.
	LastSeen time.Time `json:"last_seen,omitzero"`
	// Quiet is true when the laptop has not been heard from for a while.
	Quiet bool `json:"quiet"`
	// Behind is true when it reported another policy than the one in force.
	Behind bool `json:"behind"`
}

// Batch is a stretch of a laptop's audit log.
type Batch struct {
	// Log is the laptop's random name for its log.
	Log string `json:"log"`
	// After and Through bound the stretch by the laptop's own [Record.Seq]: exclusive, and inclusive.
	After   int64 `json:"after"`
	Through int64 `json:"through"`
	// SentAt is the time by the laptop's clock, which lets the server correct the records' timestamps.
	SentAt  time.Time `json:"sent_at,omitzero"`
	Records []Record  `json:"records"`
}

// Receipt is the reply to a [Batch].
type Receipt struct {
	// Accepted is false, and nothing was written, if the batch does not start where the last one ended.
	Accepted bool `json:"accepted"`
	// Through is how far the server has the laptop's log.
	Through int64 `json:"through"`
}
