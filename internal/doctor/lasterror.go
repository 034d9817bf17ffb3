package doctor

import (
	"os"
	"strings"

	"github.com/vanzik/vanzik/internal/local/state"
)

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
