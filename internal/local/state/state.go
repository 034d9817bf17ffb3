// Package state knows Vanzik's own folder: where it is, what it holds, and
// which server and key its contents point to.
package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vanzik/vanzik/internal/base/hint"

	"github.com/natefinch/atomic"
)

// Dir is the state folder, ~/.vanzik unless VANZIK_HOME moves it.
type Dir string

// Find returns the state folder of the user whose home folder is home.
func Find(home string, getenv func(string) string) Dir {
	if dir := getenv("VANZIK_HOME"); dir != "" {
		// The background server starts in another folder.
		absolute, _ := filepath.Abs(dir)
		return Dir(cmp.Or(absolute, dir))
	}
	return Default(home)
}

// Default returns the state folder that applies without VANZIK_HOME.
func Default(home string) Dir { return Dir(filepath.Join(home, ".vanzik")) }

// Path returns the path of a file in the folder.
func (d Dir) Path(name ...string) string {
	return filepath.Join(string(d), filepath.Join(name...))
}

// Policy returns the path of the user's policy.
func (d Dir) Policy() string { return d.Path("policy.yaml") }

// Database returns the path of the SQLite database.
func (d Dir) Database() string { return d.Path("vanzik.db") }

// Snapshots returns the path of the folder that undo restores from.
func (d Dir) Snapshots() string { return d.Path("snapshots") }

// Log returns the path of the background server's log.
func (d Dir) Log() string { return d.Path("server.log") }

// HookKey returns the path of the key that can check, wait and withdraw.
func (d Dir) HookKey() string { return d.Path("hook.key") }

// AdminKey returns the path of the key that can approve and read the audit log.
func (d Dir) AdminKey() string { return d.Path("admin.key") }

// ReadJSON reads one of the folder's files into v. A missing file leaves v alone.
func (d Dir) ReadJSON(name string, v any) error {
	data, err := os.ReadFile(d.Path(name))
	if d == "" || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return hint.Wrap(fmt.Errorf("%s: %w", d.Path(name), err), "mend or delete the file, then run `vanzik setup`")
	}
	return nil
}

// WriteJSON replaces one of the folder's files with v.
func (d Dir) WriteJSON(name string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return d.Write(name, append(data, '\n'))
}

// Write replaces one of the folder's files in one step, with mode 600.
func (d Dir) Write(name string, data []byte) error {
	if err := d.Create(); err != nil {
		return err
	}
	if err := atomic.WriteFile(d.Path(name), bytes.NewReader(data)); err != nil {
		return err
	}
	return os.Chmod(d.Path(name), 0o600) // A file that was there has passed on its own mode.
}
