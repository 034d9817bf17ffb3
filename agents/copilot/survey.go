package copilot

import (
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

func (p plugin) Survey(site agents.Site) agents.Survey {
	s := &kit.Survey{Site: site, Agent: p}
	s.Matches = matches
	h := site.Host
	h.Dir = site.Top
	for _, scope := range []agents.Scope{agents.Managed, agents.User, agents.Project} {
		own, _ := p.File(h, scope)
		for _, file := range s.In(filepath.Dir(own), ".json") {
			if f := s.Hooks(scope, file, rules); f.Get("disableAllHooks").Type == gjson.True && scope != agents.Managed {
				s.Off(f, "disableAllHooks", "turns off the hooks in this file", f.Holds)
			}
		}
	}
	s.Hooks(agents.User, filepath.Join(userDir(h), "settings.json"), kit.Parses)

	trusted := site.RepoOnly || slices.ContainsFunc(
		s.Load(agents.User, filepath.Join(userDir(h), "config.json"), nil).Get("trustedFolders").Array(),
		func(dir gjson.Result) bool { return kit.Within(site.Host.Dir, dir.Str) },
	)
	if !trusted {
		s.Stop(agents.Note{
			Kind: agents.NotLoaded, Message: "Copilot does not trust " + site.Top + ", so it skips the project's hooks",
			Fix: "start Copilot there and trust the folder",
		}, "folder untrusted", kit.OfProject)
	}
	for _, f := range []kit.Source{
		s.Hooks(agents.Project, filepath.Join(h.Dir, ".github", "copilot", "settings.json"), kit.Parses),
		s.Hooks(agents.Local, filepath.Join(h.Dir, ".github", "copilot", "settings.local.json"), kit.Parses),
		s.Load(agents.Project, filepath.Join(h.Dir, ".claude", "settings.json"), nil),
		s.Load(agents.Local, filepath.Join(h.Dir, ".claude", "settings.local.json"), nil),
	} {
		if f.Get("disableAllHooks").Type == gjson.True {
			s.Off(f, "disableAllHooks", "turns off Copilot's hooks in a trusted folder, the user's own too", kit.Unmanaged)
			s.Notes[len(s.Notes)-1].Unsure = !trusted
		}
	}
	s.MCPFile(filepath.Join(h.Dir, ".github", "mcp.json"), kit.Parses)
	s.MCPFile(filepath.Join(h.Dir, ".vscode", "mcp.json"), nil)
	return s.Survey
}
