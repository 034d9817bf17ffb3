package mask

import (
	"testing"

	"github.com/vanzik/vanzik/engine"
)

func TestArguments(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"table": "tmp", "limit": 12345678901234567890}`:           `{"table":"tmp","limit":12345678901234567890}`,
		`{"password":"$ecret \" it's","a":{"apiKey":1234},"b":"x"}`: `{"password":"[REDACTED]","a":{"apiKey":"[REDACTED]"},"b":"x"}`,
		`{"token":["a",["b"],{"id":"c"},"d"],"next":["e"]}`:         `{"token":["[REDACTED]",["[REDACTED]"],{"id":"c"},"[REDACTED]"],"next":["e"]}`,
		`{"issue_key":"APP-1","key":"a/b","api_key":"short"}`:       `{"issue_key":"APP-1","key":"a/b","api_key":"[REDACTED]"}`,
		`{"headers":{"Authorization":"Basic abc"}}`:                 `{"headers":{"Authorization":"[REDACTED]"}}`,
		`{"url":"postgres://u:hunter2@db/x","url":"<2>"}`:           `{"url":"postgres://u:[REDACTED]@db/x","url":"<2>"}`,
		`{"cut": "password=hunter2`:                                 `{"cut": "password=[REDACTED]`,
	} {
		req, _ := Check(engine.Request{Meta: map[string]string{engine.MetaArguments: arguments}}, engine.Decision{})
		if got := req.Meta[engine.MetaArguments]; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
