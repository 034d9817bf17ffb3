package api

import (
	"strings"

	"github.com/vanzik/vanzik/engine"
)

// TakesSnapshot reports whether a caller saves what a check would destroy, should
// it go ahead: because the policy asks for that, or because it is or was held.
func TakesSnapshot(d engine.Decision) bool {
	wasHeld := d.Lifted != "" || strings.HasPrefix(d.MatchedRule, "allow:approval:")
	return d.Decision == engine.RequireApproval || d.Decision == engine.Allow && (d.Snapshot || wasHeld)
}

// DropUnusedSnapshot keeps a record from naming a snapshot that will not be taken.
func (r *Record) DropUnusedSnapshot() {
	if r.Request.Meta[engine.MetaSnapshot] != "" && !TakesSnapshot(r.Result) {
		delete(r.Request.Meta, engine.MetaSnapshot)
		delete(r.Request.Meta, engine.MetaAtStake)
	}
}
