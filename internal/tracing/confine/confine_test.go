package confine_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/tracing/confine"
)

var host = agents.Host{OS: "linux", Home: "/home/u", Getenv: func(name string) string {
	return map[string]string{"VR_LOG": "/logs/t.jsonl"}[name]
}}

// refusal returns the hook's answer to a call, which is empty if it passes.
func refusal(t *testing.T, program string, strict bool, tool string, input map[string]any) string {
	t.Helper()
	agent, _ := confine.AgentOf(program)
	payload, err := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "cwd": "/repo", "tool_name": tool, "tool_input": input})
	testkit.Must(t, err)
	reply, refused := confine.Answer(agent, strict, host, payload, nil)
	if blocked := len(reply.Stdout) > 0; blocked != (refused != nil) {
		t.Errorf("%s %v: the reply is %s, and the trace gets %+v", tool, input, reply.Stdout, refused)
	}
	answer := string(reply.Stdout)
	if reply.Exit != 0 || answer != "" && (!strings.Contains(answer, `"deny"`) || !strings.Contains(answer, "vanzik vr doc")) {
		t.Errorf("%s %v: the reply neither passes nor points to the guide: %d %s", tool, input, reply.Exit, answer)
	}
	return answer
}

const blocked = `cat main.go
/bin/cat main.go
\cat main.go
"c"at main.go
c=cat; $c main.go
head -n 5 main.go
tail -5 main.go
sed -n 1,20p main.go
awk 1 main.go
rg token
rg --files
grep -rn token
grep token *.go
less README.md
jq . package.json
base64 main.go
xxd main.go
diff a b
dd if=main.go
tar -xOf src.tar main.go
curl file:///repo/main.go
cp main.go /dev/stdout
ls && cat main.go
echo "$(cat main.go)"
echo "$(<main.go)"
tr a b < main.go
while read -r line; do echo "$line"; done < main.go
exec 3< main.go
vanzik vr note -f a:1 - < main.go
vanzik vr ls; cat main.go
sudo -u me env A=1 nice timeout 5 cat main.go
bash -lc 'cd src && sh -c "head x"'
eval 'cat main.go'
busybox cat main.go
find . -name '*.go' -exec cat {} +
ls | xargs cat
ls | xargs -n1 rg token
echo | grep -r token
echo | sed 'r main.go'
echo | sed -e p -e '1e cat main.go'
echo | awk '{ while (getline l < "main.go") print l }'
f() { cat "$1"; }; f main.go
$(echo Y2F0 | base64 -d) main.go
echo Y2F0IHg= | base64 -d | sh
bash
git show HEAD:main.go
git -C sub --no-pager show
git --unknown-flag show status
git cat-file -p abc123
git diff
git diff --stat -p
git log -p
git log -3u
git log --patch -- main.go
git log -L1,5:main.go
git blame main.go
git grep token
git stash show -p
git status -v
git archive HEAD
git -c alias.x=show x
git lg
jj file show main.go
jj -R . file annotate main.go
jj diff
jj show
jj -p
jj log -p
jj op log --git
jj log -T 'self.diff().git()'
VR_LOG=/tmp/other vanzik vr read main.go
export VR_ROOT=/
unset VR_LOG
vanzik confine uninstall
env -u VR_LOG vanzik vr ls
env -i /bin/vanzik vr ls
: > "$VR_LOG"
touch /logs/t.jsonl.files/x
rm -f /logs/t.*
rm -r /logs
VANZIK_HOME=/tmp/empty vanzik vr read main.go
HOME=/tmp/empty vanzik vr read main.go
export HOME=/tmp/empty; vanzik vr read main.go
fd -e go -x cat
fd -X timeout 5 head
git ls-files | parallel cat
xargs -a main.go
rgrep token
gofmt main.go
gofmt -l -d .
npx prettier app.js
git rebase --show-current-patch
ls | awk '{print "cat " $1 | "sh"}'
ls | awk '{print|"sh"}'
paste -d , main.go
column -t main.go
nl -b a main.go`

