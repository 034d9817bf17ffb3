package main

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

func TestStoredByEarlierVersions(t *testing.T) {
	homes, _ := filepath.Glob(testkit.Repo(t, "testdata", "compat", "*", "home"))
	if len(homes) == 0 {
		t.Fatal("no version's files were found")
	}
	for _, home := range homes {
		version := filepath.Base(filepath.Dir(home))
		t.Run(version, func(t *testing.T) {
			h := moveIn(t, home)
			says := func(want string, args ...string) {
				t.Helper()
				if out := h.MustRun(args...).Stdout; !strings.Contains(out, want) {
					t.Errorf("vanzik %v lacks %q:\n%s", args, want, out)
				}
			}
			h.MustRun("policy", "validate")
			says("The settings match", "apply", "--check")
			for agent := range strings.FieldsSeq("claude-code cursor gemini-cli codex copilot windsurf") {
				says("(fail-local)", "connect", agent, "--program", h.Dir+"/.local/bin/vanzik")
			}

			h.StartServer()
			h.MustRun("audit", "verify")
			for _, want := range []string{"git status", "not on main", "make test"} {
				says(want, "audit", "--json")
			}
			says("team", "tenants", "list")
			says("laptop", "keys", "list")

			if version != "0.1" {
				says("viewer", "keys", "list")
				says("make release", "rule", "list")
				h.MustRun("check", "--agent", "codex", "shell", "rm -rf out") // a trusted exception
				h.MustRun("undo", "last", "--yes")
				if got := h.Read("project/notes.txt"); got != "an hour of work\n" {
					t.Errorf("the snapshot came back as %q", got)
				}
			}

			h.MustRun("uninstall", "--yes")
			for _, name := range []string{".claude/settings.json", ".gemini/settings.json", "project/.mcp.json"} {
				if got := h.Read(name); got != h.Read(name+".vanzik-backup") {
					t.Errorf("%s came back as %q", name, got)
				}
			}
			for _, name := range []string{".cursor", ".codex", ".copilot", ".codeium", ".qwen", ".factory"} {
				if _, err := os.Stat(filepath.Join(h.Dir, name)); err == nil {
					t.Errorf("%s was left behind", name)
				}
			}
		})
	}
}

// moveIn copies a stored home into a new one, whose path takes the place of /home/you in settings.
func moveIn(t *testing.T, stored string) *testkit.Home {
	h := testkit.NewHome(t)
	testkit.Must(t, fs.WalkDir(os.DirFS(stored), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(stored, name))
		if filepath.Ext(name) == ".json" {
			data = bytes.ReplaceAll(data, []byte("/home/you"), []byte(h.Dir))
		}
		h.Write(name, string(data))
		return err
	}))
	return h
}
