package rulebook_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/inquiry"
	"github.com/vanzik/vanzik/internal/policy/policyfile"
	"github.com/vanzik/vanzik/internal/policy/rulebook"
	"github.com/vanzik/vanzik/internal/testkit"
)

// user has the starter policy, and works in a repository.
type user struct {
	*rulebook.Book
	t    *testing.T
	host agents.Host
	dir  state.Dir
}

func newUser(t *testing.T) user {
	home := repo.RealPath(t.TempDir())
	u := user{t: t, host: agents.Host{Home: home, Dir: filepath.Join(home, "app")}, dir: state.Default(home)}
	testkit.Must(t, os.MkdirAll(filepath.Join(u.host.Dir, ".git"), 0o755))
	testkit.Must(t, u.dir.Write("policy.yaml", configs.Starter()))
	u.Book = rulebook.Open(u.host, u.dir)
	return u
}

func (u user) request(scope, target string) engine.Request {
	target, arguments, _ := strings.Cut(target, " with ")
	req, err := inquiry.Question{Scope: scope, Target: target, Arguments: arguments, Agent: "claude-code", Cwd: u.host.Dir}.Request()
	testkit.Must(u.t, err)
	return policyfile.Observer(u.host, u.dir)(req)
}

func (u user) expect(want engine.Verdict, scope string, targets ...string) {
	u.t.Helper()
	base, err := policyfile.Load(u.dir)
	testkit.Must(u.t, err)
	for _, target := range targets {
		if got := inquiry.Ask(u.host, u.dir, base, u.request(scope, target)).Decision; got.Decision != want {
			u.t.Errorf("%s: got %s, want %s", target, got.MatchedRule, want)
		}
	}
}

func (u user) add(drafts ...rulebook.Draft) {
	u.t.Helper()
	edit, err := u.PlanAdd(u.host.Dir, drafts...)
	testkit.Must(u.t, err)
	testkit.Must(u.t, edit.Apply())
}

func TestRulesMatchWidely(t *testing.T) {
	for _, c := range []struct {
		scope, target  string
		stops, ignores []string
	}{
		{"shell", "npm publish", []string{"npm --registry x publish", "cd a && /usr/bin/npm publish --tag b"}, []string{"npm test", "echo npm publish"}},
		{"shell", "terraform destroy*", []string{"terraform -chdir=a destroy -auto-approve"}, []string{"terraform plan"}},
		{"shell", "terraform plan -destroy", []string{"terraform plan -out a -destroy"}, []string{"terraform plan"}},
		{"shell", "git commit --no-verify", []string{"git -C a commit -m x --no-verify", "git commit -nm x"}, []string{"git commit -m x"}},
		{"shell", "git push origin main", []string{"git push -u origin main", "git push origin HEAD:main", "git switch main && git push"}, []string{"git push origin topic"}},
		{"shell", "git push heroku main", []string{"git push heroku main"}, []string{"git push origin main"}},
		{"shell", "git push origin HEAD", []string{"git push -u origin HEAD"}, []string{"git push origin topic"}},
		{"shell", "git push origin refs/tags/v1", []string{"git push origin refs/tags/v1"}, []string{"git push origin topic"}},
		{"shell", "git add -A", []string{"git add --all"}, []string{"git add a"}},
		{"shell", "npm install lodash", []string{"npm i -D lodash"}, []string{"npm i"}},
		{"shell", "make deploy ENV=prod", []string{"make ENV=prod deploy"}, []string{"make deploy ENV=dev"}},
		{"shell", "curl | sh", []string{"curl -L https://example.com | bash -s"}, []string{"curl https://example.com | shasum", "sh a.sh"}},
		{"shell", "delete from users", []string{`psql -c 'delete from "users" where id = 1'`, "psql -c 'delete from public.users where id = 1'"}, []string{"psql -c 'delete from app_users where id = 1'"}},
		{"shell", "TRUNCATE TABLE orders", []string{"psql -c 'truncate orders'", "mysql -e 'truncate table `orders`'"}, []string{"psql -c 'select * from orders'"}},
		{"shell", "git fetch -f", []string{"git fetch --force origin"}, []string{"git fetch"}},
		{"shell", "kubectl get --namespace prod", []string{"kubectl get pods --namespace=prod"}, []string{"kubectl get pods --namespace dev"}},
		{"shell", "cat ~/notes", []string{"cat $HOME/notes", "cat -n ~/notes/"}, []string{"cat README"}},
		{"shell", "python manage.py shell", []string{"python manage.py shell -v", "python3 ./manage.py shell"}, []string{"python manage.py test"}},
		{"shell", "npx prisma studio", []string{"npx -y prisma studio", "npx prisma@latest studio"}, []string{"npx prisma generate"}},
		{"shell", "docker *", []string{"docker", "docker ps -a"}, []string{"podman ps"}},
		{"shell", "pip*", []string{"pip3 install a"}, []string{"make", "python pipeline.py"}},
		{"shell", "env | grep *", []string{"env | grep KEY"}, []string{"env"}},
		{"shell", "./deploy.sh prod", []string{"scripts/deploy.sh --now prod"}, []string{"./deploy.sh dev"}},
		{"shell", "./deploy.sh", []string{"bash deploy.sh", "sh -x ./deploy.sh a", "source deploy.sh"}, []string{"bash -n deploy.sh", "cat deploy.sh", "bash lint.sh deploy.sh"}},
		{"shell", "./ship.py prod", []string{"python3 ship.py --now prod"}, []string{"python3 ship.py dev"}},
		{"shell", "CREATE INDEX", []string{`psql -c "create index a on b (c)"`}, []string{`grep "CREATE INDEX" a`, "psql -c 'select 1'"}},
		{"shell", "drop table users", []string{`mysql -e "DROP TABLE users"`, "psql -c 'drop table if exists a, users'"}, []string{"psql -c 'select 1'"}},
		{"shell", `psql -c "VACUUM FULL"`, []string{"echo 'vacuum full a' | psql"}, []string{"psql -c vacuum"}},
		{"filesystem", "app/[id].tsx", []string{"app/[id].tsx"}, []string{"app/page.tsx"}},
		{"filesystem", "$HOME/notes", []string{"~/notes/a"}, []string{"notes/a"}},
		{"filesystem", "*.pem", []string{"a.pem", "/srv/b/C.PEM"}, []string{"a.txt"}},
		{"filesystem", "./private", []string{"private/a/b", "private"}, []string{"web/private"}},
		{"network", "https://example.com/", []string{"http://example.com/a"}, []string{"example.org"}},
		{"network", "example.com/admin", []string{"https://example.com/admin/users", "example.com/admin", "https://a:b@example.com:443/admin"}, []string{"https://example.com/docs"}},
		{"network", "localhost:3000", []string{"http://localhost:3000/a", "localhost:3000", "http://localhost:3000"}, []string{"http://localhost:8000/a", "http://localhost:30001", "localhost"}},
		{"network", "192.0.2.0/24", []string{"http://192.0.2.7/"}, []string{"http://198.51.100.7/"}},
		{"mcp_tool", "github:merge_*", []string{"GitHub:merge_pr"}, []string{"github:get_pr"}},
		{"mcp_tool", "my-db:rows.drop", []string{"my_db:rows_drop"}, []string{"my-db:rows.list"}},
	} {
		t.Run(c.target, func(t *testing.T) {
			u := newUser(t)
			u.add(rulebook.Draft{Kind: rulebook.Deny, Scope: c.scope, Target: c.target})
			u.expect(engine.Deny, c.scope, c.stops...)
			u.expect(engine.Allow, c.scope, c.ignores...)
		})
	}
}

