// Package confine makes a coding agent read only through `vanzik vr`. One hook
// refuses every other reader. It is installed in a project, or given to a
// single run on its command line.
package confine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/shell"
	"github.com/vanzik/vanzik/internal/tracing/vr"
)

// pointer ends every refusal, so that an agent with no instructions finds its way.
const pointer = "Reading here is traced: use `vanzik vr` in the shell. Run `vanzik vr doc` to see how."

func readerCommand() []string { return []string{"vanzik", "vr"} }

// Agent is an agent that can be confined.
type Agent interface {
	agents.Agent
	agents.Confinable
}

// Agents returns those that can.
func Agents() []Agent {
	var list []Agent
	for _, agent := range registry.All() {
		if confinable, ok := agent.(Agent); ok {
			list = append(list, confinable)
		}
	}
	return list
}

func hookFor(agent Agent, strict bool) agents.Hook {
	args := []string{"confine", "hook", agent.Info().ID}
	if strict {
		args = append(args, "--strict")
	}
	return agents.Hook{
		Event: agents.BeforeTool, Tools: agents.AllTools, Timeout: 30 * time.Second, Args: args, FailClosed: true,
		Name: "vanzik-confine", Description: "Lets the agent read only through vanzik vr",
	}
}

// Answer is the hook. It blocks a call that would read past the trace, and one
// that it cannot understand, and then also returns the refusal for the trace.
// The error is that of reading the input.
func Answer(installedFor Agent, strict bool, host agents.Host, input []byte, err error) (reply agents.Reply, refusal *vr.Refusal) {
	received := registry.Unread(installedFor)
	var call agents.Call
	block := func(why string) (agents.Reply, *vr.Refusal) {
		return received.Reply(agents.Outcome{Block: true, Reason: "Vanzik blocked this: " + why + ". " + pointer}),
			&vr.Refusal{Agent: installedFor.Info().ID, Session: call.SessionID, Dir: call.Cwd, Attempt: attempt(call), Why: why}
	}
	defer func() {
		if p := recover(); p != nil {
			reply, refusal = block(fmt.Sprintf("the check failed (%v)", p))
		}
	}()
	if err == nil {
		received, err = registry.Receive(installedFor, input, host)
	}
	if err == nil {
		call, err = received.Translate()
	}
	if err != nil {
		return block(fmt.Sprintf("the call cannot be checked (%v)", err))
	}
	reads := func(check engine.Request) bool {
		return check.Scope == engine.ScopeFilesystem && check.Action == engine.ActionRead
	}
	if installedFor.Browses(call.Tool) || slices.ContainsFunc(call.Checks, reads) {
		return block("the " + call.Tool + " tool leaves no trace")
	}
	rules := shellRules{strict: strict, log: host.Env(vr.EnvLog)}
	for _, check := range call.Checks {
		if check.Scope == engine.ScopeFilesystem && rules.altersTrace(shell.File{Path: check.Path, Action: shell.Write}) {
			return block(notYours)
		}
		if check.Scope != engine.ScopeShell {
			continue
		}
		if host.Env(vr.EnvRoot) == "" {
			rules.dir = check.Meta[engine.MetaCwd]
		}
		script := shell.Analyze(check.Command, shell.Options{
			Dir: check.Meta[engine.MetaCwd], Home: host.Home, PowerShell: check.Meta[engine.MetaShell] == engine.ShellPowerShell,
			Watch: homeVariables.list(),
		})
		if why := rules.judge(script); why != "" {
			return block(why)
		}
	}
	return received.Reply(agents.Outcome{}), nil
}

// attempt words a call: a command as it is, and any other tool with its first target.
func attempt(call agents.Call) string {
	switch {
	case len(call.Checks) == 0:
		return cmp.Or(call.Tool, "an unknown call")
	case call.Checks[0].Scope == engine.ScopeShell:
		return call.Checks[0].Command
	}
	return call.Tool + " " + call.Checks[0].Target()
}
