package windsurf

import (
	"path/filepath"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

func (plugin) HookTraits() agents.HookTraits { return agents.HookTraits{BlockStatus: 2} }

func (plugin) ServerList(h agents.Host, scope agents.Scope) (agents.Location, bool) {
	return kit.Servers(filepath.Join(userDir(h), "mcp_config.json")), scope == agents.User
}

func serverFormat() kit.ServerFormat {
	return kit.ServerFormat{Variables: kit.Spelling{Open: "${env:", Close: "}"}, URLKeys: []string{"serverUrl", "url"}}
}

func (plugin) ServerEntry(s agents.MCPServer) ([]byte, error) { return serverFormat().Entry(s) }

func (plugin) ReadServer(entry []byte) (agents.MCPServer, []string) {
	return serverFormat().Read(entry)
}
