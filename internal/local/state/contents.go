package state

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// private matches what Vanzik keeps in the folder besides the policy, one pattern a line.
const private = `admin.key
applied
asked
audit-*.anchor*
audit.key
autostart.json*
config.json
hook.key
hook.sock
installs.json
installs.lock
pause.json
policy-*.cache
policy.last-good*
policy.yaml.vanzik-backup
projects
scan
server.env
server.json
server.lock*
server.log*
sign-in.txt
snapshots
spool
start.lock
team-policy.json
team-progress.json
team.key
traces
trust.json
trust.lock
unchecked.stamp
vanzik.db*
*.json.*.tmp
`

const (
	ignoreFile   = ".gitignore"
	ignoreHeader = "# Written by Vanzik: only the policy belongs in git.\n"
)

// Create makes the folder, for its owner alone. Home folders are often kept in
// git, so it tells git to leave the keys out.
func (d Dir) Create() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	// Failures below do not stop the work: the keys have modes of their own.
	if info, err := os.Stat(string(d)); err == nil && info.Mode()&0o077 != 0 {
		// VANZIK_HOME may name a folder that others use too.
		if _, foreign := d.contents(); len(foreign) == 0 || d.isDedicated() {
			_ = os.Chmod(string(d), 0o700)
		}
	}
	if f, err := os.OpenFile(d.Path(ignoreFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		patterns := append(strings.Fields(private), ignoreFile)
		_, err := f.WriteString(ignoreHeader + "/" + strings.Join(patterns, "\n/") + "\n")
		if errors.Join(err, f.Close()) != nil {
			_ = os.Remove(f.Name())
		}
	} else {
		d.ignoreNewFiles()
	}
	return nil
}

// ignoreNewFiles brings the list up to date that an older Vanzik wrote for git.
func (d Dir) ignoreNewFiles() {
	data, _ := os.ReadFile(d.Path(ignoreFile))
	if !strings.HasPrefix(string(data), ignoreHeader) {
		return
	}
	listed := strings.Fields(string(data))
	var missing strings.Builder
	for pattern := range strings.FieldsSeq(private) {
		if !slices.Contains(listed, "/"+pattern) {
			missing.WriteString("\n/" + pattern)
		}
	}
	if missing.Len() == 0 {
		return
	}
	if f, err := os.OpenFile(d.Path(ignoreFile), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		_, _ = f.WriteString(missing.String() + "\n") // The next run tries again.
		f.Close()
	}
}

func (d Dir) isDedicated() bool { return filepath.Base(string(d)) == ".vanzik" }

// contents returns the names in the folder that are Vanzik's, and the others.
func (d Dir) contents() (ours, foreign []string) {
	entries, _ := os.ReadDir(string(d))
	patterns := append(strings.Fields(private), filepath.Base(d.Policy()))
	if data, _ := os.ReadFile(d.Path(ignoreFile)); strings.HasPrefix(string(data), ignoreHeader) {
		patterns = append(patterns, ignoreFile)
	}
	for _, entry := range entries {
		if slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := filepath.Match(pattern, entry.Name())
			return matched
		}) {
			ours = append(ours, entry.Name())
		} else {
			foreign = append(foreign, entry.Name())
		}
	}
	return ours, foreign
}

// Purge deletes the folder. If VANZIK_HOME names one that holds other things
// too, those stay, and Purge returns their names.
func (d Dir) Purge() (kept []string, err error) {
	ours, foreign := d.contents()
	// One by one, since the folder may be a link.
	for _, name := range ours {
		err = errors.Join(err, os.RemoveAll(d.Path(name)))
	}
	isShared := len(foreign) > 0 && !d.isDedicated()
	if err != nil || isShared {
		return foreign, err
	}
	return nil, os.RemoveAll(string(d))
}
