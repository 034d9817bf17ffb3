package hook

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/vanzik/vanzik/agents"
	"github.com/vanzik/vanzik/internal/enforce/gate"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/server/api"
)

const (
	mailboxDir = "asked"
	// approvedTime is how long after an approval the agent's own prompt counts as the same question.
	approvedTime = time.Minute
	// followTime is how long a held call may run, and still be logged when it ends.
	followTime = 24 * time.Hour
)

// mailbox carries a held call from the hook that checked it to those that the
// agent starts later. Whoever removes a file owns it, so of two entries one acts.
type mailbox struct{ dir state.Dir }

// question is for the hook that runs while the agent's prompt is on screen.
type question struct {
	CallID   string
	Deadline time.Time
	// Approved is true when the person has said yes already. Otherwise Held waits for that.
	Approved bool
	Tool     string
	Held     []gate.Held
}

func approvedQuestion() *question {
	return &question{Approved: true, Deadline: time.Now().Add(approvedTime)}
}

// followed is for the hook that runs when the call has ended.
type followed struct {
	Approvals []string
	// Note has yet to reach the model.
	Note string
}

func digest(session, text string) string {
	sum := sha256.Sum256([]byte(session + "\x00" + text))
	return fmt.Sprintf("%x", sum[:16])
}

func followedName(call agents.CallIdentity) string {
	return filepath.Join(mailboxDir, digest(call.Session, call.ID)+".call")
}

func (m mailbox) write(name string, v any) error {
	if err := m.dir.Create(); err != nil {
		return err
	}
	if err := os.MkdirAll(m.dir.Path(mailboxDir), 0o700); err != nil {
		return err
	}
	return m.dir.WriteJSON(name, v)
}

// take reads a file and removes it. It returns false if there is none, or another hook was first.
func (m mailbox) take(name string, v any) bool {
	return m.dir.ReadJSON(name, v) == nil && os.Remove(m.dir.Path(name)) == nil
}

func (m mailbox) names(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(m.dir.Path(mailboxDir)), pattern) // The patterns are valid.
	for i, name := range names {
		names[i] = filepath.Join(mailboxDir, name)
	}
	return names
}

func (m mailbox) put(call agents.CallIdentity, q question) error {
	q.CallID = call.ID
	return m.write(filepath.Join(mailboxDir, digest(call.Session, call.Content)+"-"+digest(call.Session, call.ID)+".question"), q)
}

// takeQuestion returns the newest question about a call with just this content.
func (m mailbox) takeQuestion(call agents.CallIdentity) (question, bool) {
	var newest string
	var newestAt time.Time
	for _, name := range m.names(digest(call.Session, call.Content) + "-*.question") {
		if info, err := os.Stat(m.dir.Path(name)); err == nil && info.ModTime().After(newestAt) {
			newest, newestAt = name, info.ModTime()
		}
	}
	var q question
	found := newest != "" && m.take(newest, &q)
	return q, found && time.Now().Before(q.Deadline)
}

func (m mailbox) follow(call agents.CallIdentity, f followed) error {
	return m.write(followedName(call), f)
}

func (m mailbox) isFollowed(call agents.CallIdentity) bool {
	_, err := os.Stat(m.dir.Path(followedName(call)))
	return err == nil
}

// finish removes all that is kept of a call, and returns what was followed.
func (m mailbox) finish(call agents.CallIdentity) (followed, bool) {
	for _, name := range m.names("*-" + digest(call.Session, call.ID) + ".question") {
		_ = os.Remove(m.dir.Path(name)) // The sweep gets what stays.
	}
	var f followed
	found := m.take(followedName(call), &f)
	return f, found
}

// sweep removes what no hook came for. A question holds its call unmasked, so it goes early.
func (m mailbox) sweep() {
	for pattern, keep := range map[string]time.Duration{"*.question": api.ApprovalTTL, "*": followTime} {
		for _, name := range m.names(pattern) {
			if info, err := os.Stat(m.dir.Path(name)); err == nil && time.Since(info.ModTime()) > keep {
				_ = os.Remove(m.dir.Path(name)) // The next sweep tries again.
			}
		}
	}
}
