package engine

import "cmp"

// check judges one piece. With needsAllow, it is denied unless a rule allows it.
func (j *judge) check(s *subject, target string, needsAllow bool) {
	s.call, j.unmet = j, nil
	set := j.rules(s.scope)
	if set == nil {
		set = &ruleSet{}
	}
	piece, admitted := j.refusal(set, s, target)
	if needsAllow && !admitted && piece.Verdict != Deny {
		allowed := j.allowance(set, s, target)
		if allowed.rank() > piece.rank() {
			piece = allowed
		}
	}
	if piece.Verdict == "" && (s.pipeline || s.seenBy != nil || target == "") {
		return
	}
	j.record(piece)
}

// refusal returns what the denials and holds make of s: the first that stands,
// else the first that was lifted, else no verdict.
//
// A hold in the base rules or a block also admits the piece, as an allow rule
// would. One from any other layer does not, or adding it would loosen a denial by default.
func (j *judge) refusal(set *ruleSet, s *subject, target string) (piece Piece, admitted bool) {
	piece = Piece{Scope: s.scope, Action: s.action, Target: target}
	var program uint
	if s.command != nil {
		program = programBit(s.command.Name)
	}
	for _, list := range [...][]*rule{set.deny, set.approve} {
		for _, r := range list {
			if r.others.has(program) || s.seenBy != nil && !s.seenBy(r) {
				continue
			}
			by, ok := j.applies(r, s)
			if !ok {
				continue
			}
			admitted = admitted || r.admits
			found, lifted := j.lift(r, s, r.piece(s, target, by))
			if found.Verdict == Deny {
				return found, false
			}
			j.secondPerson = j.secondPerson || r.secondPerson && !lifted
			if found.rank() > piece.rank() {
				piece = found
			}
		}
	}
	return piece, admitted
}

// allowance returns what the allow rules make of s.
func (j *judge) allowance(set *ruleSet, s *subject, target string) Piece {
	for _, r := range set.allow {
		if by, ok := j.applies(r, s); ok {
			return r.piece(s, target, by)
		}
	}
	piece := Piece{
		Scope: s.scope, Action: s.action, Target: target, Verdict: Deny, Rule: "deny:" + s.scope + ":default",
		Reason: "No rule allows this, and what is not allowed is denied",
	}
	if j.unmet != nil {
		piece.Reason = "The policy allows this only " + j.unmet.String()
	}
	if e := j.exceptionFor(nil, s); e != nil {
		return piece.excepted(e)
	}
	return piece
}

// applies reports whether r decides s, and by which of its paths or domains.
func (j *judge) applies(r *rule, s *subject) (by string, ok bool) {
	if r.bySQL {
		ok = j.matchBySQL(r, s)
	} else {
		by, ok = r.match(s)
		ok = ok && !r.excepts(s)
	}
	return by, ok && !j.policy.layers.expired(r.until) && j.conditionsHold(r)
}

var defaultReasons = [...]string{1: "Allowed by the policy", 2: "The policy asks for approval", 3: "Denied by the policy"}

// piece returns r's verdict on s.
func (r *rule) piece(s *subject, target, by string) Piece {
	piece := Piece{
		Scope: s.scope, Action: s.action, Target: target, Verdict: r.verdict, Rule: r.id,
		Reason: cmp.Or(r.message, defaultReasons[r.verdict.Severity()]),
		Layer:  r.layer, File: r.file, Line: r.line,
	}
	if by != "" && !r.named {
		piece.Rule = r.prefix + by
	}
	return piece
}

func (r *rule) excepts(s *subject) bool {
	if s.file != nil && r.unless != nil && r.wide {
		// To lift a rule, an exception must cover the path, not just touch it.
		exact, f := *s, *s.file
		f.glob, f.tree, exact.file = false, false, &f
		s = &exact
	}
	for i := range r.unless {
		if _, ok := r.unless[i].match(s); ok {
			return true
		}
	}
	return false
}

func (j *judge) conditionsHold(r *rule) bool {
	for i, c := range r.conditions {
		held, asked := j.held[c]
		if !asked {
			held = j.env.Prior != nil && j.env.Prior(c.window, c.match)
			put(&j.held, c, held)
		}
		if !held {
			if r.verdict == Allow {
				j.unmet = &r.conditions[i]
			}
			return false
		}
	}
	return true
}
