package install_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"pgregory.net/rapid"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/testkit"
)

// user edits one agent's settings, in a new session each time as the CLI does.
type user struct {
	t     testing.TB
	host  agents.Host
	dir   state.Dir
	place install.Place
}

func newUser(t testing.TB, id string, settings []byte) *user {
	agent, _ := registry.Lookup(id)
	u := &user{t: t, host: agents.Host{OS: "linux", Home: t.TempDir()}, dir: state.Dir(t.TempDir())}
	path, _ := agent.File(u.host, agents.User)
	u.place = install.Place{Agent: agent, Scope: agents.User, Path: path}
	if settings != nil {
		u.write(settings)
	}
	// Hooks that were put in earlier came with the script that runs them.
	if bridged, ok := agent.(agents.Bridged); ok && bytes.Contains(settings, []byte("command")) {
		bridge := bridged.Bridge(path)
		testkit.Must(t, os.WriteFile(bridge.Path, []byte(bridge.Content), 0o644))
	}
	return u
}

func (u *user) write(data []byte) {
	testkit.Must(u.t, os.MkdirAll(filepath.Dir(u.place.Path), 0o755))
	testkit.Must(u.t, os.WriteFile(u.place.Path, data, 0o644))
}

func (u *user) read() []byte {
	data, _ := os.ReadFile(u.place.Path)
	return data
}

func (u *user) do(program string, edit func(*install.Session) error) error {
	s, err := install.Open(u.host, u.dir, install.Program{Path: program})
	testkit.Must(u.t, err)
	if err := edit(s); err != nil {
		return err
	}
	return s.Apply()
}

func (u *user) put(program string, h agents.Hook) error {
	return u.do(program, func(s *install.Session) error {
		_, err := s.Put(u.place, h)
		return err
	})
}

func (u *user) connect(program string, mode hookargs.Mode) error {
	return u.put(program, feature.FirewallHook(u.place.Agent.Info().ID, mode))
}

func (u *user) remove(kinds ...feature.Kind) {
	u.t.Helper()
	testkit.Must(u.t, u.do("/opt/vanzik", func(s *install.Session) error {
		_, err := s.RemoveOurs(u.place, kinds...)
		return err
	}))
}

// tree lists the home folder, but for backups.
func (u *user) tree() map[string]string {
	files := map[string]string{}
	testkit.Must(u.t, filepath.WalkDir(u.host.Home, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); !strings.HasSuffix(path, install.BackupSuffix) {
			files[path] = string(data)
		}
		return err
	}))
	return files
}

func onlyInserts(before, after []byte) bool {
	for _, b := range after {
		if len(before) > 0 && before[0] == b {
			before = before[1:]
		}
	}
	return len(before) == 0
}

// roundTrip connects, repeats that, moves the program and disconnects.
func roundTrip(u *user) error {
	original, tree := u.read(), u.tree()
	if err := u.connect("/usr/bin/vanzik", hookargs.FailOpen); err != nil {
		return err
	}
	connected := u.read()
	if !onlyInserts(original, connected) {
		return fmt.Errorf("more than an insertion:\n%s", connected)
	}
	standard, err := hujson.Standardize(append(bytes.TrimPrefix(bytes.Clone(connected), []byte("\ufeff")), '\n'))
	if err != nil || !json.Valid(standard) || !bytes.Contains(standard, []byte("hook "+u.place.Agent.Info().ID)) {
		return fmt.Errorf("the result is not valid, or lacks the entry (%w):\n%s", err, connected)
	}
	if err := u.connect("/usr/bin/vanzik", hookargs.FailOpen); err != nil || !bytes.Equal(u.read(), connected) {
		return fmt.Errorf("a repeat changed the file (%w):\n%s", err, u.read())
	}
	if err := u.connect("/My Tools/it's $here/vanzik", hookargs.FailClosed); err != nil || bytes.Contains(u.read(), []byte("/usr/bin/vanzik")) {
		return fmt.Errorf("the entry was not updated (%w):\n%s", err, u.read())
	}
	if backup, _ := os.ReadFile(u.place.Path + install.BackupSuffix); !bytes.Equal(backup, original) {
		return fmt.Errorf("the backup is not the original:\n%s", backup)
	}
	if u.remove(feature.Firewall); !maps.Equal(u.tree(), tree) {
		return fmt.Errorf("the home folder did not come back:\n%q\nwas\n%q", u.tree(), tree)
	}
	return nil
}

