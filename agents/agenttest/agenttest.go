// Package agenttest is the conformance suite that every plugin passes.
//
// A plugin's test calls [Run]. The suite checks what holds for all agents, and
// compares the rest with testdata/conformance.yaml, which has the shape of [Fixtures].
package agenttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/agents"
)

// Fixtures are what is expected of one plugin. In all of them, /project, /home
// and /root stand for temporary folders.
type Fixtures struct {
	// Entries has the firewall's entries, one a line as "event matcher handler",
	// for each of "user", "closed", "project" and "windows".
	Entries map[string]string
	// Replies has stdout, or else the exit status and stderr, for each of
	// "allow", "warn" and "block".
	Replies map[string]string
	Calls   []Call
	// Settings maps a user's file to its first problem, as "fatal LINE" or
	// "warning LINE", or to "" when it has none.
	Settings map[string]string
	Surveys  []Survey
}

// Machine is what a case finds around it.
type Machine struct {
	Name  string
	Files map[string]string
	Env   map[string]string
}

// Call is a payload, and what it means.
type Call struct {
	Machine `yaml:",inline"`
	Payload string
	// Checks are "scope action target", without the parts that are empty, and
	// with " in DIR" and " (powershell)" where they apply.
	Checks []string
	Error  string
	// Edits maps each changed file to its new contents, or to "deleted".
	Edits map[string]string
	// Read is "path first-last", for an agent that shows ranges.
	Read string
}

// Survey is a machine with the firewall's entries in one scope, and what the agent makes of it.
type Survey struct {
	Machine `yaml:",inline"`
	// Scope is by default the user's, and Dir is by default /project.
	Scope agents.Scope
	Dir   string
	// Stopped has the states of the notes that stop the entries.
	Stopped []string
	// Notes has a part of the message of each note that stops nothing.
	Notes []string
}

// Run runs the suite, in the plugin's folder.
func Run(t *testing.T, agent agents.Agent) {
	fixtures := Load(t, ".")
	t.Run("Places", func(t *testing.T) { testPlaces(t, agent) })
	t.Run("Entries", func(t *testing.T) { testEntries(t, agent, fixtures.Entries) })
	t.Run("Quoting", func(t *testing.T) { testQuoting(t, agent) })
	t.Run("FromHome", func(t *testing.T) { testFromHome(t, agent) })
	t.Run("PowerShell", func(t *testing.T) { testPowerShell(t, agent) })
	t.Run("AnyHook", func(t *testing.T) { testAnyHook(t, agent) })
	t.Run("Settings", func(t *testing.T) { testSettings(t, agent, fixtures.Settings) })
	t.Run("Replies", func(t *testing.T) { testReplies(t, agent, fixtures.Replies) })
	t.Run("Unreadable", func(t *testing.T) { testUnreadable(t, agent) })
	for _, call := range fixtures.Calls {
		t.Run("Call/"+call.Name, func(t *testing.T) { testCall(t, agent, call) })
	}
	for _, survey := range fixtures.Surveys {
		t.Run("Survey/"+survey.Name, func(t *testing.T) { testSurvey(t, agent, survey) })
	}
}

// Load reads the fixtures of the plugin in a folder.
func Load(t testing.TB, dir string) Fixtures {
	t.Helper()
	file, err := os.Open(filepath.Join(dir, "testdata", "conformance.yaml"))
	must(t, err)
	defer file.Close()
	decoder := yaml.NewDecoder(file)
	decoder.KnownFields(true)
	var fixtures Fixtures
	must(t, decoder.Decode(&fixtures))
	if len(fixtures.Calls) == 0 || len(fixtures.Settings) == 0 || len(fixtures.Surveys) == 0 {
		t.Fatal("the fixtures need calls, settings and surveys")
	}
	return fixtures
}

// world is a [Machine] in a temporary folder.
type world struct {
	agents.Host
	base string
}

func newWorld(t *testing.T, m Machine) world {
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	w := world{base: filepath.ToSlash(base)}
	w.Host = agents.Host{
		OS: "linux", Home: w.real("/home"), Dir: w.real("/project"), Root: w.real("/root"),
		Getenv: func(name string) string { return w.real(m.Env[name]) },
		OnPath: func(string) bool { return false },
	}
	must(t, os.MkdirAll(filepath.Join(w.Dir, ".git"), 0o755))
	for name, text := range m.Files {
		write(t, w.real(name), w.real(text))
	}
	return w
}

func (w world) real(text string) string {
	return strings.NewReplacer("/project", w.base+"/project", "/home", w.base+"/home", "/root", w.base+"/root").Replace(text)
}

func (w world) short(text string) string { return strings.ReplaceAll(text, w.base, "") }

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o755))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
