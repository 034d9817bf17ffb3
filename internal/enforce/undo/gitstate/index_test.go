package gitstate

import (
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/enforce/undo/store"
)

const listing = "100755 abc 2\ta b\n  size: 9\x00  ctime: 1:2\n  mtime: 3:4\n  dev: 5\tino: 6\n  uid: 7\tgid: 8\n  size: 10\tflags: 20006000\n"

func TestParseIndex(t *testing.T) {
	entries, err := parseIndex(split(listing+listing, "\x00"))
	want := Tracked{
		Name: "a b\n  size: 9", IndexEntry: store.IndexEntry{Mode: "100755", Blob: "abc", Stage: 2, Flags: flagIntentToAdd},
		seen: fileStat{changed: 1e9 + 2, modified: 3e9 + 4, size: 10},
	}
	if err != nil || len(entries) != 2 || entries[0] != want || entries[1] != want {
		t.Errorf("got %+v, %v", entries, err)
	}
	if _, err := parseIndex(split(strings.ReplaceAll(listing, "mtime", "other"), "\x00")); err == nil {
		t.Error("an unknown format was accepted")
	}
}

func FuzzParseIndex(f *testing.F) {
	f.Add(listing)
	f.Fuzz(func(t *testing.T, text string) {
		items := split(text, "\x00")
		entries, _ := parseIndex(items)
		for i, entry := range entries {
			if !strings.HasSuffix(items[i], entry.Name) {
				t.Errorf("%q is not the name in %q", entry.Name, items[i])
			}
		}
	})
}
