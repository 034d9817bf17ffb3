package claudecode

import (
	"path/filepath"
	"slices"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

const (
	// remoteFile is Claude Code's copy of the settings that an organisation keeps on Anthropic's server.
	remoteFile = "remote-settings.json"
	// deviceProfile holds the settings from device management on macOS.
	deviceProfile = "/Library/Managed Preferences/com.anthropic.claudecode.plist"
	// behaviorKey says whether managed sources are merged. By default only the highest applies.
	behaviorKey = "managedSourcesBehavior"
)

// Caveat implements [agents.Cautioner].
func (plugin) Caveat(scope agents.Scope) string {
	return kit.When(scope == agents.Managed, "Claude Code applies only its highest managed source: the organisation's server, then device management, then this file. "+
		"If you use one of the others, put the entry there, or set `"+behaviorKey+"` to \"merge\" there")
}

// unmanagedFiles loads the user's and the project's settings, weakest first.
func unmanagedFiles(s *kit.Survey) []kit.Source {
	own := func(scope agents.Scope, dir string) kit.Source { return s.Own(scope, dir, rules(scope)) }
	dir := s.Host.Dir
	main, isCheckout := s.MainCheckout()
	if !isCheckout {
		main = dir
	}
	// The main checkout's local file applies in every folder of every worktree, and beats the folder's own.
	files := []kit.Source{own(agents.User, dir), own(agents.Project, dir), own(agents.Local, dir), own(agents.Local, main)}
	if dir == s.Top || s.RepoOnly {
		return files
	}
	unread := []kit.Source{own(agents.Project, s.Top)}
	if main != s.Top {
		unread = append(unread, own(agents.Local, s.Top))
	}
	for _, f := range unread {
		s.Notes = slices.DeleteFunc(s.Notes, func(n agents.Note) bool { return n.File == f.Path })
		s.Unread(f, "Claude Code reads project settings only in the folder where it starts", "start it in "+s.Top+", or connect in the user scope")
	}
	return files
}

// managedFiles loads the managed settings, and returns those that apply, weakest first.
func managedFiles(s *kit.Survey) []kit.Source {
	files := []kit.Source{s.Own(agents.Managed, s.Host.Dir, rules(agents.Managed))}
	for _, file := range s.In(filepath.Join(filepath.Dir(files[0].Path), "managed-settings.d"), ".json") {
		files = append(files, s.Hooks(agents.Managed, file, rules(agents.Managed)))
	}
	outranked := func(note agents.Note, source string) {
		note.Kind, note.Message = agents.SwitchedOff, "Claude Code takes its managed settings from "+source+", and not from the machine's files"
		note.Fix = "put Vanzik's entry there, or set `" + behaviorKey + "` to \"merge\" there"
		s.Stop(note, "overridden", func(p agents.Placed) bool {
			return slices.ContainsFunc(files, func(f kit.Source) bool { return f.Holds(p) })
		})
	}

	remote := s.Hooks(agents.Managed, filepath.Join(userDir(s.Host), remoteFile), nil)
	hasPolicy := slices.ContainsFunc(remote.Names(nil), func(key string) bool { return key != behaviorKey && key != "$schema" })
	switch {
	case !hasPolicy:
		profile := filepath.Join(s.Host.Root, deviceProfile)
		if _, err := s.Read(profile); err == nil && s.Host.OS == "darwin" {
			// The profile is a binary list, and may well ask for a merge.
			outranked(agents.Note{File: profile, Unsure: true}, "device management")
		}
		return files
	case remote.Get(behaviorKey).Str == "merge":
		return append(files, remote)
	}
	outranked(agents.Note{File: remote.Path, Unsure: mayBeStale(s, remote)}, "the organisation's server")
	if mayBeStale(s, remote) {
		return append([]kit.Source{remote}, files...)
	}
	return []kit.Source{remote}
}

// mayBeStale reports whether f is the copy of the server's settings, while the
// environment names another provider. Claude Code then leaves the copy unread.
func mayBeStale(s *kit.Survey, f kit.Source) bool {
	providers := []string{"ANTHROPIC_BASE_URL", "CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"}
	return filepath.Base(f.Path) == remoteFile && slices.ContainsFunc(providers, func(name string) bool { return s.Host.Env(name) != "" })
}
