// Package policyfile finds the user's policy, and adds to it as text.
package policyfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/hint"
	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/settingsedit"
)

// starterName stands in for a file's name where the built-in policy is used.
const starterName = "built-in policy"

// Load returns the user's policy. Before there is one, it returns what setup
// would leave with every agent connected: the starter policy with all blocks.
func Load(dir state.Dir) (*engine.Policy, error) {
	if dir == "" {
		return engine.Load(starterName, Default())
	}
	p, err := LoadFile(dir.Policy())
	if !errors.Is(err, fs.ErrNotExist) {
		return p, err
	}
	if paths.Exists(dir.Policy()) {
		return nil, hint.Wrap(err, "the policy is a link that leads nowhere")
	}
	return engine.Load(starterName, Default())
}

// ForAgents is [Load], and also returns the first of some agents that has a
// block in the policy, or "" if the base rules judge them all.
func ForAgents(dir state.Dir, agentIDs []string) (*engine.Policy, string, error) {
	p, _, err := Current(dir)
	if err != nil {
		return nil, "", err
	}
	for _, id := range agentIDs {
		if p.HasAgent(id) {
			return p, id, nil
		}
	}
	return p, "", nil
}

// Default returns the text of the policy that applies before the user has one.
func Default() []byte { return starterWith(configs.Agents()) }

// Current returns the policy that the server would decide by: the user's, or
// the last good one. In that case broken says what is wrong with the file.
func Current(dir state.Dir) (policy *engine.Policy, broken, err error) {
	policy, err = LoadFile(dir.Policy())
	if dir != "" && err == nil {
		return policy, nil, nil
	}
	if kept, cause := LastGood(dir); kept != nil {
		return kept, cause, nil
	}
	policy, err = Load(dir)
	return policy, nil, err
}

// LoadFile reads the policy in a file.
func LoadFile(path string) (*engine.Policy, error) {
	data, err := Read(path)
	if err != nil {
		return nil, err
	}
	return engine.Load(path, data)
}

// Read returns a file's text, or enough of it to show that it is too large.
func Read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, engine.MaxPolicySize+1))
}

// starterWith returns the starter policy with the blocks of some more agents.
func starterWith(agentIDs []string) []byte {
	text := configs.Starter()
	for _, id := range agentIDs {
		if block, ok := configs.Block(id); ok && !bytes.Contains(text, entryOf(block)) {
			text = append(append(text, '\n'), entryOf(block)...)
		}
	}
	return text
}

// entryOf returns a block without its first line, "agents:".
func entryOf(block []byte) []byte {
	_, entry, _ := bytes.Cut(block, []byte("\n"))
	return entry
}

// BlockError says that a block could not be added to a policy.
type BlockError struct {
	AgentID string
	Block   []byte // for the user to add by hand
	Err     error
}

func (e *BlockError) Error() string {
	return fmt.Sprintf("cannot add the rules for %s to the policy: %v", e.AgentID, e.Err)
}

func (e *BlockError) Unwrap() error { return e.Err }

// AddBlock returns the text of a policy with an agent's block added, in the
// policy's own layout; name is its file's name, for messages. A policy that has
// a block for the agent comes back as it is. If the policy does not load, or the
// block cannot be added without changing anything else, the error is a
// [*BlockError].
func AddBlock(name string, policy []byte, agentID string) ([]byte, error) {
	block, ok := configs.Block(agentID)
	if !ok {
		return nil, fmt.Errorf("there is no policy block for agent %q", agentID)
	}
	p, err := engine.Load(name, policy)
	if err == nil && !p.HasAgent(agentID) {
		if policy, err = settingsedit.InsertYAML(name, policy, "agents", entryOf(block)); err == nil {
			_, err = engine.Load(name, policy)
		}
	}
	if err != nil {
		return nil, &BlockError{agentID, block, err}
	}
	return policy, nil
}
