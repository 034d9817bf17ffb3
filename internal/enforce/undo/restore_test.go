//go:build unix

package undo_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
)

// asking returns a project whose hook saves a held call at once, and leaves the question to the agent.
func asking(t *testing.T) *user {
	t.Parallel()
	u := newProject(t)
	u.configure(func(c *state.Config) { c.AskInAgent = true })
	u.StartServer()
	return u
}

func (u *user) approvedAgent(command string) {
	u.t.Helper()
	u.wantAnswer(u.hook(command), "ask")
	u.sh(command)
}

func TestListDiffAndPaths(t *testing.T) {
	u := asking(t)
	wantText(t, u.Run("undo", "last").Stderr, "this project has no snapshot")
	u.sh("echo also changed >b.txt")
	u.agent("git restore a.txt b.txt")
	u.wantAnswer(u.Start(u.payload("Write", map[string]string{"file_path": u.Project + "/a.txt", "content": "x"}), "hook", "claude-code"), "")
	wantText(t, u.MustRun("undo").Stdout, "claude-code", "git restore a.txt b.txt", "2 files", "a.txt (routine)")

	wantText(t, u.MustRun("undo", "last", "--dry-run").Stdout, "-committed\n+changed\n", "+also changed\n")
	wantText(t, u.Run("undo", "last").Stderr, "pass --yes")
	wantText(t, u.Run("undo", "last", "c.txt", "--yes").Stderr, "has nothing at")
	wantText(t, u.Run("undo", "../config", "--yes").Stderr, "there is no snapshot")
	u.wantFile("a.txt", "committed\n")

	u.MustRun("undo", "last", "b.txt", "--yes")
	u.wantFile("a.txt", "committed\n")
	u.wantFile("b.txt", "also changed\n")

	u.MustRun("undo", "last", "--forget", "--yes")
	if list := u.snapshots(); len(list) != 2 {
		t.Errorf("after one was forgotten, the snapshots are %v", list)
	}
	testkit.Must(t, filepath.WalkDir(u.State.Snapshots(), func(path string, entry fs.DirEntry, _ error) error {
		info, err := entry.Info()
		if err == nil && info.Mode()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))

	u.sh("git init -q ../other")
	u.Project = filepath.Join(u.Dir, "other")
	if list := u.snapshots(); len(list) > 0 {
		t.Errorf("another project lists %v", list)
	}
	wantText(t, u.MustRun("undo", "--all").Stdout, "git restore a.txt b.txt")
}

func TestLaterEditsStay(t *testing.T) {
	u := asking(t)
	u.sh("echo draft >notes.txt; echo doomed >doomed.txt")
	u.agent("rm $(ls doomed*)")
	u.sh("echo later >a.txt; echo later >notes.txt")
	wantText(t, u.MustRun("undo", "last", "--yes").Stdout, "keep a.txt")
	u.wantFile("doomed.txt", "doomed\n")
	u.wantFile("a.txt", "later\n")

	u.approvedAgent("git reset --hard")
	u.sh("echo latest >b.txt; echo latest >notes.txt")
	u.MustRun("undo", "last", "--yes")
	u.wantFile("a.txt", "later\n")
	u.wantFile("b.txt", "latest\n")
	u.wantFile("notes.txt", "latest\n")
}

func TestBranchWithLaterWork(t *testing.T) {
	u := asking(t)
	u.sh("git checkout -qb topic; git commit -qam lost; git checkout -q main; git remote add origin ../none; git config branch.topic.remote origin; git config branch.topic.merge refs/heads/topic")
	u.agent("git branch -D topic")
	id := u.snapshots()[0].Get("id").Str
	u.MustRun("undo", id, "--yes")
	wantText(t, u.sh("git config branch.topic.remote"), "origin")

	u.sh("git branch -qD topic; git checkout -qb topic; git commit -q --allow-empty -m later")
	u.MustRun("undo", id, "--yes")
	if got := u.sh("git show -s --format=%s topic topic-" + id); got != "later\nlost\n" {
		t.Errorf("the branches are at %q", got)
	}
}

func TestMergeUnderWay(t *testing.T) {
	u := asking(t)
	u.sh("git checkout -qb topic; git commit -qam topic; git checkout -q main; echo main >a.txt; git commit -qam main; ! git merge -q topic; echo half resolved >>a.txt")
	before := u.everything()
	u.approvedAgent("git reset --hard")
	u.MustRun("undo", "last", "--yes")
	wantSame(t, "after undo", u.everything(), before)
	u.sh("test $(git rev-parse MERGE_HEAD) = $(git rev-parse topic)")
}

func TestOutsideARepository(t *testing.T) {
	u := asking(t)
	u.sh("rm -rf .git; mkdir -p notes/old; echo kept >notes/old/plan.md")
	before := u.workingFiles()
	u.hook("rm -r notes a.txt").Wait()
	u.sh("rm -r notes a.txt")
	u.MustRun("undo", "last", "--yes")
	wantSame(t, "after undo", u.workingFiles(), before)
}

func TestNothingIsWrittenThroughALink(t *testing.T) {
	u := asking(t)
	u.sh("mkdir src ../elsewhere; echo mine >src/file; echo theirs >../elsewhere/file")
	u.agent("rm src/file")
	u.sh("rmdir src; ln -s ../elsewhere src")
	for _, want := range []string{"mine\n", "theirs\n", "mine\n"} {
		u.MustRun("undo", "last", "--yes")
		u.wantFile("src/file", want)
		u.wantFile("../elsewhere/file", "theirs\n")
	}
}

func TestLargeFolderLeavesCommittedFilesToGit(t *testing.T) {
	u := asking(t)
	for i := range 1100 {
		u.Write(fmt.Sprintf("project/big/%d/%d.txt", i%10, i), fmt.Sprintf("line %d\r\n", i))
	}
	u.sh(`echo '*.txt eol=crlf' >big/.gitattributes; git add big 2>/dev/null; git commit -qm big
		echo changed >big/1/1.txt; echo new >big/new; rm big/2/2.txt; chmod 600 big/3/3.txt`)
	before := u.everything()
	u.agent("rm -r big")
	if saved := u.snapshots()[0].Get("saved").Str; !strings.Contains(saved, "committed files") {
		t.Errorf("it saved %s", saved)
	}
	u.MustRun("undo", "last", "--yes")
	wantSame(t, "after undo", u.everything(), before)
}

func TestACheckoutInABuildFolderIsSaved(t *testing.T) {
	u := asking(t)
	u.sh(`printf 'build/\nvendor/\n' >.gitignore; git init -q build; git init -q vendor/lib; mkdir vendor/other
		echo page >build/index.html; echo patch >vendor/lib/fix.c; echo fetched >vendor/other/a.c`)
	u.agent("rm -r build vendor")
	u.MustRun("undo", "last", "--yes")
	u.wantFile("build/index.html", "page\n")
	u.wantFile("vendor/lib/fix.c", "patch\n")
	u.sh("test ! -e vendor/other")
}

func TestLargeRepositorySavesOnlyTheLostCommits(t *testing.T) {
	u := asking(t)
	u.sh(`head -c 17M /dev/urandom >large; git -c core.compression=0 add large; git commit -qm large; git clone -q --bare . ../origin.git
		git remote add origin ../origin.git; git fetch -q; git checkout -qb topic; git commit -qam lost; git checkout -q main`)
	u.agent("git branch -D topic")
	if size := u.snapshots()[0].Get("bytes").Int(); size > 10000 {
		t.Errorf("the snapshot has %d bytes", size)
	}
	u.sh("rm -rf .git; git init -q")
	wantText(t, u.Run("undo", "last", "--yes").Stderr, "fetch that first")
	u.sh("git fetch -q ../origin.git main:refs/remotes/origin/main")
	u.MustRun("undo", "last", "--yes")
	wantText(t, u.sh("git show topic:a.txt"), "changed")
}

func TestFromInsideADeletedProject(t *testing.T) {
	u := asking(t)
	u.wantAnswer(u.hook("rm -rf ~/project"), "ask")
	u.sh("rm -rf ~/project; vanzik undo last --yes")
	u.wantFile("a.txt", "changed\n")
	wantText(t, u.MustRun("uninstall", "--purge", "--dry-run").Stderr+u.Run("doctor").Stdout, "So would the snapshots", "of 2048 MB")
}

func TestReadThatNeverReturnsDelaysNoDenialForEver(t *testing.T) {
	u := asking(t)
	u.sh("mkfifo .git/index.pipe; mv .git/index.pipe .git/index")
	u.wantAnswer(u.hook("git restore src; cat ~/.ssh/id_ed25519"), "deny", ".ssh")
}
