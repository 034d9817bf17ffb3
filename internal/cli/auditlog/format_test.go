package auditlog

import (
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

func TestTextIsOneInertLine(t *testing.T) {
	const odd = "\x1b[2J\r\n\u202e"
	var out strings.Builder
	err := Text(&out, false)(api.Record{AgentID: odd, Request: engine.Request{Scope: odd, Command: "a" + odd}, Result: engine.Decision{Decision: odd, MatchedRule: odd}})
	if got := out.String(); err != nil || strings.Count(got, `\x1b[2J\r\n\u202e`) != 5 || strings.ContainsAny(got[:len(got)-1], "\x1b\r\n\u202e") {
		t.Errorf("%q, %v", got, err)
	}
}
