package undo

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// gitUse is how the git commands of one command line bear on each other. A loss
// describes one command, as if it ran alone.
type gitUse struct {
	// movers counts those that move work between the files, the index and the stash.
	movers int
	// foreach says that one runs the others in each submodule.
	foreach bool
}

func readGitUse(command string) (use gitUse) {
	if strings.Count(command, "git") < 2 && !strings.Contains(command, "foreach") {
		return use
	}
	movers := []string{"add", "checkout", "clean", "commit", "mv", "reset", "restore", "rm", "stash", "switch"}
	for _, c := range shell.Analyze(command, shell.Options{}).Commands {
		switch {
		case c.Name != "git" || len(c.Args) == 0:
		case slices.Contains(movers, c.Args[0]):
			use.movers++
		case c.Args[0] == "submodule" && slices.Contains(c.Args, "foreach"):
			use.foreach = true
		}
	}
	return use
}
