package hook_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/internal/testkit"
)

func TestInputThatDoesNotEnd(t *testing.T) {
	t.Parallel()
	h := testkit.NewHome(t)
	h.StartServer()
	start := func(input string) func() testkit.Result {
		endless, keepOpen, err := os.Pipe()
		testkit.Must(t, err)
		t.Cleanup(func() { keepOpen.Close() })
		fmt.Fprint(keepOpen, input)
		var out strings.Builder
		cmd := h.Command("hook", "claude-code")
		cmd.Stdin, cmd.Stdout = endless, &out
		testkit.Must(t, cmd.Start())
		return func() testkit.Result {
			testkit.Must(t, cmd.Wait())
			return testkit.Result{Stdout: out.String()}
		}
	}
	nothing, half, whole := start(""), start(bash(h, denied)[:60]), start(bash(h, denied))
	if r := nothing(); !strings.Contains(gjson.Get(r.Stdout, "systemMessage").Str, "did not end") {
		t.Errorf("want a warning, got %+v", r)
	}
	wantBlock(t, half(), "did not end")
	wantBlock(t, whole(), "deny:filesystem:")
}
