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

func TestWrapsServersAtAURL(t *testing.T) {
	for name, c := range map[string]struct{ original, want string }{
		"claude.json": {
			"{\"mcpServers\": {\r\n\t\"web\": {\r\n\t\t\"url\": \"https://example.com/mcp?a=1&b=2\", // mine\r\n\t\t\"headers\": {\"Authorization\": \"Bearer ${TOKEN}\", \"X.1\": \"a$b\"},\r\n\t\t\"type\": \"http\"\r\n\t}\r\n}}",
			`"VANZIK_HEADER_1": "Bearer ${TOKEN}"`,
		},
		"gemini.json":   {`{"mcpServers": {"web": {"httpUrl": "https://example.com", "headers": {}, "timeout": 5}}}`, `"web:https://example.com"`},
		"windsurf.json": {`{"mcpServers": {"web": {"serverUrl": "https://example.com"}}}`, `"--was", "serverUrl"`},
		"inline.toml":   {"[mcp_servers.web]\nurl = 'https://example.com' # mine\nhttp_headers = { A = 'b' }\nbearer_token_env_var = 'TOKEN'\n\n[other]\n", `'web:Authorization:Bearer $TOKEN'`},
		"tables.toml":   {"[mcp_servers.web]\nurl = 'https://example.com'\n\n# mine\n[mcp_servers.web.env_http_headers]\nA = 'KEY'\n\n[mcp_servers.web.http_headers]\nB='c'\n\n[other]\n", `env_vars = ['KEY']`},
	} {
		if wrapped := roundTrip(t, name, c.original); !strings.Contains(wrapped, c.want) {
			t.Errorf("%s lacks %s:\n%s", name, c.want, wrapped)
		}
		roundTrip(t, name, c.original, "uninstall", "--yes")
	}
}

func TestExcept(t *testing.T) {
	const original = `{"mcpServers": {"web": {"type": "http", "url": "https://example.com"}}}`
	h := testkit.NewHome(t)
	path := h.Write("mcp.json", original)
	if said := h.MustRun("mcp-gateway", "wrap", path).Stderr; !strings.Contains(said, "--except web") {
		t.Errorf("no way out was offered: %s", said)
	}
	if out := h.MustRun("mcp-gateway", "wrap", path, "--except", "web").Stdout; h.Read("mcp.json") != original || !strings.Contains(out, "Unwrapped web") {
		t.Errorf("%s\n%s", out, h.Read("mcp.json"))
	}
	if err := h.Command("mcp-gateway", "wrap", path, "--except", "wbe").Run(); err == nil || h.Read("mcp.json") != original {
		t.Error("a mistyped name was accepted")
	}
}

func TestLeavesWhatItWouldBreak(t *testing.T) {
	for entry, wraps := range map[string]bool{
		`{"command": "npx -y server"}`:                false,
		`{"command": "server", "args": [8080]}`:       false,
		`{"command": "server", "args": "-v"}`:         false,
		`{"url": "https://a.example/sse"}`:            false,
		`{"url": "https://a.example", "type": "sse"}`: false,
		`{"url": "https://a.example", "oauth": {}}`:   false,
		`{"command": {"path": "server"}}`:             false,
		`{"command": "C:/Program Files/server.exe"}`:  true,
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
