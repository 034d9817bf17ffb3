//go:build cgo

package index_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/testkit"
)

type pair struct {
	name, rule    string
	unsafe, fixed files
}

func loadPairs(t testing.TB) []pair {
	archives, err := filepath.Glob("testdata/pairs/*.txtar")
	testkit.Must(t, err)
	var pairs []pair
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		testkit.Must(t, err)
		for _, f := range archive.Files {
			parts := strings.SplitN(f.Name, "/", 3)
			id := strings.TrimSuffix(filepath.Base(name), ".txtar") + "/" + parts[0] + "/" + parts[1]
			if len(pairs) == 0 || pairs[len(pairs)-1].name != id {
				pairs = append(pairs, pair{id, parts[0], files{}, files{}})
			}
			p := pairs[len(pairs)-1]
			p.unsafe[parts[2]], p.fixed[parts[2]] = version(f.Data, "-|", "+|"), version(f.Data, "+|", "-|")
		}
	}
	return pairs
}

func version(data []byte, keep, drop string) string {
	var b strings.Builder
	for line := range strings.Lines(string(data)) {
		if !strings.HasPrefix(line, drop) {
			b.WriteString(strings.TrimPrefix(line, keep))
		}
	}
	return b.String()
}

// isGap reports whether a remark means that the pair itself was not fully analysed.
func isGap(remark string) bool { return !strings.HasPrefix(remark, "no request sources") }

func TestPairs(t *testing.T) {
	pairs := loadPairs(t)
	across := 0
	for _, p := range pairs {
		if len(p.fixed) > 1 {
			across++
		}
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			blocked := func(answer protocol.Response) bool {
				return slices.ContainsFunc(answer.Findings, func(f protocol.Finding) bool {
					rule, guessed := strings.CutSuffix(p.rule, "?")
					return f.Rule == rule && f.Proven != guessed && f.Blocks() != guessed
				})
			}
			project := newProject(t, p.fixed)
			if found := project.Scan(nil); len(blocks(found)) > 0 || slices.ContainsFunc(found.Partial, isGap) {
				t.Errorf("the fixed version is blocked: %+v", found)
			}
			edit := maps.Clone(p.unsafe)
			maps.DeleteFunc(edit, func(name, text string) bool { return p.fixed[name] == text })
			if answer := project.judge(edit); !blocked(answer) {
				t.Errorf("the edit that undoes the fix is not blocked: %+v", answer)
			}
			// Whichever file is written last completes the flow.
			project.write(p.unsafe)
			for _, f := range blocks(project.Scan(nil)) {
				for _, name := range []string{f.Source().File, f.Sink().File} {
					project.remove(name)
					if answer := project.judge(files{name: p.unsafe[name]}); !blocked(answer) {
						t.Errorf("writing %s last is not blocked: %+v", name, answer)
					}
					project.write(p.unsafe)
				}
			}
			// Once it is there, it blocks no other edit, however the files are saved.
			saved := files{}
			for name, text := range p.unsafe {
				if saved[name] = "\ufeff\r\n\r\n" + strings.ReplaceAll(text, "\n", "\r\n"); name == "go.mod" {
					delete(saved, name)
				}
			}
			if answer := project.judge(saved); len(answer.Findings) > 0 {
				t.Errorf("an old finding is reported again: %+v", answer)
			}
			if project.write(saved); !blocked(project.Scan(nil)) {
				t.Error("the finding is lost with a BOM and CRLF")
			}
		})
	}
	t.Logf("%d pairs, %d of them across files", len(pairs), across)
}
