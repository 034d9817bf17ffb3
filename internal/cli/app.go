package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"text/tabwriter"

	"github.com/vanzik/vanzik/internal/base/term"
	"github.com/vanzik/vanzik/internal/local/state"
)

// app is what every command gets from the process: data goes to stdout,
// messages to stderr.
type app struct {
	stdin  io.Reader
	stdout io.Writer
	stderr io.Writer
	getenv func(string) string
}

// stateDir returns Vanzik's own folder, which may not exist yet.
func (a *app) stateDir() (state.Dir, error) {
	home, err := os.UserHomeDir()
	if err != nil && a.getenv("VANZIK_HOME") == "" {
		return "", fmt.Errorf("cannot find Vanzik's folder: %w, nor is $VANZIK_HOME", err)
	}
	return state.Find(home, a.getenv), nil
}

// endpoint returns the server that commands talk to.
func (a *app) endpoint() (state.Endpoint, error) {
	dir, err := a.stateDir()
	if err != nil {
		return state.Endpoint{}, err
	}
	return dir.Endpoint(a.getenv)
}

// interactive reports whether there is a person to prompt.
func (a *app) interactive() bool {
	return term.IsTerminal(a.stdin) && term.IsTerminal(a.stdout) && a.getenv("TERM") != "dumb"
}

// palette returns the colours for stdout.
func (a *app) palette() term.Palette { return term.PaletteFor(a.stdout, a.getenv) }

// say prints one message for the user on stderr.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stderr, term.Text(fmt.Sprintf(format, args...)))
}

// printJSON prints the answer of a command that was given --json.
func (a *app) printJSON(v any) error {
	enc := json.NewEncoder(a.stdout)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}

// printTable prints rows in aligned columns, each cell as inert text.
func (a *app) printTable(header []string, rows [][]string) error {
	w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{header}, rows...) {
		for i, cell := range row {
			if i > 0 {
				fmt.Fprint(w, "\t")
			}
			fmt.Fprint(w, term.Line(cell))
		}
		fmt.Fprintln(w)
	}
	return w.Flush()
}
