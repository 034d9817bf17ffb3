package server

import (
	"net/http"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

func (f fixture) verdicts(checks ...engine.Request) string {
	f.t.Helper()
	var verdicts []string
	for _, d := range call[api.Decisions](f, hookKey, "POST /v1/checks", api.Call{Checks: checks}).Decisions {
		verdicts = append(verdicts, string(d.Decision))
	}
	return strings.Join(verdicts, " ")
}

func TestOneCallIsOneRequest(t *testing.T) {
	eachServer(t, func(t *testing.T, f fixture) {
		equal(t, "a denied call", f.verdicts(shell("ls"), shell("sudo ls"), shell("mkfs")), "ALLOW REQUIRE_APPROVAL DENY")
		f.wantPending(0)
		equal(t, "records", len(f.audit("")), 3)
		equal(t, "a held call", f.verdicts(shell("sudo ls"), shell("ls"), shell("sudo ls a")), "REQUIRE_APPROVAL ALLOW REQUIRE_APPROVAL")
		f.wantPending(2)
		equal(t, "a large check", f.verdicts(shell("ls"), shell("ls "+strings.Repeat("a", api.MaxBody))), "ALLOW DENY")
		f.Expect(http.StatusBadRequest, hookKey, "POST /v1/checks", api.Call{Checks: []engine.Request{}})

		// Without its log, the server still objects to a call wherever the reason stands in it.
		equal(t, "closing the database", f.store.Close(), nil)
		equal(t, "denied last", f.verdicts(shell("ls"), shell("mkfs")), "ALLOW DENY")
		equal(t, "held first", f.verdicts(shell("sudo ls b"), shell("ls")), "DENY ALLOW")
		f.Expect(http.StatusServiceUnavailable, hookKey, "POST /v1/checks", api.Call{Checks: []engine.Request{shell("ls"), shell("ls a")}})
	})
}
