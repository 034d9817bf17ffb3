package devin

import (
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/settingsedit"
)

func (p plugin) Inspect(_ agents.Scope, file string, data []byte) []agents.Problem {
	return kit.Inspect(p, file, data, rules)
}

func rules(in *kit.Inspection) {
	in.Syntax(kit.Syntax{TrailingComma: kit.Unknown, BOM: kit.Unknown})
	in.Commands(kit.Unknown, in.Events(kit.Accepts, New().Layout().OwnEvents()...))
}

func (p plugin) Survey(site agents.Site) agents.Survey {
	s := &kit.Survey{Site: site, Agent: p}
	s.Matches = kit.Regexp
	dir := filepath.Join(site.Top, ".devin")
	s.Own(agents.User, site.Top, rules)
	s.Own(agents.Project, site.Top, rules)
	s.MCPFile(filepath.Join(dir, "mcp_config.json"), nil)
	for _, f := range []kit.Source{s.Hooks(agents.Project, filepath.Join(dir, "config.json"), rules), s.Own(agents.Local, site.Top, rules)} {
		s.MCPServers(f, settingsedit.Path{"mcpServers"})
		if f.Get("read_config_from.claude").Type == gjson.False {
			s.Loosens(f, kit.Keys("read_config_from.claude"), "keeps Devin from running the hooks of Claude Code, Vanzik's too")
		}
	}
	return s.Survey
}
