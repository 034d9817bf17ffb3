package kit

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/settingsedit"
)

// This file has what Gemini CLI shares with the agents that were forked from it.

// QuoteUnexpanded returns a quoting that keeps each "$" apart from the name
// after it, because the agent expands $NAME in its settings before any shell sees the quotes.
func QuoteUnexpanded(h agents.Host) func(string) string {
	return func(program string) string {
		if h.OS == "windows" {
			return strings.ReplaceAll(QuotePowerShell(program), "`$", "$('$')")
		}
		return strings.ReplaceAll(QuotePOSIX(program), `\$`, `\$""`)
	}
}

// Expand fills in the variables that the agent expands in its settings.
func Expand(h agents.Host, line string) string {
	return variable().ReplaceAllStringFunc(line, func(text string) string {
		name, fallback, _ := strings.Cut(strings.Trim(text, "${}"), ":-")
		return cmp.Or(h.Env(name), fallback, text)
	})
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(\w+|\{[^}]+\})`) })

// TrustLevel returns what the longest fitting rule of a trustedFolders.json says of a folder, or "".
func (f Source) TrustLevel(dir string) string {
	var longest, level string
	for _, rule := range f.Names(nil) {
		covered, value := rule, f.At(settingsedit.Path{rule}).Str
		if value == "TRUST_PARENT" {
			covered = filepath.Dir(rule)
		}
		if Within(dir, covered) && len(rule) > len(longest) {
			longest, level = rule, value
		}
	}
	return level
}

// IsTrusted reports whether a [Source.TrustLevel] is one of trust.
func IsTrusted(level string) bool { return level == "TRUST_FOLDER" || level == "TRUST_PARENT" }

// Dotenvs notes the variables in the nearest .env file, which may lie in the agent's own folder.
// For a repository alone it takes them all, since the nearest depends on where the agent starts.
func (s *Survey) Dotenvs(folder string) {
	for _, dir := range slices.Backward(s.Dirs()) {
		for _, path := range []string{filepath.Join(dir, folder, ".env"), filepath.Join(dir, ".env")} {
			if found := s.dotenv(path); found && !s.RepoOnly {
				return
			}
		}
	}
}

// TrustedServers notes the MCP servers whose tools run unasked.
func (s *Survey) TrustedServers(f Source) {
	servers := settingsedit.Path{"mcpServers"}
	for _, name := range f.Names(servers) {
		if trust := servers.Child(name, "trust"); f.At(trust).Bool() {
			s.Loosens(f, trust, "runs that server's tools without asking")
		}
	}
}

// UnreadTop notes the settings at the top of the repository, if the agent starts below it.
func (s *Survey) UnreadTop(folder string) {
	if s.RepoOnly || s.Host.Dir == s.Top {
		return
	}
	top := s.Load(agents.Project, filepath.Join(s.Top, folder, "settings.json"), nil)
	top.Hooks = true
	s.Unread(top, s.Agent.Info().Name+" reads project settings only in the folder where it starts", "start it in "+s.Top+", or connect in the user scope")
}
