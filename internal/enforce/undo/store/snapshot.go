package store

import (
	"crypto/rand"
	"io/fs"
	"strconv"
	"strings"
	"time"
)

// Snapshot is what was saved before one call.
type Snapshot struct {
	Summary
	Contents
}

// Summary is the part of a snapshot that a list shows.
type Summary struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Agent   string    `json:"agent,omitempty"`
	Session string    `json:"session,omitempty"`
	Command string    `json:"command"`
	// Project is where the call ran, and Folder the deepest that holds all that was saved.
	Project Text `json:"project"`
	Folder  Text `json:"folder"`
	// Saved says what the snapshot holds, such as "3 files, branch topic".
	Saved     string `json:"saved"`
	FileCount int    `json:"files"`
	Bytes     int64  `json:"bytes"`
	// Routine marks an overwrite by an agent's tool for writing files.
	Routine bool `json:"routine,omitempty"`
	// Undoes is set in the snapshot that a restore takes first, and names the one restored.
	Undoes string `json:"undoes,omitempty"`
	// Unfinished says that this restore stopped half way.
	Unfinished bool `json:"unfinished,omitempty"`
}

// Contents is the state that a restore brings back.
type Contents struct {
	Files []File `json:"paths,omitempty"`
	Repos []Repo `json:"repos,omitempty"`
	// Skipped has what was at some risk, but too large or unreadable.
	Skipped []Text `json:"skipped,omitempty"`
}

// Kind is what a path is.
type Kind string

// The kinds. Sockets, pipes and devices hold no work, and are never saved.
const (
	Regular Kind = "file"
	Link    Kind = "link"
	Folder  Kind = "folder"
	Absent  Kind = "absent"
	Special Kind = "special"
)

// File is the state of one path.
type File struct {
	// Path is absolute, and passed through no link when it was saved.
	Path   Text        `json:"path"`
	Kind   Kind        `json:"kind"`
	Mode   fs.FileMode `json:"mode,omitempty"`
	Size   int64       `json:"size,omitempty"`
	Object Object      `json:"object,omitempty"`
	Target Text        `json:"target,omitempty"`
	Risk
}

// Risk says how sure it was that the call would touch something. The zero value is certainty.
type Risk struct {
	// Maybe means that the call counts as having touched it only if it is now
	// missing, or is one of the git blobs in Becomes. Any other change is a later edit.
	Maybe   bool     `json:"maybe,omitempty"`
	Becomes []string `json:"becomes,omitempty"`
}

// Repo is the state of one git repository.
type Repo struct {
	Root Text `json:"root"`
	// Common is the folder that holds its objects and branches.
	Common    Text        `json:"common"`
	Format    string      `json:"format"` // sha1 or sha256
	Index     []Staged    `json:"index,omitempty"`
	Refs      []Ref       `json:"refs,omitempty"`
	Stashes   []Stash     `json:"stashes,omitempty"`
	Committed []Committed `json:"committed,omitempty"`
	// Pack is a git pack with the commits behind Refs and Stashes.
	Pack Object `json:"pack,omitempty"`
}

// Commits returns those that the references and the stash lead to.
func (r Repo) Commits() []string {
	var commits []string
	for _, ref := range r.Refs {
		if ref.Commit != "" {
			commits = append(commits, ref.Commit)
		}
	}
	for _, stash := range r.Stashes {
		if !stash.Absent {
			commits = append(commits, stash.Commit)
		}
	}
	return commits
}

// Staged is what git's index holds for one name: nothing, one entry, or the sides of a conflict.
type Staged struct {
	Name    Text         `json:"name"`
	Entries []IndexEntry `json:"entries,omitempty"`
	Risk
}

// IndexEntry is one entry of git's index.
type IndexEntry struct {
	Mode  string `json:"mode"`
	Blob  string `json:"blob"`
	Stage int    `json:"stage,omitempty"`
	Flags uint32 `json:"flags,omitempty"`
	// Object is the blob's content. It is empty where a commit has the same.
	Object Object `json:"object,omitempty"`
}

// Ref is a branch, a tag or HEAD.
type Ref struct {
	Name Text `json:"name"`
	// Commit is empty for one that does not exist.
	Commit string `json:"commit,omitempty"`
	// Branch is the one that HEAD is on.
	Branch Text `json:"branch,omitempty"`
	// Remote and Merge name a branch's upstream.
	Remote Text `json:"remote,omitempty"`
	Merge  Text `json:"merge,omitempty"`
	Risk
}

// Stash is one entry of git's stash.
type Stash struct {
	Commit  string `json:"commit"`
	Message Text   `json:"message"`
	// Older counts the entries beneath it.
	Older  int  `json:"older"`
	Absent bool `json:"absent,omitempty"`
}

// Committed stands for the files of a large folder that were just as a commit has them.
type Committed struct {
	Commit string `json:"commit"`
	Folder Text   `json:"folder"` // from the root
	// Except has the names in the commit that were changed or missing.
	Except []Text `json:"except,omitempty"`
	Maybe  bool   `json:"maybe,omitempty"`
}

// objects returns the content that the snapshot needs.
func (c *Contents) objects() []Object {
	var all []Object
	add := func(object Object) {
		if object != "" {
			all = append(all, object)
		}
	}
	for _, f := range c.Files {
		add(f.Object)
	}
	for _, r := range c.Repos {
		add(r.Pack)
		for _, staged := range r.Index {
			for _, entry := range staged.Entries {
				add(entry.Object)
			}
		}
	}
	return all
}

// Text is a string that JSON keeps byte for byte, as a file's name need not be
// UTF-8. One that is not is written in Go's quotes.
type Text string

// MarshalText implements [encoding.TextMarshaler].
func (t Text) MarshalText() ([]byte, error) {
	s := string(t)
	if strings.HasPrefix(s, `"`) || strings.ToValidUTF8(s, "") != s {
		s = strconv.Quote(s)
	}
	return []byte(s), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (t *Text) UnmarshalText(data []byte) (err error) {
	s := string(data)
	if strings.HasPrefix(s, `"`) {
		s, err = strconv.Unquote(s)
	}
	*t = Text(s)
	return err
}

// NewID returns an id for a snapshot.
func NewID() string { return "sn_" + strings.ToLower(rand.Text()[:10]) }

// isID keeps what a user or a request names from being taken as a path.
func isID(id string) bool {
	rest, ok := strings.CutPrefix(id, "sn_")
	return ok && len(rest) == 10 && strings.Trim(rest, "abcdefghijklmnopqrstuvwxyz234567") == ""
}
