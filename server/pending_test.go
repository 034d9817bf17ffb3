package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
)

func TestPendingApprovalsComeInPages(t *testing.T) {
	eachServer(t, func(t *testing.T, f fixture) {
		// The approvals of one call all have the same time.
		var checks []engine.Request
		for i := range 7 {
			checks = append(checks, shell(fmt.Sprint("sudo ls ", i)))
		}
		f.verdicts(checks...)
		seen, pages := map[string]bool{}, 0
		for query := "?limit=3"; query != ""; pages++ {
			w := f.Send(adminKey, "GET /v1/approvals"+query, nil)
			var listed []api.Approval
			testkit.Must(t, json.Unmarshal(w.Body.Bytes(), &listed))
			if pages == 0 {
				equal(t, "total", w.Header().Get("X-Total-Count"), "7")
			}
			// Answering a page's approvals does not move the next page.
			for _, a := range listed {
				seen[a.ID] = true
				f.Expect(http.StatusOK, adminKey, "POST /v1/deny/"+a.ID, nil)
			}
			query, _, _ = strings.Cut(strings.TrimPrefix(w.Header().Get("Link"), "<"), ">")
		}
		equal(t, "approvals", len(seen), 7)
		equal(t, "pages", pages, 3)
		f.Expect(http.StatusNotFound, adminKey, "GET /v1/approvals?after=ap_none", nil)
	})
}

func TestChecksOfOlderClients(t *testing.T) {
	t.Parallel()
	f := start(t, testdb.SQLite(t))
	for body, want := range map[string]engine.Verdict{
		`{"scope": "filesystem", "action": "read", "command": "/p/a.go"}`:                           engine.Allow,
		`{"scope": "filesystem", "action": "read", "command": "/h/.ssh/id", "meta": {"home":"/h"}}`: engine.Deny,
		`{"scope": "network", "command": "https://api.example.com/a"}`:                              engine.Allow,
		`{"scope": "network", "command": "api.example.com"}`:                                        engine.Allow,
		`{"scope": "network", "command": "https://example.org/api.example.com"}`:                    engine.Deny,
	} {
		equal(t, body, call[engine.Decision](f, hookKey, "POST /v1/check", body).Decision, want)
	}
	f.Expect(http.StatusOK, hookKey, "POST /v1/check", `{"scope": "shell", "command": "ls", "meta": {"a": 1, "b": [true], "c": null, "d": "x"}}`)
	equal(t, "meta", fmt.Sprint(f.audit("limit=1")[0].Request.Meta), "map[a:1 b:[true] c: d:x]")
}
