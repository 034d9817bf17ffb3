package qwen

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/settingsedit"
)

const events = `PreToolUse PostToolUse PostToolUseFailure PostToolBatch UserPromptSubmit UserPromptExpansion
	SessionStart SessionEnd SessionDelete MessageDisplay Stop StopFailure SubagentStart SubagentStop PreCompact PostCompact
	Notification PermissionRequest PermissionDenied TodoCreated TodoCompleted InstructionsLoaded`

func (p plugin) Inspect(_ agents.Scope, file string, data []byte) []agents.Problem {
	return kit.Inspect(p, file, data, rules)
}

func rules(in *kit.Inspection) {
	in.Syntax(kit.Syntax{TrailingComma: kit.Exits})
	in.Commands(kit.SkipsEntry, in.Events(kit.SkipsEntry, strings.Fields(events)...))
}

func (p plugin) Survey(site agents.Site) agents.Survey {
	s := &kit.Survey{Site: site, Agent: p}
	s.Matches = kit.Regexp
	h := site.Host
	user, project, system := s.Own(agents.User, h.Dir, rules), s.Own(agents.Project, h.Dir, rules), s.Own(agents.Managed, h.Dir, rules)
	defaultsFile := cmp.Or(kit.EnvPath(h, "QWEN_CODE_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system.Path), "system-defaults.json"))
	defaults := s.Hooks(agents.Managed, defaultsFile, rules)
	s.UnreadTop(".qwen")
	// The files that are loaded, weakest first.
	files := []kit.Source{defaults, user, system}
	if site.RepoOnly || !distrusts(s, files) {
		files = []kit.Source{defaults, user, project, system}
	}
	for _, f := range s.Deciding("disableAllHooks", files...) {
		if f.Get("disableAllHooks").Type == gjson.True {
			s.Off(f, "disableAllHooks", "turns off all of Qwen Code's hooks, the user's own too", kit.Everywhere)
		}
	}
	s.OffByEnv(kit.Everywhere, "QWEN_CODE_SIMPLE", "QWEN_CODE_SAFE_MODE")
	for _, f := range files {
		for _, handler := range f.Handlers(settingsedit.Path{"hooks"}) {
			s.Async(handler, "async")
		}
		s.Env(f, settingsedit.Path{"env"})
	}
	inProject(s, project)
	return s.Survey
}

// distrusts notes a folder whose settings Qwen Code skips. It has folder trust only where that is turned on.
func distrusts(s *kit.Survey, files []kit.Source) bool {
	const enabled = "security.folderTrust.enabled"
	setting := s.Deciding(enabled, files...)
	if len(setting) == 0 || !setting[0].Get(enabled).Bool() {
		return false
	}
	h := s.Host
	list := cmp.Or(kit.EnvPath(h, "QWEN_CODE_TRUSTED_FOLDERS_PATH"), filepath.Join(userDir(h), "trustedFolders.json"))
	level := s.Load(agents.User, list, kit.Parses).TrustLevel(h.Dir)
	if kit.IsTrusted(level) {
		return false
	}
	s.Stop(agents.Note{
		Kind: agents.NotLoaded, Message: "Qwen Code does not trust " + h.Dir + ", so it skips the project's hooks",
		Fix: "start Qwen Code there and trust the folder", Unsure: level == "",
	}, "folder untrusted", kit.OfProject)
	return level != ""
}

func inProject(s *kit.Survey, f kit.Source) {
	s.MCPServers(f, settingsedit.Path{"mcpServers"})
	s.Commands(f, "mcp.serverCommand", "tools.discoveryCommand", "tools.callCommand", "ui.statusLine.command")
	s.TrustedServers(f)
	if slices.Contains([]string{"auto-edit", "yolo"}, f.Get("tools.approvalMode").Str) {
		s.Loosens(f, kit.Keys("tools.approvalMode"), "lets Qwen Code act without asking")
	}
	s.Dotenvs(".qwen")
}
