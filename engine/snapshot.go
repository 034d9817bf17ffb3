package engine

import "strings"

// Keys of [Request.Meta] by which a caller that takes snapshots tells of one.
// They can add to a reason or hold a call, and never make a verdict milder.
const (
	MetaSnapshot = "snapshot" // the id that it will have if the call goes ahead
	MetaAtStake  = "at_stake" // what the call destroys, such as "deletes 3 files; a copy will be kept"
	MetaUnsaved  = "unsaved"  // why there can be none
)

// RuleUnsaved holds a call that would pass if what it destroys could be saved.
const RuleUnsaved = "require_approval:snapshot:unsaved"

// withStake adds what the caller has found to be at stake to a final decision.
// It comes after exceptions and the pause: they too let a call pass only with its copy.
func withStake(d Decision, req *Request) Decision {
	lifted := d.Decision == Allow && d.Lifted != ""
	if d.Decision != RequireApproval && !d.Snapshot && !lifted {
		return d
	}
	reason := strings.TrimSuffix(d.Reason, ".")
	switch unsaved, stake := req.Meta[MetaUnsaved], req.Meta[MetaAtStake]; {
	case unsaved != "" && d.Decision == Allow:
		return Decision{
			SchemaVersion: SchemaVersion, Decision: RequireApproval, MatchedRule: RuleUnsaved, Snapshot: true,
			Reason: "This could not be undone, since no snapshot can be saved: " + unsaved,
		}
	case d.Decision != RequireApproval:
	case unsaved != "":
		d.Reason = reason + ". It cannot be undone, since no snapshot can be saved: " + unsaved
	case stake != "":
		d.Reason = reason + ". It " + stake
	}
	return d
}
