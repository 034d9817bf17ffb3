package engine

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// effects is the part of a matcher that looks at what a call would do.
type effects struct {
	destroys []string // kinds, as destroyedKind names them
	targets  []string
	sql      []string
	via      []string
	output   string
}

var destroyedKinds = []string{"file", "tree", "overwrite", "edit", "permissions", "changes", "untracked", "stash", "branch", "worktree"}

// describe returns the words for [matcher.subject].
func (e *effects) describe() []string {
	var parts []string
	for _, part := range [...]struct {
		label string
		names []string
	}{{"destroys", e.destroys}, {"target", e.targets}, {"sql", e.sql}, {"via", e.via}} {
		if part.names != nil {
			parts = append(parts, part.label+" "+strings.Join(part.names, "|"))
		}
	}
	if e.output != "" {
		parts = append(parts, "output "+e.output)
	}
	return parts
}

// harm is a loss as rules see it.
type harm struct {
	kind  string
	where target
}

func destroyedKind(l *shell.Loss) string {
	switch {
	case l.Kind == shell.Deleted && (l.Tree || l.Glob):
		return "tree"
	case l.Kind == shell.Deleted, l.Kind == shell.Moved:
		return "file"
	case l.Routine:
		return "edit"
	case l.Kind == shell.Discarded:
		return "changes"
	case l.Kind == shell.Cleaned:
		return "untracked"
	}
	return string(l.Kind)
}

// harms returns the distinct harms of some losses, and whether any is worth saving.
func (j *judge) harms(losses []shell.Loss) (harms []harm, worth bool) {
	for i := range losses {
		l := &losses[i]
		g := ground{at: &j.at, disk: j.observed()}
		where := g.targetOf(l)
		justMoves := l.Kind == shell.Moved && !g.abandons(l)
		if justMoves || where == targetNone {
			continue
		}
		worth = worth || worthSaving(l, where)
		if h := (harm{destroyedKind(l), where}); !slices.Contains(harms, h) {
			harms = append(harms, h)
		}
	}
	return harms, worth
}

// weigh gives s the harms of its losses, and asks for a snapshot if a save rule matches.
func (j *judge) weigh(s *subject, losses []shell.Loss) {
	var worth bool
	s.call = j
	s.harms, worth = j.harms(losses)
	j.loses = j.loses || worth
	if !worth || j.saves {
		return
	}
	if set := j.rules(s.scope); set != nil {
		j.saves = slices.ContainsFunc(set.save, func(r *rule) bool {
			_, ok := j.applies(r, s)
			return ok
		})
	}
}

// wantsSnapshot reports whether the caller should save first. A held call is
// saved under any policy, since it may yet go ahead.
func (j *judge) wantsSnapshot() bool {
	held := j.worst.Verdict == RequireApproval || j.worst.Lifted != ""
	return j.worst.Verdict != Deny && (j.saves || held && j.loses)
}

// matchEffects is [matcher.match] for m.effects. As in [matcher.matchValues], one
// harm is enough to refuse a call, and to let it pass takes all.
func (m *matcher) matchEffects(s *subject) bool {
	if m.sql != nil && !m.matchStatement(s.statement) {
		return false
	}
	if m.via != nil && (s.command == nil || !matchSome(m.via, s.command.Via)) {
		return false
	}
	if m.output != "" && (s.command == nil || s.command.Captured != (m.output == "captured")) {
		return false
	}
	if m.destroys == nil && m.targets == nil {
		return true
	}
	matched := 0
	for _, h := range s.harms {
		kindFits := m.destroys == nil || slices.Contains(m.destroys, h.kind)
		if kindFits && (m.targets == nil || slices.Contains(m.targets, string(h.where))) {
			matched++
		}
	}
	return matched > 0 && (!m.lets || matched == len(s.harms))
}
