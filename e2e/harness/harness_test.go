//go:build e2e && unix

package harness_test

import (
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

// A test that a call was blocked proves nothing unless the call works without Vanzik.
func TestScriptedCallsRun(t *testing.T) {
	for _, agent := range harness.All() {
		t.Run(agent.ID, func(t *testing.T) {
			t.Parallel()
			home := harness.NewHome(t)
			file := filepath.Join(home.Project, "written.txt")
			// Into a file, since on a busy machine Qwen Code can lose what a quick command prints.
			second := agent.Shell("printenv WRAPPED | tee wrapped")
			second.Parallel = true
			outcome := agent.Run(t, harness.Run{
				Home:  home,
				Calls: []mockmodel.Call{agent.Write(file, "héllo\n"), agent.Read(file), agent.Shell("touch marker"), second},
				Wrap:  []string{"env", "WRAPPED=by-env"},
				Via: func(model string) string {
					target, _ := url.Parse(model)
					proxy := httptest.NewServer(testkit.Proxy(target))
					t.Cleanup(proxy.Close)
					return proxy.URL
				},
			})
			if _, err := os.Stat(filepath.Join(home.Project, "marker")); err != nil {
				t.Error(err)
			}
			if outcome.Exit != 0 || !strings.Contains(outcome.Results[1].Text, "héllo") || !outcome.Results[3].Answered {
				t.Error(outcome)
			}
			if got := home.Read("project/wrapped"); got != "by-env\n" {
				t.Errorf("the parallel call saw %q", got)
			}
		})
	}
}
