package api

import (
	"context"
	"encoding/json"
	"maps"

	"github.com/vanzik/vanzik/engine"
)

// The limits of one tool call.
const (
	// MaxCallBody is the size of the largest body of POST /v1/checks, in bytes.
	MaxCallBody = 32 << 20
	// MaxCallChecks is the most checks that one call may have.
	MaxCallChecks = 20000
	// MaxCheck is the size of the largest check, as JSON. It leaves room in
	// [MaxBody] for the id of an approval, so what can be held can be spent.
	MaxCheck = MaxBody - 1<<10
)

// Call is the body of POST /v1/checks: all the checks of one tool call.
type Call struct {
	Checks []engine.Request `json:"checks"`
}

// Decisions is the reply to a [Call]: a decision for each check, in order.
type Decisions struct {
	Decisions []engine.Decision `json:"decisions"`
}

// CallChecker is a [Checker] that takes all the checks of a tool call at once.
type CallChecker interface {
	// CheckCall decides every request before it audits any, and returns their
	// decisions in order. If one is denied, none raises an approval. An error
	// means that nothing was denied or held. It is [errors.ErrUnsupported] if
	// the checks have to be made one by one, as with an older server.
	CheckCall(ctx context.Context, checks []engine.Request) ([]engine.Decision, error)
}

// ToolScoper is a [Checker] that knows the policy's tool_scope_map.
type ToolScoper interface {
	// ToolScope returns the scope in which a tool's arguments are checked, or "".
	ToolScope(ctx context.Context, tool string) (string, error)
}

// TooLarge reports whether a request is over [MaxCheck]. Such a request gets
// [DenyTooLarge] however it travels.
func TooLarge(req engine.Request) bool {
	size := 0
	for _, text := range [...]string{req.Scope, req.Action, req.Command, req.Path, req.Domain, req.URL, req.AgentID, req.SessionID, req.ParentSessionID} {
		size += len(text)
	}
	for name, value := range req.Meta {
		size += len(name) + len(value) + 1
	}
	// JSON spells a byte in six at the most, so few requests have to be encoded.
	if size < MaxCheck/8 || size > MaxCheck {
		return size > MaxCheck
	}
	req.ApprovalID, req.Meta = "", maps.Clone(req.Meta)
	delete(req.Meta, MetaWaits)
	var encoded byteCount
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(req) // Only a cost that is no number fails, and that is refused elsewhere.
	return encoded > MaxCheck
}

type byteCount int

func (n *byteCount) Write(p []byte) (int, error) {
	*n += byteCount(len(p))
	return len(p), nil
}

// DenyTooLarge is the decision on a request that is too large to be checked.
// Were it no verdict, padding would get any command past a caller that fails open.
func DenyTooLarge() engine.Decision {
	return engine.Decision{
		SchemaVersion: engine.SchemaVersion, Decision: engine.Deny, MatchedRule: "deny:request:too_large",
		Reason: "It is too large to be checked; split it into parts of less than 1 MiB",
	}
}
