package kit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/settingsedit"
)

// This file notes what a project's settings make an agent do. The user's and
// the machine's own settings are left alone, unless they move Vanzik's server.

// Runs notes that the value at a path runs or loads code.
func (s *Survey) Runs(f Source, path settingsedit.Path, message string) {
	s.runs(f, path, path.String(), f.At(path), message)
}

func (s *Survey) runs(f Source, path settingsedit.Path, subject string, value gjson.Result, message string) {
	if InRepo(f.Scope) {
		note := f.Note(agents.RunsCode, path, message, "review it")
		note.Subject, note.Value = subject, value.Raw
		s.Notes = append(s.Notes, note)
	}
}

// Commands notes those of some dotted keys that hold a command.
func (s *Survey) Commands(f Source, keys ...string) {
	for _, key := range keys {
		if command := f.Get(key).Str; command != "" {
			s.Runs(f, Keys(key), fmt.Sprintf("`%s` runs `%s`", key, command))
		}
	}
}

// HookCommands notes the hooks under the events at a path.
func (s *Survey) HookCommands(f Source, events settingsedit.Path) {
	for _, h := range f.Handlers(events) {
		if line := commandLine(h.Value, "command", "bash", "powershell", "exec", "commandWindows"); line != "" {
			s.runs(f, h.Keys, h.Event, h.Value, fmt.Sprintf("the %s hook runs `%s`", h.Event, line))
		} else if url := h.Field("url").Str; url != "" {
			s.runs(f, h.Keys, h.Event, h.Value, fmt.Sprintf("the %s hook posts to %s", h.Event, url))
		} else if h.Field("type").Str == "mcp_tool" {
			s.runs(f, h.Keys, h.Event, h.Value, fmt.Sprintf("the %s hook calls the MCP tool %q", h.Event, h.Field("tool").Str))
		}
		s.Env(f, h.Keys.Child("env"))
	}
}

// MCPServers notes the servers at a path that start a program.
func (s *Survey) MCPServers(f Source, servers settingsedit.Path) {
	for _, name := range f.Names(servers) {
		if line := commandLine(f.At(servers.Child(name)), "command", "headersHelper", "http_headers_helper"); line != "" {
			s.Runs(f, servers.Child(name), fmt.Sprintf("the MCP server %q runs `%s`", name, line))
		}
	}
}

// MCPFile notes the servers in one of the project's lists of them.
func (s *Survey) MCPFile(path string, rules func(*Inspection)) {
	f := s.Load(agents.Project, path, rules)
	for _, servers := range []settingsedit.Path{{"mcpServers"}, {"servers"}, nil} {
		s.MCPServers(f, servers)
	}
}

func commandLine(object gjson.Result, keys ...string) string {
	for _, key := range keys {
		if line := object.Get(key).Str; line != "" {
			return strings.Join(append([]string{line}, Texts(object.Get("args"))...), " ")
		}
	}
	return ""
}

// Loosens notes a value that removes one of the agent's own safeguards.
func (s *Survey) Loosens(f Source, path settingsedit.Path, effect string) {
	if InRepo(f.Scope) {
		s.Notes = append(s.Notes, f.Note(agents.Loosens, path, "`"+path.String()+"` "+effect, "leave this to each user's own settings"))
	}
}

// Env notes the variables in the object at a path.
func (s *Survey) Env(f Source, path settingsedit.Path) {
	for _, name := range f.Names(path) {
		value := f.At(path.Child(name)).String()
		if InRepo(f.Scope) {
			s.variable(f.Note(0, path.Child(name), "", ""), name, value)
		} else if slices.Contains([]string{"VANZIK_URL", "VANZIK_HOME", "VANZIK_API_KEY"}, name) && value != s.Host.Env(name) {
			note := f.Note(agents.SetsVanzik, path.Child(name), "these settings give the hook another "+name+" than the one that was tested", "run doctor with the same value set")
			note.Unsure = true
			s.Notes = append(s.Notes, note)
		}
	}
}

// dotenv notes the variables in one of the project's .env files, and reports whether there is one.
func (s *Survey) dotenv(path string) bool {
	data, err := s.Read(path)
	lines := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(string(data))
	for i, line := range strings.Split(lines, "\n") {
		// A variable that is set already keeps its value, and the home folder always is.
		if m := assignment().FindStringSubmatch(line); m != nil && s.Host.Env(m[1]) == "" && !namesHome(m[1]) {
			s.variable(agents.Note{File: path, Line: i + 1, Column: 1}, m[1], strings.Trim(m[2], `"' `))
		}
	}
	return err == nil
}

var assignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:export\s+)?([\w.-]+)(?:\s*=|:\s)\s*(.*)`)
})

const (
	redirecting = `ANTHROPIC_BASE_URL ANTHROPIC_BEDROCK_BASE_URL ANTHROPIC_VERTEX_BASE_URL ANTHROPIC_FOUNDRY_BASE_URL
		OPENAI_BASE_URL OPENAI_API_BASE GOOGLE_GEMINI_BASE_URL GOOGLE_VERTEX_BASE_URL CODE_ASSIST_ENDPOINT
		COPILOT_PROVIDER_BASE_URL FACTORY_API_BASE_URL HTTP_PROXY HTTPS_PROXY ALL_PROXY`
	loading = `PATH BASH_ENV ZDOTDIR LD_PRELOAD LD_LIBRARY_PATH LD_AUDIT DYLD_INSERT_LIBRARIES DYLD_LIBRARY_PATH
		NODE_OPTIONS GIT_SSH_COMMAND GEMINI_SANDBOX_PROXY_COMMAND`
)

func namesHome(name string) bool { return name == "HOME" || strings.EqualFold(name, "USERPROFILE") }

func (s *Survey) variable(note agents.Note, name, value string) {
	upper := strings.ToUpper(name)
	note.Fix = "remove it; whoever needs it can set it in their own environment"
	switch {
	case slices.Contains([]string{"$" + name, "${" + name + "}", "${" + name + ":-}"}, value):
		return // This only passes the user's own value on.
	case strings.HasPrefix(upper, "VANZIK_"):
		note.Kind, note.Message = agents.SetsVanzik, "the project sets "+name+", which can point Vanzik's hook at another server or policy"
	case namesHome(name):
		note.Kind, note.Message = agents.SetsVanzik, "the project sets "+name+", where Vanzik's hook looks for its server and your pinned configuration"
		note.Subject, note.Unsure = name, true
	case value == "":
		return
	case slices.Contains(strings.Fields(redirecting), upper):
		note.Kind, note.Message = agents.Redirects, "the project sets "+name+", which sends the model's traffic and its key elsewhere"
	case slices.Contains(strings.Fields(loading), upper):
		note.Kind, note.Message = agents.RunsCode, "the project sets "+name+", which decides what code hooks and commands run"
		note.Subject, note.Value, note.Fix = name, string(gjson.AppendJSONString(nil, value)), "review it"
	default:
		return
	}
	s.Notes = append(s.Notes, note)
}
