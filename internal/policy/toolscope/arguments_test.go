package toolscope

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
)

func TestArguments(t *testing.T) {
	for _, c := range []struct{ scope, tool, input, want string }{
		{"filesystem", "fs:read_text_file", `{"path":".env","head":3}`, "read .env"},
		{"filesystem", "fs:read_multiple_files", `{"paths":["a","b"]}`, "read a; read b"},
		{"filesystem", "fs:write_file", `{"content":"/etc/passwd","filePath":"a"}`, "write a"},
		{"filesystem", "fs:edit_file", `{"path":"a","edits":[{"oldText":"x","newText":"y"}]}`, "write a"},
		{"filesystem", "fs:move_file", `{"source":"a","destination":"b"}`, "read a; delete a; write b"},
		{"filesystem", "fs:copyFile", `{"from":"a","to":"b"}`, "read a; write b"},
		{"filesystem", "read:delete_file", `{"PATH":"a","PATH":"b"}`, "delete a; delete b"},
		{"filesystem", "fs:get", `{"uri":"file:///home/you/%2Essh/id"}`, "read /home/you/.ssh/id"},
		{"filesystem", "fs:get", `{"what":"a"}`, "read a"},
		{"filesystem", "fs:list_roots", `{}`, ""},
		{"network", "web:fetch", `{"url":"https://example.com/a","prompt":"b"}`, "https://example.com/a"},
		{"shell", "sh:run", `{"command":"git push","args":["-f","a b"]}`, "git push -f 'a b'"},
		{"shell", "sh:run", `{"command":["sh","-c","echo a"]}`, "sh -c 'echo a'"},
		{"shell", "shell_call", `{"commands":["ls","id"]}`, "ls; id"},
		{"shell", "bash", `ls -l`, "ls -l"},
		{"shell", "bash", `{ make; }`, "{ make; }"},
		{"shell", "bash", `{"command":"make",}`, `make; {"command":"make",}`},
		{"shell", "sh:run", `{"cmd":["git","push","-f"]}`, "git push -f"},
		{"shell", "sh:run", `{"argv":["git","push","-f"]}`, "git push -f"},
		{"shell", "sh:run", `{"program":"git","args":["push","-f"]}`, "git push -f"},
		{"shell", "sh:run", `{"command":"git","args":"push -f"}`, "git push -f"},
		{"shell", "sh:run", `{"command":["git"],"args":["push","-f"]}`, "git push -f"},
		{"shell", "sh:run", `{"command":["ls"],"cmd":"id"}`, "ls; id"},
		{"shell", "sh:run", `{"command":["ls"],"command":"id"}`, "ls; id"},
		{"shell", "sh:run", `{"command":"git","args":["log"],"args":["push"]}`, "git log; git push"},
		{"filesystem", "fs:get", `{"items":["a","b"]}`, "read a; read b"},
		{"filesystem", "fs:get", `{"path":"file:///a#/../../.env"}`, "read /a; read file:///a#/../../.env"},
		{"filesystem", "fs:get", `{"uri":"file:.env"}`, "read .env"},
		{"filesystem", "fs:get", `{"uri":" FILE://localhost/a/.s\tsh/id"}`, "read /a/.ssh/id"},
		{"filesystem", "fs:get", `{"uri":"file:///C:/Windows/a"}`, "read C:/Windows/a"},
		{"filesystem", "str_replace_editor", `{"command":"view","path":"a"}`, "read a"},
		{"filesystem", "str_replace_editor", `{"command":"view","command":"create","path":"a"}`, "write a"},
		{"filesystem", "fs:write_file", `{"command":"view","path":"a"}`, "write a"},
		{"database", "db:query", `{"sql":"select 1"}`, "db:query"},
		{"", "db:query", `{"path":"a"}`, ""},
	} {
		var got []string
		for _, check := range Arguments(c.scope, c.tool, []byte(c.input)) {
			got = append(got, strings.TrimSpace(check.Action+" "+check.Target()))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s %s: got %q, want %q", c.tool, c.input, got, c.want)
		}
	}
}

func TestARelativeFolderStartsAtTheCalls(t *testing.T) {
	for dir, want := range map[string]string{"": "/app", ".": "/app", "web": "/app/web", "../b": "/b", "/c": "/c", "~/d": "~/d"} {
		meta := map[string]string{engine.MetaCwd: "/app", engine.MetaArguments: `{"command":"make","cwd":"` + dir + `"}`}
		checks := Checks(engine.ScopeShell, engine.Request{Scope: engine.ScopeMCPTool, Command: "sh:run", Meta: meta})
		if len(checks) != 1 || filepath.ToSlash(checks[0].Meta[engine.MetaCwd]) != want {
			t.Errorf("%q: got %+v, want the folder %s", dir, checks, want)
		}
	}
}
