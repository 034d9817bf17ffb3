package importer_test

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/settings/feature"
	"github.com/vanzik/vanzik/internal/settings/importer"
	"github.com/vanzik/vanzik/internal/settings/install"
	"github.com/vanzik/vanzik/internal/settings/manifest"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/settingsedit"
)

// settings returns the files below a folder, but for Vanzik's own.
func settings(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	root := os.DirFS(dir)
	testkit.Must(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, ".vanzik.") || strings.HasSuffix(name, install.BackupSuffix) {
			return err
		}
		data, err := fs.ReadFile(root, name)
		files[name] = string(data)
		return err
	}))
	return files
}

func TestRealRepositories(t *testing.T) {
	cases, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "cases", "repos"), "[0-9]*"))
	for _, dir := range cases {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			home := testkit.NewHome(t)
			for name, text := range settings(t, dir) {
				home.Write("project/"+strings.TrimPrefix(name, "dot"), text)
			}
			original := settings(t, home.Project)
			unchanged := func(after string) {
				t.Helper()
				if got := settings(t, home.Project); !maps.Equal(got, original) {
					t.Fatalf("after %s: got %q", after, got)
				}
			}
			left := home.MustRun("import").Stderr
			home.MustRun("apply", "--check")
			unchanged("import")
			imported, lock := home.Read("project/.vanzik.yaml"), home.Read("project/.vanzik.lock")
			home.MustRun("import")
			home.MustRun("apply")
			if home.Read("project/.vanzik.yaml") != imported || home.Read("project/.vanzik.lock") != lock {
				t.Errorf("a second import and an apply changed the manifest or its lock file")
			}
			for line := range strings.Lines(home.Run("verify").Stdout) {
				file, _, _ := strings.Cut(line, ":")
				isLeftOut := strings.Contains(left, file+":") && strings.Contains(left, "the whole file")
				if strings.Contains(line, "drifted]") || strings.Contains(line, "[runs-code]") && !isLeftOut {
					t.Errorf("verify: %s", line)
				}
			}

			more, err := settingsedit.AppendYAML("m", []byte(imported), []string{"mcp_servers"}, []byte("added:\n  command: added\n  env: {TOKEN: '${TOKEN}'}"))
			testkit.Must(t, err)
			more, err = settingsedit.AppendYAML("m", more, []string{"permissions", "deny"}, []byte("- shell: terraform destroy"))
			testkit.Must(t, err)
			home.Write("project/.vanzik.yaml", string(more))
			home.MustRun("apply")
			if maps.Equal(settings(t, home.Project), original) {
				t.Fatal("nothing was added")
			}
			home.Write("project/.vanzik.yaml", imported)
			home.MustRun("apply")
			unchanged("adding and dropping")

			home.Write("project/.vanzik.yaml", "agents: []")
			home.MustRun("apply")
			for name, text := range settings(t, home.Project) {
				if strings.Contains(text, "command") && !strings.Contains(left, name+":") {
					t.Errorf("dropping everything left in %s: %s", name, text)
				}
			}
		})
	}
}

// checkImport imports the files of a project, in this process, and makes sure that the manifest is in force.
func checkImport(t *testing.T, files map[string]string) *manifest.Manifest {
	t.Helper()
	host := agents.Host{OS: "linux", Home: t.TempDir(), Dir: t.TempDir()}
	for name, text := range files {
		testkit.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(host.Dir, name)), 0o755))
		testkit.Must(t, os.WriteFile(filepath.Join(host.Dir, name), []byte(text), 0o644))
	}
	path := filepath.Join(host.Dir, manifest.FileName)
	open := func() *install.Session {
		s, err := install.Open(host, state.Default(host.Home), install.Program{Path: "/opt/vanzik"})
		testkit.Must(t, err)
		return s
	}
	s := open()
	_, err := importer.Plan(t.Context(), s, path, "")
	testkit.Must(t, cmp.Or(err, s.Apply()))
	m, err := manifest.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return manifest.New(path)
	}
	testkit.Must(t, err)
	if result, err := manifest.Plan(open(), m); err != nil || len(result.Changed) > 0 {
		t.Errorf("apply would change %q: %v", result.Changed, err)
	}
	return m
}

