//go:build unix

package teamlink_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/server/api"
)

func TestTheTeamsDenialsOutlastTrouble(t *testing.T) {
	t.Parallel()
	tm, l := newTeam(t, 0), newLaptop(t)
	l.MustRun("setup", "--yes", "--no-service")
	l.want(l.hook("echo before joining"))
	l.join(tm)
	wantWords(t, l.Run("rule", "allow", "shell", "terraform apply", "--force"), "the team's policy stops this")
	denied := func(command string) { t.Helper(); l.want(l.hook(command), "blocked", "deny:shell:terraform") }
	denied("terraform apply")
	wantWords(t, l.Run("explain", "--agent", "claude-code", "shell", "terraform apply"), "DENY", "team policy:7")
	wantWords(t, l.MustRun("doctor"), "policy "+api.VersionOf(teamPolicy))

	tm.wire.Cut()
	l.want(l.hook("npm test"))
	l.want(l.hook("make deploy"), "needs approval", "the team's server gave no answer")
	wantWords(t, l.MustRun("audit"), "npm test")
	l.MustRun("server", "stop")
	denied("terraform plan")
	wantWords(t, l.MustRun("audit"), "decided alone", "terraform plan")
	wantWords(t, l.Run("audit", "--tenant", "local"), "server at "+tm.url)
	l.MustRun("server", "start")
	l.Env = append(l.Env, "VANZIK_API_KEY=wrong")
	denied("terraform destroy")
	l.Env = l.Env[:len(l.Env)-1]
	tm.wire.Mend()
	log := []string{"DENY terraform apply", "ALLOW npm test", "DENY make deploy", "DENY terraform plan", "DENY terraform destroy"}
	tm.wantLog(log...)

	first := tm.records()[0]
	if first.Person != "dev@example.com" || first.PolicyVersion != api.VersionOf(teamPolicy) || first.Result.Layer != "team" {
		t.Errorf("the first record: %+v", first)
	}
	tm.MustRun("keys", "revoke", first.Key)
	denied("terraform init")
	l.want(l.hook("make deploy"), "needs approval", "is revoked")
	wantWords(t, l.Run("doctor"), state.TeamKeyFile, "is revoked")
	wantWords(t, tm.MustRun("audit", "--kind", "admin", "--key", first.Key), "was used, though it is revoked")
	// With a new key, what the laptop has kept goes up.
	l.join(tm)
	tm.wantLog(append(log, "DENY terraform init", "DENY make deploy")...)

	l.MustRun("setup", "--yes", "--server", "local")
	l.want(l.hook("terraform plan"))
}

func TestApprovalsAndLimitsAreTheTeams(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 0)
	l := newLaptop(t).join(tm)
	l.MustRun("rule", "ask", "shell", "make clean")
	for _, command := range []string{"make deploy", "make clean"} { // by the team's rule, and by the user's own
		held := l.hook(command)
		id := tm.Pending(1)[0]
		wantWords(t, l.MustRun("approvals"), id)
		wantWords(t, l.Run("approve", id), "needs an approver")
		tm.MustRun("approve", id)
		l.want(held)
	}
	l.MustRun("pause", "10m")
	held := l.hook("make deploy")
	tm.MustRun("deny", tm.Pending(1)[0], "--note", "not today")
	l.want(held, "not today")

	fetch := func() testkit.Process {
		return l.Start(l.payload("WebFetch", "url", "https://example.com/"), "hook", "claude-code")
	}
	l.want(fetch())
	l.want(fetch())
	l.want(fetch(), "rate limit")
	l.want(l.hook("ls"))
	tm.wantLog("REQUIRE_APPROVAL make deploy", "ALLOW make deploy", "REQUIRE_APPROVAL make clean", "ALLOW make clean", "REQUIRE_APPROVAL make deploy",
		"ALLOW https://example.com/", "ALLOW https://example.com/", "DENY https://example.com/", "ALLOW ls")
	tm.wire.Cut()
	l.want(fetch(), "a limit that the team shares")
}

func TestTheTeamsRulesAreToldFromTheLaptops(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 0)
	l := newLaptop(t).join(tm)
	l.MustRun("rule", "ask", "shell", "make clean")
	l.MustRun("rule", "deny", "shell", "make mine")
	for command, words := range map[string][]string{
		"make clean && make deploy": {"require_approval:shell:make deploy (team, ", "matched  make clean", "(user, "},
		"make clean":                {"(user, "},
	} {
		held := l.hook(command)
		id := tm.Pending(1)[0]
		wantWords(t, tm.MustRun("approvals"), words...)
		tm.MustRun("deny", id)
		l.want(held, "denied")
	}
	l.want(l.hook("make mine"), "blocked")
	l.want(l.hook("terraform apply"), "blocked")
	testkit.Eventually(t, "the team has all four", func() bool { return len(tm.records()) == 4 })
	looser := tm.Write("looser.yaml", strings.Replace(teamPolicy, "terraform *", "nothing *", 1))
	wantWords(t, tm.Run("replay", "--policy", looser), "DENY -> ALLOW", "terraform apply", "1 of 2 audited checks")
}

