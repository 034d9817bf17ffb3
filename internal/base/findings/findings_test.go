package findings_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/tidwall/gjson"
	"github.com/xeipuuv/gojsonschema"

	"github.com/vanzik/vanzik/internal/base/findings"
	"github.com/vanzik/vanzik/internal/testkit"
)

func report() findings.Report {
	return findings.Report{Tool: "vanzik test", Rules: []findings.Rule{{ID: "one", Summary: "The first"}}, Findings: []findings.Finding{
		{
			Rule: "one", Severity: findings.Error, Place: findings.Place{File: "a b,c.json", Line: 2, Column: 3},
			Message: "100% \x1b[31m\n::stop-commands::x", Fix: "mend it", Properties: map[string]any{"agent": "codex"},
			Flow: []findings.Step{{Place: findings.Place{File: "in.py", Line: 7}, Message: "source"}},
		},
		{Rule: "two", Severity: findings.Warning, Place: findings.Place{File: "d"}, Message: "no line"},
		{Rule: "one", Severity: findings.Error, Place: findings.Place{File: "e", Line: 1}, Message: "known", Accepted: "reviewed"},
	}}
}

func render(t *testing.T, r findings.Report, format findings.Format) string {
	t.Helper()
	var b bytes.Buffer
	testkit.Must(t, r.Write(&b, format, false))
	return b.String()
}

func TestTextStaysText(t *testing.T) {
	for format, want := range map[findings.Format]string{
		findings.Text: `a b,c.json:2:3: error: 100% \x1b[31m\n::stop-commands::x [one]
    in.py:7: source
    fix: mend it
d: warning: no line [two]
`,
		findings.GitHub: `::error file=a b%2Cc.json,line=2,col=3,title=one::100%25 \x1b[31m\n::stop-commands::x%0Ain.py:7: source%0Afix: mend it
::warning file=d,line=1,title=two::no line
`,
	} {
		if got := render(t, report(), format); got != want {
			t.Errorf("%s: got\n%swant\n%s", format, got, want)
		}
	}
}

func TestJSON(t *testing.T) {
	if got := gjson.Get(render(t, report(), findings.JSON), "[errors,warnings,accepted,findings.0.line]").Raw; got != "[1,1,1,2]" {
		t.Errorf("got %s", got)
	}
	if got := gjson.Get(render(t, findings.Report{}, findings.JSON), "findings").Raw; got != "[]" {
		t.Errorf("no findings are %s", got)
	}
}

func TestFailed(t *testing.T) {
	r := report()
	if r.Findings = r.Findings[1:]; r.Failed(false) || !r.Failed(true) {
		t.Error("a warning must fail only a strict check")
	}
	if r.Findings = r.Findings[1:]; r.Failed(true) {
		t.Error("an accepted finding failed the check")
	}
}

// sarifSchema returns the official schema. go-sarif holds it in a constant, and
// validates only what survives its own decoding.
func sarifSchema(t *testing.T) gojsonschema.JSONLoader {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	testkit.Must(t, err)
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	testkit.Must(t, err)
	return gojsonschema.NewBytesLoader(source[bytes.IndexByte(source, '`')+1 : bytes.LastIndexByte(source, '`')])
}

func TestSARIFMatchesItsSchema(t *testing.T) {
	schema, err := gojsonschema.NewSchema(sarifSchema(t))
	testkit.Must(t, err)
	full := render(t, report(), findings.SARIF)
	for log, valid := range map[string]bool{
		full: true,
		render(t, findings.Report{}, findings.SARIF):    true,
		strings.Replace(full, `"level"`, `"height"`, 1): false,
	} {
		result, err := schema.Validate(gojsonschema.NewStringLoader(log))
		if err != nil || result.Valid() != valid {
			t.Errorf("want valid = %v, got %v, %v in\n%s", valid, result.Errors(), err, log)
		}
	}
	const query = "runs.0.[results.0.locations.0.physicalLocation.artifactLocation.uri,results.#,properties.accepted.0.justification]"
	if got := gjson.Get(full, query).Raw; got != `["a%20b,c.json",2,"reviewed"]` {
		t.Errorf("got %s", got)
	}
}
