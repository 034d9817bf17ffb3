package daemon_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/server/api"
)

func TestEveryPendingApprovalIsListed(t *testing.T) {
	t.Parallel()
	n := startNode(t)
	checks := make([]engine.Request, api.MaxLimit+5)
	for i := range checks {
		checks[i] = shell(fmt.Sprint("sudo ls ", i))
	}
	_, err := n.api.CheckCall(t.Context(), checks)
	testkit.Must(t, err)
	ids := n.Pending(len(checks))
	if r := n.MustRun("approvals", "--limit", "2"); strings.Count(r.Stdout, " left") != 2 || !strings.Contains(r.Stderr, "--after "+ids[1]) {
		t.Errorf("the first page: %+v", r)
	}
	var next []api.Approval
	testkit.Must(t, json.Unmarshal([]byte(n.MustRun("approvals", "--json", "--limit", "1", "--after", ids[1]).Stdout), &next))
	if len(next) != 1 || next[0].ID != ids[2] {
		t.Errorf("the next page: %+v", next)
	}
}
