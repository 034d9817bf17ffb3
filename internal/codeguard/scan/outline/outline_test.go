//go:build cgo

package outline_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/codeguard/scan/outline"
)

func TestOf(t *testing.T) {
	for name, c := range map[string][2]string{
		"a.py": {
			"import os\nclass A(B):\n    'doc'\n    @property\n    def x(\n        self,\n    ) -> int:  # why\n        return 1\nasync def f(a=1): pass\n",
			"2-8 class A(B)|>4-8 def x(self) -> int|9-9 async def f(a=1)",
		},
		"a.ts": {
			"import a from 'a';\nexport class A {\n  m(x: string): void {}\n}\nconst f = async (a) => {\n};\napp.get('/u', (req, res) => {\n});\ntype T = string;\n",
			"2-4 export class A|>3-3 m(x: string): void|5-6 const f = async (a) =>|7-8 app.get('/u', (req, res) =>|9-9 type T",
		},
		"a.go": {
			"package a\n\nconst (\n\tA = 1\n\tB = 2\n)\n\ntype T struct{}\n\nfunc (t T) M(a int) error {\n\treturn nil\n}\n",
			"3-6 const (A|8-8 type T|10-12 func (t T) M(a int) error",
		},
		"a.md": {
			"---\ntitle: x\n---\n# One\n```sh\n# no heading\n```\nTwo\n---\ntext\n# Three\n",
			"4-10 One|>8-10 Two|11-11 Three",
		},
	} {
		for _, src := range []string{c[0], "\ufeff" + strings.ReplaceAll(c[0], "\n", "\r\n")} {
			var lines []string
			for _, s := range outline.Of(name, []byte(src)) {
				lines = append(lines, fmt.Sprintf("%s%d-%d %s", strings.Repeat(">", s.Depth), s.Line, s.EndLine, s.Signature))
			}
			if got := strings.Join(lines, "|"); got != c[1] {
				t.Errorf("%s:\n got %s\nwant %s", name, got, c[1])
			}
		}
	}
}
