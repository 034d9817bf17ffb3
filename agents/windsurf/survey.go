package windsurf

import (
	"path/filepath"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/settingsedit"
)

func (p plugin) Survey(site agents.Site) agents.Survey {
	s := &kit.Survey{Site: site, Agent: p}
	s.Matches = func(_, _, _ string) bool { return true }
	hooks := settingsedit.Path{"hooks"}
	s.Own(agents.Managed, site.Top, rules)
	s.Own(agents.User, site.Top, rules)
	older := s.Hooks(agents.Project, filepath.Join(site.Top, ".windsurf", "hooks.json"), rules)
	newer := s.Hooks(agents.Project, filepath.Join(site.Top, ".devin", "hooks.json"), rules)
	if len(newer.Handlers(hooks)) > 0 {
		s.Stop(newer.Note(agents.SwitchedOff, hooks, "while this file defines a hook, Windsurf ignores .windsurf/hooks.json", "keep all hooks in one of the two"),
			"file ignored", older.Holds)
	}
	s.MCPFile(filepath.Join(site.Top, ".windsurf", "mcp_config.json"), nil)
	return s.Survey
}
