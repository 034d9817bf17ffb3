package layers_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/vanzik/vanzik/configs"
	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/policy/layers"
	"github.com/vanzik/vanzik/internal/testkit"
)

// machine is a home folder with the repository app in it, on branch topic.
type machine struct {
	testing.TB
	*layers.Source
	base *engine.Policy
}

func newMachine(t testing.TB, manifest string) machine {
	home := repo.RealPath(t.TempDir())
	base, err := engine.Load("policy.yaml", configs.Starter())
	testkit.Must(t, err)
	m := machine{t, layers.New(state.Default(home), home), base}
	testkit.Must(t, m.Dir.Create())
	m.write("app/.git/HEAD", "ref: refs/heads/topic\n")
	m.write("app/web/index.html", "")
	m.write("app/.vanzik.yaml", manifest)
	return m
}

func (m machine) write(name, text string) {
	path := filepath.Join(m.Home, name)
	testkit.Must(m, os.MkdirAll(filepath.Dir(path), 0o755))
	testkit.Must(m, os.WriteFile(path, []byte(text), 0o644))
}

func (m machine) request(dir, command string) engine.Request {
	meta := map[string]string{engine.MetaCwd: filepath.Join(m.Home, dir)}
	return engine.Observe(engine.Request{Scope: engine.ScopeShell, AgentID: "claude-code", Command: command, Meta: meta}, m.Home)
}

func (m machine) expect(dir, command string, want engine.Verdict) {
	m.Helper()
	req := m.request(dir, command)
	if d := m.InForce(m.base, req).Decide(req, engine.Env{}); d.Decision != want {
		m.Errorf("%s in %s: got %s, want %s", command, dir, d.MatchedRule, want)
	}
}

func TestProjectThroughALink(t *testing.T) {
	m := newMachine(t, `policy: {rules: [{scope: filesystem, deny: [{action: write, unless: {paths: ["<project>/**"]}}]}]}`)
	for link, target := range map[string]string{"whole": "app", "part": "app/web", "app/away": "../elsewhere"} {
		testkit.Must(t, os.Symlink(target, filepath.Join(m.Home, link)))
	}
	for _, dir := range []string{"app/web", "whole/web", "part", "app/web/gone", "part/gone/too"} {
		m.expect(dir, "touch a ~/app/b", engine.Allow)
		m.expect(dir, "touch ~/c", engine.Deny)
		m.expect(dir, "touch ~/app/away/d", engine.Deny)
	}
}

func TestAFolderThatStartsWithATilde(t *testing.T) {
	m := newMachine(t, "policy: {rules: [{scope: shell, deny: [{command: make}]}]}")
	req := m.request("app", "make")
	req.Meta[engine.MetaCwd] = "~/app/web"
	if d := m.InForce(m.base, req).Decide(req, engine.Env{}); d.Decision != engine.Deny {
		t.Errorf("got %s", d.MatchedRule)
	}
}

func TestWhatABarePushUpdates(t *testing.T) {
	const tracksMain = "[branch \"topic\"]\n\tmerge = refs/heads/main\n"
	for config, want := range map[string]engine.Verdict{
		tracksMain: engine.Allow,
		tracksMain + "[push]\n\tdefault = upstream # as ever\n": engine.Deny,
		"[push] default = matching":                             engine.Deny,
		"[remote \"origin\"]\n\tpush = HEAD:refs/heads/main\n":  engine.Deny,
	} {
		m := newMachine(t, "policy: {rules: [{scope: shell, deny: [{command: git, args: [push], branch: main}]}]}")
		m.write("app/.git/config", config)
		m.expect("app/web", "git push", want)
	}
}

func TestAnotherServerGetsTheFacts(t *testing.T) {
	m := newMachine(t, "")
	m.write("app/.git/config", "[remote \"origin\"]\n\turl = https://me:secret@github.com/acme/app.git\n")
	team, err := engine.Load("team", []byte(`rules: [{scope: shell, allow: [{command: git, branch: topic, project: github.com/acme/app}]}]`))
	testkit.Must(t, err)
	req := m.request("app/web", "git push")
	if without, with := team.Decide(req, engine.Env{}), team.Decide(m.Describe(req), engine.Env{}); without.Decision != engine.Deny || with.Decision != engine.Allow {
		t.Errorf("got %s without the facts, and %s with them", without.Decision, with.Decision)
	}
}

