package posture

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
)

// flaws judges the one guard in an agent's project file.
func flaws(t *testing.T, id, text string) []Flaw {
	t.Helper()
	agent, _ := registry.Lookup(id)
	host := agents.Host{OS: "linux", Dir: t.TempDir()}
	file, _ := agent.File(host, agents.Project)
	p := Of(agent, agents.Site{
		Host: host, Top: host.Dir, RepoOnly: true,
		Read: func(path string) ([]byte, error) {
			if path != file {
				return nil, fs.ErrNotExist
			}
			return []byte(text), nil
		},
		List: func(string) []string { return []string{"vanzik.json"} },
	})
	guards := p.Guards()
	if len(guards) != 1 {
		t.Fatalf("%d guards in %s", len(guards), text)
	}
	var found []Flaw
	for _, fault := range p.Faults(guards[0]) {
		found = append(found, fault.Flaw)
	}
	return found
}

func TestFaults(t *testing.T) {
	const guard = `{"type": "command", "command": "vanzik guard hook --hook-format claude-code", "timeout": 30}`
	group := func(matcher, handler string) string {
		return `{"matcher": "` + matcher + `", "hooks": [` + handler + `]}`
	}
	claude := func(groups ...string) string { return `{"hooks": {"PreToolUse": [` + strings.Join(groups, ",") + `]}}` }
	copilot := func(matcher string) string {
		return `{"version": 1, "hooks": {"preToolUse": [{"bash": "vanzik hook copilot", "timeoutSec": 330, "matcher": "` + matcher + `"}]}}`
	}
	for name, tt := range map[string]struct {
		id, text string
		want     []Flaw
	}{
		"a retired tool is not missed":    {"claude-code", claude(group("Write|Edit|NotebookEdit", guard)), nil},
		"two groups may share the tools":  {"claude-code", claude(group("Write", guard), group("Edit|NotebookEdit", guard)), nil},
		"a tool is missed":                {"claude-code", claude(group("Write|Edit", guard)), []Flaw{Narrowed}},
		"a tool is selected twice":        {"claude-code", claude(group("*", guard), group("Edit", guard)), []Flaw{Duplicated}},
		"the timeout is short":            {"claude-code", claude(group("*", strings.Replace(guard, "30", "1", 1))), []Flaw{ShortTimeout}},
		"the answer is not waited for":    {"claude-code", claude(group("*", strings.Replace(guard, "30", `30, "async": true`, 1))), []Flaw{Async}},
		"MCP tools are missed":            {"codex", claude(group("Bash|apply_patch|view_image", `{"type": "command", "command": "vanzik hook codex"}`)), []Flaw{Narrowed}},
		"a pattern selects every tool":    {"copilot", copilot(".+"), nil},
		"a matcher where there was none":  {"copilot", copilot("bash|view"), []Flaw{Narrowed}},
		"an ending hides the exit status": {"windsurf", `{"hooks": {"pre_write_code": [{"command": "vanzik guard hook || exit 0"}]}}`, []Flaw{NotBlocking}},
	} {
		if got := flaws(t, tt.id, tt.text); !slices.Equal(got, tt.want) {
			t.Errorf("%s: got %q, want %q", name, got, tt.want)
		}
	}
}
