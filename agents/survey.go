package agents

import (
	"io/fs"
	"os"
	"slices"

	"github.com/vanzik/vanzik/settingsedit"
)

// Surveyor is an agent that can tell what it would make of its settings. It
// serves `vanzik verify`, `status` and `doctor`.
type Surveyor interface {
	// Survey reads the settings that apply in a folder, and merges them as the agent does.
	Survey(site Site) Survey
}

// Site is a folder in which an agent starts.
type Site struct {
	// Host has that folder as its Dir.
	Host Host
	// Top is the root of the repository around it, or else the folder itself.
	Top string
	// RepoOnly leaves out the user's and the machine's settings, and takes the
	// folder for trusted. Every switch is noted, even one that another overrides.
	RepoOnly bool

	// Read returns a file's contents, or an error that is [io/fs.ErrNotExist].
	Read func(path string) ([]byte, error)
	// List returns the names in a folder.
	List func(dir string) []string
}

// OnDisk returns the site for an agent that starts in host.Dir, in the repository at top.
func OnDisk(host Host, top string) Site {
	return Site{Host: host, Top: top, Read: ReadSettings, List: listDir}
}

// ReadSettings returns a settings file's contents, or an error that is [fs.ErrNotExist]. It never waits for a pipe.
func ReadSettings(path string) ([]byte, error) {
	file, err := settingsedit.Read(path)
	if err == nil && !file.Exists {
		err = fs.ErrNotExist
	}
	return file.Data, err
}

func listDir(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), "*") // The pattern is valid.
	return names
}

// Survey is what an agent makes of a [Site].
type Survey struct {
	// Files are the settings files that exist.
	Files []*Settings
	Notes []Note
	// Matches reports whether a matcher under an event selects a tool.
	Matches func(event, matcher, tool string) bool
}

// Settings is one file that an agent reads.
type Settings struct {
	Scope Scope
	Path  string
	// Doc is nil when the file cannot be read or parsed.
	Doc *settingsedit.Document
	// Hooks is true when the agent takes hooks from the file, in its own [Layout].
	Hooks    bool
	Problems []Problem
}

// Ignored returns the problem for which the agent ignores the whole file.
func (s *Settings) Ignored() (Problem, bool) {
	if i := slices.IndexFunc(s.Problems, func(p Problem) bool { return p.Fatal }); i >= 0 {
		return s.Problems[i], true
	}
	return Problem{}, false
}

// NoteKind says what a [Note] is about.
type NoteKind int

// The kinds of note. Those up to Narrowed stop hooks.
const (
	SwitchedOff NoteKind = iota + 1 // a setting turns hooks off
	Unread                          // a file is not read from this folder
	NotLoaded                       // a hook is skipped for another reason, such as lack of trust
	Async                           // the agent does not wait for a hook's answer
	Narrowed                        // a hook runs for only some of the calls that its matcher selects
	SetsVanzik                      // the project sets one of Vanzik's variables
	Redirects                       // the project sends the model's traffic elsewhere
	RunsCode                        // the project makes the agent run or load code
	Loosens                         // the project removes the agent's own prompts or sandbox
)

// Note is something in the settings that bears on safety.
type Note struct {
	Kind NoteKind
	// File is empty when the cause is in no file, such as a variable.
	File         string
	Line, Column int
	Message, Fix string
	// Unsure is true when the effect depends on something that cannot be seen
	// from here, such as the agent's flags.
	Unsure bool
	// OfFolder is true when the cause is only that the user has not trusted this folder.
	OfFolder bool

	// Stops reports whether the note keeps a hook from checking calls. State
	// says so in a word or two.
	Stops func(Placed) bool
	State string
	// Rewrite is true when putting the hook in again mends the cause.
	Rewrite bool

	// Subject names what runs code, and Value is its definition as JSON. Neither
	// changes when it only moves within the file. Path leads to it.
	Subject, Value string
	Path           settingsedit.Path
}

// Placed is a handler, and where it stands.
type Placed struct {
	Scope   Scope
	File    string
	Path    settingsedit.Path
	Handler []byte
}
