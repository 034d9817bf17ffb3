package rulebook

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/vanzik/vanzik/engine"
	"github.com/vanzik/vanzik/engine/shell"
	"github.com/vanzik/vanzik/server/mask"
)

// Why [Book.Propose] has no exception to offer.
var (
	ErrNotHeld   = errors.New("the policy does not hold this call")
	ErrNotNarrow = errors.New("no narrow exception covers this call")
)

// maxDrafts is the most exceptions that one call may need.
const maxDrafts = 8

// Propose returns the narrowest exceptions with which a held call would pass in
// its project, for [Book.PlanAdd]. It has tried them, and writes nothing.
func (b *Book) Propose(req engine.Request) ([]Draft, error) {
	drafts, _, err := b.propose(req)
	return drafts, err
}

// propose also returns the id of the rule that holds the call.
func (b *Book) propose(req engine.Request) (drafts []Draft, rule string, err error) {
	p, err := b.open(req.Meta[engine.MetaCwd])
	if err != nil {
		return nil, "", err
	}
	if p.project == nil {
		return nil, "", fmt.Errorf("%w: it does not say in which folder it was made", ErrNotNarrow)
	}
	now := p.explain(req)
	if now.Decision.Decision != engine.RequireApproval {
		return nil, "", ErrNotHeld
	}
	for rule = now.MatchedRule; len(drafts) < maxDrafts; {
		draft, next, ok := p.improve(req, now)
		if !ok {
			return nil, "", fmt.Errorf("%w: %s (%s)", ErrNotNarrow, now.Reason, now.MatchedRule)
		}
		drafts, now = append(drafts, draft), next
		if now.Decision.Decision == engine.Allow {
			return drafts, rule, nil
		}
	}
	return nil, "", fmt.Errorf("%w: it has more than %d held parts", ErrNotNarrow, maxDrafts)
}

func heldPieces(e engine.Explanation) []engine.Piece {
	return slices.DeleteFunc(slices.Clone(e.Pieces), func(piece engine.Piece) bool { return piece.Verdict != engine.RequireApproval })
}

// improve adds the first candidate that leaves fewer pieces held.
func (p *pages) improve(req engine.Request, now engine.Explanation) (Draft, engine.Explanation, bool) {
	held := heldPieces(now)
	for _, d := range candidates(req, held[0]) {
		d.Kind, d.Here = Allow, true
		if d.Cwd == "" {
			d.Cwd = req.Meta[engine.MetaCwd]
		}
		if checkout, known := p.project.Branch(d.Cwd); known && d.Scope == engine.ScopeShell && pushesHead(d.Target) {
			d.Branch = checkout.Head
		}
		// The log has no secrets, so what it has of this call is not what would run.
		if strings.Contains(d.String(), mask.Mark) {
			continue
		}
		before := *p
		if _, _, err := p.add(d); err == nil {
			if next := p.explain(req); len(heldPieces(next)) < len(held) {
				return d, next, true
			}
		}
		*p = before
	}
	return Draft{}, now, false
}

// pushesHead reports whether a command is a push of whichever branch is checked out.
func pushesHead(command string) bool {
	commands := shell.Analyze(command, shell.Options{}).Commands
	namesOthers := func(flag string) bool { return commands[0].HasFlag(flag, false) }
	if len(commands) != 1 || commands[0].Name != "git" || slices.ContainsFunc([]string{"C", "all", "mirror", "tags", "prune"}, namesOthers) {
		return false
	}
	args := commands[0].Args
	return len(args) > 0 && args[0] == "push" && (len(args) <= 2 || slices.Contains(args, "HEAD"))
}

// candidates returns exceptions that may cover a piece, the most useful first.
// None has a wildcard that the call itself did not have.
func candidates(req engine.Request, piece engine.Piece) []Draft {
	var drafts []Draft
	switch {
	case piece.Scope == engine.ScopeFilesystem:
		_, led, isLink := strings.Cut(piece.Target, " -> ")
		if !isLink {
			led = piece.Target
		}
		if !strings.ContainsAny(led, "*?[{$`") {
			drafts = append(drafts, Draft{Scope: piece.Scope, Action: piece.Action, Target: led})
		}
	case piece.Scope == engine.ScopeShell:
		drafts = commandDrafts(req, piece)
	case piece.Scope == engine.ScopeMCPTool:
		arguments, err := engine.Arguments(req)
		d := Draft{Scope: piece.Scope, Target: req.Target(), Arguments: arguments}
		if err == nil && !strings.ContainsAny(d.String(), "*?") {
			drafts = append(drafts, d)
		}
	case !strings.ContainsAny(piece.Target, "*?"):
		drafts = append(drafts, Draft{Scope: piece.Scope, Action: piece.Action, Target: piece.Target})
	}
	if req.Scope == engine.ScopeShell && !strings.ContainsAny(req.Command, "$`") {
		powerShell := req.Meta[engine.MetaShell] == engine.ShellPowerShell
		drafts = append(drafts, Draft{Scope: req.Scope, Target: strings.TrimSpace(req.Command), OnlyInCwd: true, PowerShell: powerShell})
	}
	return drafts
}

// commandDrafts returns the exception for the one command that a piece is.
func commandDrafts(req engine.Request, piece engine.Piece) []Draft {
	if req.Meta[engine.MetaShell] == engine.ShellPowerShell {
		return nil // Its words cannot be quoted again here.
	}
	commands := shell.Analyze(req.Command, shell.Options{Dir: req.Meta[engine.MetaCwd], Home: req.Meta[engine.MetaHome]}).Commands
	i := slices.IndexFunc(commands, func(c shell.Command) bool { return c.Text() == piece.Target })
	// What runs on another machine is only narrow together with the way there.
	for i > 0 && commands[i].Indirect {
		i--
	}
	if i < 0 || strings.ContainsAny(commands[i].Text(), "$`") {
		return nil
	}
	c := commands[i]
	words := slices.Clone(c.Words)
	for i, word := range words {
		isGlob := slices.ContainsFunc(c.Files, func(f shell.File) bool { return f.Glob && strings.HasSuffix(f.Path, word) })
		if isGlob && !strings.ContainsAny(word, " \t\n'\"\\;&|<>(){}") {
			continue
		}
		var err error
		if words[i], err = syntax.Quote(word, syntax.LangBash); err != nil {
			return nil
		}
	}
	return []Draft{{Scope: engine.ScopeShell, Target: strings.Join(words, " "), Cwd: c.Dir, OnlyInCwd: true}}
}
