package state

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/vanzik/vanzik/internal/base/paths"
	"github.com/vanzik/vanzik/settingsedit"
)

const (
	wantedFile = "autostart.json"
	// stoppedFile is that record while the server is stopped. It keeps its room, for a start on a full disk.
	stoppedFile = wantedFile + ".stopped"
	// VariablesFile gives the server variables, wherever it is started from.
	VariablesFile = "server.env"
)

// Wanted says that the background server should run: it was started, and
// nobody has run `vanzik server stop` since.
type Wanted struct {
	Place
	// Env is what a server that is started again gets of the first one's environment.
	Env map[string]string `json:"env,omitempty"`
	// Manual is true when the server needs secrets that are not kept here, so that only the user can start it.
	Manual bool `json:"manual,omitempty"`
}

// Wanted reports whether the background server should run. A damaged record
// still says so, though it names no host.
func (d Dir) Wanted() (Wanted, bool) {
	var w Wanted
	if d == "" || !paths.Exists(d.Path(wantedFile)) {
		return w, false
	}
	_ = d.ReadJSON(wantedFile, &w)
	return w, true
}

// SaveWanted records that the background server should run.
func (d Dir) SaveWanted(w Wanted) error {
	_ = os.Rename(d.Path(stoppedFile), d.Path(wantedFile)) // There is none before the first stop.
	return d.writeEvenIfFull(wantedFile, w)
}

// ForgetWanted records that the user has stopped the server.
func (d Dir) ForgetWanted() error {
	if err := os.Rename(d.Path(wantedFile), d.Path(stoppedFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// LastGoodPolicy returns where the server keeps the last text of a policy file that loaded.
func (d Dir) LastGoodPolicy(policy string) string {
	if policy == d.Policy() {
		return d.Path("policy.last-good")
	}
	sum := sha256.Sum256([]byte(policy))
	return d.Path(fmt.Sprintf("policy.last-good-%x", sum[:6]))
}

// DamagedDatabase returns the name for a database that is set aside at some time.
func (d Dir) DamagedDatabase(now time.Time) string {
	return d.Database() + ".damaged-" + now.UTC().Format("20060102T150405.000Z")
}

// DamagedDatabases returns those that were set aside, oldest first.
func (d Dir) DamagedDatabases() []string {
	names, _ := fs.Glob(os.DirFS(string(d)), "vanzik.db.damaged-*Z") // The pattern is valid.
	for i, name := range names {
		names[i] = d.Path(name)
	}
	return names
}

// Variables reads the [VariablesFile]: NAME=value on each line, as in a .env file.
func (d Dir) Variables() (map[string]string, error) {
	data, err := os.ReadFile(d.Path(VariablesFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	variables := map[string]string{}
	for i, line := range strings.Split(string(settingsedit.TrimBOM(data)), "\n") {
		line = strings.TrimPrefix(strings.TrimSpace(line), "export ")
		if line == "" || line[0] == '#' {
			continue
		}
		name, value, ok := strings.Cut(line, "=")
		if !ok {
			// The line may be a secret, so it is not quoted.
			err = errors.Join(err, fmt.Errorf("%s:%d: expected NAME=value", d.Path(VariablesFile), i+1))
			continue
		}
		variables[strings.TrimSpace(name)] = unquote(strings.TrimSpace(value))
	}
	return variables, err
}

func unquote(value string) string {
	if strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'") {
		if inside, _, closed := strings.Cut(value[1:], value[:1]); closed {
			return inside
		}
	}
	value, _, _ = strings.Cut(value, " #")
	return strings.TrimSpace(value)
}
