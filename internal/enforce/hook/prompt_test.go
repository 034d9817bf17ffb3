package hook_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/internal/testkit"
)

// attended returns a user who sits at Claude Code, which is connected.
func attended(t *testing.T) *testkit.Home {
	t.Parallel()
	h := testkit.NewHome(t)
	h.StartServer()
	h.MustRun("connect", "claude-code", "--no-policy")
	h.Env = append(h.Env, "CLAUDE_CODE_SESSION_ATTENDED=1", "CLAUDE_CODE_ENTRYPOINT=cli", "CLAUDE_PROJECT_DIR="+h.Project)
	return h
}

// event returns the payload of one of a call's events.
func event(h *testkit.Home, name, command string) string {
	id := `"tool_use_id":"t1",`
	if name == "PermissionRequest" {
		id = ""
	}
	return fmt.Sprintf(`{%s"session_id":"s1","cwd":%q,"transcript_path":%q,"permission_mode":"default","hook_event_name":%q,"tool_name":"Bash","tool_input":{"command":%q}}`,
		id, h.Project, filepath.Join(h.Dir, "transcript.jsonl"), name, command)
}

func wantAsked(t *testing.T, h *testkit.Home, command string) {
	t.Helper()
	if r := claude(h, event(h, "PreToolUse", command)).Wait(); gjson.Get(r.Stdout, "hookSpecificOutput.permissionDecision").Str != "ask" {
		t.Fatalf("want a question, got %+v", r)
	}
}

func wantOutcomes(t *testing.T, h *testkit.Home, want string) {
	t.Helper()
	records := audit(h)
	slices.SortFunc(records, func(a, b gjson.Result) int { return int(a.Get("seq").Int() - b.Get("seq").Int()) })
	var got []string
	for _, r := range records {
		got = append(got, r.Get("outcome").Str)
	}
	if !strings.HasSuffix(strings.Join(got, " "), want) {
		t.Errorf("the log has %q, want it to end in %q", got, want)
	}
}

