package store

import (
	"context"
	"time"

	"github.com/vanzik/vanzik/server/api"
)

// The values of [Claim.State].
const (
	Unspent   = "unspent"
	Spent     = "spent"
	Withdrawn = "withdrawn"
)

// Claim is one caller's right to spend an approval once. An approval has
// several when the same tool call arrives through several hooks.
type Claim struct {
	// ID is the approval_id that the caller knows.
	ID string
	// Fingerprint is a keyed hash of the unmasked request.
	Fingerprint string
	// Twin is a keyed hash of what another hook's request for the same call has in common with it.
	Twin        string
	CallID, Cwd string
	State       string
	// ActiveAt is when the claim was made or spent.
	ActiveAt time.Time
	// LeaseUntil is when the caller counts as gone. It is zero for one that does not wait.
	LeaseUntil time.Time
	// Note is the answer's note as it was typed, for the caller alone. The approval's is masked.
	Note string

	Approval api.Approval
}

const (
	approvalColumns = `a.id, a.tenant, a.key_name, a.request, a.result, a.created_at, a.expires_at,
		a.outcome, a.resolved_at, a.resolved_by, a.note, a.for_session, a.pieces, a.diff`
	selectClaims = `SELECT c.id, c.fingerprint, c.twin, c.call_id, c.cwd, c.state, c.active_at, c.lease_until,
		coalesce(nullif(a.whole_note, ''), a.note), ` + approvalColumns + ` FROM claims c CROSS JOIN approvals a WHERE a.id = c.approval AND c.tenant = $1 AND `
)

func approvalFields(a *api.Approval) []any {
	return []any{
		&a.ID, &a.TenantID, &a.Key, document{&a.Request}, document{&a.Result}, micros{&a.CreatedAt}, micros{&a.ExpiresAt},
		&a.Outcome, micros{&a.ResolvedAt}, &a.ResolvedBy, &a.Note, &a.ForSession, document{&a.Pieces}, &a.Diff,
	}
}

func (c *Claim) fields() []any {
	return append([]any{&c.ID, &c.Fingerprint, &c.Twin, &c.CallID, &c.Cwd, &c.State, micros{&c.ActiveAt}, micros{&c.LeaseUntil}, &c.Note},
		approvalFields(&c.Approval)...)
}

// Pending returns the oldest [api.MaxLimit] approvals that wait for an answer, oldest first.
func (s *Store) Pending(ctx context.Context, tenant string) ([]api.Approval, error) {
	return s.PendingAfter(ctx, tenant, "", api.MaxLimit)
}

// CountPending returns how many approvals wait for an answer.
func (s *Store) CountPending(ctx context.Context, tenant string) (int, error) {
	return one(s.reader(ctx), column[int], `SELECT count(*) FROM approvals WHERE resolved_at = 0 AND tenant = $1 AND expires_at > $2`, tenant, time.Now())
}

// PendingAfter returns the approvals that wait for an answer, oldest first. It
// starts after the one with the given id, if any, which may have ended since.
func (s *Store) PendingAfter(ctx context.Context, tenant, after string, limit int) ([]api.Approval, error) {
	var since int64
	if after != "" {
		var err error
		since, err = one(s.reader(ctx), column[int64], `SELECT created_at FROM approvals WHERE tenant = $1 AND id = $2`, tenant, after)
		if err != nil {
			return nil, err
		}
	}
	pending, err := list(s.reader(ctx), approvalFields, `SELECT `+approvalColumns+` FROM approvals a
		WHERE resolved_at = 0 AND tenant = $1 AND expires_at > $2 AND (created_at, id) > ($3, $4)
		ORDER BY created_at, id LIMIT $5`, tenant, time.Now(), since, after, limit)
	for i := range pending {
		s.addDiff(&pending[i])
	}
	return pending, err
}

// Resolved returns the approvals that ended last, newest first.
func (s *Store) Resolved(ctx context.Context, tenant string) ([]api.Approval, error) {
	return list(s.reader(ctx), approvalFields, `SELECT `+approvalColumns+` FROM approvals a
		WHERE resolved_at > 0 AND tenant = $1 ORDER BY resolved_at DESC LIMIT $2`, tenant, api.DefaultLimit)
}

// Claim returns a claim with its approval.
func (s *Store) Claim(ctx context.Context, tenant, id string) (Claim, error) {
	claim, err := one(s.reader(ctx), (*Claim).fields, selectClaims+`c.id = $2`, tenant, id)
	s.addDiff(&claim.Approval)
	return claim, err
}

// Claim returns a claim with its approval.
func (tx *Tx) Claim(id string) (Claim, error) {
	claim, err := one(tx.querier, (*Claim).fields, selectClaims+`c.id = $2`, tx.tenant, id)
	tx.s.addDiff(&claim.Approval)
	return claim, err
}