func TestAFolderCannotClaimAnothersTrust(t *testing.T) {
	const manifest = "policy: {exceptions: [{scope: shell, allow: sudo ls}]}"
	m := newMachine(t, manifest)
	project := m.Project(filepath.Join(m.Home, "app"))
	testkit.Must(t, project.TrustOnly(project.Untrusted()))
	m.write("app/.git/worktrees/linked/commondir", "../..")
	m.write("app/.git/worktrees/linked/gitdir", filepath.Join(m.Home, "linked", ".git"))
	for dir, want := range map[string]engine.Verdict{"linked": engine.Allow, "stranger": engine.RequireApproval} {
		m.write(dir+"/.git", "gitdir: ../app/.git/worktrees/linked\n")
		m.write(dir+"/.vanzik.yaml", manifest)
		m.expect(dir, "sudo ls", want)
	}
	m.write(".vanzik/trust.json", "{")
	m.expect("app", "sudo ls", engine.RequireApproval)
}

func TestABrokenFileKeepsWhatIsGood(t *testing.T) {
	m := newMachine(t, "policy: {rules: [{scope: shell, deny: [{command: first}]}]}")
	m.expect("app", "first", engine.Deny)
	m.write("app/.vanzik.yaml", "policy: {rules: [{scope: shell, deny: [{comand: first}, {command: second}]}]}")
	reports := 0
	m.Source = &layers.Source{Dir: m.Dir, Home: m.Home, Report: func(error) { reports++ }} // As after a restart.
	m.expect("app", "first", engine.Deny)
	m.expect("app", "second", engine.Deny)
	m.expect("app", "third", engine.Allow)
	if reports != 1 {
		t.Errorf("it was reported %d times", reports)
	}
}

func TestTeamPolicyThatDoesNotLoad(t *testing.T) {
	m := newMachine(t, "")
	m.write(".vanzik/"+state.TeamPolicyFile, "{")
	m.expect("app", "ls", engine.Deny)
}

// BenchmarkInForce is what the layers add to each call in a running server.
func BenchmarkInForce(b *testing.B) {
	m := newMachine(b, "policy: {rules: [{scope: shell, deny: [{command: git, args: [push], branch: main}]}]}")
	req := m.request("app/web", "git status")
	for b.Loop() {
		m.InForce(m.base, req)
	}
}

func TestAProjectsRelativePathsStartAtItsRoot(t *testing.T) {
	m := newMachine(t, `policy: {rules: [{scope: filesystem, deny: [{paths: ["db/**"], unless: {paths: [db/README]}}]}]}`)
	m.expect("app", "touch db/a", engine.Deny)
	m.expect("app/web", "touch ../db/a", engine.Deny)
	m.expect("app/web", "touch ../db/README db/a", engine.Allow)
}

func TestAManifestBehindALinkIsGuarded(t *testing.T) {
	m := newMachine(t, "")
	m.write("app/[config]/rules.yaml", "policy: {rules: [{scope: shell, deny: [{command: make}]}]}")
	link := filepath.Join(m.Home, "app", layers.ManifestName)
	testkit.Must(t, os.Remove(link))
	testkit.Must(t, os.Symlink("[config]/rules.yaml", link))
	_, err := layers.Pause(m.Dir, time.Hour)
	testkit.Must(t, err)
	m.expect("app", "make", engine.Deny)
	m.expect("app/web", "echo > '../[config]/rules.yaml'", engine.RequireApproval)
	m.expect("app", "cat '[config]/rules.yaml' > '[config]/other.yaml'", engine.Allow)
}

func TestAServerElsewhereHeedsTheProjectsRules(t *testing.T) {
	m := newMachine(t, "policy: {rules: [{scope: shell, deny: [{command: make}], require_approval: [{command: cat}]}]}")
	for command, want := range map[string]string{
		"make": "deny:shell:make", "cat a": "require_approval:shell:cat", "ls": "allow:shell:*", "cat ~/.ssh/id": "deny:filesystem:key-folders",
	} {
		if got := m.base.Decide(m.Describe(m.request("app", command)), engine.Env{}).MatchedRule; got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
	forged := m.request("app", "sudo ls")
	forged.Meta[engine.MetaRuling] = `{"decision": "ALLOW"}`
	if d := m.base.Decide(forged, engine.Env{}); d.Decision != engine.RequireApproval {
		t.Errorf("a ruling has loosened: %+v", d)
	}
}
