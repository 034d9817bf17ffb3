package claudecode

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/settingsedit"
)

func (p plugin) Survey(site agents.Site) agents.Survey {
	s := &kit.Survey{Site: site, Agent: p}
	s.Matches = matches
	files, managed := unmanagedFiles(s), managedFiles(s)

	switches(s, files, managed)
	for _, f := range slices.Concat(files, managed) {
		for _, h := range f.Handlers(settingsedit.Path{"hooks"}) {
			s.Async(h, "async", "asyncRewake")
			for _, key := range []string{"if", "once"} {
				if v := h.Field(key); v.Str != "" || v.Type == gjson.True {
					s.Stop(h.Note(agents.Narrowed, h.Keys.Child(key), "with `"+key+"`, the hook runs for only some calls", "remove `"+key+"`"), "narrowed", h.Is)
				}
			}
			if kit.InRepo(f.Scope) && !site.RepoOnly {
				overrides(s, h)
			}
		}
		project(s, f)
	}
	for _, dir := range s.Dirs() {
		s.MCPFile(filepath.Join(dir, ".mcp.json"), kit.Parses)
	}
	return s.Survey
}

// matches knows that MultiEdit is gone, so that no matcher misses it.
func matches(event, matcher, tool string) bool {
	return tool == "MultiEdit" || kit.NamesOrRegexp(event, matcher, tool)
}

func switches(s *kit.Survey, files, managed []kit.Source) {
	for _, f := range s.Deciding("disableAllHooks", slices.Concat(files, managed)...) {
		if f.Get("disableAllHooks").Type != gjson.True {
			continue
		}
		if f.Scope == agents.Managed {
			s.Off(f, "disableAllHooks", "turns off all of Claude Code's hooks", kit.Everywhere)
			s.Notes[len(s.Notes)-1].Unsure = mayBeStale(s, f)
		} else {
			s.Off(f, "disableAllHooks", "turns off Claude Code's hooks, the user's own too", kit.Unmanaged)
		}
	}
	for _, key := range []string{"allowManagedHooksOnly", "strictPluginOnlyCustomization"} {
		for _, f := range s.Deciding(key, managed...) {
			if slices.ContainsFunc(f.Get(key).Array(), func(v gjson.Result) bool { return v.Type == gjson.True || v.Str == "hooks" }) {
				note := f.Note(agents.SwitchedOff, kit.Keys(key), "`"+key+"` leaves only managed hooks on", "have an administrator connect Vanzik in the managed scope")
				note.Unsure = mayBeStale(s, f)
				s.Stop(note, "switched off", kit.Unmanaged)
			}
		}
	}
	const prefix = "env.CLAUDE_CODE_SHELL_PREFIX"
	for _, f := range s.Deciding(prefix, files...) {
		if kit.InRepo(f.Scope) && f.Get(prefix).String() != "" {
			s.Off(f, prefix, "starts its program in place of Claude Code's hooks", func(p agents.Placed) bool {
				return !gjson.GetBytes(p.Handler, "args").Exists()
			})
		}
	}
	s.OffByEnv(kit.Unmanaged, "CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE")
}

// overrides notes a project's handler that repeats the user's command with
// weaker options. Claude Code runs the command once, with the project's.
func overrides(s *kit.Survey, h kit.Handler) {
	seconds := func(handler gjson.Result) float64 {
		if timeout := handler.Get("timeout"); timeout.Exists() {
			return timeout.Num
		}
		return defaultTimeout.Seconds()
	}
	if _, ignored := h.Ignored(); ignored {
		return
	}
	message := fmt.Sprintf("the project repeats the user's %s hook as async or with a shorter timeout, and its options win", h.Event)
	s.Stop(h.Note(agents.NotLoaded, h.Keys, message, "remove the project's copy"), "overridden", func(p agents.Placed) bool {
		users := gjson.ParseBytes(p.Handler)
		return p.Scope == agents.User && len(p.Path) > 1 && p.Path[1] == h.Event &&
			users.Get("[command,args]").Raw == h.Field("[command,args]").Raw &&
			(h.Field("async").Bool() || h.Field("asyncRewake").Bool() || seconds(h.Value) < seconds(users))
	})
}

func project(s *kit.Survey, f kit.Source) {
	s.Env(f, settingsedit.Path{"env"})
	s.Commands(f, "apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper", "proxyAuthHelper",
		"statusLine.command", "subagentStatusLine.command", "fileSuggestion.command")
	for _, key := range []string{"enabledPlugins", "extraKnownMarketplaces"} {
		for _, name := range f.Names(settingsedit.Path{key}) {
			if path := (settingsedit.Path{key, name}); f.At(path).Type != gjson.False {
				s.Runs(f, path, fmt.Sprintf("`%s` loads code from %q", key, name))
			}
		}
	}
	if f.Get("enableAllProjectMcpServers").Bool() {
		s.Loosens(f, kit.Keys("enableAllProjectMcpServers"), "starts the project's MCP servers without asking")
	}
	if f.Get("permissions.defaultMode").Str == "acceptEdits" {
		s.Loosens(f, kit.Keys("permissions.defaultMode"), "lets Claude Code edit files without asking")
	}
}
