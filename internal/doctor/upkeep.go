package doctor

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/local/state"
)

// damagedDatabases reports each audit log that the server had to set aside, for as long as it lies there.
func damagedDatabases(d *Diagnosis, dir state.Dir) {
	for _, file := range dir.DamagedDatabases() {
		d.add(Check{
			Subject: "server", Level: Warning, File: file,
			Message: "the database was damaged, so it was set aside here and a new audit log began",
			Fix:     "save what is left with `sqlite3 FILE .recover` if you need it, then move or delete the file",
		})
	}
}

// notifierVariables reports what the policy's notifiers need, and the server
// lacks. The shell that doctor runs in says nothing about the server's environment.
func notifierVariables(d *Diagnosis, dir state.Dir, policy *engine.Policy) {
	file := dir.Path(state.VariablesFile)
	saved, err := dir.Variables()
	if err != nil {
		d.add(Check{Subject: "server", Level: Warning, Message: err.Error(), Fix: "mend the file"})
	}
	running, _ := dir.Running()
	for _, n := range slices.Concat(policy.Notifications.ApprovalRequired, policy.Notifications.OnDeny) {
		for _, name := range []string{n.URLEnv, n.SecretEnv} {
			inEnvironment := dir.ServerRuns() && slices.Contains(running.Variables, name)
			if name == "" || saved[name] != "" || inEnvironment {
				continue
			}
			d.add(Check{
				Subject: "policy", Level: Warning, File: dir.Policy(),
				Message: fmt.Sprintf("the %s notifier sends nothing, because the server lacks $%s", n.Type, name),
				Fix:     fmt.Sprintf("add the line %s=VALUE to %s", name, file),
			})
		}
	}
}

// lastServerError returns the error that the background server last ended with,
// unless one has listened since.
func lastServerError(dir state.Dir) string {
	log, _ := os.ReadFile(dir.Log()) // Without a log, there is nothing to add.
	last := ""
	for line := range strings.Lines(string(log)) {
		if cause, ok := strings.CutPrefix(line, "vanzik: "); ok {
			last = strings.TrimSpace(cause)
		} else if strings.Contains(line, "msg=listening") || strings.Contains(line, `"msg":"listening"`) {
			last = ""
		}
	}
	return last
}

// largeLog is the size from which an audit log is worth a word, in bytes.
const largeLog = 1e9

// checkLogSize mentions a SQLite database that has grown large.
func checkLogSize(d *Diagnosis, database string) {
	info, err := os.Stat(database)
	if err != nil || info.Size() <= largeLog {
		return
	}
	d.add(Check{
		Subject: "server", Level: Warning, File: database,
		Message: fmt.Sprintf("the audit log takes %.1f GB", float64(info.Size())/1e9),
		Fix:     "remove old records with `vanzik audit prune --before 90d`, or keep doing so with `vanzik audit retention 90d`",
	})
}
