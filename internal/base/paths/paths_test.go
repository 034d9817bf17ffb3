package paths

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWithin(t *testing.T) {
	for _, c := range []struct {
		path, dir string
		want      bool
	}{
		{"/a/b", "/a", true},
		{"/a", "/a/", true},
		{"/a", "/", true},
		{"/a/..b", "/a", true},
		{"/ab", "/a", false},
		{"/a/../b", "/a", false},
		{"/", "/a", false},
		{"a", "/a", false},
	} {
		if got := Within(c.path, c.dir); got != c.want {
			t.Errorf("Within(%q, %q) = %v", c.path, c.dir, got)
		}
	}
}

func TestLinkThatLeadsNowhereExists(t *testing.T) {
	link, target := filepath.Join(t.TempDir(), "link"), filepath.Join(t.TempDir(), "gone")
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	if !Exists(link) || Exists(target) {
		t.Errorf("the link exists: %v; its target: %v", Exists(link), Exists(target))
	}
}
