package engine

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// maxSwitches is how many changes of branch in one script are followed.
const maxSwitches = 32

// branchesOf returns the branches that a git command acts on: those that a push
// updates or that git branch names, and for other commands the one checked out.
func (j *judge) branchesOf(c *shell.Command) []string {
	subcommand, operands := gitSubcommand(c)
	switch {
	case subcommand == "":
		return nil
	case subcommand == "push":
		return j.pushedBranches(c, operands)
	case subcommand == "branch" && len(operands) > 0:
		names := make([]string, len(operands))
		for i, operand := range operands {
			names[i] = branchName(operand)
		}
		return names
	}
	heads, _ := j.checkedOut(c)
	return heads
}

func gitSubcommand(c *shell.Command) (name string, operands []string) {
	if c == nil || c.Name != "git" || len(c.Args) == 0 {
		return "", nil
	}
	at := min(max(c.Leading, 1), len(c.Args)) - 1
	return c.Args[at], c.Args[at+1:]
}

func (j *judge) pushedBranches(c *shell.Command, operands []string) []string {
	if c.HasFlag("all", true) || c.HasFlag("mirror", true) || c.HasFlag("branches", true) {
		return []string{anyValue}
	}
	if len(operands) <= 1 {
		if c.HasFlag("tags", false) {
			return nil
		}
		if len(operands) == 1 && strings.ContainsAny(operands[0], "$`") {
			return []string{anyValue} // It may expand to a remote and a branch.
		}
		heads, others := j.checkedOut(c)
		return append(heads, others...)
	}
	var names []string
	for _, refspec := range operands[1:] {
		source, destination, both := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		switch {
		case both && destination == "":
			names = append(names, anyValue) // A lone colon pushes every branch that both sides have.
		case both:
			names = append(names, branchName(destination))
		case isHead(source):
			heads, _ := j.checkedOut(c)
			names = append(names, heads...)
		default:
			names = append(names, branchName(source))
		}
	}
	return names
}

// isHead knows the usual ways of naming the branch that is checked out.
func isHead(word string) bool {
	return slices.Contains([]string{
		"HEAD", "head", "@", "git branch --show-current", "git rev-parse --abbrev-ref HEAD", "git symbolic-ref --short HEAD",
	}, strings.Trim(word, "$()`"))
}

func branchName(ref string) string {
	if strings.ContainsAny(ref, "$`*?[{") {
		return anyValue
	}
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/"), "heads/")
}

// checkedOut returns the branches that may be checked out when c runs, and the
// others that a bare push then updates.
func (j *judge) checkedOut(c *shell.Command) (heads, others []string) {
	dir, known := j.gitDir(c)
	var branch Branch
	if known {
		branch, known = j.surroundings().Branch(display(dir))
	}
	switch {
	case !known:
		heads = []string{anyValue}
	case branch.Head != "":
		heads = []string{branch.Head}
	}
	for _, name := range branch.Pushes {
		others = append(others, branchName(name))
	}
	switches := j.switches()
	if len(switches) > maxSwitches {
		return []string{anyValue}, others
	}
	for _, i := range switches {
		if other, _ := j.gitDir(&j.commands[i]); i < j.command && other == dir {
			heads = afterSwitch(heads, &j.commands[i])
		}
	}
	return heads, others
}

// switches returns the indexes of the script's commands that may change branch.
func (j *judge) switches() []int {
	if j.switching == nil {
		j.switching = []int{}
		for i := range j.commands {
			c := &j.commands[i]
			if name, _ := gitSubcommand(c); name == "checkout" || name == "switch" || name == "rebase" || renamesBranch(c) {
				j.switching = append(j.switching, i)
			}
		}
	}
	return j.switching
}

func renamesBranch(c *shell.Command) bool {
	name, _ := gitSubcommand(c)
	return name == "branch" && (c.HasFlag("m", false) || c.HasFlag("M", false) || c.HasFlag("move", false))
}

// afterSwitch returns what may be checked out after a command that may change branch.
func afterSwitch(heads []string, c *shell.Command) []string {
	name, operands := gitSubcommand(c)
	switch switches := name == "checkout" || name == "switch"; {
	case name == "branch" && len(operands) == 1:
		return []string{branchName(operands[0])}
	case !switches && len(operands) == 2:
		return append(heads, branchName(operands[1])) // A rebase checks it out, and a rename may give its name.
	case !switches:
		return heads
	}
	words := c.Words[slices.Index(c.Words, name)+1:]
	for i := 0; i+1 < len(words); i++ {
		if slices.Contains([]string{"-b", "-B", "-c", "-C", "--create", "--orphan"}, words[i]) {
			return []string{branchName(words[i+1])}
		}
	}
	if len(operands) != 1 || slices.Contains(c.Words, "--") {
		return heads // It restores files.
	}
	target := branchName(operands[0])
	if target == "-" {
		target = anyValue
	} else if c.HasFlag("t", false) || c.HasFlag("track", false) {
		_, target, _ = strings.Cut(target, "/")
	}
	if name == "switch" {
		return []string{target}
	}
	return append(heads, target) // The operand may be a file.
}

// gitDir returns the folder that git works in, or reports false if that is not known here.
func (j *judge) gitDir(c *shell.Command) (string, bool) {
	at := j.at
	at.cwd = at.clean(c.Dir)
	subcommand, _ := gitSubcommand(c)
	for i := 1; i+1 < len(c.Words) && c.Words[i] != subcommand; i++ {
		if c.Words[i] == "-C" {
			at.cwd = at.clean(c.Words[i+1])
		}
	}
	return at.cwd, !c.Indirect && !c.GitElsewhere && !strings.ContainsAny(at.cwd, "$`\x00")
}
