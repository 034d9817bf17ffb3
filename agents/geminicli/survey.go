package geminicli

import (
	"cmp"
	"fmt"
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
	user, project, system := s.Own(agents.User, h.Dir, rules), s.Own(agents.Project, h.Dir, rules), s.Own(agents.Managed, h.Dir, rules)
	defaults := s.Hooks(agents.Managed, cmp.Or(kit.EnvPath(h, "GEMINI_CLI_SYSTEM_DEFAULTS_PATH"), filepath.Join(filepath.Dir(system.Path), "system-defaults.json")), rules)

	// The files that are loaded, weakest first.
	files := slices.DeleteFunc([]kit.Source{defaults, user, project, system}, func(f kit.Source) bool {
		if f.Scope != agents.Managed || f.Doc == nil || h.Root != "" || onlyRootWrites(f.Path) {
			return false
		}
		s.Unread(f, "Gemini CLI skips a system file that others than root could change", "make root the only one who can write to it and to the folders above it")
		return true
	})
	if !site.RepoOnly {
		folderTrust(s, slices.DeleteFunc(slices.Clone(files), func(f kit.Source) bool { return f == project }))
	}
	s.UnreadTop(".gemini")
	switches(s, files)
	containers(s, files)
	inProject(s, project)
	s.Dotenvs(".gemini")
	return s.Survey
}

// matches knows that read_many_files is no longer offered, so that no matcher misses it.
func matches(event, matcher, tool string) bool {
	return tool == "read_many_files" || kit.Regexp(event, strings.TrimSpace(matcher), tool)
}

func switches(s *kit.Survey, files []kit.Source) {
	for _, f := range s.Deciding("hooksConfig.enabled", files...) {
		if v := f.Get("hooksConfig.enabled"); v.Type == gjson.False || v.Raw == "0" || v.Raw == `""` || v.Str == "false" {
			s.Off(f, "hooksConfig.enabled", "turns off all of Gemini CLI's hooks, the user's own too", kit.Everywhere)
		}
	}
	for i, f := range files {
		if hooks := f.Get("hooks"); hooks.Exists() && !hooks.IsObject() {
			s.Off(f, "hooks", "is no object, which wipes out the user's hooks too", func(p agents.Placed) bool {
				return !slices.ContainsFunc(files[i+1:], func(stronger kit.Source) bool { return stronger.Holds(p) })
			})
		}
		// These lists add up over all the files.
		for j, name := range f.Get("hooksConfig.disabled").Array() {
			note := f.Note(agents.SwitchedOff, settingsedit.Path{"hooksConfig", "disabled", j},
				fmt.Sprintf("`hooksConfig.disabled` turns off the hook %q in Gemini CLI", name.Str), "take it off the list")
			s.Stop(note, "switched off", func(p agents.Placed) bool {
				return name.Str == cmp.Or(gjson.GetBytes(p.Handler, "name").Str, gjson.GetBytes(p.Handler, "command").Str)
			})
		}
	}

}

// containers notes the settings that start Gemini CLI in a container.
func containers(s *kit.Survey, files []kit.Source) {
	const effect = " can start Gemini CLI in a container, which lacks the user's hooks"
	ofUser := func(p agents.Placed) bool { return p.Scope == agents.User }
	if value := s.Host.Env("GEMINI_SANDBOX"); value != "" {
		if isContainer(s.Host, value) {
			s.Stop(agents.Note{Kind: agents.SwitchedOff, Message: "GEMINI_SANDBOX" + effect, Fix: "unset GEMINI_SANDBOX"}, "sandboxed", ofUser)
		}
		return
	}
	for _, f := range s.Deciding("tools.sandbox", files...) {
		if isContainer(s.Host, sandboxOf(f.Get("tools.sandbox"))) {
			note := f.Note(agents.SwitchedOff, kit.Keys("tools.sandbox"), "`tools.sandbox`"+effect, "remove it, or connect in the project scope and put Vanzik in the image")
			note.Unsure = s.RepoOnly // It depends on each user's system.
			s.Stop(note, "sandboxed", ofUser)
		}
	}
}

// sandboxOf returns the setting as one word, also where it is written as an object.
func sandboxOf(setting gjson.Result) string {
	if !setting.IsObject() {
		return setting.String()
	}
	return kit.When(setting.Get("enabled").Bool(), cmp.Or(setting.Get("command").Str, "true"))
}

func isContainer(h agents.Host, sandbox string) bool {
	sandbox = strings.ToLower(strings.TrimSpace(sandbox))
	if sandbox == "true" || sandbox == "1" {
		return h.OS != "darwin" // There it means the system's own sandbox.
	}
	return slices.Contains([]string{"docker", "podman", "runsc", "lxc"}, sandbox)
}

// folderTrust notes that no hook at all runs in a folder that is not trusted.
func folderTrust(s *kit.Survey, files []kit.Source) {
	h := s.Host
	note := agents.Note{
		Kind:    agents.NotLoaded,
		Message: "Gemini CLI does not trust " + h.Dir + ", and runs no hooks in such a folder",
		Fix:     "start Gemini CLI there and trust the folder, or type /permissions in it",
	}
	const enabled = "security.folderTrust.enabled"
	setting := s.Deciding(enabled, files...)
	turnedOff := len(setting) > 0 && setting[0].Get(enabled).Type == gjson.False
	switch {
	case h.Env("GEMINI_RESTRICTED_MODE") == "true" || h.Env("GEMINI_CLI_TRUST_WORKSPACE") == "false":
		note.Fix = "unset GEMINI_RESTRICTED_MODE and GEMINI_CLI_TRUST_WORKSPACE"
	case h.Env("GEMINI_CLI_TRUST_WORKSPACE") == "true" || turnedOff:
		return
	default:
		list := s.Load(agents.User, cmp.Or(kit.EnvPath(h, "GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(userDir(h), "trustedFolders.json")), kit.Parses)
		if kit.IsTrusted(list.TrustLevel(h.Dir)) {
			return
		}
		note.OfFolder = true
	}
	s.Stop(note, "folder untrusted", kit.Everywhere)
}

func inProject(s *kit.Survey, f kit.Source) {
	s.MCPServers(f, settingsedit.Path{"mcpServers"})
	s.Commands(f, "mcp.serverCommand", "tools.discoveryCommand", "tools.callCommand")
	s.TrustedServers(f)
	for _, setting := range [][2]string{
		{"tools.allowed", "runs those tools without asking"},
		{"policyPaths", "loads more of Gemini CLI's own rules"},
		{"adminPolicyPaths", "loads more of Gemini CLI's own rules"},
		{"security.environmentVariableRedaction", "can withhold Vanzik's variables from its hook"},
	} {
		if len(f.Get(setting[0]).Array()) > 0 {
			s.Loosens(f, kit.Keys(setting[0]), setting[1])
		}
	}
	if f.Get("general.defaultApprovalMode").Str == "auto_edit" {
		s.Loosens(f, kit.Keys("general.defaultApprovalMode"), "lets Gemini CLI edit files without asking")
	}
	hasPowerShell7 := s.Host.OnPath != nil && s.Host.OnPath("pwsh")
	if s.Host.OS != "windows" || s.RepoOnly || hasPowerShell7 {
		return
	}
	for _, h := range f.Handlers(settingsedit.Path{"hooks"}) {
		if strings.Contains(h.Field("command").Str, "||") {
			s.Stop(h.Note(agents.NotLoaded, h.Keys, "Windows PowerShell 5 cannot parse the `||` in this command", "install PowerShell 7, or connect in the user scope"), "needs PowerShell 7", h.Is)
		}
	}
}
