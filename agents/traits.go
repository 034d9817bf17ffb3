package agents

// Described is an agent that says how it treats hooks, beyond where it keeps them.
type Described interface {
	HookTraits() HookTraits
}

// HookTraits is how an agent treats hooks. The zero value promises nothing.
type HookTraits struct {
	// Matches reports whether a matcher under an event selects a tool. It is nil
	// for an agent that has no matchers.
	Matches func(event, matcher, tool string) bool
	// Tools names the everyday tools of each kind, as matchers see them. Under
	// [MCPTools] stands one name in the agent's pattern, and under [AllTools]
	// some tools that are of none of the kinds.
	Tools map[Tools][]string
	// Retired names tools that matchers still list, though the agent no longer has them.
	Retired []string

	// BlockStatus is the exit status by which a hook blocks a call, or 0 when it does so by its output.
	BlockStatus int
	// Async is true when a handler with "async": true runs in the background.
	Async bool
	// ProjectVariables name the variables in which a hook finds the project's folder, the agent's own first.
	ProjectVariables []string
}

// TraitsOf returns an agent's traits, or the zero value if it does not say.
func TraitsOf(agent Agent) HookTraits {
	if described, ok := agent.(Described); ok {
		return described.HookTraits()
	}
	return HookTraits{}
}
