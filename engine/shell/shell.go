// Package shell works out what a command line would do, without running it.
//
// [Analyze] returns every simple command that may run, wherever it stands and
// whatever wraps it, with the files and URLs that it names. What is known about
// each program is in one table, in programs.go.
package shell

import (
	"path"
	"slices"
	"strings"
)

// Limits past which a script is reported as unreadable.
const (
	MaxSize  = 2 << 20 // bytes
	MaxDepth = 64      // levels of nesting, of any kind
)

// Options say where and by what a script would be run.
type Options struct {
	Dir        string // the working directory; if empty, paths stay relative
	Home       string // the home folder; if empty, it stays "~"
	PowerShell bool   // the script is PowerShell, not a POSIX shell's
	// Top is what git rev-parse --show-toplevel prints in Dir, if that is known.
	Top string
	// Watch has more variables whose assignment counts as a command, as that of PATH does.
	Watch []string
}

// Script is what a command line may do.
type Script struct {
	// Commands has a wrapper such as sudo, and then the command that it wraps.
	// A command appears once for each set of values that its variables may have.
	Commands []Command
	// Pipelines has the source of each statement that has a pipe or a redirect.
	Pipelines []string
	// Redirected has what redirects overwrite: the shell does that, and no command.
	Redirected []Loss
	// Unreadable has the parts that may run commands missing from Commands.
	Unreadable []Unreadable
}

// Unreadable is a part of a script whose commands cannot be known.
type Unreadable struct {
	Text string
	Why  string
	// Budget says that a limit of size, nesting or work cut the analysis short.
	Budget bool
}

// Command is one simple command.
type Command struct {
	// Words are the program and its arguments, expanded and unquoted. A part that
	// is only known at run time keeps its spelling, such as $NAME. There are no
	// words where redirects belong to a group, a loop or nothing.
	Words []string
	// Plain is Words with Name first and no global options, or nil if that is the same.
	Plain []string
	// Name is the program's base name in lower case, without ".exe". For a
	// PowerShell alias it is the cmdlet's.
	Name string
	// Args are the words that are neither flags nor known to be a flag's value.
	Args []string
	// Leading is how many of Args may be the subcommand, or 0 for a program that
	// is not known to have any. It is above 1 after a flag that may take a value.
	Leading int
	Dir     string // the working directory, after any cd
	Files   []File
	URLs    []string
	Losses  []Loss // what it destroys on this machine
	// SQL has the statements that it gives to a database, as [Statements] spells
	// them. An empty one stands for any that cannot be seen.
	SQL []string

	// ScriptFile is the file that a shell or an interpreter runs, as if it were started by its name.
	ScriptFile *Command
	// Contained has what it runs in a new container. [Script.Commands] leaves those out.
	Contained []Command

	PipedFrom    []string // names of the programs whose output reaches its input
	RunsOutputOf []string // names of the programs whose output it runs as code
	Via          []string // names of the programs that take it to another machine

	Captured   bool // its output goes into a variable, a file or a login, and is not shown
	Wrapper    bool // it runs other commands, which follow it in the script
	Indirect   bool // it runs on another machine, or is a guess at what a tool starts
	ForkBomb   bool // it is a function starting copies of itself
	PowerShell bool
	// GitElsewhere says that a flag or a variable names git's repository or work tree, in place of Dir.
	GitElsewhere bool

	flags []flag
}

// Text returns the words, joined by spaces.
func (c *Command) Text() string { return strings.Join(c.Words, " ") }

// OnPath reports whether the program is named without a folder, or in one of
// the system's own: ./ls is not the ls that a policy means to allow.
func (c *Command) OnPath() bool {
	if len(c.Words) == 0 || !strings.ContainsAny(c.Words[0], `/\`) {
		return true
	}
	return slices.Contains([]string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"}, path.Dir(c.Words[0]))
}

// Action is what a command does to a file.
type Action string

// The actions, spelt as in a policy.
const (
	Read   Action = "read"
	Write  Action = "write"
	Delete Action = "delete"
)

// File is a file that a command names.
type File struct {
	// Path starts at the command's working directory if it was relative. It is
	// not cleaned, since what ".." means depends on links.
	Path    string
	Action  Action
	Direct  bool // it is a redirect or a file of a patch, not an operand
	Glob    bool // Path has wildcards, in the syntax of [path.Match]
	Tree    bool // all that lies beneath it is deleted, moved or overwritten too
	Listing bool // only the names in it are read, as by ls
	Unknown bool // part of Path is only known at run time
}
