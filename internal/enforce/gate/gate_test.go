package gate

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// absent is a server that answers each command with the verdict that it
// spells, and is never heard from again. The hook's tests use the real one.
type absent struct{ withdrawn []string }

func (*absent) Check(_ context.Context, req engine.Request) (engine.Decision, error) {
	if req.Command == "down" {
		return engine.Decision{}, errors.New("connection refused")
	}
	return engine.Decision{Decision: engine.Verdict(req.Command), ApprovalID: "a"}, nil
}

func (*absent) Status(context.Context, string, time.Duration) (api.Status, error) {
	return api.Status{}, errors.New("connection refused")
}

func (s *absent) Withdraw(_ context.Context, id string) error {
	s.withdrawn = append(s.withdrawn, id)
	return nil
}

func call(commands ...string) Call {
	c := Call{Tool: "Bash"}
	for _, command := range commands {
		c.Checks = append(c.Checks, engine.Request{Command: command})
	}
	return c
}

func TestHeldCallsShareOneDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, start := &absent{}, time.Now()
		result, err := Run(t.Context(), server, call("REQUIRE_APPROVAL", "ALLOW", "REQUIRE_APPROVAL"))
		if err != nil || result.Verdict != engine.Deny || !strings.Contains(result.Reason, "Nobody answered in time") {
			t.Errorf("got %+v, %v", result, err)
		}
		if waited := time.Since(start); waited != api.ApprovalTTL || len(server.withdrawn) != 2 {
			t.Errorf("waited %v, and withdrew %v", waited, server.withdrawn)
		}
	})
}

func TestCallOnceHeldOrDeniedNeverLacksAVerdict(t *testing.T) {
	for _, first := range []string{"DENY", "REQUIRE_APPROVAL"} {
		server := &absent{}
		result, err := Run(t.Context(), server, call(first, "down"))
		if err != nil || result.Verdict != engine.Deny || slices.Contains(server.withdrawn, "a") != (first != "DENY") {
			t.Errorf("after %s: got %+v, %v", first, result, err)
		}
	}
	if _, err := Run(t.Context(), &absent{}, call("ALLOW", "down")); err == nil {
		t.Error("a call that was only partly checked got a verdict")
	}
}

// revoked is a server that stops accepting the key once it has held a call.
type revoked struct{ absent }

func (*revoked) Status(context.Context, string, time.Duration) (api.Status, error) {
	return api.Status{}, &api.Error{Code: http.StatusUnauthorized, Message: "the key is revoked"}
}

func TestRevokedKeyEndsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		result, err := Run(t.Context(), &revoked{}, call("REQUIRE_APPROVAL"))
		if err != nil || result.Verdict != engine.Deny || !strings.Contains(result.Reason, "the key is revoked") || time.Since(start) > 0 {
			t.Errorf("got %+v, %v after %v", result, err, time.Since(start))
		}
	})
}
