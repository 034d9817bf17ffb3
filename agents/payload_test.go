package agents_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/vanzik/vanzik/agents"
)

// FuzzFields compares what plugins read with what another parser finds.
func FuzzFields(f *testing.F) {
	f.Add([]byte(`{ "a\"" : "\\" , "b":{"a":[1,{"c":"},"}],"":{}},"\u0063":"x:y", "n":null }`))
	f.Add([]byte(`{}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		var object map[string]any
		p, err := agents.NewPayload(raw, agents.Host{})
		// Parsers differ on what to put in place of half a character.
		if err != nil || json.Unmarshal(p.JSON, &object) != nil || !utf8.Valid(raw) || strings.Contains(strings.ToLower(string(raw)), `\ud`) {
			return
		}
		var compare func(fields agents.Fields, object map[string]any)
		compare = func(fields agents.Fields, object map[string]any) {
			for key, value := range object {
				text, isText := value.(string)
				if !fields.Has(key) || fields.IsString(key) != isText || isText && fields.String(key) != text {
					t.Errorf("%q is not read as %v", key, value)
				}
				if inner, ok := value.(map[string]any); ok {
					compare(fields.Object(key), inner)
				}
			}
		}
		compare(p.Fields(), object)
	})
}

// FuzzValidity compares what is accepted with what another parser accepts.
func FuzzValidity(f *testing.F) {
	long := strings.Repeat(`a \"b\" \\`, 2000)
	for _, seed := range []string{
		`{"a":"` + long + `"}`, `{"a":"` + long, `{"a":"` + long + `",}`, `{"a":"` + long + `\"}`, `{"a":"` + long + "\x01\"}",
		`{"a":1}{}`, `{"a":1,"a":[}`, `{1:2}`, `{"a"}`, "{\"\xff\":\"\\ud800\"}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		text := bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("\ufeff")))
		want := json.Valid(text) && text[0] == '{'
		if _, err := agents.NewPayload(raw, agents.Host{}); (err == nil) != want {
			t.Errorf("got %v, want acceptance to be %t", err, want)
		}
	})
}

func TestRepeatedKeyFailsOnlyWhenRead(t *testing.T) {
	p, err := agents.NewPayload([]byte(`{"in": {"a": "1", "\u0061": "2", "b": "3"}, "list": [{"c": 1, "c": 2}]}`), agents.Host{})
	if err != nil {
		t.Fatal(err)
	}
	f := p.Fields()
	raw, b := string(f.Raw("in")), f.Object("in").String("b")
	if raw != `{"a": "1", "\u0061": "2", "b": "3"}` || b != "3" || f.Err() != nil {
		t.Errorf("got %s and %q, with %v", raw, b, f.Err())
	}
	for name, read := range map[string]func(agents.Fields){
		"in an object": func(f agents.Fields) { f.Object("in").String("a") },
		"in a list":    func(f agents.Fields) { f.Objects("list")[0].Int("c") },
	} {
		f := p.Fields()
		read(f)
		if f.Err() == nil {
			t.Errorf("a repeat %s went unnoticed", name)
		}
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	const depth = 1 << 20
	raw := strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth)
	if _, err := agents.NewPayload([]byte(raw), agents.Host{}); err == nil {
		t.Error("it was accepted")
	}
}
