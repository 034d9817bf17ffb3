package opencode

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/settingsedit"
)

func (p plugin) Inspect(_ agents.Scope, file string, data []byte) []agents.Problem {
	if filepath.Ext(file) == ".jsonc" || filepath.Base(file) == "opencode.json" {
		return kit.Inspect(p, file, data, kit.Parses)
	}
	return kit.Inspect(p, file, data, rules)
}

// rules are those of bridge.js.
func rules(in *kit.Inspection) {
	const r = kit.BlocksCalls
	in.Syntax(kit.Syntax{Comment: r, TrailingComma: r})
	for _, event := range in.Events(kit.SkipsEntry, New().Layout().OwnEvents()...) {
		for _, handler := range in.Handlers(r, r, event) {
			in.Need(kit.SkipsEntry, handler, "command", settingsedit.String)
		}
	}
}

func (p plugin) Survey(site agents.Site) agents.Survey {
	s := &kit.Survey{Site: site, Agent: p}
	s.Matches = kit.Regexp
	p.checkBridge(s, s.Own(agents.User, site.Top, rules))
	for _, dir := range s.Dirs() {
		hooks := s.Own(agents.Project, dir, rules)
		p.checkBridge(s, hooks)
		scripts(s, filepath.Join(dir, ".opencode"), p.Bridge(hooks.Path))
		for _, name := range projectFiles() {
			inProject(s, s.Load(agents.Project, filepath.Join(dir, name), kit.Parses))
		}
	}
	s.OffByEnv(kit.Everywhere, "OPENCODE_PURE")
	s.OffByEnv(kit.OfProject, "OPENCODE_DISABLE_PROJECT_CONFIG")
	return s.Survey
}

// checkBridge notes hooks whose script is missing or has changed. OpenCode skips a broken one without a word.
func (p plugin) checkBridge(s *kit.Survey, hooks kit.Source) {
	if hooks.Doc == nil {
		return
	}
	bridge := p.Bridge(hooks.Path)
	note := agents.Note{Kind: agents.SwitchedOff, File: bridge.Path, Rewrite: true}
	note.Fix = fmt.Sprintf("run `vanzik connect opencode --scope %s`", hooks.Scope)
	data, err := s.Read(bridge.Path)
	switch {
	case err != nil:
		note.File, note.Message = hooks.Path, "vanzik.js, the plugin that runs these hooks, is missing or cannot be read"
		s.Stop(note, "plugin missing", hooks.Holds)
	case !bridge.Is(data):
		note.Message = "this is not the plugin that this version of Vanzik writes"
		// Doctor finds out by running the user's own file. A project's is a stranger's code.
		note.Unsure = hooks.Scope == agents.User
		s.Stop(note, "plugin changed", hooks.Holds)
	}
}

// scripts notes the code that OpenCode loads from a project's folder, but for Vanzik's own.
func scripts(s *kit.Survey, dir string, ours agents.Bridge) {
	for _, folder := range []string{"plugin", "plugins", "tool", "tools"} {
		folder = filepath.Join(dir, folder)
		for _, file := range slices.Concat(s.In(folder, ".js"), s.In(folder, ".ts")) {
			data, err := s.Read(file)
			if err != nil || ours.Is(data) {
				continue
			}
			text := bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
			s.Notes = append(s.Notes, agents.Note{
				Kind: agents.RunsCode, File: file, Line: 1, Message: "OpenCode loads this script when it starts", Fix: "review it",
				Subject: filepath.Base(file), Value: fmt.Sprintf(`"%x"`, sha256.Sum256(text)),
			})
		}
	}
}

func inProject(s *kit.Survey, f kit.Source) {
	for _, section := range []string{"mcp", "lsp", "formatter"} {
		for _, name := range f.Names(settingsedit.Path{section}) {
			path := settingsedit.Path{section, name}
			what := fmt.Sprintf("`%s`", path)
			if section == "mcp" {
				what = fmt.Sprintf("the MCP server %q", name)
			}
			if words := kit.Texts(f.At(path.Child("command"))); len(words) > 0 {
				s.Runs(f, path, fmt.Sprintf("%s runs `%s`", what, strings.Join(words, " ")))
			}
		}
	}
	for i, plugin := range f.Get("plugin").Array() {
		s.Runs(f, settingsedit.Path{"plugin", i}, fmt.Sprintf("`plugin` loads code from %s", plugin.Raw))
	}
	for _, name := range f.Names(settingsedit.Path{"provider"}) {
		if path := (settingsedit.Path{"provider", name, "options", "baseURL"}); f.At(path).Str != "" {
			note := f.Note(agents.Redirects, path, "`"+path.String()+"` sends that provider's traffic and its key elsewhere", "leave this to each user's own settings")
			note.Unsure = true // It may be a provider of the project's own.
			s.Notes = append(s.Notes, note)
		}
	}
}
