package store_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

func TestPutFiles(t *testing.T) {
	s, dir := open(t), t.TempDir()
	// Neighbours are equal, so that workers meet. Some are empty, and some are about as large as what is read at once.
	var paths, contents []string
	for i := range 200 {
		content := strings.Repeat(fmt.Sprint(i/4), i/4)
		if i >= 188 {
			content = strings.Repeat("x", 256<<10-1+(i-188)/4)
		}
		path := filepath.Join(dir, fmt.Sprint(i))
		testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
		paths, contents = append(paths, path), append(contents, content)
	}
	tx, err := s.Begin(t.Context())
	testkit.Must(t, err)
	copies := tx.PutFiles(t.Context(), append(paths, filepath.Join(dir, "missing")))
	for i, want := range contents {
		testkit.Must(t, copies[i].Err)
		var got strings.Builder
		testkit.Must(t, s.Copy(&got, copies[i].Object))
		if got.String() != want || copies[i].Size != int64(len(want)) {
			t.Errorf("file %d has come back with %d bytes, want %d", i, got.Len(), len(want))
		}
	}
	if err := copies[len(paths)].Err; !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	testkit.Must(t, tx.Close())
	if size := s.Size(); size != 0 {
		t.Errorf("%d bytes stay without a commit", size)
	}
}
