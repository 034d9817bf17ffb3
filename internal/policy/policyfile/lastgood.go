package policyfile

import (
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/state"
)

// LastGood returns the policy that stands in for a file that is broken or gone:
// the last one that the server loaded. The cause says what is wrong with the
// file. Both are nil if the file loads, or if no server has kept a copy.
func LastGood(dir state.Dir) (policy *engine.Policy, cause error) {
	kept, err := Read(dir.LastGoodPolicy(dir.Policy()))
	if dir == "" || err != nil {
		return nil, nil
	}
	text, cause := Read(dir.Policy())
	if cause == nil && string(text) != string(kept) {
		_, cause = engine.Load(dir.Policy(), text)
	}
	if cause == nil {
		return nil, nil
	}
	if policy, err = engine.Load(dir.Policy(), kept); err != nil {
		return nil, nil
	}
	return policy, cause
}
