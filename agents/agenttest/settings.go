package agenttest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/settingsedit"
)

func firewall(agent agents.Agent, scope agents.Scope, program string) agents.Hook {
	return agents.Hook{
		Scope: scope, Event: agents.BeforeTool, Tools: agents.CheckedTools, Timeout: 330 * time.Second,
		Program: program, Args: []string{"hook", agent.Info().ID},
		Name: "vanzik", Description: "Checks tool calls against your Vanzik policy", Status: "Checking with Vanzik",
	}
}

func testPlaces(t *testing.T, agent agents.Agent) {
	if info := agent.Info(); info.ID == "" || info.Name == "" || info.Transport == "" || info.NeedsTrust && info.NextStep == "" {
		t.Errorf("incomplete %+v", info)
	}
	w := newWorld(t, Machine{})
	for scope, dir := range map[agents.Scope]string{agents.User: w.Home, agents.Project: w.Dir, agents.Local: w.Dir, agents.Managed: w.Root} {
		file, ok := agent.File(w.Host, scope)
		if ok && !strings.HasPrefix(filepath.ToSlash(file), dir+"/") || !ok && (scope == agents.User || scope == agents.Project) {
			t.Errorf("the %s file is %q, want one in %s", scope, file, dir)
		}
	}
	if agent.Detect(w.Host) {
		t.Error("detected in an empty home")
	}
	onPath := w.Host
	onPath.OnPath = func(string) bool { return true }
	file, _ := agent.File(w.Host, agents.User)
	found := agent.Detect(onPath)
	write(t, file, "{}")
	if !found || !agent.Detect(w.Host) {
		t.Error("not detected by its program, or by its folder")
	}
}

func testEntries(t *testing.T, agent agents.Agent, want map[string]string) {
	closed := firewall(agent, agents.User, "/bin/vanzik")
	closed.FailClosed, closed.Args = true, append(closed.Args, "--fail-closed")
	for name, hook := range map[string]agents.Hook{
		"user":    firewall(agent, agents.User, "/bin/vanzik"),
		"closed":  closed,
		"project": firewall(agent, agents.Project, "vanzik"),
		"windows": firewall(agent, agents.User, `C:\Jo Doe\vanzik.exe`),
	} {
		host := agents.Host{OS: "linux", Version: func(string) string { return "agent 99.0.0\n" }}
		if name == "windows" {
			host.OS = name
		}
		entries, err := agent.Entries(host, hook)
		must(t, err)
		var got strings.Builder
		for _, e := range entries {
			fmt.Fprintln(&got, strings.TrimSpace(e.Event+" "+e.Matcher), string(e.Handler))
		}
		if strings.TrimSpace(got.String()) != strings.TrimSpace(want[name]) {
			t.Errorf("%s: got\n%swant\n%s", name, got.String(), want[name])
		}
	}
}

