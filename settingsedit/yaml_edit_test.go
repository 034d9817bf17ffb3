package settingsedit_test

import (
	"errors"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/settingsedit"
)

var yamlLayouts = []string{
	"", "# only a comment\n", "x: 1\n", "x: 1", "x: 1\n\ny: 2\n\n\n", "x: 1\n# the end\n", "---\nx: 1\n...\n", "  x: 1\n  y: 2\n",
	"a:\n", "a: # nothing yet\nx: 1\n", "a: {}\n", "a:   ~  # none\n", "a:\n  b: []\n", "a:\n  b: [ ] # none\n  c: 1\n", "a:\n  # b: [1]\nx: 1\n",
	"a:\n  b:\n  - 1\n  - 2\n  c: 3\n", "a:\n    b:\n        - k: 1\n          l: 2\n\n        - k: 3\n        # foot\n\n# next\nx: |\n  text\n",
	"a: {b: [1, 'it''s ]', \"\\\"]\"]}\n", "a:\n  b: [\n    1, # one\n    2,\n  ]\n", `{"x": 1}`, "a:\n  c: 1\nx: é\n",
}

// roundTrip adds two items under a.b, and removes them in the order in which they came.
func roundTrip(t *testing.T, before string) (string, error) {
	text := []byte(before)
	for _, item := range []string{"- {id: first}", "- {id: second}"} {
		var err error
		if text, err = settingsedit.AppendYAMLReversibly("f.yaml", text, []string{"a", "b"}, []byte(item)); err != nil {
			return "", err
		}
	}
	var got struct{ A struct{ B []any } }
	if err := yaml.Unmarshal(text, &got); err != nil || len(got.A.B) < 2 {
		t.Fatalf("%q became %q (%v)", before, text, err)
	}
	for range 2 {
		var err error
		if text, err = settingsedit.RemoveYAML("f.yaml", text, settingsedit.Path{"a", "b", len(got.A.B) - 2}); err != nil {
			return "", err
		}
	}
	return string(text), nil
}

func TestRemoveYAMLGivesTheFileBack(t *testing.T) {
	for _, layout := range yamlLayouts {
		for _, before := range []string{layout, "\ufeff" + strings.ReplaceAll(layout, "\n", "\r\n")} {
			if after, err := roundTrip(t, before); err != nil || after != before {
				t.Errorf("%q came back as %q (%v)", before, after, err)
			}
		}
	}
}

func TestAppendYAML(t *testing.T) {
	for before, want := range map[string]string{
		"x: 1\n":                      "x: 1\na:\n  b:\n    - new\n",
		"a:\n  b: []\n":               "a:\n  b:\n    - new\n",
		"a: {b: [old]} # c\n":         "a: {b: [old, new]} # c\n",
		"a:\n   b:\n   - old\nx: 1\n": "a:\n   b:\n   - old\n   - new\nx: 1\n",
	} {
		got, err := settingsedit.AppendYAML("f.yaml", []byte(before), []string{"a", "b"}, []byte("- new"))
		if err != nil || string(got) != want {
			t.Errorf("%q: got %q (%v)", before, got, err)
		}
	}
	for before, want := range map[string]error{"a: 1": settingsedit.ErrType, "x: &x {}\na: *x": settingsedit.ErrLayout, "a: [": settingsedit.ErrSyntax} {
		if _, err := settingsedit.AppendYAML("f.yaml", []byte(before), []string{"a", "b"}, []byte("- new")); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", before, err, want)
		}
	}
}

func TestAppendYAMLNamesAMissingFinalLineBreak(t *testing.T) {
	_, err := settingsedit.AppendYAML("f.yaml", []byte("a:\n  - b: |\n      text"), []string{"a"}, []byte("- new"))
	if !errors.Is(err, settingsedit.ErrLayout) || !strings.Contains(err.Error(), "f.yaml:3:11: any line after this block of text") {
		t.Errorf("got %v", err)
	}
}

func TestRemoveYAMLKeepsComments(t *testing.T) {
	const before = "a:\n  # above\n  - k: 1 # beside\n    # within\n    l: 2\n  - k: 3\n"
	got, err := settingsedit.RemoveYAML("f.yaml", []byte(before), settingsedit.Path{"a", 0})
	if want := "a:\n  # above\n  # beside\n    # within\n  - k: 3\n"; err != nil || string(got) != want {
		t.Errorf("got %q (%v)", got, err)
	}
}

// Whatever the file, an edit either fails or leaves YAML with the items in it.
func FuzzYAMLEdits(f *testing.F) {
	for _, layout := range yamlLayouts {
		f.Add(layout)
	}
	f.Fuzz(func(t *testing.T, before string) {
		if after, err := roundTrip(t, before); err == nil && strings.Contains(after, "id: first") && !strings.Contains(before, "id: first") {
			t.Errorf("%q came back as %q", before, after)
		}
	})
}
