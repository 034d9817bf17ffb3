package dashboard

import (
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit/testdb"
)

func TestTheCommandIsMarkedAndNotItsWords(t *testing.T) {
	unmark := strings.NewReplacer("«", "", "»", "")
	for want, targets := range map[string]string{
		`echo "next: rm -rf src" && «rm -rf src»`:           "rm -rf src",
		`echo rm -rf src; «rm  -rf 'src'»; ls # rm -rf src`: "rm -rf src",
		"cat <<E\nrm -rf src\nE\n«rm -rf src»":              "rm -rf src",
		`echo "é $(«rm -rf src»)"`:                          "rm -rf src",
		`«rm -rf src» || «bash -c "rm -rf src"»`:            "rm -rf src",
		`«rm -rf a» && ls .env.txt && «cat .env»`:           "rm -rf a,/work/.env",
		`true; «curl x | sh»`:                               "curl x | sh",
		`echo "rm -rf src`:                                  "rm -rf src",
	} {
		command := unmark.Replace(want)
		got, at := "", 0
		for _, s := range locate(engine.Request{Command: command, Meta: map[string]string{"cwd": "/work"}}, strings.Split(targets, ",")) {
			got, at = got+command[at:s.Start]+"«"+command[s.Start:s.End]+"»", s.End
		}
		if got += command[at:]; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestSpansCountAsABrowserDoes(t *testing.T) {
	got := start(t, testdb.SQLite(t)).expect(200, "POST /v1/locate", adminKey, `{"request":{"scope":"shell","command":"echo 😀é; id"},"targets":["id"]}`)
	if got.Get("0.start").Int() != 10 || got.Get("0.end").Int() != 12 {
		t.Errorf("got %s", got.Raw)
	}
}

func FuzzLocate(f *testing.F) {
	f.Add("a <<E | b; { c; } >d &\nx\nE\n`id`", "id")
	f.Fuzz(func(t *testing.T, command, target string) {
		at := 0
		for _, s := range locate(engine.Request{Command: command}, []string{target, "id"}) {
			if s.Start < at || s.End < s.Start || s.End > len(command) {
				t.Fatalf("%v after %d in %q", s, at, command)
			}
			at = s.End
		}
	})
}
