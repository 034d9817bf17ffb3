package daemon

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/doctor"
	"github.com/vanzik/vanzik/internal/local/machine"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/server/notify/desktop"
)

// entryWatch notices when a connected settings file loses Vanzik's hook. No
// call arrives from then on, so nothing else would tell the user.
type entryWatch struct {
	opts Options
	host agents.Host
	// files are those that were connected when the records had the stamp recorded.
	files    []string
	recorded string
	// seen and judged are the stamps of all of them, at the last look and when they were last read.
	seen, judged string
	// told has the files whose loss the user knows of.
	told map[string]bool
}

func newEntryWatch(opts Options) *entryWatch {
	host := machine.Host(opts.Getenv)
	host.Dir, host.Version = host.Home, func(string) string { return "" } // The server runs no agent.
	return &entryWatch{opts: opts, host: host}
}

// look reads the files only after a change, and once that has stood for a whole
// period: a save and a `vanzik disconnect` both take several steps.
func (w *entryWatch) look(ctx context.Context) {
	if recorded := state.Build(w.opts.Dir.Path(install.RecordsFile)); recorded != w.recorded {
		w.recorded, w.files = recorded, nil
		if session, err := w.session(); err == nil {
			for _, place := range session.Remembered() {
				w.files = append(w.files, place.Path)
			}
		}
	}
	stamps := []string{w.recorded}
	for _, file := range w.files {
		stamps = append(stamps, state.Build(file))
	}
	before := w.seen
	w.seen = strings.Join(stamps, " ")
	if w.seen != before || w.seen == w.judged {
		return
	}
	if session, err := w.session(); err == nil {
		w.judged = w.seen
		w.report(ctx, doctor.Lost(session))
	}
}

func (w *entryWatch) session() (*install.Session, error) {
	program, _ := os.Executable()
	return install.Open(w.host, w.opts.Dir, install.Program{Path: program})
}

func (w *entryWatch) report(ctx context.Context, lost []doctor.Row) {
	told := map[string]bool{}
	for _, row := range lost {
		told[row.File] = true
		if w.told[row.File] {
			continue
		}
		w.opts.Log.Warn("a connected settings file lost Vanzik's hook; run `vanzik doctor --fix`", "agent", row.Agent, "file", row.File, "state", row.State)
		body := fmt.Sprintf("%s no longer runs Vanzik's hook from %s. Run vanzik doctor --fix.", row.Agent, row.File)
		if err := desktop.Show(ctx, "Vanzik was disconnected", body); err != nil {
			w.opts.Log.Warn("cannot notify", "error", err)
		}
	}
	w.told = told
}
