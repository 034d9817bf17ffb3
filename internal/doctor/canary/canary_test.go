package canary_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/agents/registry"
	"github.com/vanzik/vanzik/internal/doctor/canary"
	"github.com/vanzik/vanzik/server/api"
)

func TestABlockNeedsItsStatus(t *testing.T) {
	agent, _ := registry.Lookup("windsurf")
	send := func(status int) error {
		handler := fmt.Appendf(nil, `{"command": "echo Vanzik blocked it >&2; exit %d"}`, status)
		return canary.Send(t.Context(), agent, agents.Host{OS: "linux", Dir: t.TempDir()}, handler)
	}
	if err := send(2); err != nil {
		t.Errorf("status 2: %v", err)
	}
	if err := send(1); err == nil || !strings.Contains(err.Error(), "status 1, and Windsurf blocks only on 2") {
		t.Errorf("status 1: got %v", err)
	}
}

func TestTheServerKnowsEveryAgentsTestCall(t *testing.T) {
	host := agents.Host{OS: "linux", Dir: t.TempDir(), Home: t.TempDir(), Getenv: func(string) string { return "" }}
	for _, agent := range registry.All() {
		_, raw := agent.Canary(host, []byte(`{"command": "true"}`), canary.Command)
		payload, err := agents.NewPayload(raw, host)
		if err != nil {
			t.Fatal(err)
		}
		call, err := agent.Translate(payload)
		if requests := call.Requests(agent.Info()); err != nil || len(requests) != 1 || !api.IsTest(requests[0]) {
			t.Errorf("%s: %+v, %v", agent.Info().ID, requests, err)
		}
	}
}
