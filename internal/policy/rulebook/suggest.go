package rulebook

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/server/api"
)

// Suggestion is a call that the user keeps approving, with the exceptions that would end that.
type Suggestion struct {
	Approved   int       `json:"approved"`
	Last       time.Time `json:"last"`
	Rule       string    `json:"rule"`
	Project    string    `json:"project"`
	Exceptions []Draft   `json:"exceptions"`
	// Commands add the exceptions.
	Commands []string `json:"commands"`
}

// Suggest groups answered approvals by the exceptions that would cover them. It
// leaves out what was approved less often than least, what was ever denied, and
// what is no longer held. The most often approved come first.
func (b *Book) Suggest(records iter.Seq2[api.Record, error], least int) ([]Suggestion, error) {
	proposals := map[string]*Suggestion{} // by call; nil if there is none
	groups := map[string]*Suggestion{}    // by commands
	denied := map[*Suggestion]bool{}
	for r, err := range records {
		if err != nil {
			return nil, err
		}
		// No exception lifts what a team's server holds.
		if r.Forwarded || r.Kind != api.KindApproval || r.Approval == nil {
			continue
		}
		if r.Approval.Outcome != api.OutcomeApproved && r.Approval.Outcome != api.OutcomeDenied {
			continue
		}
		req := r.Request
		call := strings.Join([]string{req.AgentID, req.Scope, req.Action, req.Target(), req.Meta[engine.MetaCwd], req.Meta[engine.MetaArguments]}, "\x00")
		s, known := proposals[call]
		if !known {
			s = b.suggestion(req, groups)
			proposals[call] = s
		}
		switch {
		case s == nil:
		case r.Approval.Outcome == api.OutcomeDenied:
			denied[s] = true
		default:
			s.Approved++
			if r.Timestamp.After(s.Last) {
				s.Last = r.Timestamp
			}
		}
	}
	suggestions := []Suggestion{}
	for _, s := range groups {
		if s.Approved >= least && !denied[s] {
			suggestions = append(suggestions, *s)
		}
	}
	slices.SortFunc(suggestions, func(a, b Suggestion) int { return cmp.Or(b.Approved-a.Approved, b.Last.Compare(a.Last)) })
	return suggestions, nil
}

// suggestion returns the group that a call belongs to, or nil if no exception suits it.
func (b *Book) suggestion(req engine.Request, groups map[string]*Suggestion) *Suggestion {
	drafts, rule, err := b.propose(req)
	if err != nil {
		return nil
	}
	s := &Suggestion{Rule: rule, Project: b.source.Project(req.Meta[engine.MetaCwd]).Folder(), Exceptions: drafts}
	for _, d := range drafts {
		s.Commands = append(s.Commands, d.Command())
	}
	key := strings.Join(s.Commands, "\n")
	if groups[key] == nil {
		groups[key] = s
	}
	return groups[key]
}

// Command returns the shell command that adds a proposed exception.
func (d Draft) Command() string {
	quote := func(word string) string {
		quoted, _ := syntax.Quote(word, syntax.LangBash) // Only a NUL fails, which no call has.
		return quoted
	}
	words := []string{"(cd", quote(d.Cwd), "&& vanzik rule allow", quote(d.Scope), quote(d.Target), "--here"}
	if d.OnlyInCwd {
		words = append(words, "--this-folder")
	}
	if d.Branch != "" {
		words = append(words, "--branch", quote(d.Branch))
	}
	if d.Action != "" {
		words = append(words, "--action", quote(d.Action))
	}
	if d.Arguments != nil {
		data, _ := json.Marshal(d.Arguments) // Strings always encode.
		words = append(words, "--arguments", quote(string(data)))
	}
	return strings.Join(words, " ") + ")"
}
