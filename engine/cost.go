package engine

import (
	"fmt"
	"math"
	"strings"
)

// cost judges what a request would spend.
func (j *judge) cost(limits *CostLimits) {
	// Sums of cents are not exact in binary.
	const slack = 1e-9
	cost := j.req.EstCost
	piece := Piece{Scope: ScopeCost, Target: dollars(cost), Line: limits.line, File: j.policy.File, Layer: LayerPolicy}
	set := func(verdict Verdict, name, format string, args ...any) {
		piece.Verdict, piece.Reason = verdict, fmt.Sprintf(format, args...)
		piece.Rule = strings.ToLower(string(verdict)) + ":cost:" + name
	}
	switch total := j.env.Spent + cost; {
	case cost < 0 || math.IsNaN(cost):
		set(Deny, "invalid", "A cost of %s is not an amount", dollars(cost))
	case cost > limits.MaxPerAction:
		set(Deny, "max_per_action", "A cost of %s is over the limit of %s for one action", dollars(cost), dollars(limits.MaxPerAction))
	case total > limits.MaxPerSession+slack:
		set(Deny, "max_per_session", "The session would cost %s, over its limit of %s", dollars(total), dollars(limits.MaxPerSession))
	case cost > limits.AlertThreshold:
		set(RequireApproval, "alert_threshold", "A cost of %s is over the alert threshold of %s", dollars(cost), dollars(limits.AlertThreshold))
	default:
		set(Allow, "within_limits", "The cost is within the limits")
	}
	j.recordLiftable(piece)
}

func dollars(amount float64) string {
	return "$" + strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%.4f", amount), "0"), "0")
}
