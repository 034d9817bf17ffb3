package settingsedit_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/vanzik/vanzik/settingsedit"
)

func TestBatchesEqualSingleEdits(t *testing.T) {
	for format, texts := range map[string][]string{
		"json": {
			"", "{}", `{"list":["a"],"map":{"a":{"b":1}}}`, "{\r\n\t\"list\": [ ],\r\n\t\"map\": {\r\n\t}\r\n}",
			"{\n  \"list\": [\n    \"a\", // why\n  ],\n  \"map\": {\n    \"a\": 1 /* one */\n  }\n}\n",
			"{ \"list\":\n  [ 1\n  , 2\n  ]\n}\n",
		},
		"toml": {"", "list = [1]\n[map.a]\nb = 1 # one\n\n# next\n[other]\nc = 2", "list = [\n  'a',\n]\nmap = { a = 1 }\n"},
	} {
		parse := map[string]parser{"json": settingsedit.ParseJSON, "toml": settingsedit.ParseTOML}[format]
		for _, text := range texts {
			batch, single := open(t, parse, text), open(t, parse, text)
			list, object := settingsedit.Path{"list"}, settingsedit.Path{"map"}
			old, _ := batch.Get(list)
			var values [][]byte
			var members []settingsedit.Member
			var indexes, keys []any
			var errs []error
			for i := range 9 {
				m := settingsedit.Member{Key: fmt.Sprint("k", i), Value: fmt.Appendf(nil, `{"n": %d, "env": {"A": "b"}}`, i)}
				values, members = append(values, fmt.Appendf(nil, `"v%d"`, i)), append(members, m)
				indexes, keys = append(indexes, len(old.Elements())+i), append(keys, m.Key)
				errs = append(errs, single.Append(list, values[i]))
			}
			for _, m := range members {
				errs = append(errs, single.Set(object.Child(m.Key), m.Value))
			}
			errs = append(errs, batch.AppendAll(list, values...), batch.SetAll(object, members...))
			if got, want := string(batch.Bytes()), string(single.Bytes()); got != want {
				t.Errorf("%q: got\n%s\nwant\n%s", text, got, want)
			}
			errs = append(errs, batch.RemoveAll(list, indexes...), batch.RemoveAll(object, keys...))
			if got := string(batch.Bytes()); got != text || slices.ContainsFunc(errs, func(err error) bool { return err != nil }) {
				t.Errorf("%q came back as %q: %v", text, got, errs)
			}
		}
	}
}

func TestATableThatIsSetBackHasItsOldText(t *testing.T) {
	const text = "[s.db]\nargs = [ 'a' ]  # why\n# the program\ncommand = 'db'\n[s.db.env]\nA = '1'\n\n[other]\nb = 2\n"
	doc, path := open(t, settingsedit.ParseTOML, text), settingsedit.Path{"s", "db"}
	old, _ := doc.Get(path)
	for _, value := range []string{`{"url": "https://example.com"}`, `{"command": "new"}`, string(old.JSON())} {
		if err := doc.Set(path, []byte(value)); err != nil {
			t.Fatal(err)
		}
	}
	if got := string(doc.Bytes()); got != text {
		t.Errorf("got\n%s", got)
	}
}
