package api

import "context"

// MetaTakesNote is set to "true" in a request's meta by a caller that passes
// the note of an approval on to its agent. Every caller passes on that of a denial.
const MetaTakesNote = "takes_note"

// OutcomeRan is the outcome of the record which says that a held call really ran.
const OutcomeRan = "ran"

// ByPrompt is [Resolution.ResolvedBy] for an answer that was given in the agent's own prompt.
const ByPrompt = "the agent's prompt"

// Fate is the body of POST /v1/fate/{id}: what became of a held call at the caller's end.
type Fate struct {
	// Outcome is [OutcomeRan], [OutcomeDenied] for a no in the agent's prompt, or
	// [OutcomeExpired] if the caller's time for an answer is up.
	Outcome string `json:"outcome"`
}

// FateReporter is a [Checker] that takes a [Fate].
type FateReporter interface {
	// ReportFate ends the caller's own approval if it is pending, and audits what
	// happened. It lets nothing through: nobody can spend that approval afterwards.
	ReportFate(ctx context.Context, id, outcome string) error
}
