package server

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/vanzik/vanzik/engine"
)

// readCheck reads the body of POST /v1/check, also as older clients write it.
func readCheck(r *http.Request) (engine.Request, error) {
	var sent struct {
		engine.Request
		Meta map[string]metaValue `json:"meta"`
	}
	if err := ReadJSON(r, &sent); err != nil {
		return engine.Request{}, err
	}
	req := sent.Request
	if sent.Meta != nil {
		req.Meta = make(map[string]string, len(sent.Meta))
	}
	for name, value := range sent.Meta {
		req.Meta[name] = string(value)
	}
	return withTarget(req), nil
}

// metaValue is a string, or the JSON of any other value.
type metaValue string

func (v *metaValue) UnmarshalJSON(data []byte) error {
	isString := data[0] == '"'
	if isString && !bytes.Contains(data, []byte(`\`)) && utf8.Valid(data) {
		*v = metaValue(data[1 : len(data)-1])
		return nil
	}
	if isString || string(data) == "null" {
		return json.Unmarshal(data, (*string)(v))
	}
	*v = metaValue(data)
	return nil
}

// withTarget understands a file or an address that was sent as the command of
// its own scope. The command stays, for the rules that match on its text.
func withTarget(req engine.Request) engine.Request {
	if req.Command == "" || req.Path != "" || req.URL != "" || req.Domain != "" {
		return req
	}
	isWeb := req.Scope == engine.ScopeNetwork || req.Scope == engine.ScopeBrowser
	isOneWord := !strings.ContainsAny(req.Command, " \t\n")
	switch {
	case req.Scope == engine.ScopeFilesystem:
		req.Path = req.Command
	case isWeb && isOneWord && strings.Contains(req.Command, "://"):
		req.URL = req.Command
	case req.Scope == engine.ScopeNetwork && isOneWord && strings.Contains(req.Command, "."):
		req.Domain = req.Command
	}
	return req
}
