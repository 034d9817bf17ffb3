//go:build cgo

package index_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/vanzik/vanzik/internal/codeguard/scan/index"
	"github.com/vanzik/vanzik/internal/codeguard/scan/protocol"
	"github.com/vanzik/vanzik/internal/testkit"
)

// files has contents by path.
type files map[string]string

// project is a folder on disk with an index that is kept up to date.
type project struct {
	*index.Index
	t    testing.TB
	root string
}

func newProject(t testing.TB, contents files) *project {
	p := &project{t: t, root: t.TempDir()}
	p.open()
	p.write(contents)
	return p
}

func (p *project) open() {
	x, err := index.Open(p.root, true)
	testkit.Must(p.t, err)
	p.t.Cleanup(x.Close)
	p.Index = x
}

func (p *project) update() {
	if p.Notice(); !p.Update(p.t.Context()) {
		p.t.Fatal("the update did not finish")
	}
}

func (p *project) write(contents files) {
	for name, text := range contents {
		path := filepath.Join(p.root, name)
		testkit.Must(p.t, os.MkdirAll(filepath.Dir(path), 0o755))
		testkit.Must(p.t, os.WriteFile(path, []byte(text), 0o644))
	}
	p.update()
}

func (p *project) remove(name string) {
	testkit.Must(p.t, os.RemoveAll(filepath.Join(p.root, name)))
	p.update()
}

func (p *project) judge(contents files) protocol.Response {
	var changes []protocol.Change
	for name, text := range contents {
		changes = append(changes, protocol.Change{Path: name, Content: []byte(text)})
	}
	return p.Judge(p.t.Context(), changes, false)
}

func blocks(answer protocol.Response) []protocol.Finding {
	return slices.DeleteFunc(slices.Clone(answer.Findings), func(f protocol.Finding) bool { return !f.Blocks() })
}