// testQuoting stores programs with awkward paths, reads them back, and runs them.
func testQuoting(t *testing.T, agent agents.Agent) {
	w := newWorld(t, Machine{Env: map[string]string{"HOME": "/home"}})
	for _, dir := range []string{"plain", "My Tools/it's here", `a"b\c`, "$HOME/${HOME}/$(x)/`y`", "a;b&c|d#e*!", "é“q”"} {
		for system, program := range map[string]string{"linux": w.Dir + "/" + dir + "/vanzik", "windows": "C:/" + strings.ReplaceAll(dir, `\`, "/") + "/vanzik.exe"} {
			host, hook := w.Host, firewall(agent, agents.User, program)
			host.OS = system
			entries, err := agent.Entries(host, hook)
			must(t, err)
			handler := entries[0].Handler
			if got, args, ok := agent.Layout().Command(handler); !ok || got != program || !slices.Equal(args, hook.Args) {
				t.Errorf("%s reads back as %q %q", handler, got, args)
			}
			if system == "windows" || runtime.GOOS == "windows" {
				continue
			}
			write(t, program, "#!/bin/sh\necho \"$@\"\n")
			argv, _ := agent.Canary(host, handler, "true")
			cmd := exec.Command(argv[0], argv[1:]...)
			cmd.Env = []string{"HOME=" + w.Home}
			if out, err := cmd.CombinedOutput(); string(out) != "hook "+agent.Info().ID+"\n" {
				t.Errorf("%s printed %q: %v", handler, out, err)
			}
		}
	}
}

// testFromHome stores a program by its path from the home folder, and runs it there.
func testFromHome(t *testing.T, agent agents.Agent) {
	const program = "~/my bin/vanzik"
	w := newWorld(t, Machine{Env: map[string]string{"HOME": "/home"}})
	for _, system := range []string{"windows", "linux"} {
		w.OS = system
		entries, err := agent.Entries(w.Host, firewall(agent, agents.User, program))
		must(t, err)
		if got, _, _ := agent.Layout().Command(entries[0].Handler); got != program {
			t.Errorf("%s reads back as %q", entries[0].Handler, got)
		}
		if system == "windows" || runtime.GOOS == "windows" {
			continue
		}
		write(t, w.Home+program[1:], "#!/bin/sh\necho found\n")
		argv, _ := agent.Canary(w.Host, entries[0].Handler, "true")
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Env = []string{"HOME=" + w.Home}
		if out, err := cmd.CombinedOutput(); string(out) != "found\n" {
			t.Errorf("%s printed %q: %v", entries[0].Handler, out, err)
		}
	}
}

// add puts entries into a settings file.
func add(t *testing.T, layout agents.Layout, file string, data []byte, entries []agents.Entry) ([]byte, []settingsedit.Path) {
	t.Helper()
	doc, err := settingsedit.ParseJSON("settings", data)
	must(t, err)
	if layout.Versioned {
		must(t, doc.Set(settingsedit.Path{"version"}, []byte("1")))
	}
	var paths []settingsedit.Path
	for _, e := range entries {
		list, item := layout.EventsIn(file).Child(e.Event), e.Handler
		before, _ := doc.Get(list)
		path := list.Child(len(before.Elements()))
		if layout.Grouped {
			item, err = json.Marshal(map[string]any{"matcher": e.Matcher, "hooks": []json.RawMessage{item}})
			must(t, err)
			path = path.Child("hooks", 0)
		}
		must(t, doc.Append(list, item))
		paths = append(paths, path)
	}
	return doc.Bytes(), paths
}

// testAnyHook renders someone's command for every event and selection of tools.
func testAnyHook(t *testing.T, agent agents.Agent) {
	const command = `jq -r ".a" <x >>"$LOG" && echo '\n'`
	layout, host := agent.Layout(), agents.Host{OS: "linux"}
	file, _ := agent.File(host, agents.Project)
	for _, event := range []agents.Event{agents.BeforeTool, agents.AfterTool, agents.PromptSubmit, agents.SessionStart, agents.SessionEnd, agents.Stop, "other"} {
		for _, tools := range []agents.Tools{agents.AllTools, agents.ShellTools, agents.ReadTools, agents.EditTools, agents.MCPTools, "other"} {
			entries, err := agent.Entries(host, agents.Hook{Scope: agents.Project, Event: event, Tools: tools, Command: command, Timeout: 1500 * time.Millisecond})
			aboutTools := event == agents.BeforeTool || event == agents.AfterTool
			if possible := len(layout.Events[event]) > 0 && tools != "other" && (aboutTools || tools == agents.AllTools); possible != (err == nil) {
				t.Errorf("%s for %q tools: got error %v", event, tools, err)
			}
			if err != nil {
				continue
			}
			for _, e := range entries {
				timeout := layout.Timeout(gjson.GetBytes(e.Handler, layout.TimeoutKey).Float()).Seconds()
				if gjson.GetBytes(e.Handler, layout.CommandKeys[0]).Str != command || !slices.Contains(layout.Events[event], e.Event) ||
					layout.TimeoutKey != "" && (timeout < 1.5 || timeout > 2) {
					t.Errorf("%s for %q tools: got %s %s", event, tools, e.Event, e.Handler)
				}
			}
			data, _ := add(t, layout, file, nil, entries)
			if problems := agent.Inspect(agents.Project, file, data); len(entries) == 0 || len(problems) > 0 {
				t.Errorf("%s for %q tools: %s has %+v", event, tools, data, problems)
			}
		}
	}
	if _, err := agent.Entries(host, agents.Hook{Event: agents.BeforeTool, Tools: agents.ShellTools}); err == nil {
		t.Error("a hook without a command was rendered")
	}
}

func testSettings(t *testing.T, agent agents.Agent, own map[string]string) {
	common := map[string]string{"": "", "{}\r\n": "", "[]": "fatal 1", "{\n\"a\": 1,": "fatal 2"}
	file, _ := agent.File(agents.Host{OS: "linux"}, agents.User)
	if agent.Layout().EventsIn(file) != nil {
		common["{\n\"hooks\": []}"] = "fatal 2"
	}
	for _, cases := range []map[string]string{common, own} {
		for text, want := range cases {
			got, problems := "", agent.Inspect(agents.User, file, []byte(text))
			if len(problems) > 0 {
				p := problems[0]
				got = fmt.Sprint(map[bool]string{true: "fatal ", false: "warning "}[p.Fatal], p.Line)
				if p.File == "" || p.Message == "" || p.Fix == "" {
					t.Errorf("incomplete %+v", p)
				}
			}
			if got != want {
				t.Errorf("%q: got %+v, want %q", text, problems, want)
			}
		}
	}
}

func testSurvey(t *testing.T, agent agents.Agent, want Survey) {
	surveyor, ok := agent.(agents.Surveyor)
	if !ok {
		t.Fatal("the plugin is no Surveyor")
	}
	w, scope := newWorld(t, want.Machine), cmp.Or(want.Scope, agents.User)
	file, _ := agent.File(w.Host, scope)
	entries, err := agent.Entries(w.Host, firewall(agent, scope, "vanzik"))
	must(t, err)
	data, _ := os.ReadFile(file)
	data, paths := add(t, agent.Layout(), file, data, entries)
	write(t, file, string(data))
	if bridged, ok := agent.(agents.Bridged); ok {
		bridge := bridged.Bridge(file)
		if _, replaced := want.Files[w.short(bridge.Path)]; !replaced {
			write(t, bridge.Path, bridge.Content)
		}
	}

	site := agents.Site{Host: w.Host, Top: w.Dir, Read: os.ReadFile, List: func(dir string) (names []string) {
		list, _ := os.ReadDir(dir)
		for _, entry := range list {
			names = append(names, entry.Name())
		}
		return names
	}}
	site.Host.Dir = w.real(cmp.Or(want.Dir, "/project"))
	survey := surveyor.Survey(site)
	if !slices.ContainsFunc(survey.Files, func(f *agents.Settings) bool { return f.Path == file && f.Hooks && len(f.Problems) == 0 }) {
		t.Errorf("%s is not among the sound files", file)
	}
	var stopped, notes []string
	for _, n := range survey.Notes {
		if n.Message == "" || n.Fix == "" {
			t.Errorf("incomplete %+v", n)
		}
		if n.Stops == nil && !strings.Contains(n.Message, "vanzik hook") {
			notes = append(notes, n.Message)
		} else if n.Stops != nil && n.Stops(agents.Placed{Scope: scope, File: file, Path: paths[0], Handler: entries[0].Handler}) {
			stopped = append(stopped, n.State)
		}
	}
	if !slices.Equal(stopped, want.Stopped) || !slices.EqualFunc(notes, want.Notes, strings.Contains) {
		t.Errorf("stopped by %q with notes %q; want %q with %q", stopped, notes, want.Stopped, want.Notes)
	}
}
