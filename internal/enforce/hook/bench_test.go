package hook_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/policy/layers"
	"github.com/vanzik/vanzik/internal/testkit"
)

var peers []string

func init() {
	flag.Func("peer", "time another Claude Code hook too, as NAME=COMMAND; repeatable", func(peer string) error {
		peers = append(peers, peer)
		return nil
	})
}

const typicalManifest = `policy:
  rules:
    - scope: shell
      deny:
        - {command: git, args: [push], branch: main, message: Open a pull request}
      require_approval:
        - {sql: "DROP TABLE *|GRANT *"}
    - scope: filesystem
      deny:
        - {action: write, paths: ["<project>/migrations/**"]}
`

// installed returns a machine with four agents, all packs on, and a repository that has rules.
func installed(b *testing.B) *testkit.Home {
	h := testkit.NewHome(b)
	h.Program = testkit.Copy(b, h.Program)
	h.NoServer()
	h.MustRun("connect", "claude-code", "cursor", "gemini-cli", "codex")
	for _, pack := range engine.Packs() {
		if pack.Default == engine.PackOff {
			h.MustRun("policy", "packs", "on", pack.Name)
		}
	}
	git := exec.Command("git", "init", "--quiet", h.Project)
	git.Env = h.Env
	testkit.Must(b, git.Run())
	testkit.Must(b, os.WriteFile(filepath.Join(h.Project, layers.ManifestName), []byte(typicalManifest), 0o644))
	return h
}

func timed(h *testkit.Home, payload string, flags ...string) testkit.Timed {
	return testkit.Timed{Name: "hook", Argv: append([]string{h.Program, "hook", "claude-code"}, flags...), Stdin: []byte(payload)}
}

// BenchmarkHook times the whole hook process for one allowed and audited shell call.
func BenchmarkHook(b *testing.B) {
	h := installed(b)
	server := h.StartServer()
	idle := testkit.MemoryMB(server.Pid, "VmRSS")
	h.AgainstEmptyProgram(b, timed(h, bash(h, "git status --short")))
	if audited := strings.Count(h.MustRun("audit", "export").Stdout, `"ALLOW"`); audited != b.N {
		b.Fatalf("%d of %d calls were allowed and audited", audited, b.N)
	}
	b.ReportMetric(idle, "idle-server-MB")
}

func BenchmarkHookWithMegabyteWrite(b *testing.B) {
	h := installed(b)
	h.StartServer()
	content := strings.Repeat(`\tfmt.Println(\"a line of some source file\")\n`, 1<<20/47)
	h.AgainstEmptyProgram(b, timed(h, fmt.Sprintf(
		`{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse","tool_name":"Write","tool_input":{"file_path":"main.go","content":"%s"}}`, h.Project, content)))
}

func BenchmarkHookFailLocal(b *testing.B) {
	h := installed(b)
	h.AgainstEmptyProgram(b, timed(h, bash(h, "git status --short"), "--fail-local"))
}

func BenchmarkPeers(b *testing.B) {
	if len(peers) == 0 {
		b.Skip("no -peer was given")
	}
	h := installed(b)
	h.StartServer()
	programs := []testkit.Timed{timed(h, bash(h, "git status --short"))}
	if node, err := exec.LookPath("node"); err == nil {
		h.Env = append([]string{"PATH=" + testkit.Path(node)}, h.Env...)
	}
	for _, peer := range peers {
		name, command, _ := strings.Cut(peer, "=")
		argv, err := shell.Fields(command, nil)
		testkit.Must(b, err)
		argv[0], err = exec.LookPath(argv[0])
		testkit.Must(b, err)
		programs = append(programs, testkit.Timed{Name: name, Argv: argv, Stdin: programs[0].Stdin})
	}
	h.AgainstEmptyProgram(b, programs...)
}