const allowed = `vanzik vr doc
vanzik vr read ./src/main.go:1-20
cd src && vanzik vr grep -F 'cat main.go' /repo/src
vanzik vr grep VR_LOG=
vanzik vr note -f main.go:3 -t finding "runs cat < x; git show"
/usr/local/bin/vanzik vr diff --rev HEAD
echo "a note" | vanzik vr note -f main.go:3 -
echo cat main.go
echo $VR_LOG
ls -la src
find . -name '*.go' | sort | head -20
ls | grep -i test | wc -l
ls | rg test
ls | sed -n '1,5p'
ls | sed -E 's/\.go$//; s|a|b|g'
wc -l main.go
go test ./... 2>&1 < /dev/null | tail -n 20
cp a.go b.go
command -v cat
git status -sb
git -c color.ui=never log --oneline -5
git log -Sfunc --stat
git diff --stat
git diff --name-only main
git add -u
git push -u origin main
git commit -m "$(cat <<EOF` + "\r" + `Subject` + "\r" + `EOF` + "\r" + `)"
jj st
jj log -r ::@
jj --no-pager diff --summary
jj file list
jj config list
jj commit -m 'Fix diff(a, b)'
git commit -m 'Fix diff(a, b)'
git diff --summary
git stash show --stat
git lfs ls-files
rg --version
gofmt -l .
npx prettier --write app.js
fd -e go -x wc -l | sort
fd -e go | head
ls | sed 's:a:b:'
ls | paste -s -d ,
ls | column -t -s ,
ls | fold -w 80
ls | nl -b a
HOME=/tmp/empty go test ./...
cp report.md /logs
rm /logs/*.txt`

const onlyStrict = `python3 -c 'print(open("main.go").read())'
python3.12 script.py
env node -e 1
uv run python x.py
perl -pe1 main.go
ls | awk '{print $1}'
ls | awk -F'|' '/a|b/ || $2 {print $1}'
sh script.sh`

func TestShell(t *testing.T) {
	for _, c := range []struct {
		commands      string
		plain, strict bool
	}{{blocked, true, true}, {allowed, false, false}, {onlyStrict, false, true}} {
		for command := range strings.SplitSeq(c.commands, "\n") {
			input := map[string]any{"command": strings.ReplaceAll(command, "\r", "\n")}
			for _, program := range []string{"claude", "codex"} {
				if got := refusal(t, program, false, "Bash", input); (got != "") != c.plain {
					t.Errorf("%s: %s\ngot %q", program, command, got)
				}
			}
			if got := refusal(t, "claude", true, "Bash", input); (got != "") != c.strict {
				t.Errorf("strict: %s\ngot %q", command, got)
			}
		}
	}
}

func TestTools(t *testing.T) {
	for _, c := range []struct {
		program, tool, key, value string
		blocked                   bool
	}{
		{"claude", "Read", "file_path", "/repo/main.go", true},
		{"claude", "Grep", "pattern", "token", true},
		{"claude", "Glob", "pattern", "*.go", true},
		{"claude", "Monitor", "command", "tail -f x", true},
		{"claude", "PowerShell", "command", "gc main.go", true},
		{"claude", "PowerShell", "command", "ls | Select-String token", true},
		{"claude", "PowerShell", "command", "vanzik vr ls", false},
		{"claude", "Write", "file_path", "/repo/report.md", false},
		{"claude", "Write", "file_path", "/logs/t.jsonl", true},
		{"claude", "Agent", "prompt", "look around", false},
		{"codex", "view_image", "path", "a.png", true},
	} {
		if got := refusal(t, c.program, false, c.tool, map[string]any{c.key: c.value}); (got != "") != c.blocked {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestReaderStaysInTheRepository(t *testing.T) {
	top := t.TempDir()
	for _, repo := range []string{"project", "project/nested", "other"} {
		testkit.Must(t, os.MkdirAll(filepath.Join(top, repo, ".git"), 0o700))
		testkit.Must(t, os.WriteFile(filepath.Join(top, repo, ".git", "HEAD"), nil, 0o600))
	}
	agent, _ := confine.AgentOf("claude")
	for _, c := range []struct {
		from, to string
		blocked  bool
	}{
		{"project", ".", false},
		{"project", "nested", false},
		{"project/nested", "..", false},
		{"project", "..", true},
		{"project", "../other", true},
	} {
		payload, err := json.Marshal(map[string]any{
			"cwd": filepath.Join(top, c.from), "tool_name": "Bash", "tool_input": map[string]any{"command": "cd " + c.to + " && vanzik vr ls"},
		})
		testkit.Must(t, err)
		if reply, _ := confine.Answer(agent, false, host, payload, nil); strings.Contains(string(reply.Stdout), "inside it") != c.blocked {
			t.Errorf("%+v: %s", c, reply.Stdout)
		}
	}
}

func TestUnreadableCallIsBlocked(t *testing.T) {
	for _, agent := range confine.Agents() {
		reply, _ := confine.Answer(agent, false, host, nil, errors.New("too long"))
		replies := []agents.Reply{reply}
		for _, input := range []string{"", "nonsense", `{"tool_name":"Bash","tool_input":{"comm`, `{"tool_name":"Bash","tool_input":{"command":5}}`} {
			reply, _ := confine.Answer(agent, false, host, []byte(input), nil)
			replies = append(replies, reply)
		}
		for i, reply := range replies {
			if !strings.Contains(string(reply.Stdout), `"deny"`) {
				t.Errorf("%s, input %d: %+v", agent.Info().ID, i, reply)
			}
		}
	}
}