func TestRealFiles(t *testing.T) {
	cases := testkit.Shared(t, "cases", "settings")
	files := settings(t, cases)
	for _, row := range strings.Split(strings.TrimSpace(files["SOURCES.tsv"]), "\n")[1:] {
		cells := strings.Split(row, "\t")
		t.Run(cells[0], func(t *testing.T) {
			t.Parallel()
			checkImport(t, map[string]string{strings.Replace(cells[3], "dot_", ".", 1): files[cells[0]]})
		})
	}
}

// TestTextThatYAMLWouldMisread puts each text wherever an import copies one, into a new manifest and into others of each style.
func TestTextThatYAMLWouldMisread(t *testing.T) {
	for i, text := range []string{"null", "~", "010", "1e3", "true", "no", "<<", "! x", "*a", "a: b # c", "[a]", "it's \"x\"", "a\n  b", `a\b`, "é\u2028a", "2024-01-02", "a.b", "- a", "%a", "a,b"} {
		quoted := string(feature.ToJSON(text))
		files := map[string]string{
			".mcp.json": strings.ReplaceAll(`{"mcpServers": {"db": {"command": "db", "args": [@, ""], "env": {@: @}}}}`, "@", quoted),
			".claude/settings.json": strings.ReplaceAll(`{@: {@: [@, 1.0, null, {@: {}}]}, "permissions": {"deny": [@]},
				"hooks": {"Stop": [{"hooks": [{"type": "command", "command": @}]}]}}`, "@", quoted),
			manifest.FileName: []string{
				"", "# only a comment",
				"\ufeffagents:\r\n- claude-code\r\nfirewall: false\r\nhooks: []\r\npermissions:\r\n    deny:\r\nsettings: {}",
				"{agents: [], firewall: false, permissions: {allow: []}, mcp_servers: {}}\n",
			}[i%4],
		}
		t.Run(quoted, func(t *testing.T) {
			t.Parallel()
			want := 3
			if strings.Contains(text, "\n") {
				want-- // A permission is one line.
			}
			if m := checkImport(t, files); len(m.Hooks) != 1 || len(m.Values) != want {
				t.Errorf("got %d hooks and %v", len(m.Hooks), m.Values)
			}
		})
	}
}

func TestOtherFilesOfRulesAreNamed(t *testing.T) {
	t.Parallel()
	home := testkit.NewHome(t)
	home.Write("project/.codex/rules/default.rules", `prefix_rule(pattern=["rm"], decision="prompt")`)
	home.Write("project/.codex/rules/vanzik.rules", `prefix_rule(pattern=["mv"], decision="prompt")`)
	left := home.MustRun("import").Stderr
	if !strings.Contains(left, "default.rules:1: the rules in this file") || strings.Contains(left, "vanzik.rules") {
		t.Errorf("got %s", left)
	}
}

func TestAKilledImport(t *testing.T) {
	t.Parallel()
	const servers = `{"mcpServers": {"db": {"command": "db"}}}`
	for name, wroteManifest := range map[string]bool{"before the manifest": false, "after it": true} {
		t.Run(name, func(t *testing.T) {
			home := testkit.NewHome(t)
			home.Write("project/.mcp.json", servers)
			home.MustRun("import")
			applied := gjson.Get(home.Read("project/.vanzik.lock"), "applied").Raw
			sum := sha256.Sum256([]byte(home.Read("project/.vanzik.yaml")))
			home.Write("project/.vanzik.lock", fmt.Sprintf(`{"version": 1, "adopting": {"manifest_sha256": "%x", "applied": %s}}`, sum, applied))
			if wroteManifest {
				home.MustRun("import")
			}
			home.Write("project/.vanzik.yaml", "agents: []")
			home.MustRun("apply")
			if kept := home.Read("project/.mcp.json") == servers; kept == wroteManifest {
				t.Errorf("got %s", home.Read("project/.mcp.json"))
			}
		})
	}
}
