package llmproxy

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/enforce/gate"
	"github.com/vanzik/vanzik/internal/policy/toolscope"
)

// maxArguments bounds the arguments of one tool call.
const maxArguments = 4 << 20

// scopeUnmapped holds the tools that neither a plugin nor the policy's tool_scope_map knows.
const scopeUnmapped = "unmapped"

// call is a tool call in a model's reply.
type call struct {
	id, name string
	input    []byte
	// freeForm input is text, not JSON.
	freeForm bool
	// scope is set for the API's built-in tools.
	scope string

	// events are the call's part of a stream, and size their length.
	events []event
	size   int
	done   bool
}

// add appends a piece of the arguments. Past the limit they stop growing, and stay past it.
func (c *call) add(piece string) {
	if len(c.input) <= maxArguments {
		c.input = append(c.input, piece...)
	}
}

// keep holds back an event of the call, unless the call is too large ever to be released.
func (c *call) keep(e event) {
	c.size += len(e.raw)
	if c.tooLarge() {
		c.events = nil
	} else {
		c.events = append(c.events, e)
	}
}

func (c *call) tooLarge() bool { return len(c.input) > maxArguments || c.size > maxMessage }

// judge decides the calls of one reply.
type judge struct {
	ctx     context.Context
	checker *gate.Checker
	session string
}

// refusal returns why a call must not reach the agent, or "".
func (j *judge) refusal(c *call) string {
	input := c.input
	malformed := func(why any) string {
		return fmt.Sprintf("Vanzik blocked this %.100s call because its arguments cannot be checked: %v.", c.name, why)
	}
	switch trimmed := bytes.TrimSpace(input); {
	case c.tooLarge():
		return malformed(fmt.Sprintf("they are over %d MiB", maxArguments>>20))
	case !c.done:
		return malformed("they are incomplete")
	case c.name == "":
		// A client could join such a piece to a call that has been released.
		return "Vanzik blocked a call that names no tool."
	case c.freeForm:
	case len(trimmed) == 0:
		input = []byte("{}")
	case trimmed[0] != '{' || !json.Valid(trimmed):
		return malformed("they are not a JSON object")
	}

	scope := c.scope
	var incomplete error
	if scope == "" {
		scope, incomplete = j.checker.Scope(j.ctx, c.name)
	}
	checks := toolscope.Arguments(scope, c.name, input)
	if scope == "" {
		var err error
		if checks, err = knownChecks(c.name, input, j.checker.Cwd); err != nil {
			return malformed(err)
		}
	}
	if len(checks) == 0 {
		checks = []engine.Request{{Scope: scopeUnmapped, Command: c.name}}
	} else if tool := checks[0]; tool.Scope == engine.ScopeMCPTool && incomplete == nil {
		scope, incomplete = j.checker.Scope(j.ctx, tool.Command)
		checks = append(checks, toolscope.Arguments(scope, tool.Command, input)...)
	}
	if byName := checks[0].Command == c.name; byName && checks[0].Meta == nil {
		// Nothing but its arguments tells one such call from another.
		checks[0].Meta = map[string]string{engine.MetaArguments: string(input)}
	}
	return j.checker.Refusal(j.ctx, agents.Call{Tool: c.name, SessionID: j.session, CallID: c.id, Checks: checks}, incomplete)
}

// knownChecks returns the checks of a tool that one of the agents' plugins knows.
func knownChecks(tool string, input []byte, cwd string) ([]engine.Request, error) {
	for _, agent := range registry.All() {
		if tools, ok := agent.(agents.ModelTools); ok {
			if checks, known, err := tools.ModelChecks(tool, input, cwd); known {
				return checks, err
			}
		}
	}
	return nil, nil
}

// queue holds the calls of a stream whose parts are numbered, so that they leave in order.
type queue struct {
	order []int64
	calls map[int64]*call
}

func (q *queue) open(index int64, c *call) {
	if q.calls == nil {
		q.calls = map[int64]*call{}
	}
	q.order, q.calls[index] = append(q.order, index), c
}

func (q *queue) holding() bool { return len(q.order) > 0 }

// release gives up the leading calls that are complete, or all of them.
func (q *queue) release(all bool, each func(index int64, c *call)) {
	for len(q.order) > 0 && (all || q.calls[q.order[0]].done) {
		index := q.order[0]
		each(index, q.calls[index])
		q.order = q.order[1:]
		delete(q.calls, index)
	}
}