func TestRealFiles(t *testing.T) {
	dir := testkit.Shared(t, "cases", "settings")
	table, err := os.ReadFile(filepath.Join(dir, "SOURCES.tsv"))
	testkit.Must(t, err)
	for row := range strings.Lines(string(table)) {
		cells := strings.Split(row, "\t")
		id, want := filepath.Dir(cells[0]), cells[1]
		if _, ok := registry.Lookup(id); !ok {
			continue
		}
		t.Run(cells[0], func(t *testing.T) {
			data, err := os.ReadFile(filepath.Join(dir, cells[0]))
			testkit.Must(t, err)
			u := newUser(t, id, data)
			err = roundTrip(u)
			refusal, refused := errors.AsType[*install.RefusedError](err)
			if refused && (!json.Valid([]byte(refusal.ByHand)) || !bytes.Equal(u.read(), data)) {
				t.Errorf("a refusal must give the entry, and leave the file alone: %s", refusal.ByHand)
			}
			if err != nil && !refused || want != "either" && refused != (want == "refuse") {
				t.Errorf("want %s, got %v", want, err)
			}
		})
	}
}

func TestEveryAgentAndEmptyShape(t *testing.T) {
	for _, agent := range registry.All() {
		list := "\"" + agent.Layout().Events[agents.BeforeTool][0] + "\": [\n\t\t]"
		if file, _ := agent.File(agents.Host{}, agents.User); agent.Layout().EventsIn(file) != nil {
			list = "\"hooks\": {\n\t\t" + list + "\n\t}"
		}
		for _, settings := range [][]byte{
			nil, {}, []byte("\n"), []byte("{}"), []byte("{ }\r\n"), []byte("{\n}\n"), []byte(`{"hooks":{}}`),
			[]byte("{\n\t" + list + "\n}"),
		} {
			if err := roundTrip(newUser(t, agent.Info().ID, settings)); err != nil {
				t.Errorf("%s, %q: %v", agent.Info().ID, settings, err)
			}
		}
	}
}

func TestGeneratedLayouts(t *testing.T) {
	testkit.Seed(t)
	rapid.Check(t, func(rt *rapid.T) {
		agent := rapid.SampledFrom(registry.All()).Draw(rt, "agent")
		hooks := map[string][]any{}
		for _, event := range rapid.SliceOfN(rapid.SampledFrom([]agents.Event{agents.BeforeTool, agents.AfterTool}), 0, 3).Draw(rt, "events") {
			entries, err := agent.Entries(agents.Host{OS: "linux"}, agents.Hook{Event: event, Command: "~/bin/vanzik-notes/log.sh && echo > x"})
			testkit.Must(t, err)
			var item any = json.RawMessage(entries[0].Handler)
			if agent.Layout().Grouped {
				item = map[string]any{"hooks": []any{item}}
			}
			hooks[entries[0].Event] = append(hooks[entries[0].Event], item)
		}
		indent := rapid.SampledFrom([]string{"", " ", "  ", "    ", "\t"}).Draw(rt, "indent")
		settings := map[string]any{"description": "é \u2028 <&>"}
		if file, _ := agent.File(agents.Host{}, agents.User); agent.Layout().EventsIn(file) != nil {
			settings["hooks"] = hooks
		} else {
			for event, list := range hooks {
				settings[event] = list
			}
		}
		data, _ := json.Marshal(settings)
		if indent != "" {
			data, _ = json.MarshalIndent(json.RawMessage(data), "", indent)
		}
		data = append(data, rapid.SampledFrom([]string{"", "\n", "\n\n"}).Draw(rt, "end")...)
		data = bytes.ReplaceAll(data, []byte("\n"), []byte(rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(rt, "newline")))
		if err := roundTrip(newUser(t, agent.Info().ID, data)); err != nil {
			rt.Fatalf("%s\n%v", data, err)
		}
	})
}

