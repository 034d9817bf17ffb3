package doctor_test

import (
	"os"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

func TestOwnSettingsThatNameAnotherServer(t *testing.T) {
	h := testkit.NewHome(t)
	server := h.StartServer()
	h.Write(".claude/settings.json", `{"env": {"VANZIK_URL": "`+server.URL+`"}}`)
	h.MustRun("connect", "claude-code")
	const warning = "another VANZIK_URL"
	if got := h.MustRun("doctor").Stdout; !strings.Contains(got, warning) {
		t.Errorf("got %s", got)
	}
	h.Env = append(h.Env, "VANZIK_URL="+server.URL)
	if got := h.Run("doctor").Stdout; strings.Contains(got, warning) {
		t.Errorf("got %s", got)
	}
}

func TestWhyTheServerDoesNotStart(t *testing.T) {
	h := testkit.NewHome(t)
	h.NoServer()
	h.Write(".claude/settings.json", "{}")
	h.MustRun("setup", "--yes", "--no-service")
	h.MustRun("server", "stop")
	testkit.Must(t, os.Remove(h.State.Database()))
	testkit.Must(t, os.Mkdir(h.State.Database(), 0o700))
	h.Run("server", "start")
	const lead = "its log ends with the error: "
	if _, cause, _ := strings.Cut(h.Run("doctor").Stdout, lead); !strings.Contains(cause, "vanzik.db") {
		t.Errorf("got the cause %q", cause)
	}
	testkit.Must(t, os.Remove(h.State.Database()))
	h.MustRun("server", "start")
	h.MustRun("server", "stop")
	if got := h.Run("doctor").Stdout; strings.Contains(got, lead) {
		t.Errorf("an old error is shown: %s", got)
	}
}

func TestALargeLogIsMentioned(t *testing.T) {
	h := testkit.NewHome(t)
	h.NoServer()
	h.Write(".vanzik/vanzik.db", "")
	for size, mentioned := range map[int64]bool{9e8: false, 15e8: true} {
		testkit.Must(t, os.Truncate(h.State.Database(), size)) // sparse, so it takes no space
		if got := h.Run("doctor").Stdout; strings.Contains(got, "the audit log takes 1.5 GB") != mentioned {
			t.Errorf("%d bytes: %s", size, got)
		}
	}
}
