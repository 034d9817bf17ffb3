package highlight

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTokens(t *testing.T) {
	for _, tc := range []struct{ name, src, want string }{
		{"a/b.go", "func f() { return `x\n\\` + 1.5 } // é", "k«func» f«f»() { k«return» s«`x\n\\`» + n«1.5» } c«// é»"},
		{"b.go", `"a\"//b" /* if` + "\n*/ x1", `s«"a\"//b"» c«/* if` + "\n*/» x1"},
		{"B.PY", "def f():\n  '''a ' #\n''' #c", "k«def» f«f»():\n  s«'''a ' #\n'''» c«#c»"},
		{"x.ts", "let s = 'open\nlet t", "k«let» s = s«'open»\nk«let» t"},
		{"x.rs", `fn f<'a, 'b>(c: &'a u8) { '\n' }`, `k«fn» f<'a, 'b>(c: &'a u8) { s«'\n'» }`},
		{"x.sh", `echo $# a#b \" 'q' # c`, `echo $# a#b \" s«'q'» c«# c»`},
		{"x.yaml", "a: it's true", "a: it's k«true»"},
		{"x.sql", "Select 0..1 -- c", "k«Select» n«0»..n«1» c«-- c»"},
		{"Dockerfile", "FROM x", "k«FROM» x"},
		{"notes.txt", `if "x"`, `if "x"`},
	} {
		var got strings.Builder
		for class, text := range Tokens(tc.name, tc.src) {
			if class != Plain {
				text = fmt.Sprintf("%s«%s»", class, text)
			}
			got.WriteString(text)
		}
		if got.String() != tc.want {
			t.Errorf("%s:\n got %s\nwant %s", tc.name, &got, tc.want)
		}
	}
}

func FuzzTokensAddUpToTheSource(f *testing.F) {
	for _, seed := range []string{"", `"\`, `\é(`, "/*", "'''", "'é' 1.", "<!-- \r\n# x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		for name := range languages() {
			var got strings.Builder
			for _, text := range Tokens(name, src) {
				if text == "" || utf8.ValidString(src) && !utf8.ValidString(text) {
					t.Fatalf("%s: token %q of %q", name, text, src)
				}
				got.WriteString(text)
			}
			if got.String() != src {
				t.Fatalf("%s: %q became %q", name, src, &got)
			}
		}
	})
}
