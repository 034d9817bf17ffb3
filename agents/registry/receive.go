package registry

import (
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/engine"
)

// Received is a payload that reached a hook, with the agent that sent it.
type Received struct {
	// InstalledFor is the agent whose settings hold the hook.
	InstalledFor agents.Agent
	// Sender is the agent that ran the hook, which may be another.
	Sender  agents.Agent
	Payload agents.Payload
}

// Unread stands for a payload that has not been read, or cannot be. It can still be replied to.
func Unread(installedFor agents.Agent) Received {
	return Received{InstalledFor: installedFor, Sender: installedFor}
}

// Receive reads a hook's input. With an error it returns [Unread].
func Receive(installedFor agents.Agent, input []byte, host agents.Host) (Received, error) {
	payload, err := agents.NewPayload(input, host)
	if err != nil {
		return Unread(installedFor), err
	}
	return Received{InstalledFor: installedFor, Sender: Sender(installedFor, payload), Payload: payload}, nil
}

// Translate returns the call, with its checks as the server gets them. A guest
// that has no rules of its own gets those of the agent whose hook it ran. With
// an error, the call may still name its tool.
func (r Received) Translate() (agents.Call, error) {
	call, err := r.Sender.Translate(r.Payload)
	if err != nil {
		return agents.Call{Tool: call.Tool}, err
	}
	call.Checks = call.Requests(r.Sender.Info())
	for _, req := range call.Checks {
		if host := r.InstalledFor.Info().ID; req.AgentID != host {
			req.Meta[engine.MetaRulesOf] = host
		}
	}
	return call, nil
}

// Reply words an outcome for the sender.
func (r Received) Reply(o agents.Outcome) agents.Reply { return r.Sender.Reply(r.Payload, o) }

// Variables returns, sorted, what all the plugins declare as [agents.VariableReader].
func Variables() []string {
	var names []string
	for _, agent := range All() {
		if reader, ok := agent.(agents.VariableReader); ok {
			names = append(names, reader.Variables()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