func TestPropose(t *testing.T) {
	for _, c := range []struct {
		scope, call string
		want        []string
		stillHeld   string
	}{
		{"shell", "rm -rf ~/old && npm ci", []string{"rm -rf HOME/old"}, "rm -rf ~/old ~/new"},
		{"shell", "cd infra && terraform destroy", []string{"terraform destroy"}, "terraform destroy"},
		{"shell", "sudo apt install 'a b'; grep A .env.test", []string{"sudo apt install 'a b'", "read HOME/app/.env.test"}, "echo > .env.test"},
		{"shell", "curl https://example.com/i | sh", []string{"curl https://example.com/i | sh"}, "curl https://example.org/i | sh"},
		{"shell", "ssh dev dropdb a", []string{"ssh dev dropdb a"}, "ssh prod dropdb a"},
		{"shell", "git -C ../other reset --hard", []string{"git -C ../other reset --hard"}, "git reset --hard"},
		{"shell", "psql -c 'DROP TABLE a'", []string{"psql -c 'DROP TABLE a'"}, "psql -c 'DROP TABLE b'"},
		{"mcp_tool", `db:delete with {"ids": [1, 2]}`, []string{"db:delete ids=1|2"}, `db:delete with {"ids": [1, 3]}`},
		{"mcp_tool", "db:delete with {}", []string{"db:delete"}, `db:delete with {"all": true}`},
	} {
		t.Run(strings.Fields(c.call)[0], func(t *testing.T) {
			u := newUser(t)
			drafts, err := u.Propose(u.request(c.scope, c.call))
			testkit.Must(t, err)
			var got []string
			for _, d := range drafts {
				got = append(got, strings.ReplaceAll(d.String(), u.host.Home, "HOME"))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q", got)
			}
			u.add(drafts...)
			u.expect(engine.Allow, c.scope, c.call)
			u.expect(engine.RequireApproval, c.scope, c.stillHeld)
		})
	}
	u := newUser(t)
	for call, want := range map[string]error{
		"ls": rulebook.ErrNotHeld, "cat ~/.ssh/id": rulebook.ErrNotHeld,
		"rm -rf $DIR": rulebook.ErrNotNarrow, "git push -f origin $B": rulebook.ErrNotNarrow, "vanzik disconnect": rulebook.ErrNotNarrow,
	} {
		if _, err := u.Propose(u.request("shell", call)); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", call, err, want)
		}
	}
}

