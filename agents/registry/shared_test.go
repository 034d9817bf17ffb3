package registry_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/testkit"
)

func read(t *testing.T, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	testkit.Must(t, err)
	return data
}

func TestRealSettings(t *testing.T) {
	dir := testkit.Shared(t, "cases", "settings")
	for row := range strings.Lines(string(read(t, filepath.Join(dir, "SOURCES.tsv")))) {
		cells := strings.Split(row, "\t")
		agent, ok := registry.Lookup(filepath.Dir(cells[0]))
		if !ok || cells[1] == "either" {
			continue
		}
		problems := agent.Inspect(agents.User, cells[0], read(t, filepath.Join(dir, cells[0])))
		if refused := slices.ContainsFunc(problems, func(p agents.Problem) bool { return p.Fatal }); refused != (cells[1] == "refuse") {
			t.Errorf("%s: want %s, got %+v", cells[0], cells[1], problems)
		}
	}
}

func TestRealPayloads(t *testing.T) {
	unchecked := strings.Fields(`Agent CronCreate EnterWorktree Glob ListMcpResourcesTool ReadMcpResourceTool Skill WebSearch
		Workflow discovered_tool glob invoke_agent list_directory read_mcp_resource list_mcp_resources
		permission_request_bash camel_glob pascal_glob`)
	claude, _ := registry.Lookup("claude-code")
	for _, agent := range registry.All() {
		files, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "agents"), agent.Info().ID, "payloads", "*.json"))
		for _, file := range files {
			name := strings.TrimSuffix(filepath.Base(file), ".json")
			p, err := agents.NewPayload(read(t, file), agents.Host{})
			testkit.Must(t, err)
			sender := registry.Sender(agent, p)
			call, err := sender.Translate(p)
			if err != nil || !sender.Recognises(p) || (len(call.Checks) == 0) != slices.Contains(unchecked, name) {
				t.Errorf("%s: got %+v, %v", file, call, err)
			}
			want := claude
			if _, ok := sender.(agents.Guest); ok {
				want = sender
			}
			if got := registry.Sender(claude, p).Info().ID; got != want.Info().ID {
				t.Errorf("%s: Claude Code's hook takes it for %s's", file, got)
			}
		}
	}
}
