package engine

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vanzik/vanzik/engine/shell"
)

// Env is what a decision may depend on besides the request. The zero Env knows
// of no earlier requests and no spending.
type Env struct {
	// Home is the home folder for requests whose meta has none.
	Home string
	// Prior reports whether the request's agent was allowed something that
	// satisfies match, no longer ago than window; 0 means at any time. It is only
	// called for a rule with conditions whose matchers hold.
	Prior func(window time.Duration, match func(Request) bool) bool
	// Spent is what the request's session has cost so far, in dollars.
	Spent float64
}

// Piece is one thing that a request would do, and the verdict on it.
type Piece struct {
	Scope  string `json:"scope"`
	Action string `json:"action,omitempty"`
	Target string `json:"target"`
	// Verdict is empty for an operand that no deny or approval rule matches.
	Verdict Verdict `json:"decision,omitempty"`
	Rule    string  `json:"matched_rule,omitempty"`
	Reason  string  `json:"reason,omitempty"`
	Line    int     `json:"line,omitempty"` // of the rule, in File
	File    string  `json:"file,omitempty"`
	Layer   string  `json:"layer,omitempty"`
	// Lifted is the rule that an exception or the pause has set aside.
	Lifted string `json:"lifted,omitempty"`
}

// rank orders pieces by severity. Of those that pass, one that was lifted is worth
// naming; of holds, one for a spent budget, since no exception would end it.
func (piece Piece) rank() int {
	rank := 2 * piece.Verdict.Severity()
	if piece.Lifted != "" || isBudget(piece.Rule) {
		rank++
	}
	return rank
}

// Explanation is a decision with the pieces that it was made from.
type Explanation struct {
	Decision
	File   string  `json:"file"`
	Pieces []Piece `json:"pieces"`
}

// Decide judges a request: the most severe verdict on any of its pieces wins.
// Rate limits are left to the caller; see [Policy.RateLimit].
func (p *Policy) Decide(req Request, env Env) Decision {
	j := judge{policy: p, req: &req, env: env, sets: p.rulesFor(&req)}
	if p.team == nil {
		return j.decide()
	}
	return underTeam(j.decide(), p.above().Decide(req, env))
}

// Explain is like Decide, but also returns every piece of the request.
func (p *Policy) Explain(req Request, env Env) Explanation {
	j := judge{policy: p, req: &req, env: env, sets: p.rulesFor(&req), explain: true}
	e := Explanation{Decision: j.decide(), File: p.File}
	e.Pieces = j.pieces
	if p.team == nil {
		return e
	}
	team := p.above().Explain(req, env)
	e.Decision = underTeam(e.Decision, team.Decision)
	for _, piece := range team.Pieces {
		if piece.Verdict.Severity() > Allow.Severity() {
			piece.Layer = LayerTeam
			e.Pieces = append(e.Pieces, piece)
		}
	}
	return e
}

// judge makes one decision.
type judge struct {
	policy *Policy
	req    *Request
	env    Env
	sets   lazySets
	at     place
	disk   *disk
	held   map[condition]bool
	// unmet is the condition that kept an allow rule from the current piece.
	unmet *condition

	// commands are those of a shell request. The one at index command is being
	// judged, and redirect is the file of it that is.
	commands []shell.Command
	command  int
	redirect shell.File

	// These are worked out when a rule or an exception first needs them.
	layered   map[string]*ruleSet // sets, with the project's rules
	around    Surroundings
	given     map[string][]string
	switching []int
	sql       []string
	covered   map[*exception]map[int]*shell.Command

	matches int // files of globs that have been judged
	// loses says that the call destroys something, and saves that a save rule matches it.
	loses, saves bool

	secondPerson bool
	worst        Piece
	explain      bool
	pieces       []Piece
}