func TestEditsMadeMeanwhileStay(t *testing.T) {
	u := newUser(t, "cursor", nil)
	testkit.Must(t, u.connect("/usr/bin/vanzik", hookargs.FailOpen))
	u.write(bytes.Replace(u.read(), []byte(`"hooks": {`), []byte("\"hooks\": {\n    \"stop\": [{\"command\": \"make\"}],"), 1))
	u.remove(feature.Firewall)
	want := "{\n  \"version\": 1,\n  \"hooks\": {\n    \"stop\": [{\"command\": \"make\"}]\n  }\n}\n"
	if got := string(u.read()); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestOwnership(t *testing.T) {
	for command, want := range map[string]feature.Kind{
		`vanzik hook codex`: feature.Firewall,
		`"/a b/vanzik" hook codex --fail-closed || exit 1`: feature.Firewall,
		`& "C:/Users/Jo Doe/bin/vanzik.exe" hook codex`:    feature.Firewall,
		`~/bin/vanzik hook codex --fail-local`:             feature.Firewall,
		`/opt/renamed hook codex`:                          feature.Firewall,
		`vanzik guard hook --hook-format codex`:            feature.CodeGuard,
		`vanzik hook cursor`:                               "",
		`vanzik hook codex --verbose`:                      "",
		`vanzik hook codex && echo done`:                   "",
		`vanzik hook codex | tee log`:                      "",
		`vanzik audit`:                                     "",
		`vanzik-notes hook codex`:                          "",
		`~/bin/vanzik/log.sh hook codex`:                   "",
		`timeout 5 vanzik hook codex`:                      "",
	} {
		quoted, _ := json.Marshal(command)
		doc, err := feature.Parse("hooks.json", fmt.Appendf(nil, `{"hooks":{"PreToolUse":[{"hooks":[{"command":%s}]}]}}`, quoted))
		testkit.Must(t, err)
		codex, _ := registry.Lookup("codex")
		if got := install.Find(doc, codex, "/opt/renamed")[0].Kind; got != want {
			t.Errorf("%s: kind %q, want %q", command, got, want)
		}
	}
}

func TestKeptPositionsAreUndoneInAnyOrder(t *testing.T) {
	original := []byte("{\n  \"hooks\": {}\n}\n")
	u := newUser(t, "codex", original)
	testkit.Must(t, u.connect("/usr/bin/vanzik", hookargs.FailOpen))
	testkit.Must(t, u.put("/usr/bin/vanzik", feature.CodeGuardHook("codex")))
	u.remove(feature.Firewall)
	doc, err := feature.Parse("hooks.json", u.read())
	testkit.Must(t, err)
	if left := install.Find(doc, u.place.Agent); len(left) != 2 || left[0].Path.String() != "hooks.PreToolUse[1].hooks[0]" {
		t.Fatalf("the later hook lost its place:\n%s", u.read())
	}
	if u.remove(feature.CodeGuard); !bytes.Equal(u.read(), original) {
		t.Errorf("got\n%s", u.read())
	}
}

func TestCompanionGoesWithItsLastHook(t *testing.T) {
	u := newUser(t, "claude-code", nil)
	tree := u.tree()
	other := u.place
	other.Path = filepath.Join(u.host.Home, "other.json")
	skill := install.Companion{Path: filepath.Join(u.host.Home, "skills", "guard", "SKILL.md"), Content: "text\n"}
	for _, place := range []install.Place{u.place, other} {
		testkit.Must(t, u.do("/usr/bin/vanzik", func(s *install.Session) error { return s.PutCompanion(place, feature.CodeGuard, skill) }))
	}
	if u.remove(feature.CodeGuard); u.tree()[skill.Path] != skill.Content {
		t.Error("the file went while another hook needed it")
	}
	u.place = other
	if u.remove(feature.CodeGuard); !maps.Equal(u.tree(), tree) {
		t.Errorf("left behind: %q", u.tree())
	}
}

func TestACopyThatCannotRunIsMended(t *testing.T) {
	dir := t.TempDir()
	p := install.Program{Path: filepath.Join(dir, "vanzik.exe"), CopyFrom: filepath.Join(dir, "built")}
	for _, path := range []string{p.Path, p.CopyFrom} {
		testkit.Must(t, os.WriteFile(path, []byte("program"), 0o600))
	}
	testkit.Must(t, p.Keep(state.Dir(dir)))
	if _, err := exec.LookPath(p.Path); err != nil {
		t.Error(err)
	}
}
