package gate

import (
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
)

func TestAReasonCarriesNoSecret(t *testing.T) {
	const password = "Zx9Qw7Er5Ty3"
	req := engine.Request{Scope: engine.ScopeShell, Command: "sudo env PGPASSWORD=" + password + " psql"}
	for _, matched := range []string{"", req.Command, "env PGPASSWORD=" + password} {
		got := Blocked("Bash", req, engine.Decision{Reason: "Runs as another user", Matched: matched})
		if strings.Contains(got, password) || !strings.Contains(got, "PGPASSWORD=[REDACTED]") {
			t.Errorf("matched %q: got %s", matched, got)
		}
	}
}
