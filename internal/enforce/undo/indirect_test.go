//go:build unix

package undo_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestIndirectLossesComeBack(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		fmt.Sprintf("mv a.txt %q", t.TempDir()),
		"git diff | git apply -R",
		"tar cf a.txt b.txt",
		`for f in *.txt; do head -c 1 "$f" >"$f.tmp" && mv "$f.tmp" "$f"; done`,
		`cd "$(git rev-parse --show-toplevel)" && cp b.txt a.txt`,
		"shopt -s globstar; rm **/**/a.txt",
	} {
		u := newProject(t)
		u.agent(command, "--fail-local")
		u.Run("undo", "last", "--yes")
		u.wantFile("a.txt", "changed\n")
	}
}

func TestEditsOfUnnamedFilesComeBackByName(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		"find . -name '*.txt' -exec sed -i.bak d {} +",
		"grep -l . *.txt | xargs sed -i.bak d",
		"tar xf old.tar",
		"ls old | xargs -I{} cp old/{} {}",
	} {
		u := newProject(t)
		u.sh("echo untracked >c.txt; mkdir old; touch old/{a,c}.txt; tar cf old.tar -C old .")
		u.agent(command, "--fail-local")
		u.wantFile("a.txt", "")
		wantText(t, u.MustRun("undo", "last", "--yes").Stdout, "keep a.txt, which the call or a later edit changed", "Nothing was restored")
		u.Run("undo", "last", "a.txt", "c.txt", "--yes")
		u.wantFile("a.txt", "changed\n")
		u.wantFile("c.txt", "untracked\n")
	}
}

func TestUnpackingSavesOnlyItsOwnFolder(t *testing.T) {
	t.Parallel()
	u := newProject(t)
	u.sh("mkdir src empty; echo old >src/c.txt; tar cf old.tar -C src c.txt; echo new >src/c.txt")
	u.agent("tar xf old.tar -C empty", "--fail-local")
	if list := u.snapshots(); len(list) > 0 {
		t.Errorf("nothing was in the archive's way, but there is a snapshot: %s", list)
	}
	u.agent("tar xf old.tar -C src", "--fail-local")
	u.wantFile("src/c.txt", "old\n")
	if list := u.MustRun("undo").Stdout; strings.Contains(list, "a.txt") {
		t.Errorf("a file outside the folder was saved: %s", list)
	}
	u.Run("undo", "last", "src/c.txt", "--yes")
	u.wantFile("src/c.txt", "new\n")
}

func TestInlineCodeIsJudgedInItsOwnFolder(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		`python3 -c "import os; os.chdir('src'); os.remove('c.txt')"`,
		`python3 -c "import subprocess; subprocess.run(['rm', 'c.txt'], cwd='src')"`,
		`python3 -c "import os; os.remove(os.path.join('src', 'c.txt'))"`,
		`python3 -c "import shutil; [shutil.rmtree(d) for d in ['src']]"`,
	} {
		u := newProject(t)
		u.sh("mkdir src; echo new >src/c.txt")
		u.wantAnswer(u.hook(command, "--fail-local"), "")
		u.sh("rm src/c.txt")
		u.MustRun("undo", "last", "--yes")
		u.wantFile("src/c.txt", "new\n")
	}
}

func TestARemovedWorktreeComesBackWithItsIgnoredFiles(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"git worktree remove trees/a", "rm -r trees && git worktree prune"} {
		u := newProject(t)
		u.sh("git worktree add -q trees/a; mkdir -p .git/info; echo app.db >.git/info/exclude; echo rows >trees/a/app.db")
		u.agent(command, "--fail-local")
		u.MustRun("undo", "last", "--yes")
		u.wantFile("trees/a/app.db", "rows\n")
		if status := u.sh("git -C trees/a status --short --branch"); status != "## a\n" {
			t.Errorf("after %s, the worktree's status is %q", command, status)
		}
	}
}

// inRebase returns a user who has resolved, and not yet staged, a conflict of a rebase.
func inRebase(t *testing.T) *user {
	u := newProject(t)
	u.sh(`git checkout -qb topic; git commit -qam topic; git checkout -q main; echo other | tee a.txt >b.txt; git commit -qam other
		git checkout -q topic; git rebase main || echo resolved >a.txt`)
	return u
}

func TestARebaseStaysEndedOnceWorkHasGoneOn(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"git rebase --abort", "git rebase --skip"} {
		u := inRebase(t)
		u.agent(command, "--fail-local")
		u.sh("git commit -q --allow-empty -m later")
		u.MustRun("undo", "last", "--yes")
		u.wantFile("a.txt", "resolved\n")
		if status := u.sh("git status"); strings.Contains(status, "rebas") {
			t.Errorf("after %s:\n%s", command, status)
		}
	}
}

func TestAnAbortedRebaseCanGoOn(t *testing.T) {
	t.Parallel()
	u := inRebase(t)
	before := u.sh("git status")
	u.agent("git rebase --abort", "--fail-local")
	u.MustRun("undo", "last", "--yes")
	if after := u.sh("git status"); after != before {
		t.Errorf("the status was:\n%s\nand is:\n%s", before, after)
	}
	u.sh("git add a.txt; GIT_EDITOR=true git rebase --continue")
	u.wantFile("a.txt", "resolved\n")
	u.wantFile("b.txt", "other\n")
}

func TestABranchRenamedOverAnotherGivesBothBack(t *testing.T) {
	t.Parallel()
	u := newProject(t)
	u.sh("git branch old; git commit -qam second; git branch topic")
	before := u.sh("git branch -v")
	u.agent("git branch -M old topic", "--fail-local")
	u.MustRun("undo", "last", "--yes")
	if after := u.sh("git branch -v"); after != before {
		t.Errorf("the branches were:\n%s\nand are:\n%s", before, after)
	}
}

func TestASnapshotWithNothingToRestoreLeadsToTheOneBefore(t *testing.T) {
	t.Parallel()
	u := newProject(t)
	u.agent("git restore a.txt", "--fail-local")
	accident := u.snapshots()[0].Get("id").Str
	u.agent("git restore b.txt", "--fail-local")
	wantText(t, u.MustRun("undo", "last", "--yes").Stdout, "nothing to restore", "`git restore a.txt`", "vanzik undo "+accident)
}
