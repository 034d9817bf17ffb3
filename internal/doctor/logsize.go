package doctor

import (
	"fmt"
	"os"
)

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
