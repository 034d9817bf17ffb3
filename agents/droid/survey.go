package droid

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/settingsedit"
)

const events = "PreToolUse PostToolUse Notification UserPromptSubmit Stop SubagentStop PreCompact SessionStart SessionEnd"

func (p plugin) Inspect(_ agents.Scope, file string, data []byte) []agents.Problem {
	return kit.Inspect(p, file, data, rules)
}

// rules knows that Droid drops all of a file's hooks over one that is malformed.
func rules(in *kit.Inspection) {
	const r = kit.IgnoresFile
	switches := []string{"hooksDisabled", "showHookOutput"}
	in.Syntax(kit.Syntax{TrailingComma: r, BOM: r})
	for _, key := range switches {
		in.Kind(r, in.HooksAt.Child(key), settingsedit.Bool)
	}
	if wrapper := (settingsedit.Path{"hooks"}); in.HooksAt == nil && in.Value(wrapper).Kind() == settingsedit.Object {
		in.Report(kit.SkipsEntry, in.Position(wrapper), "in this file the events stand at the top level, and not under `hooks`", "move them up")
	}
	known := strings.Fields(events)
	found := in.Events(kit.SkipsEntry, slices.Concat(known, switches, []string{"hooks", "$schema"})...)
	for _, handler := range in.Commands(r, slices.DeleteFunc(found, func(key string) bool { return !slices.Contains(known, key) })) {
		in.OneOf(r, handler.Child("type"), "command")
		in.Kind(r, handler.Child("timeout"), settingsedit.Number)
	}
}

func (p plugin) Survey(site agents.Site) agents.Survey {
	s := &kit.Survey{Site: site, Agent: p}
	s.Matches = kit.Regexp
	userDir, _ := folder(site.Host, agents.User)

	// The files, weakest first.
	files := surveyFolder(s, agents.User, userDir)
	for _, dir := range s.Dirs() {
		files = append(files, surveyFolder(s, agents.Project, filepath.Join(dir, ".factory"))...)
		s.MCPFile(filepath.Join(dir, ".factory", "mcp.json"), kit.Parses)
	}
	managed := s.Own(agents.Managed, site.Top, rules)
	files = append(files, managed)

	hooksDisabled(s, files)
	if managed.Get("allowManagedHooksOnly").Type == gjson.True {
		note := managed.Note(agents.SwitchedOff, kit.Keys("allowManagedHooksOnly"), "`allowManagedHooksOnly` leaves only managed hooks on",
			"have an administrator connect Vanzik in the managed scope")
		s.Stop(note, "switched off", kit.Unmanaged)
	}
	for _, f := range files {
		for _, h := range f.Handlers(p.Layout().EventsIn(f.Path)) {
			// A handler's path ends in its group's "hooks" and its index.
			filter := h.Keys[:max(len(h.Keys)-2, 0)].Child("commandRegex")
			if f.At(filter).Str != "" {
				s.Stop(f.Note(agents.NotLoaded, filter, "with `commandRegex`, the hook runs for only some commands", "remove `commandRegex`"), "narrowed", h.Is)
			}
		}
		s.Commands(f, "statusLine.command")
	}
	return s.Survey
}

// surveyFolder loads the hooks of one folder, and notes those that another of its files hides.
func surveyFolder(s *kit.Survey, scope agents.Scope, dir string) []kit.Source {
	settings := s.Hooks(scope, filepath.Join(dir, settingsFile), rules)
	own := s.Hooks(scope, ownFile(dir, func(file string) bool {
		_, err := s.Read(file)
		return err == nil
	}), rules)
	older := s.Hooks(scope, filepath.Join(dir, "hooks", hooksFile), nil)
	if older.Doc != nil {
		s.Stop(own.Note(agents.SwitchedOff, nil, "while this file exists, Droid ignores hooks/hooks.json", "keep all hooks in one of the two"), "file ignored", older.Holds)
	}
	if _, ignored := own.Ignored(); ignored {
		return []kit.Source{settings, own}
	}
	for _, event := range own.Names(nil) {
		if !settings.At(settingsedit.Path{"hooks", event}).IsArray() {
			continue
		}
		note := own.Note(agents.SwitchedOff, settingsedit.Path{event}, "`"+event+"` here hides that event's hooks in settings.json", "keep them in one of the two files")
		s.Stop(note, "overridden", func(p agents.Placed) bool { return settings.Holds(p) && len(p.Path) > 1 && p.Path[1] == event })
	}
	return []kit.Source{settings, own}
}

// hooksDisabled notes the switch in the strongest file that has it. It stands beside the events.
func hooksDisabled(s *kit.Survey, files []kit.Source) {
	for _, f := range slices.Backward(files) {
		key := s.Agent.Layout().EventsIn(f.Path).Child("hooksDisabled")
		if _, ignored := f.Ignored(); ignored && !s.RepoOnly {
			continue
		}
		if f.At(key).Type == gjson.True {
			s.Off(f, key.String(), "turns off all of Droid's hooks, the user's own too", kit.Everywhere)
		}
		if f.At(key).Exists() && !s.RepoOnly {
			return
		}
	}
}
