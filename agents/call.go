package agents

import (
	"cmp"
	"maps"

	"github.com/vanzik/vanzik/engine"
)

// Payload is what an agent gave its hook.
type Payload struct {
	// JSON is the hook's standard input, valid and without a byte order mark.
	JSON []byte
	// Host has the hook's environment and home folder. The hook may run inside
	// the server, so a plugin never reads the process's own.
	Host Host

	members []member
}

// Call is one tool call, translated.
type Call struct {
	Tool      string // the agent's name for the tool
	SessionID string
	CallID    string // empty when the agent sends none
	Cwd       string
	// Workspace is the folder that the agent works in, if that may be another than Cwd.
	Workspace string
	// ParentSessionID and Subagent, which is its type, are set for the call of a subagent.
	ParentSessionID, Subagent string

	// Checks need only their scope and target, and any meta that is particular
	// to them. [Call.Requests] adds the rest.
	Checks []engine.Request
}

// Requests returns the call's checks as the server gets them.
func (c Call) Requests(agent Info) []engine.Request {
	requests := make([]engine.Request, len(c.Checks))
	for i, req := range c.Checks {
		meta := map[string]string{engine.MetaTransport: agent.Transport, engine.MetaTool: c.Tool}
		if c.Cwd != "" {
			meta[engine.MetaCwd] = c.Cwd
		}
		if c.CallID != "" {
			meta[engine.MetaCallID] = c.CallID
		}
		if c.Subagent != "" {
			meta[engine.MetaSubagent] = c.Subagent
		}
		maps.Copy(meta, req.Meta)
		if workspace := cmp.Or(c.Workspace, c.Cwd); workspace != "" && workspace != meta[engine.MetaCwd] {
			meta[engine.MetaWorkspace] = workspace
		}
		req.AgentID, req.SessionID, req.ParentSessionID, req.Meta = agent.ID, c.SessionID, c.ParentSessionID, meta
		requests[i] = req
	}
	return requests
}

// Outcome is what the hook has to say about a call.
type Outcome struct {
	// Block stops the call, and Reason tells the model why.
	Block  bool
	Reason string
	// Warning is for the user, about a call that goes through.
	Warning string
}

// Reply is the hook's whole output.
type Reply struct {
	Stdout []byte
	Stderr string
	Exit   int
}
