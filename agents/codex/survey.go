package codex

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/settingsedit"
)

func (p plugin) Survey(site agents.Site) agents.Survey {
	s := &kit.Survey{Site: site, Agent: p}
	s.Matches = matches
	h := site.Host
	config := func(scope agents.Scope, dir, name string) kit.Source {
		return s.Hooks(scope, filepath.Join(dir, name), configRules)
	}
	requirements := config(agents.Managed, systemDir(h), "requirements.toml")
	s.Own(agents.Managed, h.Dir, rules)
	s.Own(agents.User, h.Dir, rules)
	user := config(agents.User, userDir(h), "config.toml")

	// The files of plain settings that are loaded, weakest first.
	layers := []kit.Source{config(agents.Managed, systemDir(h), "config.toml"), user}
	main, _ := s.MainCheckout()
	for _, dir := range s.Dirs() {
		own, settings := s.Own(agents.Project, dir, rules), config(agents.Project, filepath.Join(dir, ".codex"), "config.toml")
		inProject(s, settings)
		read := own
		if main != site.Top {
			read = s.Own(agents.Project, main+strings.TrimPrefix(dir, site.Top), rules)
			s.Unread(own, "in a linked worktree, Codex takes hooks from the main checkout", "put the entry in "+read.Path)
		}
		if site.RepoOnly || trustsProject(user, dir, site.Top, main) {
			layers = append(layers, settings)
			continue
		}
		s.Stop(agents.Note{Kind: agents.NotLoaded, Message: "Codex does not trust " + site.Top + ", so it skips the project's hooks", Fix: "start Codex there and trust the folder"},
			"folder untrusted", func(p agents.Placed) bool { return read.Holds(p) || settings.Holds(p) })
	}
	layers = append(layers, config(agents.Managed, systemDir(h), "managed_config.toml"), requirements)

	switches(s, layers, requirements)
	for _, f := range s.Files {
		for _, handler := range (kit.Source{Settings: f}).Handlers(settingsedit.Path{"hooks"}) {
			s.Async(handler, "async")
			if f.Scope != agents.Managed && !site.RepoOnly {
				hookTrust(s, user, handler)
			}
		}
	}
	return s.Survey
}

func matches(event, matcher, tool string) bool {
	names := []string{tool}
	if tool == "apply_patch" {
		names = append(names, "Edit", "Write")
	}
	match := kit.NamesOrRegexp
	if strings.ContainsAny(matcher, ", ") {
		match = kit.Regexp // Only "|" joins names.
	}
	return slices.ContainsFunc(names, func(name string) bool { return match(event, matcher, name) })
}

func switches(s *kit.Survey, layers []kit.Source, requirements kit.Source) {
	const effect = "turns off all of Codex's hooks, the user's own too"
	for _, key := range []string{"features.hooks", "features.codex_hooks"} {
		deciding := s.Deciding(key, layers...)
		for _, f := range deciding {
			if f.Get(key).Type == gjson.False {
				s.Off(f, key, effect, kit.Everywhere)
			}
		}
		if len(deciding) > 0 {
			break // The new name wins over the old.
		}
	}
	if requirements.Get("allow_managed_hooks_only").Bool() {
		s.Stop(requirements.Note(agents.SwitchedOff, kit.Keys("allow_managed_hooks_only"), "`allow_managed_hooks_only` leaves only managed hooks on",
			"have an administrator connect Vanzik in the managed scope"), "switched off", kit.Unmanaged)
	}
	for _, f := range layers {
		if p, ok := f.Ignored(); ok && !s.RepoOnly {
			s.Stop(agents.Note{Kind: agents.NotLoaded, File: p.File, Line: p.Line, Column: p.Column, Message: p.Message, Fix: p.Fix}, "settings broken", kit.Everywhere)
		}
	}
	for _, file := range s.In(userDir(s.Host), ".config.toml") {
		profile := s.Load(agents.User, file, nil)
		for _, key := range []string{"features.hooks", "features.codex_hooks"} {
			if profile.Get(key).Type == gjson.False && !requirements.Get("features.hooks").Bool() {
				s.Off(profile, key, "turns off all hooks in `codex -p "+strings.TrimSuffix(filepath.Base(file), ".config.toml")+"`", kit.Everywhere)
				s.Notes[len(s.Notes)-1].Unsure = true
			}
		}
	}
}

func inProject(s *kit.Survey, f kit.Source) {
	s.MCPServers(f, settingsedit.Path{"mcp_servers"})
	s.Env(f, kit.Keys("shell_environment_policy.set"))
	if f.Get("sandbox_mode").Str == "danger-full-access" {
		s.Loosens(f, kit.Keys("sandbox_mode"), "turns off Codex's sandbox")
	}
	if f.Get("approval_policy").Str == "never" {
		s.Loosens(f, kit.Keys("approval_policy"), "keeps Codex from asking")
	}
	for _, key := range []string{"openai_base_url", "chatgpt_base_url", "model_providers"} {
		if f.Get(key).Exists() {
			note := f.Note(agents.Redirects, kit.Keys(key), "`"+key+"` would send the model's traffic elsewhere, in a Codex that takes it from a project", "remove it")
			note.Unsure = true
			s.Notes = append(s.Notes, note)
		}
	}
	for _, file := range s.In(filepath.Join(filepath.Dir(f.Path), "rules"), ".rules") {
		data, _ := s.Read(file)
		for _, rule := range ruleCalls(string(data)) {
			if rule.decision == agents.Allow {
				s.Notes = append(s.Notes, agents.Note{
					Kind: agents.Loosens, File: file, Line: rule.line,
					Message: "a rule allows a command, which Codex then runs outside its sandbox", Fix: "leave this to each user's own rules",
				})
			}
		}
	}
}
