package hookargs

// The flags of the two hooks that come with the firewall's. They are flags of
// "hook" because an older Vanzik takes an unknown one there for no verdict,
// whereas an unknown command exits 2, which would refuse the call.
const (
	// PromptFlag marks the hook that runs while the agent's own prompt is on screen.
	PromptFlag = "--prompt"
	// EndedFlag marks the hook that runs after a call.
	EndedFlag = "--ended"
)

// PromptArgs returns the arguments of the hook with [PromptFlag].
func PromptArgs(agentID string) []string { return []string{"hook", agentID, PromptFlag} }

// EndedArgs returns the arguments of the hook with [EndedFlag].
func EndedArgs(agentID string) []string { return []string{"hook", agentID, EndedFlag} }

// Has reports whether the arguments after "hook" are an agent's id and that flag.
func Has(args []string, flag string) bool { return len(args) == 2 && args[1] == flag }
