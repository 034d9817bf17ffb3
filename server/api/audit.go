package api

import (
	"context"
	"time"

	"github.com/vanzik/vanzik/engine"
)

// What a record tells of: the values of [Record.Kind].
const (
	KindCheck     = "check"     // a verdict
	KindApproval  = "approval"  // the end of an approval
	KindRun       = "run"       // the word of a hook that a held call ran
	KindGuard     = "guard"     // a finding of the code guard
	KindRetention = "retention" // the removal of old records
	KindAdmin     = "admin"     // a change to keys, tenants, policies or retention
	KindTest      = "test"      // the verdict on setup's or doctor's test call
)

// RuleTeamUnreachable denies a call that the team's server had to decide, and did not.
const RuleTeamUnreachable = "deny:team:unreachable"

// Record is one entry of the audit log.
type Record struct {
	// Seq counts a tenant's records from 1, in the order that they were written.
	Seq int64 `json:"seq,omitempty"`
	// ID is chosen by the sender of an offline record, so that sending it twice is harmless.
	ID         string          `json:"id,omitempty"`
	Kind       string          `json:"kind"`
	Timestamp  time.Time       `json:"timestamp"`
	TenantID   string          `json:"tenant_id"`
	AgentID    string          `json:"agent_id"`
	SessionID  string          `json:"session_id"`
	Transport  string          `json:"transport"`
	Request    engine.Request  `json:"request"`
	Result     engine.Decision `json:"result"`
	DurationMS float64         `json:"duration_ms"`
	// Offline marks a decision that the caller made, and reported afterwards.
	Offline bool `json:"offline,omitempty"`
	// Key names the key that the request came with, unless it was the server's own.
	Key string `json:"key,omitempty"`
	// Approval says who answered and when, in a record of KindApproval and in
	// that of a call which an approval let through.
	Approval *Resolution `json:"approval,omitempty"`
	// Person is whom the key belongs to, or who signed in.
	Person string `json:"person,omitempty"`
	// PolicyVersion is the [VersionOf] the policy that decided.
	PolicyVersion string `json:"policy_version,omitempty"`
	// Trial is set when a policy on trial would have given another verdict.
	Trial *TrialResult `json:"trial,omitempty"`
	// Forwarded marks a laptop's record of a check that its team's server decided, and so has logged.
	Forwarded bool `json:"forwarded,omitempty"`
	// ByLaptop marks, in a team's log, a verdict that a laptop reached: with the team's policy, or its own rules.
	ByLaptop bool `json:"by_laptop,omitempty"`
	// Outcome is [OutcomeOf] the record. It is added when the log is read.
	Outcome string `json:"outcome,omitempty"`
}

// Recorder takes decisions that were made without the server. The HTTP client
// and the server itself both implement it.
type Recorder interface {
	// Record audits records of KindCheck (the default) or KindGuard. It reads
	// their ID, Kind, Timestamp, Request, Result and DurationMS.
	Record(ctx context.Context, records []Record) error
}

// Recorded is the reply to submitted records.
type Recorded struct {
	// Added leaves out the records that the server already had.
	Added int `json:"added"`
}

// Verification is the result of checking a tenant's hash chain.
type Verification struct {
	OK bool `json:"ok"`
	// Records counts the intact records before the first problem.
	Records int64 `json:"records"`
	// Pruned is the last record that retention removed.
	Pruned int64 `json:"pruned,omitempty"`
	// Seq is the first record that was changed or removed, and Problem says which.
	Seq     int64  `json:"seq,omitempty"`
	Problem string `json:"problem,omitempty"`
	// KeyInDatabase is true when whoever can write to the database can also forge the chain.
	KeyInDatabase bool `json:"key_in_database,omitempty"`
}

// Pruned is the reply to a removal of old records.
type Pruned struct {
	Removed int64 `json:"removed"`
}

// Counts are the numbers of records with each of three values of [Record.Outcome].
type Counts struct {
	Allowed int64 `json:"allowed"`
	Held    int64 `json:"held"`
	Denied  int64 `json:"denied"`
}

// Stats sums up a period of the audit log.
type Stats struct {
	Total   Counts      `json:"total"`
	Buckets []Bucket    `json:"buckets"` // oldest first, empty ones included
	Rules   []RuleCount `json:"rules"`   // the busiest of each verdict, busiest first
}

// Bucket counts the records of one step of a period.
type Bucket struct {
	Start time.Time `json:"start"`
	Counts
}

// RuleCount says how often a rule decided.
type RuleCount struct {
	Rule     string         `json:"rule"`
	Decision engine.Verdict `json:"decision"`
	Count    int64          `json:"count"`
}

// Session sums up one agent session.
type Session struct {
	ID      string    `json:"id"`
	Parent  string    `json:"parent,omitempty"`
	AgentID string    `json:"agent_id"`
	Cwd     string    `json:"cwd,omitempty"`
	First   time.Time `json:"first"`
	Last    time.Time `json:"last"`
	// Cost is what the session itself has reserved, in dollars.
	Cost float64 `json:"cost,omitempty"`
	Counts
}
