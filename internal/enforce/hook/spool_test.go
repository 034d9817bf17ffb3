//go:build unix

package hook

import (
	"context"
	"os"
	"testing"

	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/server/api"
)

type recorder []api.Record

func (r *recorder) Record(_ context.Context, records []api.Record) error {
	*r = append(*r, records...)
	return nil
}

func TestSpooledCallOutlastsAFailedRead(t *testing.T) {
	dir := state.Dir(t.TempDir())
	testkit.Must(t, spool(dir, []api.Record{{ID: "second"}}))
	testkit.Must(t, os.WriteFile(dir.Path(spoolDir, "1.json"), []byte("[{"), 0o600))
	// A link to a folder cannot be read, even by root.
	testkit.Must(t, os.Mkdir(dir.Path("first"), 0o700))
	testkit.Must(t, os.Symlink(dir.Path("first"), dir.Path(spoolDir, "0.json")))
	var got recorder
	if err := FlushSpool(t.Context(), dir, &got); err == nil || len(got) != 1 {
		t.Fatalf("got %+v and %v, want the readable call and an error", got, err)
	}

	testkit.Must(t, os.Remove(dir.Path("first")))
	testkit.Must(t, os.WriteFile(dir.Path("first"), []byte(`[{"id": "first"}]`), 0o600))
	testkit.Must(t, FlushSpool(t.Context(), dir, &got))
	left, _ := os.ReadDir(dir.Path(spoolDir))
	if len(got) != 2 || got[1].ID != "first" || len(left) != 1 || left[0].Name() != "1.json.damaged" {
		t.Errorf("got %+v, and %v is left", got, left)
	}
}
