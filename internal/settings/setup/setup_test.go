package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/local/autostart"
	"github.com/vanzik/vanzik/internal/local/hookargs"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/testkit"
)

// machine is a user who has Claude Code and Codex, and no service manager.
type machine struct {
	t    *testing.T
	host agents.Host
	dir  state.Dir
}

func newMachine(t *testing.T) machine {
	home := t.TempDir()
	for _, name := range []string{".claude", ".codex", "project"} {
		testkit.Must(t, os.Mkdir(filepath.Join(home, name), 0o755))
	}
	return machine{t, agents.Host{OS: "linux", Home: home, Dir: filepath.Join(home, "project")}, state.Default(home)}
}

func (m machine) open() *install.Session {
	s, err := install.Open(m.host, m.dir, install.Program{Path: "/opt/vanzik"})
	testkit.Must(m.t, err)
	return s
}

func (m machine) service() autostart.Service {
	return autostart.Service{OS: "none", Home: m.host.Home, Getenv: m.host.Env, Dir: m.dir, Program: "/opt/vanzik"}
}

func (m machine) save(config state.Config) {
	testkit.Must(m.t, errors.Join(m.dir.Create(), m.dir.SaveConfig(config)))
}

func agent(id string) []agents.Agent {
	found, _ := registry.Lookup(id)
	return []agents.Agent{found}
}

func TestARequestChangesOnlyWhatItNames(t *testing.T) {
	m := newMachine(t)
	m.save(state.Config{FailMode: "local", NoService: true, AskInAgent: true, Remote: true, URL: "https://old.example.com", Tenant: "acme"})

	c, err := Choose(t.Context(), m.open(), Request{AskInAgent: new(false)}, false)
	if err != nil || c.FailMode != "local" || !c.NoService || c.AskInAgent || c.Tenant != "acme" {
		t.Errorf("got %+v, %v", c, err)
	}
	c, err = Choose(t.Context(), m.open(), Request{Server: "https://new.example.com/"}, false)
	if err != nil || c.Team.URL != "https://new.example.com" || c.Team.Tenant != "" {
		t.Errorf("another server: got %+v, %v", c, err)
	}
}

func TestATenantNeedsAServer(t *testing.T) {
	_, err := Choose(t.Context(), newMachine(t).open(), Request{Tenant: new("acme")}, false)
	if _, ok := errors.AsType[RequestError](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestPlanningSetupWritesNothing(t *testing.T) {
	m := newMachine(t)
	s := m.open()
	plan, err := PlanSetup(s, m.service(), Choices{}, agent("codex"), "")
	testkit.Must(t, err)
	if !plan.Rules.Created || len(s.Files()) != 1 || !slices.Equal(plan.Steps.Preview(), []string{"The server would be started."}) {
		t.Errorf("got %+v for %d files", plan, len(s.Files()))
	}
	if _, err := os.Stat(string(m.dir)); err == nil {
		t.Error("the state folder was made")
	}
}

func TestOnlyOwnEntriesTakeTheSavedFailureMode(t *testing.T) {
	m := newMachine(t)
	m.save(state.Config{FailMode: "closed"})
	for scope, want := range map[agents.Scope]hookargs.Mode{agents.User: hookargs.FailClosed, agents.Project: hookargs.FailOpen} {
		s := m.open()
		_, err := Connection{Agents: agent("claude-code"), Scope: scope, NoPolicy: true}.Plan(s)
		testkit.Must(t, err)
		if entry, _ := s.Files()[0].Ours(feature.Firewall); entry.Mode() != want {
			t.Errorf("%s: got fail-%s", scope, entry.Mode())
		}
	}
}

func TestUninstallDoesWhatItsPreviewSays(t *testing.T) {
	m := newMachine(t)
	copied := filepath.Join(m.host.Home, "vanzik")
	testkit.Must(t, os.WriteFile(copied, nil, 0o755))
	m.save(state.Config{CopiedProgram: copied})
	s := m.open()
	_, err := Connection{Agents: agent("codex"), Scope: agents.Project}.Plan(s)
	testkit.Must(t, errors.Join(err, s.Apply()))

	s = m.open()
	steps, err := PlanUninstall(s, m.service(), Removal{Purge: true, StopScanners: func(state.Dir) {}})
	testkit.Must(t, err)
	if preview := strings.Join(steps.Preview(), "\n"); strings.Count(preview, "would be deleted") != 2 {
		t.Errorf("the preview is %q", preview)
	}
	var reported []string
	report := func(format string, args ...any) { reported = append(reported, fmt.Sprintf(format, args...)) }
	testkit.Must(t, errors.Join(s.Apply(), steps.Run(t.Context(), Console{report, report})))
	for _, path := range []string{copied, string(m.dir), filepath.Join(m.host.Dir, ".codex")} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is still there; reported: %q", path, reported)
		}
	}
}
