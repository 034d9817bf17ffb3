package dashboard

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit/testdb"
	"github.com/vanzik/vanzik/server/api"
)

func TestTryExplainsAndLeavesNoTrace(t *testing.T) {
	r := start(t, testdb.SQLite(t))
	got := r.expect(200, "POST /v1/try", adminKey, held)
	if summary := got.Get(`[decision,pieces.#(target=="sudo true").line]`).Raw; summary != `["REQUIRE_APPROVAL",5]` {
		t.Errorf("explanation: %s", got.Raw)
	}
	r.expect(400, "POST /v1/try", adminKey, "{}")
	for _, route := range []string{"GET /v1/audit", "GET /v1/approvals"} {
		if left := r.expect(200, route, adminKey, ""); len(left.Array()) > 0 {
			t.Errorf("%s: %s", route, left.Raw)
		}
	}
}

func TestOnlyAnAgentsIDIsSuggested(t *testing.T) {
	for typed, want := range map[string]string{"Claude": "claude-code", "cdoex": "codex", "my-bot": ""} {
		if got := closestAgent(typed, []string{"claude-code", "codex"}); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}

func TestARuleIsFoundByItsID(t *testing.T) {
	r := start(t, testdb.SQLite(t))
	id := r.expect(200, "POST /v1/try", adminKey, held).Get("matched_rule").Raw
	if rule := r.expect(200, "POST /v1/rule", adminKey, `{"id":`+id+`,"request":`+held+`}`); rule.Get("[matches,layer,line]").Raw != `["sudo *","policy",5]` {
		t.Errorf("the rule: %s", rule.Raw)
	}
	if rule := r.expect(200, "POST /v1/t/other/rule", r.tenant("other"), `{"id":`+id+`}`); rule.Get("file").Exists() {
		t.Errorf("another tenant learns where the policy is: %s", rule.Raw)
	}
	r.expect(404, "POST /v1/rule", adminKey, `{"id":"allow:approval:approved"}`)
}

func TestAnExportHasEveryPage(t *testing.T) {
	r := start(t, testdb.SQLite(t))
	var records []string
	for i := range api.MaxLimit + 3 {
		records = append(records, fmt.Sprintf(`{"timestamp":"2026-01-01T00:00:00Z","request":{"scope":"shell","command":"echo %d"},"result":{"decision":"ALLOW"}}`, i))
	}
	r.expect(200, "POST /v1/records", adminKey, "["+strings.Join(records, ",")+"]")
	r.expect(200, "POST /v1/check", adminKey, held)
	for query, lines := range map[string]int{"outcome=allowed": len(records), "outcome=held&format=csv": 2, "outcome=denied": 0} {
		resp := r.send("GET /v1/audit/export?"+query, adminKey, "")
		file, err := io.ReadAll(resp.Body)
		resp.Body.Close()
		if got := bytes.Count(file, []byte("\n")); got != lines || err != nil {
			t.Errorf("%s: %d lines, %v; want %d", query, got, err, lines)
		}
	}
	r.expect(400, "GET /v1/audit/export?format=xml", adminKey, "")
}
