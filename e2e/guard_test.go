//go:build e2e && unix && cgo

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/e2e/harness"
	"github.com/vanzik/vanzik/internal/codeguard/guard"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/testkit/mockmodel"
)

func TestCodeGuard(t *testing.T) {
	const (
		route = "const db = require('./db');\napp.get('/u', (req, res) => db.find(req.query.name));\n"
		bad   = "exports.find = (name) => pool.query(`SELECT * FROM u WHERE n = '${name}'`);\n"
		good  = "exports.find = (name) => pool.query('SELECT * FROM u WHERE n = $1', [name]);\n"

		heredoc = "cat > x.py <<'EOF'\nimport os\nfrom flask import request\ndef ping():\n    os.system('ping ' + request.args['host'])\nEOF"
	)
	testkit.Scanner(t)
	for _, agent := range []*harness.Agent{harness.ClaudeCode, harness.GeminiCLI} {
		t.Run(agent.ID, func(t *testing.T) {
			home := harness.NewHome(t)
			home.Env = append(home.Env, "VANZIK_GUARD_DEADLINE=20s") // for a loaded machine
			t.Cleanup(func() { guard.StopAll(home.State) })
			db, long := filepath.Join(home.Project, "db.js"), filepath.Join(home.Project, "long.py")
			testkit.Must(t, os.WriteFile(filepath.Join(home.Project, "app.js"), []byte(route), 0o644))
			testkit.Must(t, os.WriteFile(long, []byte("def work(a):\n"+strings.Repeat("    a = inner_detail(a)\n", 500)), 0o644))
			home.MustRun("guard", "install", "--agent", agent.ID, "--read-outline")

			outcome := agent.Run(t, harness.Run{Home: home, Calls: []mockmodel.Call{agent.Write(db, bad), agent.Read(long), agent.Shell(heredoc)}})
			if _, err := os.Stat(filepath.Join(home.Project, "x.py")); err == nil || !strings.Contains(outcome.Results[2].Text, "command-injection") {
				t.Errorf("the heredoc was not refused\n%s", outcome)
			}
			if _, err := os.Stat(db); err == nil {
				t.Errorf("the injection reached the disk\n%s", outcome)
			}
			for _, want := range []string{"sql-injection", "proven", "app.js:2", "db.js:1"} {
				if !strings.Contains(outcome.Results[0].Text, want) {
					t.Errorf("the model was not told %q\n%s", want, outcome)
				}
			}
			if read := outcome.Results[1].Text; !strings.Contains(read, "1-501 def work(a)") || strings.Contains(read, "inner_detail") {
				t.Errorf("no outline\n%s", outcome)
			}

			outcome = agent.Run(t, harness.Run{Home: home, Calls: []mockmodel.Call{agent.Write(db, good)}})
			if data, _ := os.ReadFile(db); string(data) != good {
				t.Errorf("the parameterised version was not written\n%s", outcome)
			}
		})
	}
}
