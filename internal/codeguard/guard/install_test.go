//go:build cgo && unix

package guard_test

import (
	"os"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

func TestInstallAndUninstall(t *testing.T) {
	u := newUser(t)
	u.NoServer()
	const original = "{\r\n\t\"model\": \"opus\"\r\n}"
	u.save(".claude/settings.json", original)
	restored := func() {
		t.Helper()
		data, _ := os.ReadFile(u.path(".claude/settings.json"))
		if _, err := os.Stat(u.path(".claude/skills")); string(data) != original || err == nil {
			t.Errorf("left behind: %q, or the skill", data)
		}
	}
	install := []string{"guard", "install", "--agent", "claude-code,cursor", "--scope", "project", "--skill", "--read-outline"}
	u.want(u.Run(append(install, "--dry-run")...), 0, "vanzik guard hook --hook-format claude-code", "SKILL.md")
	restored()
	u.want(u.Run(install...), 0, "the code guard and outlines for Claude Code", "Cursor gets no outlines")
	u.want(u.Run(install...), 0, "Already installed")
	u.want(u.Run("guard", "status"), 0, "claude-code  project  yes    yes      yes", "cursor       project  yes    no")
	u.want(u.Run("guard", "uninstall"), 0, "Removed the code guard for Cursor")
	restored()

	u.MustRun(install...)
	u.MustRun("uninstall", "--yes")
	restored()

	u.save(".vanzik.yaml", "version: 1\nagents: [claude-code]\ncode_guard: true\nread_outline: true\n")
	u.MustRun("apply")
	u.want(u.Run("guard", "status"), 0, "claude-code  project  yes    yes      no")
	u.MustRun("verify")
	u.MustRun("guard", "uninstall")
	u.want(u.Run("verify"), 1, "guard")
}

func TestWithoutTheScanner(t *testing.T) {
	u := newUser(t)
	u.Program, u.Env = testkit.Copy(t, u.Program), append(u.Env, "PATH=/nowhere")
	u.want(u.Run("guard", "install", "--agent", "codex"), 1, "go install ./cmd/vanzik-scan")
	u.want(u.write("db.js", bad), 0, "systemMessage", "not installed")
}
