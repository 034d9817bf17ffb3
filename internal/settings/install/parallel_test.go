package install_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

func TestParallelEditsAllSucceedAndUndoExactly(t *testing.T) {
	t.Parallel()
	const file, original, edits = ".claude/settings.json", "{\n\t\"model\": \"opus\",\n\t\"hooks\": { }\n}", 30
	home := testkit.NewHome(t)
	home.Write(file, original)
	atOnce := func(args ...string) {
		var running []testkit.Process
		for i := range edits {
			running = append(running, home.Start("", append(args, "claude-code", "--event", "stop", "--command", fmt.Sprint("step-", i))...))
		}
		for _, process := range running {
			if result := process.Wait(); result.Exit != 0 {
				t.Errorf("%s: %+v", args, result)
			}
		}
	}

	atOnce("hooks", "add")
	if got := strings.Count(home.Read(file), "step-"); got != edits {
		t.Errorf("the file has %d of %d hooks", got, edits)
	}
	atOnce("hooks", "remove")
	if got := home.Read(file); got != original {
		t.Errorf("got back %q", got)
	}
}
