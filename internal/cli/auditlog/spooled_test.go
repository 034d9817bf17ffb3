package auditlog

import (
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

func TestASpooledSessionHasItsChildren(t *testing.T) {
	records := []api.Record{
		{Request: engine.Request{SessionID: "a"}},
		{Request: engine.Request{SessionID: "b", ParentSessionID: "a"}},
		{Request: engine.Request{SessionID: "c"}},
	}
	var got string
	err := Spooled(records, api.Filter{SessionID: "a"}, func(r api.Record) error { got += r.SessionID; return nil })
	if got != "ab" || err != nil {
		t.Errorf("got the sessions %q, %v", got, err)
	}
}
