package guard

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestHeredocWrites(t *testing.T) {
	for command, want := range map[string]string{
		"cat > a.py <<'EOF'\nx = '$y' \\n\nEOF":                  "/p/a.py: x = '$y' \\n\n",
		"cat <<EOF >>a.py\nx = \\$y + $z + $(date)\nEOF":         "/p/a.py: old\nx = $y + z + output\n",
		"cd src && cat <<-\"E\" > a.py\n\tx\n\tE":                "/p/src/a.py: x\n",
		"(cd src); d=lib; tee -a $d/a.py >/dev/null <<'E'\nx\nE": "/p/lib/a.py: old\nx\n",
		"up=$(cd .. && pwd); cat > a.py <<< x":                   "/p/a.py: x\n",
		"d=lib; (d=src); cat > $d/a.py <<< x":                    "/p/lib/a.py: x\n",
		"cat <<'E' | sudo tee ~/a.py\nx\nE":                      "/home/a.py: x\n",
		"bash -lc 'cat > a.py <<< x'":                            "/p/a.py: x\n",
		"python3 - > out.py <<'E'\nx\nE":                         "",
		"cat b.py > a.py <<'E'\nx\nE":                            "",
		"cat 2> a.py <<'E'\nx\nE":                                "",
		"git commit -m \"$(cat <<'E'\ncat > a.py\nE\n)\"":        "",
		"cat > a.py <<'E\nx":                                     "",

		"cd src; cat >> \"$PWD/a.py\" <<< x":          "/p/src/a.py: old\nx\n",
		"export d=$(pwd); cd; cat > $d/a.py <<< x":    "/p/a.py: x\n",
		"cd $D; cd /q; cat > `pwd`/a.py <<< x":        "/q/a.py: x\n",
		"for f in a b; do cat > $f.py <<< $f; done":   "/p/a.py: a\n/p/b.py: b\n",
		"f=a; for f in *; do cat > $f.py <<< x; done": "$f.py?",
		"cat > $D/../a.py <<< x; cat > b.py <<< x":    "$D/../a.py?/p/b.py: x\n",
		"d=$(mktemp -d); cat > $d/a.py <<< x":         "$output/a.py?",
		"cd $D && cat > ../a.py <<< x":                "../a.py?",
		"pushd src; popd; bash -c 'cat > a.py <<< x'": "a.py?",
		"cd src; cd -; cat > \"${PWD}/a.py\" <<< x":   "$PWD/a.py?",
	} {
		edits, gaps, err := heredocWrites(command, "/p", "/home")
		var got strings.Builder
		for _, gap := range gaps {
			name, _, _ := strings.Cut(gap, " was not checked")
			got.WriteString(name + "?")
		}
		for _, edit := range edits {
			text, _ := edit.Apply([]byte("old\n"))
			got.WriteString(filepath.ToSlash(edit.Path) + ": " + string(text))
		}
		if err != nil || got.String() != want {
			t.Errorf("%q writes %q, %v; want %q", command, got.String(), err, want)
		}
	}
}

func FuzzHeredocWrites(f *testing.F) {
	f.Add("a=(1); cd ${a:-x} && cat <<E | tee -a <(x) >$((1/0))\n$a `b` ${c:?}\nE")
	f.Fuzz(func(t *testing.T, command string) {
		edits, _, _ := heredocWrites(command, "/p", "/home")
		for _, edit := range edits {
			if !filepath.IsAbs(edit.Path) {
				t.Errorf("%q writes to %q", command, edit.Path)
			}
		}
	})
}
