package export

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

func TestCSVCellsStayText(t *testing.T) {
	for command, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1": "'-1", "@SUM(A1)": "'@SUM(A1)", " \t\n=1": "' \t\n=1", "＝1": "'＝1",
		"\r=1": `\r=1`, "a=1": "a=1", "say \"a,b\"\nls": "say \"a,b\"\nls", "\x1b[2J\u202e": `\x1b[2J\u202e`,
	} {
		var out strings.Builder
		emit, _ := CSV(&out)
		if err := emit(api.Record{AgentID: command, Request: engine.Request{Command: command}}); err != nil {
			t.Fatal(err)
		}
		rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil || len(rows) != 2 || rows[1][slices.Index(rows[0], "command")] != want || rows[1][slices.Index(rows[0], "agent_id")] != want {
			t.Errorf("%q: %q, %v; want %q", command, rows, err, want)
		}
	}
}
