package importer_test

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/settings/install"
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
