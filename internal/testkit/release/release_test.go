package release

import (
	"archive/zip"
	"bytes"
	"flag"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
	"gopkg.in/yaml.v3"

	"github.com/vanzik/vanzik/internal/cli"
	"github.com/vanzik/vanzik/internal/testkit"
)

var record = flag.String("record", "", "record the checkout as this released version")

const module = "github.com/vanzik/vanzik"

// released returns one file of each released version, after recording now if that was asked for.
func released(t *testing.T, name string, now []byte) map[string][]byte {
	if *record != "" {
		dir := testkit.Repo(t, "testdata", "released", *record)
		testkit.Must(t, os.MkdirAll(dir, 0o755))
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name), now, 0o644))
	}
	paths, _ := filepath.Glob(testkit.Repo(t, "testdata", "released", "*", name))
	if len(paths) == 0 {
		t.Fatalf("no released version has %s", name)
	}
	versions := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		testkit.Must(t, err)
		versions[filepath.Base(filepath.Dir(path))] = data
	}
	return versions
}

func TestGoAPI(t *testing.T) {
	t.Parallel()
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: testkit.Repo(t), Fset: token.NewFileSet()}
	loaded, err := packages.Load(config, "./agents/...", "./configs/...", "./engine/...", "./server/...", "./settingsedit/...")
	testkit.Must(t, err)
	var public []*types.Package
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			t.Fatal(p.Errors)
		}
		if !strings.Contains(p.PkgPath, "/internal/") {
			public = append(public, p.Types)
		}
	}
	for version, data := range released(t, "go-api.zip", exportData(t, public)) {
		old := readExportData(t, data)
		report := apidiff.ModuleChanges(&apidiff.Module{Path: module, Packages: old}, &apidiff.Module{Path: module, Packages: public})
		for _, change := range report.Changes {
			if !change.Compatible {
				t.Errorf("breaks programs written for %s: %s", version, change.Message)
			}
		}
	}
}

// exportData returns an archive with each package's types, as apidiff reads them.
func exportData(t *testing.T, list []*types.Package) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, p := range list {
		file, err := archive.Create(p.Path())
		testkit.Must(t, err)
		// An empty file set keeps the paths of this machine out of the record.
		testkit.Must(t, gcexportdata.Write(file, token.NewFileSet(), p))
	}
	testkit.Must(t, archive.Close())
	return data.Bytes()
}

func readExportData(t *testing.T, data []byte) []*types.Package {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	testkit.Must(t, err)
	var list []*types.Package
	imports := map[string]*types.Package{}
	for _, entry := range archive.File {
		file, err := entry.Open()
		testkit.Must(t, err)
		p, err := gcexportdata.Read(file, token.NewFileSet(), imports, entry.Name)
		testkit.Must(t, err)
		list = append(list, p)
	}
	return list
}

// keepsLines fails for each line of a released version that is not among lines.
func keepsLines(t *testing.T, name string, lines []string) {
	slices.Sort(lines)
	for version, data := range released(t, name, []byte(strings.Join(lines, "\n")+"\n")) {
		for line := range strings.Lines(string(data)) {
			if line = strings.TrimSpace(line); !slices.Contains(lines, line) {
				t.Errorf("version %s has %q, which is gone", version, line)
			}
		}
	}
}

func TestCommandsAndFlags(t *testing.T) {
	var lines []string
	var walk func(cmd *cobra.Command)
	walk = func(cmd *cobra.Command) {
		path := cmd.CommandPath()
		lines = append(lines, path)
		for _, alias := range cmd.Aliases {
			lines = append(lines, strings.TrimSuffix(path, cmd.Name())+alias)
		}
		add := func(f *pflag.Flag) {
			value := ""
			if f.NoOptDefVal == "" {
				value = " VALUE"
			}
			lines = append(lines, path+" --"+f.Name+value)
			if f.Shorthand != "" {
				lines = append(lines, path+" -"+f.Shorthand+value)
			}
		}
		cmd.LocalFlags().VisitAll(add)
		cmd.InheritedFlags().VisitAll(add)
		for _, sub := range cmd.Commands() {
			walk(sub)
		}
	}
	walk(cli.Commands())
	keepsLines(t, "commands.txt", lines)
}

// The server's own tests hold the OpenAPI document to the routes that are served.
func TestRoutes(t *testing.T) {
	data, err := os.ReadFile(testkit.Repo(t, "server", "openapi.yaml"))
	testkit.Must(t, err)
	var document struct{ Paths map[string]map[string]any }
	testkit.Must(t, yaml.Unmarshal(data, &document))
	var lines []string
	for path, operations := range document.Paths {
		for method := range operations {
			if method != "parameters" {
				lines = append(lines, strings.ToUpper(method)+" "+path)
			}
		}
	}
	keepsLines(t, "routes.txt", lines)
}
