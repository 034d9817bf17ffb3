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
