package trace_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

const whole = `{"time":"2026-01-02T03:04:05Z","op":"read","file":"a.go","lines":9,"start":1,"end":9}`

func newLog(t testing.TB, content string) trace.Log {
	path := filepath.Join(t.TempDir(), "trace.jsonl")
	testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return trace.Log(path)
}

func add(t *testing.T, log trace.Log, text string) {
	f, err := os.OpenFile(string(log), os.O_WRONLY|os.O_APPEND, 0)
	testkit.Must(t, err)
	_, err = f.WriteString(text)
	testkit.Must(t, errors.Join(err, f.Close()))
}

func TestRead(t *testing.T) {
	for name, c := range map[string]struct {
		content string
		records int
		damaged []int
	}{
		"empty":            {"", 0, nil},
		"saved by Notepad": {"\ufeff" + whole + "\r\n\r\n" + whole, 2, nil},
		"torn last line":   {whole + "\n" + whole[:30], 1, []int{2}},
		"torn and resumed": {whole[:30] + "\n" + whole + "\n", 1, []int{1}},
		"other JSON":       {"{}\nnull\n[1]\n", 0, []int{1, 2, 3}},
		"path that climbs": {strings.Replace(whole, "a.go", "../a.go", 1) + "\n", 0, []int{1}},
		"range past end":   {strings.Replace(whole, `"end":9`, `"end":10`, 1) + "\n", 0, []int{1}},
		"endless line":     {strings.Repeat("x", 9<<20) + "\n" + whole + "\n", 1, []int{1}},
	} {
		records, damage, err := newLog(t, c.content).Read()
		var damaged []int
		for _, d := range damage {
			damaged = append(damaged, d.Line)
		}
		if err != nil || len(records) != c.records || !slices.Equal(damaged, c.damaged) {
			t.Errorf("%s: %d records, damage %v, error %v", name, len(records), damage, err)
		}
	}
}

func TestAppendAfterTornLine(t *testing.T) {
	log := newLog(t, whole[:30])
	note := trace.Record{Op: trace.OpNote, Version: trace.Version{File: "a.go"}, Kind: "finding", Text: "two\nlines <b>"}
	testkit.Must(t, log.Append(&note))
	records, damage, err := log.Read()
	if err != nil || len(damage) != 1 || len(records) != 1 || records[0].Text != note.Text || records[0].ID != note.ID {
		t.Errorf("records %+v, damage %v, error %v", records, damage, err)
	}
}

func TestTail(t *testing.T) {
	log := newLog(t, "")
	tail := log.Tail()
	expect := func(step string, records int, torn, restarted bool) trace.Batch {
		t.Helper()
		b, err := tail.Next()
		if err != nil || len(b.Records) != records || (b.Torn != nil) != torn || b.Restarted != restarted {
			t.Fatalf("%s: %+v, error %v", step, b, err)
		}
		return b
	}
	add(t, log, whole+"\n"+whole[:30])
	expect("half a line", 1, true, false)
	expect("still half a line", 0, true, false)
	add(t, log, whole[30:])
	expect("all but the line feed", 1, false, false)
	add(t, log, "\nnonsense\n")
	if b := expect("nonsense", 0, false, false); len(b.Damaged) != 1 || b.Damaged[0].Line != 3 {
		t.Errorf("damage = %v", b.Damaged)
	}
	testkit.Must(t, os.WriteFile(string(log), []byte(strings.Repeat(whole+"\n", 5)), 0o600))
	expect("rewritten and longer", 5, false, true)
	testkit.Must(t, os.Truncate(string(log), 0))
	expect("emptied", 0, false, true)
}

func TestContent(t *testing.T) {
	log, folder := newLog(t, ""), &repo.Repo{Root: t.TempDir()}
	testkit.Must(t, log.Create())
	hash, err := log.Keep([]byte("then"))
	testkit.Must(t, err)
	expect := func(step, want string, wantErr error) {
		t.Helper()
		got, err := log.Content(t.Context(), folder, trace.Version{File: "a.go", Hash: hash})
		if string(got) != want || !errors.Is(err, wantErr) {
			t.Errorf("%s: %q, %v", step, got, err)
		}
	}
	testkit.Must(t, os.WriteFile(folder.Path("a.go"), []byte("now"), 0o600))
	expect("edited since", "then", nil)
	testkit.Must(t, os.WriteFile(filepath.Join(log.Store(), strings.TrimPrefix(hash, "sha256:")), []byte("fake"), 0o600))
	expect("copy altered", "", trace.ErrContentGone)
	testkit.Must(t, os.WriteFile(folder.Path("a.go"), []byte("then"), 0o600))
	expect("still in the folder", "then", nil)
}

func TestLines(t *testing.T) {
	for _, data := range []string{"a\n\nb\n", "a\n\nb", "\ufeffa\r\n\r\nb\r\n", "\xff\xfea\x00\n\x00\n\x00b\x00"} {
		if got := trace.Lines([]byte(data)); !slices.Equal(got, []string{"a", "", "b"}) {
			t.Errorf("Lines(%q) = %q", data, got)
		}
	}
}

// However the log is cut into writes, a follower ends with what one reading gives.
func FuzzTail(f *testing.F) {
	f.Add(whole+"\n"+whole[:20]+"\n"+whole+"\r\n", uint(40))
	f.Fuzz(func(t *testing.T, content string, cut uint) {
		at := int(cut % uint(len(content)+1))
		log := newLog(t, content[:at])
		tail := log.Tail()
		first, err := tail.Next()
		testkit.Must(t, err)
		add(t, log, content[at:])
		second, err := tail.Next()
		testkit.Must(t, err)
		all, _, err := log.Read()
		testkit.Must(t, err)
		// A record that ends at the cut may turn out to have text after it.
		if extra := len(first.Records) + len(second.Records) - len(all); extra < 0 || extra > 2 || second.Restarted {
			t.Errorf("followed %+v and %+v, read %+v", first, second, all)
		}
	})
}
