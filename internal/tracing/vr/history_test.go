package vr_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/base/repo"
	"github.com/vanzik/vanzik/internal/testkit"
	"github.com/vanzik/vanzik/internal/tracing/trace"
)

// user is a home with a trace, in which git and jj can commit.
type user struct {
	*testkit.Home
	t   testing.TB
	log trace.Log
}

func newUser(t testing.TB) *user {
	home := testkit.NewHome(t)
	log := filepath.Join(home.Dir, "trace.jsonl")
	home.Write(".gitconfig", "[user]\nname = Tester\nemail = tester@example.com\n")
	home.Env = append(home.Env, "VR_LOG="+log, "JJ_USER=Tester", "JJ_EMAIL=tester@example.com")
	return &user{home, t, trace.Log(log)}
}

func (u *user) sh(script string) string {
	u.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = u.Project, u.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (u *user) needJJ() {
	jj, err := exec.LookPath("jj")
	if err != nil {
		u.t.Skip("jj is not installed")
	}
	u.Env = append(u.Env, "PATH="+filepath.Dir(jj)+":"+testkit.Path(u.Program))
}

// expect runs vr, and returns the record that it added.
func (u *user) expect(args, want string) trace.Record {
	u.t.Helper()
	if got := u.MustRun(strings.Fields("vr " + args)...).Stdout; got != want {
		u.t.Errorf("vr %s printed\n%s\nwant\n%s", args, got, want)
	}
	records, _, err := u.log.Read()
	testkit.Must(u.t, err)
	return records[len(records)-1]
}

func (u *user) expectRefusal(args, want string) {
	u.t.Helper()
	if r := u.Run(strings.Fields("vr " + args)...); r.Exit != 1 || r.Stdout != "" || !strings.Contains(r.Stderr, want) {
		u.t.Errorf("vr %s: want %q, got %+v", args, want, r)
	}
}

func TestHistory(t *testing.T) {
	const gitCommit, jjBase = "git add -A; git commit -qm", "jj log --no-graph -r @- -T commit_id"
	for name, c := range map[string]struct{ init, commit, then, base, first, second string }{
		"git":          {"git init -q", gitCommit, "true", "git rev-parse HEAD", "HEAD~1", "HEAD"},
		"git packed":   {"git init -q", gitCommit, "git pack-refs --all", "git rev-parse HEAD", "HEAD~1", "HEAD"},
		"git detached": {"git init -q", gitCommit, "git checkout -q --detach", "git rev-parse HEAD", "HEAD~1", "HEAD"},
		"git worktree": {"git init -q ../main; git -C ../main commit -q --allow-empty -m Root; git -C ../main worktree add -q ../project", gitCommit, "true", "git rev-parse HEAD", "HEAD~1", "HEAD"},
		"jj":           {"jj git init --no-colocate", "jj commit -m", "true", jjBase, "@--", "@-"},
		"jj colocated": {"jj git init --colocate", "jj commit -m", "true", jjBase, "@--", "HEAD"},
		"jj workspace": {"jj git init --no-colocate ../main; jj -R ../main workspace add .", "jj commit -m", "true", jjBase, "@--", "@-"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			if strings.HasPrefix(name, "jj") {
				u.needJJ()
			}
			u.sh(c.init + "; mkdir src build; seq 20 > src/n.txt; echo gone > old.txt; echo KEY=1 > .env; echo /build > .gitignore; echo made > build/out")
			u.expect("diff src/../old.txt", "added old.txt\n--- /dev/null\n+++ b/old.txt\n@@ -0,0 +1 @@\n+gone\n")
			u.sh(c.commit + " First; rm old.txt; echo KEY=2 > .env;" + c.commit + " Second;" + c.then)
			base := u.sh(c.base)
			u.sh("(echo 0; seq 19) > src/n.txt; echo fresh > new.txt")
			const state = "find . ../main -type f -exec cksum {} + 2>/dev/null | sort"
			before := u.sh(state)

			if r := u.expect("read src/n.txt:1", "     1\t0\n"); r.Rev != base || r.Committed {
				t.Errorf("a read of the working copy at %s: %+v", base, r)
			}
			old := u.expect("read old.txt --rev "+c.first, "     1\tgone\n")
			if old.Rev == base || !old.Committed {
				t.Errorf("a read of the first commit: %+v", old)
			}
			u.expect("ls", ".gitignore\nnew.txt\nsrc/n.txt\n")
			u.expect("ls --rev "+c.first, ".gitignore\nold.txt\nsrc/n.txt\n")
			u.expect("grep made|fresh", "new.txt:1:fresh\n")
			u.expect("grep made build", "build/out:1:made\n")
			u.expect("grep gone|KEY --rev "+c.first, "old.txt:1:gone\n")
			u.expect("diff --name-only --from "+c.first, "added new.txt\ndeleted old.txt\nmodified src/n.txt\n")
			u.expect("diff --rev "+c.second, "deleted old.txt\n--- a/old.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n")
			diff := u.expect("diff src", "modified src/n.txt\n--- a/src/n.txt\n+++ b/src/n.txt\n@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n@@ -17,4 +18,3 @@\n 17\n 18\n 19\n-20\n")
			want := [][]trace.Range{{{Start: 1, End: 3}, {Start: 17, End: 20}}, {{Start: 1, End: 4}, {Start: 18, End: 20}}}
			if len(diff.Shown) != 2 || !reflect.DeepEqual([][]trace.Range{diff.Shown[0].Ranges, diff.Shown[1].Ranges}, want) {
				t.Errorf("the diff showed %+v", diff.Shown)
			}
			if log := u.MustRun("vr", "log", "src").Stdout; !strings.HasSuffix(log, " Tester: First\n") || strings.Contains(log, "Second") {
				t.Errorf("log: %s", log)
			}
			u.expectRefusal("read .env --rev "+c.first, "dotenv")
			u.expectRefusal("read old.txt --rev "+c.second, "no such file")
			u.expectRefusal("read src/n.txt --rev nonesuch", "nonesuch")
			u.expectRefusal("diff --from=--output=x", "output")
			u.expectRefusal("diff "+c.first, "--from")
			u.expectRefusal("read .git/config", "outside")
			if after := u.sh(state); after != before {
				t.Errorf("reading changed the repository from\n%s\nto\n%s", before, after)
			}

			// A log without its store still finds what was committed.
			testkit.Must(t, os.RemoveAll(u.log.Store()))
			in, err := repo.Find(u.Project)
			testkit.Must(t, err)
			if data, err := u.log.Content(t.Context(), in, old.Version); string(data) != "gone\n" {
				t.Errorf("content: %q, %v", data, err)
			}

			u.Project = filepath.Join(u.Project, "src")
			if r := u.expect("read ../new.txt", "     1\tfresh\n"); r.File != "new.txt" {
				t.Errorf("a read from a subfolder: %+v", r)
			}
		})
	}
}

func TestDiffOfLinks(t *testing.T) {
	u := newUser(t)
	u.needJJ() // Git's index leaves out an unchanged link by itself.
	u.sh("jj git init --no-colocate; echo text > a; ln -s a same; ln -s a moved; jj commit -m First; ln -sf same moved")
	u.expect("diff", "modified moved (it is not a regular file)\n")
}

func TestNestedRepository(t *testing.T) {
	u := newUser(t)
	u.sh("git init -q; git init -q lib; echo inner > lib/a.txt; echo x > lib/junk; echo junk > lib/.gitignore")
	u.expect("ls", "lib/.gitignore\nlib/a.txt\n")
}

func TestPlainReadStartsNoProgram(t *testing.T) {
	u := newUser(t)
	base := u.sh("git init -q; echo text > a.txt; git add -A; git commit -qm First; git gc -q; git rev-parse HEAD")
	u.Env = append(u.Env, "PATH=")
	if r := u.expect("read a.txt", "     1\ttext\n"); r.Rev != base {
		t.Errorf("revision %q, want %q", r.Rev, base)
	}
}