func TestAnEditedCopyIsReplaced(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 0)
	l := newLaptop(t).join(tm)
	l.MustRun("server", "stop")
	file := ".vanzik/" + state.TeamPolicyFile
	whole := l.Read(file)
	l.Write(file, strings.Replace(whole, "terraform *", "nothing *", 1))
	l.MustRun("server", "start")
	testkit.Eventually(t, "the copy is the team's again", func() bool { return l.Read(file) == whole })
	l.want(l.hook("terraform apply"), "deny:shell:terraform")
}

func TestAnAgentThatRunsHooksOnlyInTrustedFolders(t *testing.T) {
	t.Parallel()
	tm, l := newTeam(t, 0), newLaptop(t)
	tm.Write("policy.yaml", strings.Replace(teamPolicy, "claude-code:", "gemini-cli:", 1))
	l.Write(".gemini/settings.json", "{}\n")
	l.Run("setup", "--no-service", "--server", tm.url, "--invite", tm.invite(), "--agent", "gemini-cli")
	shows := func(words string) {
		t.Helper()
		testkit.Eventually(t, "the fleet shows "+words, func() bool { return strings.Contains(tm.MustRun("fleet").Stdout, words) })
	}
	shows("gemini-cli guarded in trusted folders")
	l.Write(".gemini/settings.json", strings.Replace(l.Read(".gemini/settings.json"), "{", `{"hooksConfig": {"enabled": false},`, 1))
	shows("gemini-cli UNGUARDED (switched off)")
}

func TestTheApproverSeesTheDiffOfAWrite(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 0)
	l := newLaptop(t).join(tm)
	write := strings.Replace(l.payload("Write", "file_path", l.Write("project/prod.env", "replicas=1\n")), `"file_path"`, `"content":"replicas=9\n","file_path"`, 1)
	held := l.Start(write, "hook", "claude-code")
	testkit.Eventually(t, "the diff has arrived", func() bool { return strings.Contains(tm.MustRun("approvals").Stdout, "+replicas=9") })
	tm.MustRun("approve", tm.Pending(1)[0])
	l.want(held)
}

func TestATrialAPromotionAndARollback(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 0)
	l := newLaptop(t).join(tm)
	has := func(policy, trial string) {
		t.Helper()
		testkit.Eventually(t, "the laptop reports "+policy+" and "+trial, func() bool {
			laptops, err := clientOf(t, tm.Home).Fleet(t.Context())
			return err == nil && laptops[0].PolicyVersion == policy && laptops[0].TrialVersion == trial
		})
	}
	stricter := strings.Replace(teamPolicy, "terraform *", "npm *", 1)
	old, candidate := api.VersionOf(teamPolicy), api.VersionOf(stricter)
	tm.MustRun("policy", "trial", tm.Write("candidate.yaml", stricter))
	has(old, candidate)
	l.want(l.hook("npm test"))
	l.want(l.hook("ls"))
	tm.wantLog("ALLOW npm test", "ALLOW ls")
	wantWords(t, tm.MustRun("policy", "trial"), "1      ALLOW  DENY      deny:shell:npm *  npm test")
	wantWords(t, l.Run("policy", "promote"), "needs an admin key")

	tm.MustRun("policy", "promote")
	has(candidate, "")
	l.want(l.hook("npm test"), "blocked")
	wantWords(t, tm.MustRun("policy", "diff", "1", "2"), `+        deny: [{pattern: "npm *"}]`)
	tm.MustRun("policy", "rollback")
	has(old, "")
	l.want(l.hook("npm test"))
	wantWords(t, tm.MustRun("fleet"), "dev@example.com", old, "claude-code guarded")
	l.Write(".claude/settings.json", "{}\n")
	testkit.Eventually(t, "the fleet shows the loss", func() bool { return strings.Contains(tm.MustRun("fleet").Stdout, "claude-code UNGUARDED") })
}

