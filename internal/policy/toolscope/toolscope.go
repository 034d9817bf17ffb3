// Package toolscope applies a policy's tool_scope_map: it finds the paths, URLs
// or commands in a tool's arguments, and makes checks of them.
package toolscope

import (
	"maps"
	"path/filepath"
	"strings"

	"github.com/vanzik/vanzik/engine"
)

// Applies reports whether a check is that of an MCP call with arguments.
func Applies(tool engine.Request) bool {
	return tool.Scope == engine.ScopeMCPTool && tool.Meta[engine.MetaArguments] != ""
}

// Checks returns the further checks of an MCP call whose tool the map gives
// that scope. They belong to the same agent, session and call.
func Checks(scope string, tool engine.Request) []engine.Request {
	checks := Arguments(scope, tool.Command, []byte(tool.Meta[engine.MetaArguments]))
	for i := range checks {
		meta := maps.Clone(tool.Meta)
		delete(meta, engine.MetaArguments)
		if dir := checks[i].Meta[engine.MetaCwd]; dir != "" {
			meta[engine.MetaCwd] = Folder(tool.Meta[engine.MetaCwd], dir)
		}
		checks[i].AgentID, checks[i].SessionID, checks[i].Meta = tool.AgentID, tool.SessionID, meta
		checks[i].ParentSessionID = tool.ParentSessionID
	}
	return checks
}

// Folder returns the folder that a tool's argument names, for a call from cwd.
// Left relative, it would be in no project, and so escape that project's rules.
func Folder(cwd, dir string) string {
	if filepath.IsAbs(dir) || strings.HasPrefix(dir, "/") || strings.HasPrefix(dir, "~") {
		return dir
	}
	return filepath.Join(cwd, dir)
}
