//go:build unix

package undo_test

import (
	"fmt"
	"testing"
)

func TestIndirectLossesComeBack(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		fmt.Sprintf("mv a.txt %q", t.TempDir()),
		"git diff | git apply -R",
		"tar cf a.txt b.txt",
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
	} {
		u := newProject(t)
		u.sh("echo untracked >c.txt")
		u.agent(command, "--fail-local")
		u.wantFile("a.txt", "")
		u.Run("undo", "last", "a.txt", "c.txt", "--yes")
		u.wantFile("a.txt", "changed\n")
		u.wantFile("c.txt", "untracked\n")
	}
}