func TestARiskyChangeOfPolicyIsNamed(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 0)
	newLaptop(t).join(tm)
	testkit.Eventually(t, "the laptop reports", func() bool { return strings.Contains(tm.MustRun("fleet").Stdout, "claude-code guarded") })
	const lockout = "no block for claude-code, which laptops use"
	wantWords(t, tm.MustRun("policy", "trial", tm.Write("bare.yaml", "rules: [{scope: shell, deny: [{command: make}]}]\n")), lockout)

	testkit.Must(t, os.Rename(tm.Write("newer.yaml", teamPolicy+"# newer\n"), filepath.Join(tm.Dir, "policy.yaml")))
	testkit.Eventually(t, "the history has the change", func() bool {
		return strings.Contains(tm.MustRun("policy", "history").Stdout, api.VersionOf(teamPolicy+"# newer\n"))
	})
	wantWords(t, tm.MustRun("policy", "promote"), lockout, "after the trial began", "vanzik policy diff 2 3")
	if r := tm.MustRun("policy", "rollback"); strings.Contains(r.Stderr, "warning") {
		t.Errorf("the earlier policy has the block, but: %s", r.Stderr)
	}
}

func TestJoiningFailsLoudly(t *testing.T) {
	t.Parallel()
	tm, l := newTeam(t, 0), newLaptop(t)
	l.Write(".codex/config.toml", "")
	invite := tm.invite()
	join := []string{"setup", "--no-service", "--server", tm.url, "--invite", invite}
	wantWords(t, l.Run(join...), "no block for codex", "npm test", "vanzik policy add codex")
	wantWords(t, l.Run(append(join, "--tenant", "other")...), `the invite is for tenant "local"`)
	l.MustRun(append(join, "--dry-run")...)
	if _, err := os.Stat(l.State.Path(state.TeamKeyFile)); err == nil || l.Read(".claude/settings.json") != "{}\n" {
		t.Error("a setup that did not go through has written something")
	}
	l.MustRun(append(join, "--agent", "claude-code")...)
	wantWords(t, l.Run("connect", "codex"), "no block for codex")
	wantWords(t, newLaptop(t).Run(join...), "the invite is used up")
}

// The real released program is in e2e/team.
func TestAServerWithoutSyncIsAskedAboutEachCall(t *testing.T) {
	t.Parallel()
	tm, l := newTeam(t, 0), newLaptop(t)
	address, err := url.Parse(tm.url)
	testkit.Must(t, err)
	upgraded := make(chan struct{})
	older := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-upgraded:
		default:
			if slices.Contains([]string{"sync", "join", "batches", "identity", "checks"}, path.Base(r.URL.Path)) {
				http.NotFound(w, r)
				return
			}
		}
		testkit.Proxy(address).ServeHTTP(w, r)
	}))
	t.Cleanup(older.Close)
	wantWords(t, l.Run("setup", "--server", older.URL, "--invite", tm.invite()), "too old for invites")
	join := []string{"setup", "--yes", "--no-service", "--server", older.URL, "--key-file", l.Write("key", tm.MustRun("keys", "add", "laptop").Stdout)}
	wantWords(t, l.Run(append(join, "--agent", "codex")...), "no block for codex")
	l.MustRun(join...)
	l.want(l.hook("terraform apply"), "blocked")
	if l.State.ServerRuns() {
		t.Error("a server runs on the laptop")
	}

	close(upgraded)
	l.MustRun("setup", "--yes")
	tm.wire.Cut()
	l.want(l.hook("terraform apply"), "deny:shell:terraform")
	l.MustRun("server", "stop")
}

func TestALogThatGoesBackInTime(t *testing.T) {
	t.Parallel()
	tm := newTeam(t, 0)
	l := newLaptop(t).join(tm)
	l.MustRun("server", "stop")
	backup := t.TempDir()
	testkit.Must(t, os.Remove(l.State.Log()))
	testkit.Must(t, os.CopyFS(backup, os.DirFS(string(l.State))))
	var log []string
	calls := func(commands ...string) {
		t.Helper()
		l.MustRun("server", "start")
		for _, command := range commands {
			l.want(l.hook(command))
			log = append(log, "ALLOW "+command)
		}
		tm.wantLog(log...)
		l.MustRun("server", "stop")
	}
	calls("echo 1", "echo 2", "echo 3")

	// The whole folder comes back from a backup.
	testkit.Must(t, os.RemoveAll(string(l.State)))
	testkit.Must(t, os.CopyFS(string(l.State), os.DirFS(backup)))
	calls("echo 4")

	// The database alone is lost.
	testkit.Must(t, os.Remove(l.State.Database()))
	calls("echo 5", "echo 6")
}