// rules returns all rules that judge the call in a scope, or nil.
func (j *judge) rules(scope string) *ruleSet {
	if len(j.policy.layers.Project) == 0 {
		return j.sets.get(scope)
	}
	set, known := j.layered[scope]
	if !known {
		set = j.policy.withProject(j.sets.get(scope), scope)
		put(&j.layered, scope, set)
	}
	return set
}

func (j *judge) decide() Decision {
	req := j.req
	j.at = placeOf(req, j.env.Home)
	j.at.judge = j
	switch req.Scope {
	case ScopeShell:
		j.script()
	case ScopeFilesystem:
		j.fileTool()
	default:
		j.other()
	}
	j.checkBudgets()
	j.heedWorkspace()
	j.heedRuling()
	w := j.worst
	d := Decision{SchemaVersion: SchemaVersion, Decision: w.Verdict, Reason: w.Reason, MatchedRule: w.Rule, Matched: w.Target}
	if w.Verdict != Allow || w.Lifted != "" {
		d.Layer, d.RuleFile, d.RuleLine, d.Lifted = w.Layer, w.File, w.Line, w.Lifted
	}
	d.Snapshot = j.wantsSnapshot()
	d.SecondPerson = j.secondPerson && w.Verdict == RequireApproval
	return withStake(d, req)
}

// fileTool judges a request of scope filesystem.
func (j *judge) fileTool() {
	req := j.req
	actions := []string{strings.ToLower(req.Action)}
	if !slices.Contains(fileActions, actions[0]) {
		actions = []string{ActionRead, ActionWrite} // It could be either.
	}
	for _, action := range actions {
		f := shell.File{Path: req.Path, Tree: action == ActionDelete, Unknown: req.Path == ""}
		j.file(subject{scope: ScopeFilesystem, action: action, losses: toolLosses(req, &j.at)}, f, true)
		if action == ActionRead && isGlob(req.Path) {
			f.Glob = true
			j.file(subject{scope: ScopeFilesystem, action: action}, f, false)
		}
	}
}

// other judges a request of any scope but shell and filesystem.
func (j *judge) other() {
	req := j.req
	set := j.rules(req.Scope)
	limited := set != nil && set.cost != nil
	if limited {
		j.cost(set.cost)
	}
	s := subject{scope: req.Scope, action: req.Action, text: req.Target(), url: req.URL}
	var hosts []string
	for _, address := range [...]string{req.URL, req.Domain} {
		if address != "" {
			hosts = append(hosts, hostsOf(address)...)
		}
	}
	if hosts == nil {
		hosts = []string{""}
	}
	needsAllow := !limited || set.hasAllow
	for _, s.host = range slices.Compact(hosts) {
		if req.Path != "" {
			j.file(s, shell.File{Path: req.Path}, needsAllow)
		} else {
			j.check(&s, s.text, needsAllow)
		}
	}
	j.fileURL(req.URL)
}

// match reports whether an earlier request is one that c asks for: by its
// action, its target, or any one of its commands.
func (c condition) match(prior Request) bool {
	if prior.Scope != ScopeShell {
		return prior.Action != "" && wildcard(c.pattern, prior.Action, false) || matchWords(c.pattern, prior.Target(), false)
	}
	at := placeOf(&prior, "")
	return slices.ContainsFunc(analyze(&prior, &at).Commands, func(cmd shell.Command) bool {
		return matchWords(c.pattern, cmd.Text(), cmd.PowerShell)
	})
}

// maxTarget is the most of a piece's text that a decision repeats.
const maxTarget = 300

func (j *judge) record(piece Piece) {
	if len(piece.Target) > maxTarget {
		end := maxTarget
		for end > 0 && !utf8.RuneStart(piece.Target[end]) {
			end--
		}
		piece.Target = piece.Target[:end] + "…"
	}
	if piece.rank() > j.worst.rank() {
		j.worst = piece
	}
	if j.explain && (len(j.pieces) == 0 || j.pieces[len(j.pieces)-1] != piece) {
		j.pieces = append(j.pieces, piece)
	}
}
