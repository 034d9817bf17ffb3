package api

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/vanzik/vanzik/engine"
)

// VersionOf names a policy's text. Replicas and laptops agree on it without asking each other.
func VersionOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:6])
}

// PolicyVersion is one entry of a tenant's history of policies.
type PolicyVersion struct {
	// Number counts the entries from 1. A rollback has a new number, and the old Version.
	Number    int64     `json:"number"`
	Version   string    `json:"version"`
	By        string    `json:"by"`
	CreatedAt time.Time `json:"created_at"`
	// Note says how it came to be in force.
	Note string `json:"note,omitempty"`
	// Text is left out of lists.
	Text string `json:"text,omitempty"`
}

// Rollback asks for an earlier policy.
type Rollback struct {
	// To is a number or a version. Without it, the policy before the one in force comes back.
	To string `json:"to,omitempty"`
}

// PolicyText is a policy as laptops get it: without its notifications.
type PolicyText struct {
	Version string `json:"version"`
	Text    string `json:"text"`
}

// Bundle is all that a laptop needs to decide.
type Bundle struct {
	PolicyText
	Trial PolicyText `json:"trial,omitzero"`
}

// Trial is a policy that runs beside the one in force, and changes no verdict.
type Trial struct {
	// Version is empty when there is no trial.
	Version   string    `json:"version,omitempty"`
	Text      string    `json:"text,omitempty"`
	By        string    `json:"by,omitempty"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	// Differences are the most frequent first.
	Differences []Difference `json:"differences,omitempty"`
	// Partial is true when there were too many to count, and the oldest are left out.
	Partial bool `json:"partial,omitempty"`
}

// TrialResult is what the policy on trial made of a check.
type TrialResult struct {
	Version string `json:"version"`
	// Was is the verdict of the policy in force, before limits and approvals.
	Was      engine.Verdict `json:"was"`
	Decision engine.Verdict `json:"decision"`
	Rule     string         `json:"matched_rule"`
}

// Difference counts the checks whose verdict a trial changes in the same way.
type Difference struct {
	Was      engine.Verdict `json:"was"`
	Decision engine.Verdict `json:"decision"`
	// Rule is the stricter side's: the trial's, or the one that it would lift.
	Rule  string `json:"rule"`
	Count int64  `json:"count"`
	// Example is what the newest of those checks acted on.
	Example string `json:"example"`
}
