package mcpconfig_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/testkit"
)

func roundTrip(t *testing.T, name, original string, undo ...string) (wrapped string) {
	t.Helper()
	h := testkit.NewHome(t)
	path := h.Write(name, original)
	h.MustRun("mcp-gateway", "wrap", path, "--fail-open")
	h.MustRun("mcp-gateway", "wrap", path, "--program", "/bin/vanzik")
	wrapped = h.Read(name)
	if h.MustRun("mcp-gateway", "wrap", path, "--program", "/bin/vanzik"); h.Read(name) != wrapped {
		t.Errorf("a repeat changed %s:\n%s", name, h.Read(name))
	}
	if undo == nil {
		undo = []string{"mcp-gateway", "unwrap", path}
	}
	if h.MustRun(undo...); h.Read(name) != original {
		t.Errorf("%s came back as\n%s\nwas\n%s", name, h.Read(name), original)
	}
	return wrapped
}

func TestWrap(t *testing.T) {
	const original = "\ufeff{\r\n\t// mine\r\n\t\"servers\": {\r\n" +
		"\t\t\"a\": {\"command\": \"n\\u0070x\", \"args\": [\"-y\",  \"${ROOT}/a b\", \"--\"], \"env\": {}},\r\n" +
		"\t\t\"b\": {\"command\": \"b\"},\r\n\t\t\"c\": {\"command\": \"c\", \"args\": [ ]},\r\n" +
		"\t\t\"web\": {\"url\": \"https://example.com\"},\r\n\t}\r\n}"
	wrapped := roundTrip(t, "mcp.json", original)
	if want := `"b": {"command": "/bin/vanzik", "args": ["mcp-gateway", "--name", "b", "--", "b"]}`; !strings.Contains(wrapped, want) {
		t.Errorf("got\n%s", wrapped)
	}
	roundTrip(t, "mcp.json", original, "uninstall", "--yes")
	roundTrip(t, "config.toml", "# mine\n[mcp_servers.a]\ncommand = 'npx' # why\nargs = [\n  \"-y\", # yes\n  \"a\",\n]\n\n[mcp_servers.b]\ncommand = \"b\"\n")
}

func TestLeavesWhatItWouldBreak(t *testing.T) {
	for entry, wraps := range map[string]bool{
		`{"command": "npx -y server"}`:               false,
		`{"command": "server", "args": [8080]}`:      false,
		`{"command": "server", "args": "-v"}`:        false,
		`{"command": {"path": "server"}}`:            false,
		`{"command": "C:/Program Files/server.exe"}`: true,
	} {
		original := `{"context_servers": {"a": ` + entry + `}}`
		if wrapped := roundTrip(t, "mcp.json", original); (wrapped != original) != wraps {
			t.Errorf("%s became %s", entry, wrapped)
		}
	}
}

func TestRealFiles(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testkit.Shared(t, "cases", "settings", "other"), "*"))
	for _, file := range files {
		data, err := os.ReadFile(file)
		testkit.Must(t, err)
		if wrapped := roundTrip(t, filepath.Base(file), string(data)); strings.HasSuffix(file, ".json") && wrapped == string(data) {
			t.Errorf("%s: no server was wrapped", file)
		}
	}
}