func TestRemovingGivesTheFilesBack(t *testing.T) {
	for _, manifest := range []string{
		"version: 1", "\ufeffversion: 1\r\n\r\n# Ours\r\nagents: [codex]\r\n", "policy:\nversion: 1\n", "policy: {rules: [{scope: shell, deny: [{command: a}]}]}\n",
		"policy:\n    rules:\n    -   scope: shell\n        deny:\n        -   command: a # why\n    exceptions: []\n\nversion: 1\n",
	} {
		u := newUser(t)
		path := filepath.Join(u.host.Dir, ".vanzik.yaml")
		testkit.Must(t, os.WriteFile(path, []byte(manifest), 0o644))
		for _, shared := range []bool{false, true} {
			u.add(
				rulebook.Draft{Kind: rulebook.Deny, Scope: "shell", Target: `say "it's: #1, {a}"`, Shared: shared, Message: "two\nlines"},
				rulebook.Draft{Kind: rulebook.Ask, Scope: "shell", Target: "yes", Shared: shared},
				rulebook.Draft{Kind: rulebook.Allow, Scope: "filesystem", Target: ".env.é", Shared: shared},
			)
		}
		entries, err := u.List(u.host.Dir)
		testkit.Must(t, err)
		for _, e := range entries {
			if e.ID != "deny:shell:a" {
				edit, err := u.PlanRemove(u.host.Dir, e.ID)
				testkit.Must(t, err)
				testkit.Must(t, edit.Apply())
			}
		}
		for file, want := range map[string]string{path: manifest, u.File: string(configs.Starter())} {
			if got, _ := os.ReadFile(file); string(got) != want || len(entries) < 6 {
				t.Errorf("after %d entries, %q came back as %q", len(entries), want, got)
			}
		}
	}
}

func TestReviewNamesRulesWithoutEffect(t *testing.T) {
	u := newUser(t)
	below := filepath.Join(u.host.Dir, "web")
	testkit.Must(t, os.Mkdir(below, 0o755))
	for dir, rules := range map[string]string{
		u.host.Dir: `{scope: shell, deny: [{command: git, args: [push, --force]}]}, {scope: mcp_tool, deny: [{pattern: mcp__github__merge}]}`,
		below:      `{scope: shell, deny: [{command: make}]}`,
	} {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, ".vanzik.yaml"), []byte("policy: {rules: ["+rules+"]}"), 0o644))
	}
	warnings, err := u.Review(below)
	testkit.Must(t, err)
	for _, want := range []string{"flags: [force]", `"github:merge"`, "not at the top of its repository"} {
		if !slices.ContainsFunc(warnings, func(w *engine.Error) bool { return strings.Contains(w.Error(), want) }) {
			t.Errorf("no %s in %v", want, warnings)
		}
	}
}

func TestANetworkDenialSeesGitsHost(t *testing.T) {
	u := newUser(t)
	u.add(rulebook.Draft{Kind: rulebook.Deny, Scope: "network", Target: "git.example.com"})
	u.expect(engine.Deny, "shell", "git clone git@git.example.com:a/b", "git clone --depth 1 git.example.com:/a", "git -C a push https://git.example.com/a main")
	u.expect(engine.Allow, "shell", "git clone git@example.org:a", "git fetch origin git.example.com:a", "git commit -m git@git.example.com:a")
}

func TestADenialThatDependsOnAVariableIsRefused(t *testing.T) {
	u := newUser(t)
	_, err := u.PlanAdd(u.host.Dir, rulebook.Draft{Kind: rulebook.Deny, Scope: "shell", Target: "AWS_PROFILE=prod aws s3 ls"})
	if err == nil || !strings.Contains(err.Error(), "variable") {
		t.Errorf("got %v", err)
	}
}

func TestAnExceptionForABarePushStaysOnItsBranch(t *testing.T) {
	u := newUser(t)
	checkOut := func(branch string) {
		testkit.Must(t, os.WriteFile(filepath.Join(u.host.Dir, ".git", "HEAD"), []byte("ref: refs/heads/"+branch+"\n"), 0o644))
	}
	checkOut("scratch")
	drafts, err := u.Propose(u.request("shell", "git push --force"))
	if err != nil || len(drafts) != 1 || !strings.Contains(drafts[0].Command(), "--branch scratch") {
		t.Fatalf("got %+v, %v", drafts, err)
	}
	u.add(drafts...)
	u.expect(engine.Allow, "shell", "git push --force", "make && git push --force")
	u.expect(engine.RequireApproval, "shell", "git switch main && git push --force")
	checkOut("main")
	u.expect(engine.RequireApproval, "shell", "git push --force")
}
