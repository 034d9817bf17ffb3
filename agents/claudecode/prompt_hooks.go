package claudecode

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
	"github.com/vanzik/vanzik/settingsedit"
)

// PromptHooks looks in the settings, in installed plugins, and at the head of skills, commands and subagents.
func (p plugin) PromptHooks(h agents.Host, top string) []agents.Placed {
	s := &kit.Survey{Site: agents.OnDisk(h, top), Agent: p}
	var hooks []agents.Placed
	for _, f := range slices.Concat(unmanagedFiles(s), managedFiles(s)) {
		if f.Doc == nil && len(f.Problems) > 0 {
			hooks = append(hooks, agents.Placed{Scope: f.Scope, File: f.Path})
		}
		for _, handler := range f.Handlers(settingsedit.Path{"hooks"}) {
			if handler.Event == promptEvent {
				hooks = append(hooks, agents.Placed{Scope: f.Scope, File: f.Path, Path: handler.Keys, Handler: []byte(handler.Value.Raw)})
			}
		}
	}

	folders := []string{userDir(h)}
	for _, dir := range s.Dirs() {
		folders = append(folders, filepath.Join(dir, ".claude"))
	}
	plugins := installedPlugins(h)
	for _, file := range filesIn(slices.Concat(folders, plugins), "skills/*/SKILL.md", "agents/*.md", "agents/*/*.md", "commands/*.md", "commands/*/*.md") {
		if data, _ := agents.ReadSettings(file); hasPromptHook(frontMatter(data)) {
			hooks = append(hooks, agents.Placed{File: file})
		}
	}
	for _, file := range filesIn(plugins, "*.json", "*/*.json") {
		if data, _ := agents.ReadSettings(file); hasPromptHook(data) {
			hooks = append(hooks, agents.Placed{File: file})
		}
	}
	return hooks
}

// hasPromptHook also suspects a text that hides a letter, since it could spell the event's name.
func hasPromptHook(text []byte) bool {
	return bytes.Contains(text, []byte(promptEvent)) || hiddenLetter().Match(text)
}

// hiddenLetter matches a letter that is written as an escape of JSON or YAML, or joined to the line before it.
var hiddenLetter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\\(?:(?:x|u00|u000000)(?:[46][1-9a-f]|[57][0-9a])|[\r\n]\s*[a-z])`)
})

func frontMatter(markdown []byte) []byte {
	rest, ok := bytes.CutPrefix(bytes.TrimSpace(settingsedit.TrimBOM(markdown)), []byte("---"))
	if !ok {
		return nil
	}
	head, _, _ := bytes.Cut(rest, []byte("\n---"))
	return head
}

// installedPlugins returns the plugins' folders, whether or not they are enabled here.
func installedPlugins(h agents.Host) []string {
	data, _ := agents.ReadSettings(filepath.Join(userDir(h), "plugins", "installed_plugins.json"))
	var dirs []string
	for _, installs := range gjson.GetBytes(data, "plugins").ForEach {
		for _, install := range installs.Array() {
			if dir := install.Get("installPath").Str; dir != "" {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

func filesIn(dirs []string, patterns ...string) []string {
	var files []string
	for _, dir := range dirs {
		for _, pattern := range patterns {
			names, _ := fs.Glob(os.DirFS(dir), pattern) // The patterns are valid.
			for _, name := range names {
				files = append(files, filepath.Join(dir, name))
			}
		}
	}
	return files
}
