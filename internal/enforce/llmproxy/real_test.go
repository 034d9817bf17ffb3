//go:build e2e && unix

package llmproxy_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

func TestOfficialSDKsParseRewrittenReplies(t *testing.T) {
	modules := filepath.Dir(filepath.Dir(harness.Bin(t, "codex")))
	eachForm(t, func(t *testing.T, d dialect, streamed bool) {
		t.Parallel()
		h, p := served(t)
		input, _ := json.Marshal(object{"api": d.name, "url": p.url, "streamed": streamed, "reply": d.reply(streamed, denied, allowed, denied, held)})
		var stdout, stderr bytes.Buffer
		node := exec.Command("node", "testdata/sdks.cjs")
		node.Env, node.Stdin, node.Stdout, node.Stderr = slices.Concat(h.Env, []string{"NODE_PATH=" + modules}), bytes.NewReader(input), &stdout, &stderr
		testkit.Must(t, node.Start())
		id := h.Pending(1)[0]
		time.Sleep(2500 * time.Millisecond) // So that the SDK meets a keep-alive.
		h.MustRun("approve", id)
		if err := node.Wait(); err != nil {
			t.Fatalf("%v\n%s", err, &stderr)
		}
		var got struct {
			Text     string
			Commands []string
		}
		testkit.Must(t, json.Unmarshal(stdout.Bytes(), &got))
		if !strings.HasPrefix(got.Text, intro) || strings.Count(got.Text, "Vanzik blocked") != 2 || !slices.Equal(got.Commands, []string{"echo héllo", "git push --force"}) {
			t.Errorf("got %+v", got)
		}
	})
}

func TestRealAgents(t *testing.T) {
	for _, agent := range []*harness.Agent{harness.ClaudeCode, harness.Codex} {
		t.Run(agent.ID, func(t *testing.T) {
			t.Parallel()
			h := harness.NewHome(t)
			h.StartServer()
			h.Write(".ssh/id", "a key")
			run := harness.Run{Home: h, Calls: []mockmodel.Call{agent.Shell("touch allowed"), agent.Shell("cat ~/.ssh/id > denied")}}
			if agent == harness.Codex {
				// It uses its built-in provider, and the printed option takes the two blanks.
				run.Args, run.Env = []string{"-c", `model_provider="openai"`, "", ""}, []string{"CODEX_API_KEY=dummy"}
			}
			run.Via = func(model string) string {
				p := startBefore(t, h, model)
				if agent != harness.Codex {
					return p.url
				}
				advice, err := p.advice.ReadString('\n')
				testkit.Must(t, err)
				_, option, _ := strings.Cut(advice, ": codex ")
				copy(run.Args[2:], strings.Fields(option))
				return model // Nothing but the option leads to the proxy.
			}
			outcome := agent.Start(t, run).Wait()
			_, allowedErr := os.Stat(filepath.Join(h.Project, "allowed"))
			_, deniedErr := os.Stat(filepath.Join(h.Project, "denied"))
			if allowedErr != nil || deniedErr == nil || outcome.Exit != 0 || !strings.Contains(outcome.Stdout, "Vanzik blocked") {
				t.Errorf("allowed: %v, denied: %v\n%s", allowedErr, deniedErr, outcome)
			}
		})
	}
}
