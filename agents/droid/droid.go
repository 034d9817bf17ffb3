// Package droid is the plugin for Factory's Droid.
package droid

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/internal/kit"
)

const (
	hooksFile    = "hooks.json"
	settingsFile = "settings.json"
	beforeTool   = "PreToolUse"
)

type plugin struct{ kit.Decoder }

// New returns the plugin.
func New() agents.Agent { return plugin{decode} }

func (plugin) Info() agents.Info {
	return agents.Info{
		ID: "droid", Name: "Factory Droid", Transport: "factory_droid",
		NextStep: "restart Droid: a running session may not load the hook",
	}
}

// folder returns the folder of a scope's settings.
func folder(h agents.Host, scope agents.Scope) (string, bool) {
	switch scope {
	case agents.User:
		return filepath.Join(cmp.Or(kit.EnvPath(h, "FACTORY_HOME_OVERRIDE"), h.Home), ".factory"), true
	case agents.Project:
		return filepath.Join(h.Dir, ".factory"), true
	case agents.Managed:
		return kit.System(h, "/etc/factory", "/Library/Application Support/Factory", "C:/Program Files/Factory"), true
	}
	return "", false
}

func (plugin) Variables() []string { return []string{"FACTORY_HOME_OVERRIDE"} }

func (plugin) Detect(h agents.Host) bool {
	dir, _ := folder(h, agents.User)
	return kit.Installed(h, dir, "droid")
}

// File never returns a file that would hide the user's hooks. Within one folder
// Droid does not add hooks up: hooks.json hides all of hooks/hooks.json, and
// each event in either hides the same event in settings.json.
func (plugin) File(h agents.Host, scope agents.Scope) (string, bool) {
	dir, ok := folder(h, scope)
	if !ok {
		return "", false
	}
	settings, own := filepath.Join(dir, settingsFile), ownFile(dir, kit.Exists)
	if scope == agents.Managed {
		return settings, true
	}
	if !kit.ReadJSON(own).Get(beforeTool).Exists() && kit.HasHooks(settings) {
		return settings, true
	}
	return own, true
}

// ownFile returns the file of a folder that holds nothing but hooks.
func ownFile(dir string, exists func(string) bool) string {
	newer, older := filepath.Join(dir, hooksFile), filepath.Join(dir, "hooks", hooksFile)
	if !exists(newer) && exists(older) {
		return older
	}
	return newer
}

func (p plugin) OtherFiles(h agents.Host, scope agents.Scope) []string {
	dir, ok := folder(h, scope)
	if !ok || scope == agents.Managed {
		return nil
	}
	main, _ := p.File(h, scope)
	files := []string{ownFile(dir, kit.Exists), filepath.Join(dir, settingsFile)}
	return slices.DeleteFunc(files, func(file string) bool { return file == main })
}

func (plugin) Layout() agents.Layout {
	return agents.Layout{
		Unwrapped:      []string{hooksFile},
		Grouped:        true,
		Comments:       true,
		CommandKeys:    []string{"command"},
		TimeoutKey:     "timeout",
		TimeoutUnit:    time.Second,
		DefaultTimeout: time.Minute,
		Known:          events,
		Events:         kit.ClaudeEvents(),
	}
}

func (p plugin) Entries(h agents.Host, hook agents.Hook) ([]agents.Entry, error) {
	slots, err := kit.Slots(p, hook, kit.Matchers{
		agents.CheckedTools: "^(Execute|Read|Grep|Create|Edit|ApplyPatch|FetchUrl|GenerateImage|slack_post_file|.+___.+)$",
		agents.ShellTools:   "^Execute$",
		agents.ReadTools:    "^Read$",
		agents.EditTools:    "^(Create|Edit|ApplyPatch)$",
		agents.MCPTools:     "^.+___.+$",
	})
	// Droid runs hooks in sh on every system.
	return kit.Entries(slots, err, kit.Object(
		"type", "command",
		"command", kit.Line(h, hook, kit.QuotePOSIX),
		"timeout", kit.Ceil(hook.Timeout, time.Second),
	))
}

func (plugin) Canary(h agents.Host, handler []byte, command string) ([]string, []byte) {
	return kit.InShell("sh", handler, "command"), kit.ShellCall(h, beforeTool, "Execute", command)
}