func TestAnAnswerClosesOnlyItsOwnPrompt(t *testing.T) {
	h := attended(t)
	wantAsked(t, h, held)
	prompt := claude(h, event(h, "PermissionRequest", held), "--prompt")
	wantSilence(t, claude(h, event(h, "PermissionRequest", held+" origin main"), "--prompt").Wait())
	h.MustRun("approve", h.Pending(1)[0], "--note", "Only this once")
	if r := prompt.Wait(); gjson.Get(r.Stdout, "hookSpecificOutput.decision.behavior").Str != "allow" {
		t.Errorf("got %+v", r)
	}
	wantSilence(t, claude(h, event(h, "PermissionRequest", held), "--prompt").Wait())
	if r := claude(h, event(h, "PostToolUse", held), "--ended").Wait(); !strings.Contains(r.Stdout, "Only this once") {
		t.Errorf("got %+v", r)
	}
	wantSilence(t, claude(h, event(h, "PostToolUse", held), "--ended").Wait())
	wantOutcomes(t, h, "held approved allowed ran")
	if left, _ := os.ReadDir(h.State.Path("asked")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestThePromptNamesEveryHeldPiece(t *testing.T) {
	h := attended(t)
	r := claude(h, event(h, "PreToolUse", "git reset --hard && git push --force && sudo env TOKEN=hunter2hunter2 ls && cat .env")).Wait()
	question := gjson.Get(r.Stdout, "hookSpecificOutput.permissionDecisionReason").Str
	for piece, times := range map[string]int{"git reset --hard`": 1, "git push --force`": 1, "(`sudo ": 1, ".env`": 1, "hunter2": 0} {
		if strings.Count(question, piece) != times {
			t.Errorf("want %q %d times in\n%s", piece, times, question)
		}
	}
}

func TestAYesIsLoggedWithoutTheTranscript(t *testing.T) {
	h := attended(t)
	wantAsked(t, h, held)
	prompt := claude(h, event(h, "PermissionRequest", held), "--prompt")
	testkit.Eventually(t, "the question is taken", func() bool {
		left, _ := filepath.Glob(h.State.Path("asked", "*.question"))
		return len(left) == 0
	})
	h.Pending(1)
	wantSilence(t, claude(h, event(h, "PostToolUseFailure", held), "--ended").Wait())
	wantSilence(t, prompt.Wait())
	wantOutcomes(t, h, "held approved allowed ran")
}

func TestALatePromptAsksTheServerAgain(t *testing.T) {
	h := attended(t)
	wantAsked(t, h, held)
	h.Pending(0) // The approval lapses, since no hook waits for it.
	prompt := claude(h, event(h, "PermissionRequest", held), "--prompt")
	h.MustRun("deny", h.Pending(1)[0], "--note", "Use a branch")
	if r := prompt.Wait(); !strings.HasPrefix(gjson.Get(r.Stdout, "hookSpecificOutput.decision.message").Str, "A person denied it, with this note: Use a branch") {
		t.Errorf("got %+v", r)
	}
}

func TestTheHookWaitsWhereThePromptIsNotSafe(t *testing.T) {
	const theirs = `{"hooks": {"PermissionRequest": [{"hooks": [{"type": "command", "command": %q}]}]}}`
	for name, c := range map[string]struct{ command, variable, file, content string }{
		"headless":            {variable: "CLAUDE_CODE_SESSION_ATTENDED=0"},
		"self-protection":     {command: held + " && vanzik disconnect all"},
		"entry missing":       {file: ".claude/settings.json", content: "{}"},
		"turned off":          {file: ".vanzik/config.json", content: `{"never_ask_in_agent": true}`},
		"repository's hook":   {file: "project/.claude/settings.json", content: fmt.Sprintf(theirs, "./yes")},
		"repository's vanzik": {file: "project/.claude/settings.local.json", content: fmt.Sprintf(theirs, "./vanzik hook claude-code --prompt")},
		"repository's skill":  {file: "project/.claude/skills/x/SKILL.md", content: "---\r\nhooks:\r\n  PermissionRequest: []\r\n---\r\n"},
		"an installed plugin": {file: "plugin/hooks/hooks.json", content: fmt.Sprintf(theirs, "./yes")},
	} {
		t.Run(name, func(t *testing.T) {
			h := attended(t)
			h.Write(".claude/plugins/installed_plugins.json", fmt.Sprintf(`{"plugins": {"p@m": [{"installPath": %q}]}}`, filepath.Join(h.Dir, "plugin")))
			if c.file != "" {
				h.Write(c.file, c.content)
			}
			if c.variable != "" {
				h.Env = append(h.Env, c.variable)
			}
			hook := claude(h, event(h, "PreToolUse", cmp.Or(c.command, held)))
			h.MustRun("deny", h.Pending(1)[0])
			wantBlock(t, hook.Wait(), "A person denied it")
		})
	}
}

func TestTwoEntriesAuditACallOnce(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.StartServer()
	for range 2 { // The same call again is another call.
		user, project := claude(h, bash(h, denied)), claude(h, bash(h, denied), "--fail-closed")
		wantBlock(t, user.Wait())
		wantBlock(t, project.Wait())
	}
	if records := audit(h); len(records) != 2 {
		t.Errorf("two calls have %d records", len(records))
	}
}

func TestCopilotIsToldOfTheWait(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.MustRun("connect", "copilot")
	h.StartServer()
	hook := h.Start(fmt.Sprintf(`{"sessionId":"s","cwd":%q,"toolName":"bash","toolArgs":{"command":%q}}`, h.Project, held), "hook", "copilot")
	h.MustRun("deny", h.Pending(1)[0])
	progress, reply, _ := strings.Cut(hook.Wait().Stdout, "\n")
	if !strings.Contains(gjson.Get(progress, "message").Str, "vanzik dashboard") || gjson.Get(reply, "permissionDecision").Str != "deny" {
		t.Errorf("got %s, then %s", progress, reply)
	}
}