// Twins returns the claims with that twin hash which were made, spent or
// answered since a time, or are still pending. The newest is first.
func (tx *Tx) Twins(twin string, since time.Time) ([]Claim, error) {
	return list(tx.querier, (*Claim).fields, selectClaims+`c.twin = $2 AND (c.active_at >= $3 OR a.resolved_at >= $3 OR a.resolved_at = 0)
		ORDER BY c.active_at DESC LIMIT 16`, tx.tenant, twin, since)
}

// Grant returns the claim by which a request was approved for its whole session since a time.
func (tx *Tx) Grant(fingerprint string, since time.Time) (Claim, error) {
	return one(tx.querier, (*Claim).fields, selectClaims+`c.fingerprint = $2 AND a.for_session AND a.revoked_at = 0 AND a.resolved_at >= $3
		ORDER BY a.resolved_at DESC LIMIT 1`,
		tx.tenant, fingerprint, since)
}

// Claims counts an approval's claims: all of them, and the unspent ones.
func (tx *Tx) Claims(approval string) (all, unspent int, err error) {
	n, err := one(tx.querier, func(n *[2]int) []any { return []any{&n[0], &n[1]} },
		`SELECT count(*), count(*) FILTER (WHERE state = $2) FROM claims WHERE approval = $1`, approval, Unspent)
	return n[0], n[1], err
}

// Raise adds a pending approval.
func (tx *Tx) Raise(a api.Approval) error {
	a.TenantID = tx.tenant
	tx.publish(Event{Kind: ApprovalRaised, ID: a.ID, Approval: &a})
	return tx.exec(`INSERT INTO approvals (id, tenant, key_name, request, result, created_at, expires_at, pieces) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		a.ID, tx.tenant, a.Key, encode(a.Request), encode(a.Result), a.CreatedAt, a.ExpiresAt, encode(a.Pieces))
}

// Resolve stores how an approval ended.
func (tx *Tx) Resolve(a api.Approval) error {
	a.Diff = ""
	tx.s.diffs.Delete(a.ID)
	tx.publish(Event{Kind: ApprovalResolved, ID: a.ID, Approval: &a})
	return tx.exec(`UPDATE approvals SET outcome = $2, resolved_at = $3, resolved_by = $4, note = $5, for_session = $6, diff = '' WHERE id = $1`,
		a.ID, a.Outcome, a.ResolvedAt, a.ResolvedBy, a.Note, a.ForSession)
}

// KeepNote stores an answer's note as it was typed. See [Claim.Note].
func (tx *Tx) KeepNote(approval, note string) error {
	return tx.exec(`UPDATE approvals SET whole_note = $2 WHERE id = $1`, approval, note)
}

// AddClaim adds an unspent claim on c.Approval.
func (tx *Tx) AddClaim(c Claim) error {
	return tx.exec(`INSERT INTO claims VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
		c.ID, tx.tenant, c.Approval.ID, c.Fingerprint, c.Twin, c.CallID, c.Cwd, Unspent, tx.Now, c.LeaseUntil)
}

// CloseClaim marks a claim as Spent or Withdrawn.
func (tx *Tx) CloseClaim(c Claim, state string) error {
	if state == Withdrawn {
		tx.publish(Event{Kind: ClaimWithdrawn, ID: c.Approval.ID})
	}
	return tx.exec(`UPDATE claims SET state = $2, active_at = $3 WHERE id = $1`, c.ID, state, tx.Now)
}

// WithdrawClaims closes an approval's unspent claims.
func (tx *Tx) WithdrawClaims(approval string) error {
	return tx.exec(`UPDATE claims SET state = $2, active_at = $3 WHERE approval = $1 AND state = $4`, approval, Withdrawn, tx.Now, Unspent)
}

// WasSpent reports whether one of an approval's claims has been spent.
func (tx *Tx) WasSpent(approval string) (bool, error) {
	spent, err := one(tx.querier, column[int], `SELECT count(*) FROM claims WHERE approval = $1 AND state = $2`, approval, Spent)
	return spent > 0, err
}

// Lease is what decides when an unspent claim on a pending approval lapses.
type Lease struct {
	Tenant, Claim    string
	Until, ExpiresAt time.Time
}

// Leases returns those of all tenants.
func (s *Store) Leases(ctx context.Context) ([]Lease, error) {
	return list(s.reader(ctx), func(l *Lease) []any { return []any{&l.Tenant, &l.Claim, micros{&l.Until}, micros{&l.ExpiresAt}} },
		`SELECT c.tenant, c.id, c.lease_until, a.expires_at FROM approvals a CROSS JOIN claims c
		WHERE a.resolved_at = 0 AND c.approval = a.id AND c.state = $1`, Unspent)
}

// Renew extends a claim's lease, if it has one.
func (tx *Tx) Renew(claim string, until time.Time) error {
	return tx.exec(`UPDATE claims SET lease_until = $2 WHERE id = $1 AND lease_until > 0 AND lease_until < $2`, claim, until)
}
