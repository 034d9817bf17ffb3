package api

import (
	"errors"
	"time"
)

// LocalTenant is the tenant of every route that names none.
const LocalTenant = "local"

// MaxBody is the size of the largest request body, in bytes.
const MaxBody = 1 << 20

// Role is what a key may do.
type Role string

// The roles.
const (
	// RoleHook checks, waits, withdraws its own requests and reports its own decisions.
	// With a named key it also lists its own held calls and records.
	RoleHook Role = "hook"
	// RoleMember belongs to a person who signed in: it reads and answers that person's own calls.
	RoleMember Role = "member"
	// RoleViewer reads a tenant's approvals, audit log, policy and fleet.
	RoleViewer Role = "viewer"
	// RoleApprover reads as RoleViewer does, and answers approvals.
	RoleApprover Role = "approver"
	// RoleAdmin does all of the above, prunes the log and manages keys, in one tenant.
	RoleAdmin Role = "admin"
	// RoleOperator belongs to the server's own admin key: it spans all tenants, and manages them.
	RoleOperator Role = "operator"
)

// Identity is whom the server takes a caller for.
type Identity struct {
	TenantID string `json:"tenant_id"`
	Role     Role   `json:"role"`
	Key      string `json:"key,omitempty"`
	Person   string `json:"person,omitempty"`
}

// Key describes a named key.
type Key struct {
	Name      string    `json:"name"`
	TenantID  string    `json:"tenant_id"`
	Role      Role      `json:"role"`
	CreatedAt time.Time `json:"created_at"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	// Person is whom the key belongs to, in lower case, and Host the laptop that it was made for.
	Person string `json:"person,omitempty"`
	Host   string `json:"host,omitempty"`
	// Unconfirmed is true while Person is only the laptop's own word.
	Unconfirmed bool `json:"unconfirmed,omitempty"`
	// Secret is the key itself. It is given once, when the key is made.
	Secret string `json:"key,omitempty"`
}

// Token stands in for a key: in a sign-in link, or as a browser's session.
type Token struct {
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// Tenant is a group with its own policy, keys and data.
type Tenant struct {
	ID string `json:"id"`
	// Policy is the text of the tenant's policy. Without one, the server's own applies.
	Policy    string    `json:"policy,omitempty"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

// Policy describes the policy in force.
type Policy struct {
	// Source is the policy's file, or names its tenant.
	Source   string    `json:"source"`
	Text     string    `json:"text"`
	LoadedAt time.Time `json:"loaded_at"`
	// Version is the [VersionOf] the whole text, also where Text leaves out secrets.
	Version string `json:"version,omitempty"`
	// Error says why a newer text is not in force.
	Error string `json:"error,omitempty"`
}

// The values of [Health.Status].
const (
	HealthOK = "ok"
	// HealthFailing means that checks cannot be audited, so that none is answered.
	HealthFailing = "failing"
)

// Health is the reply to GET /health.
type Health struct {
	Status  string `json:"status"`
	Version string `json:"version"`
	// PolicyStale is true while the policy file is broken, and an earlier text is in force.
	PolicyStale bool `json:"policy_stale,omitempty"`
}

// Error is the body of every reply with an error status.
type Error struct {
	// Code is the HTTP status.
	Code    int    `json:"-"`
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }

// KeyRefused reports whether err is a server's refusal of the caller's key,
// which no retry would mend.
func KeyRefused(err error) bool {
	const unauthorized, forbidden = 401, 403
	refusal, ok := errors.AsType[*Error](err)
	return ok && (refusal.Code == unauthorized || refusal.Code == forbidden)
}
