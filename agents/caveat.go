package agents

// Cautioner is an agent in which a hook that is set up rightly may still not run.
type Cautioner interface {
	// Caveat returns what the user should know of a new hook in a scope, or "".
	Caveat(scope Scope) string
}
