// Package configs holds the starter policy, each agent's block, and the packs
// of rules that the blocks use. It is only data.
package configs

import (
	"embed"
	"strings"
)

//go:embed *.yaml
var files embed.FS

//go:embed packs/*.yaml
var packs embed.FS

const starter = "starter"

// StarterAgent is the agent whose block the starter policy has.
const StarterAgent = "claude-code"

// Starter returns the policy that setup writes. It ends with Claude Code's block.
func Starter() []byte {
	data, _ := files.ReadFile(starter + ".yaml") // It is embedded.
	return data
}

// Block returns an agent's block, under a line that says "agents:". That makes
// it a policy by itself, and the text to add to a policy that has no such key.
func Block(agentID string) ([]byte, bool) {
	data, err := files.ReadFile(agentID + ".yaml")
	if err != nil || agentID == starter {
		return nil, false
	}
	return data, true
}

// Agents returns the ids that have a block, sorted.
func Agents() []string {
	entries, _ := files.ReadDir(".") // It is embedded.
	var ids []string
	for _, entry := range entries {
		if id := strings.TrimSuffix(entry.Name(), ".yaml"); id != starter {
			ids = append(ids, id)
		}
	}
	return ids
}

// Pack returns the text of a pack.
func Pack(name string) ([]byte, bool) {
	data, err := packs.ReadFile("packs/" + name + ".yaml")
	return data, err == nil
}

// Packs returns the names of the packs, sorted.
func Packs() []string {
	entries, _ := packs.ReadDir("packs") // It is embedded.
	var names []string
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".yaml"))
	}
	return names
}
