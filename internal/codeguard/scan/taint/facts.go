package taint

import (
	"slices"
	"strings"

	"github.com/vanzik/vanzik/internal/codeguard/scan/rules"
)

// fact says that some request data has passed a check.
type fact struct {
	// id is a taint's. With ".*" after it, it covers the members too; with "*"
	// before it, it is any input that ends so.
	id string
	safety
}

// facts is a set that never changes once it is shared.
type facts []fact

const maxFacts = 64

// Facts about the response rather than about data.
const (
	sendsHTML  = "#html"
	sendsOther = "#other"
)

// refused starts the id of a doubt that outlasts its path: the code has refused
// other values there, and may have no need to on the paths that it later meets.
const refused = "!"

// enforced returns what is left of facts that a refusal has established, once their path has met others.
func (fs facts) enforced() facts {
	var out facts
	for _, f := range fs {
		if !strings.HasPrefix(f.id, refused) && !strings.HasPrefix(f.id, "#") {
			out = append(out, fact{refused + f.id, safety{maybe: f.maybe}})
		}
	}
	return out
}

func (f fact) covers(id string) bool {
	if f.id == id {
		return true
	}
	f.id = strings.TrimPrefix(f.id, refused)
	if suffix, ok := strings.CutPrefix(f.id, "*"); ok {
		input, _, _ := strings.Cut(id, "~")
		return strings.HasSuffix(input, suffix)
	}
	prefix, members := strings.CutSuffix(f.id, ".*")
	rest, ok := strings.CutPrefix(id, prefix)
	return ok && (rest == "" || rest[0] == '~' || members && rest[0] == '.')
}

func (fs facts) of(id string) safety {
	var s safety
	if len(fs) == 0 {
		return s
	}
	whole, kinds := leadsWith(id)
	for _, f := range fs {
		if f.covers(id) {
			s = s.or(f.safety)
		} else if kinds != 0 && f.covers(whole) {
			s = s.or(f.and(safeFor(kinds)))
		}
	}
	return s
}

// leadsWith returns the URL or the path of which id is a member such as origin or
// parent, and the kinds for which the member is as harmless as the whole.
func leadsWith(id string) (whole string, kinds rules.Kinds) {
	i := strings.LastIndexByte(id, '.')
	if i <= 0 {
		return "", 0
	}
	switch member, _, _ := strings.Cut(id[i+1:], "~"); member {
	case "href", "origin", "host", "Host", "hostname", "netloc":
		return id[:i], urls
	case "parent":
		return id[:i], rules.Path
	}
	return "", 0
}

func (fs facts) has(id string) bool { return fs.of(id).safe != 0 }

// shared counts the facts that both start with, which for two paths through a function is most.
func (fs facts) shared(other facts) int {
	n := 0
	for n < len(fs) && n < len(other) && fs[n] == other[n] {
		n++
	}
	return n
}

// plus returns the facts of both.
func (fs facts) plus(more facts) facts {
	if len(fs) == 0 {
		return more
	}
	out := slices.Clip(fs)
	for _, f := range more[fs.shared(more):] {
		if known := out.of(f.id); known.or(f.safety) != known {
			out = append(out, f)
		}
	}
	return out[max(0, len(out)-maxFacts):]
}

// common returns the facts that both have, and the refusals of either.
func (fs facts) common(other facts) facts {
	n := fs.shared(other)
	out := fs[:n]
	for _, f := range slices.Concat(fs[n:], other[n:]) {
		if strings.HasPrefix(f.id, refused) {
			out = out.plus(facts{f})
		} else if s := fs.of(f.id).and(other.of(f.id)); s.maybe != 0 {
			out = out.plus(facts{{f.id, s}})
		}
	}
	return out
}

// doubted returns the facts about data as ones that only may hold.
func (fs facts) doubted() facts {
	var out facts
	for _, f := range fs {
		// That data is empty on one path says nothing of the others.
		if f.safe != rules.All {
			out = append(out, fact{f.id, safety{maybe: f.maybe}})
		}
	}
	return out
}

// either returns what holds in one case or the other, leaving out an impossible one.
func either(a, b facts, aImpossible, bImpossible bool) facts {
	switch {
	case aImpossible:
		return b
	case bImpossible:
		return a
	}
	return a.common(b)
}

// apply returns v with the facts written into its taints, so that they last
// beyond the branch that established them.
func (fs facts) apply(v *value) *value {
	if len(fs) == 0 || !v.live {
		return v
	}
	return v.edit(func(t *taint) { t.safety = t.or(fs.of(t.id)) })
}

// wholeOf has the parts of a URL or a path that decide where the whole leads.
var wholeOf = map[string]rules.Kinds{
	"host": urls, "hostname": urls, "netloc": urls, "origin": urls,
	"dirname": rules.Path, "dir": rules.Path, "parent": rules.Path, "parents": rules.Path,
	"commonpath": rules.Path, "commonprefix": rules.Path,
}

const urls = rules.SSRF | rules.Redirect

// vouch returns the facts that taints have passed a check.
func vouch(taints []*taint, s safety) facts {
	if s.maybe == 0 {
		return nil
	}
	var out facts
	for _, t := range taints {
		out = append(out, fact{t.id, s})
	}
	return out
}

// pinned returns the facts that taints have one of a few trusted values.
func pinned(taints []*taint, s safety) facts { return vouch(taints, s).plus(wholes(taints)) }

// wholes returns what follows for a URL or a path from a check of its host or folder.
func wholes(taints []*taint) facts {
	var out facts
	for _, t := range taints {
		if i := strings.LastIndexAny(t.id, ".~"); i > 0 {
			if kinds := wholeOf[strings.ToLower(t.id[i+1:])]; kinds != 0 {
				out = append(out, fact{t.id[:i], safeFor(kinds)})
			}
		}
	}
	return out
}

// outcomes returns what holds when v is true and when it is false. Data that is
// false is empty, and so harmless.
func (v *value) outcomes() (ifTrue, ifFalse facts) {
	if v.harmful() && v.form != built {
		return v.ifTrue, v.ifFalse.plus(pinned(v.taints, safeFor(rules.All)))
	}
	return v.ifTrue, v.ifFalse
}

// implying returns a copy of v of which either outcome also shows some facts.
func (v *value) implying(known facts) *value {
	c := v.clone()
	c.ifTrue, c.ifFalse = known.plus(v.ifTrue), known.plus(v.ifFalse)
	return c
}

func test(ifTrue, ifFalse facts) *value {
	if len(ifTrue)+len(ifFalse) == 0 {
		return unknown
	}
	return &value{ifTrue: ifTrue, ifFalse: ifFalse}
}
