package store_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/vanzik/vanzik/internal/enforce/undo/store"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
)

func open(t *testing.T) *store.Store {
	return store.Open(state.Dir(t.TempDir()), state.Config{SnapshotMegabytes: 1})
}

// save adds a snapshot of one file, whose content is its command over and over.
func save(t *testing.T, s *store.Store, summary store.Summary, size int) error {
	tx, err := s.Begin(t.Context())
	if err != nil {
		return err
	}
	object, n, err := tx.Put(t.Context(), strings.NewReader(strings.Repeat(summary.Command, size/len(summary.Command))))
	summary.ID, summary.Bytes = store.NewID(), n
	if summary.Time.IsZero() {
		summary.Time = time.Now()
	}
	if err == nil {
		err = tx.Commit(&store.Snapshot{Summary: summary, Contents: store.Contents{Files: []store.File{{Path: "/f", Kind: store.Regular, Object: object}}}})
	}
	return errors.Join(err, tx.Close())
}

// kept returns the snapshots' commands, newest first, and fails unless each is whole.
func kept(t *testing.T, s *store.Store) (commands []string) {
	t.Helper()
	list, err := s.List()
	testkit.Must(t, err)
	for _, summary := range list {
		snapshot, err := s.Load(summary.ID)
		testkit.Must(t, err)
		testkit.Must(t, s.Copy(io.Discard, snapshot.Files[0].Object))
		commands = append(commands, summary.Command)
	}
	return commands
}

func wantKept(t *testing.T, s *store.Store, want ...string) {
	t.Helper()
	if got := kept(t, s); !slices.Equal(got, want) {
		t.Fatalf("kept %q, want %q", got, want)
	}
}

func TestRoutineAndOldGoFirst(t *testing.T) {
	s := open(t)
	const size = 300 << 10
	testkit.Must(t, save(t, s, store.Summary{Command: "a"}, size))
	testkit.Must(t, save(t, s, store.Summary{Command: "b", Routine: true}, size))
	testkit.Must(t, save(t, s, store.Summary{Command: "c"}, size))
	testkit.Must(t, save(t, s, store.Summary{Command: "d"}, size))
	wantKept(t, s, "d", "c", "a")
	if save(t, s, store.Summary{Command: "e", Routine: true}, size) == nil {
		t.Error("a routine snapshot that was dropped counts as saved")
	}
	if save(t, s, store.Summary{Command: "f"}, 2<<20) == nil {
		t.Error("a snapshot that is larger than the store counts as saved")
	}
	wantKept(t, s, "d", "c", "a")
	testkit.Must(t, save(t, s, store.Summary{Command: "g"}, size))
	wantKept(t, s, "g", "d", "c")
}

func TestEqualContentIsKeptOnce(t *testing.T) {
	s := open(t)
	for range 5 {
		testkit.Must(t, save(t, s, store.Summary{Command: "a"}, 900<<10))
	}
	list, _ := s.List()
	testkit.Must(t, s.Forget(t.Context(), list[0].ID))
	wantKept(t, s, "a", "a", "a", "a")
}

func TestExpiry(t *testing.T) {
	s := open(t)
	const day = 24 * time.Hour
	testkit.Must(t, save(t, s, store.Summary{Command: "a", Time: time.Now().Add(-13 * day)}, 1))
	testkit.Must(t, save(t, s, store.Summary{Command: "b", Time: time.Now().Add(-15 * day)}, 500<<10))
	wantKept(t, s, "a")
	testkit.Must(t, s.Sweep(t.Context()))
	wantKept(t, s, "a")
	if size := s.Size(); size > 10<<10 {
		t.Errorf("the store still takes %d bytes", size)
	}
}

func TestManyWritersStayWithinTheLimit(t *testing.T) {
	s := open(t)
	var writers sync.WaitGroup
	for w := range 8 {
		writers.Go(func() {
			for i := range 15 {
				if err := save(t, s, store.Summary{Command: fmt.Sprint(w, i)}, (1+i)*7000); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if size := s.Size(); size > s.MaxBytes || len(kept(t, s)) < 5 {
		t.Errorf("the store takes %d bytes, and has %q", size, kept(t, s))
	}
}

func TestDamage(t *testing.T) {
	s := open(t)
	testkit.Must(t, save(t, s, store.Summary{Command: "a"}, 100))
	testkit.Must(t, os.WriteFile(filepath.Join(s.Dir(), "records", store.NewID()+".json"), []byte(`{"id":`), 0o600))
	wantKept(t, s, "a")

	objects, _ := filepath.Glob(filepath.Join(s.Dir(), "objects", "*", "*"))
	testkit.Must(t, os.Truncate(objects[0], 0))
	list, _ := s.List()
	snapshot, _ := s.Load(list[0].ID)
	if err := s.Copy(io.Discard, snapshot.Files[0].Object); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a copy of damaged content gave %v", err)
	}
	testkit.Must(t, save(t, s, store.Summary{Command: "a"}, 100))
	wantKept(t, s, "a", "a")
}

func TestTextKeepsEveryByte(t *testing.T) {
	testkit.Seed(t)
	rapid.Check(t, func(t *rapid.T) {
		want := store.Text(rapid.SliceOf(rapid.SampledFrom([]byte("\"\\a\n\xff\xc3\xa9<"))).Draw(t, "name"))
		var got store.Text
		data, err := json.Marshal(want)
		if err := errors.Join(err, json.Unmarshal(data, &got)); err != nil || got != want {
			t.Fatalf("%q came back as %q: %v", want, got, err)
		}
	})
}
