package shell

import (
	"slices"
	"strings"
)

// word is one argument, after expansion.
type word struct {
	text    string
	glob    string  // text as a pattern, if it has unquoted wildcards
	origin  *stream // the output that went into it
	unknown bool    // part of text is a spelling such as $NAME, not a value
	pipe    bool    // it names a process substitution, whose content is origin
	doubts  doubts
}

// doubts are the reasons why a word may not be what its text says.
type doubts uint8

const (
	// dropped marks what stands in for values that a limit made the analysis forget.
	dropped doubts = 1 << iota
	// mayBeUnset marks the value of a variable that only some branches set.
	mayBeUnset
	// mayBeCut marks a word that went on after such a variable, as "$dir"/* does.
	mayBeCut
	// mayNotBeEntered marks a folder whose cd could fail without ending the script.
	mayNotBeEntered
	// inTemp marks a path of which only the temp folder's place is unknown.
	inTemp
)

func (v word) has(d doubts) bool { return v.doubts&d != 0 }

// withDoubt returns a copy of values in which every word has a doubt.
func withDoubt(values []value, d doubts) []value {
	marked := make([]value, len(values))
	for i, v := range values {
		marked[i] = slices.Clone(v)
		for j := range v {
			marked[i][j].doubts |= d
		}
	}
	return marked
}

func unknown(spelling string) word { return word{text: spelling, unknown: true} }

func (v word) startsUnknown() bool {
	return v.unknown && strings.IndexAny(v.text, "$`") == 0
}

// cut returns the word without its first n bytes.
func (v word) cut(n int) word {
	v.glob, _ = strings.CutPrefix(v.glob, v.text[:n])
	v.text = v.text[n:]
	return v
}

func texts(words []word) []string {
	all := make([]string, len(words))
	for i := range words {
		all[i] = words[i].text
	}
	return all
}

// value is what a variable holds: one word, or the elements of an array.
type value []word

// Limits on how many possibilities are followed.
const (
	maxValues  = 16  // of one variable; to use a further one spends the budget
	maxChoices = 256 // of the variables of one command together
)

// dirVar holds the working directory, so that it branches as variables do.
const dirVar = "."

// state holds every value that each variable may have at this point.
type state struct {
	start    [1]word // the first working directory
	vars     map[string][]value
	trail    []change // for undoing what a subshell or a branch did
	picks    []pick
	branches int // conditionals and loops around the current command
}

type change struct {
	name   string
	values []value
}

// pick is the value that a variable with several is taken to have for now.
type pick struct {
	name   string
	values []value
	index  int
}

func (s *state) set(name string, v value) { s.setAll(name, []value{v}) }

func (s *state) setAll(name string, values []value) {
	if s.vars == nil {
		s.vars = map[string][]value{dirVar: {s.start[:]}}
	}
	s.trail = append(s.trail, change{name, s.vars[name]})
	s.vars[name] = values
}

func (s *state) undo(mark int) {
	for _, c := range slices.Backward(s.trail[mark:]) {
		s.vars[c.name] = c.values
	}
	s.trail = s.trail[:mark]
}

// lookup returns a variable's value, if the script has given it one.
func (s *state) lookup(name string) (value, bool) {
	return s.choose(name, s.vars[name])
}

// choose returns one of values: another each time round eachChoice.
func (s *state) choose(name string, values []value) (value, bool) {
	switch len(values) {
	case 0:
		return nil, false
	case 1:
		return values[0], true
	}
	for _, p := range s.picks {
		if p.name == name {
			return p.values[p.index], true
		}
	}
	s.picks = append(s.picks, pick{name: name, values: values})
	return values[0], true
}

func (s *state) dir() word {
	if v, ok := s.lookup(dirVar); ok {
		return v[0]
	}
	return s.start[0]
}

// eachChoice calls fn once for each combination of values of the variables that
// it looks up. Any change that fn makes to them must be undone by its end.
func (w *walker) eachChoice(fn func()) {
	outer := w.picks
	w.picks = nil
	for n := 1; !w.stopped; n++ {
		fn()
		last := len(w.picks) - 1
		for last >= 0 && w.picks[last].index == len(w.picks[last].values)-1 {
			last--
		}
		if last < 0 {
			break
		}
		w.picks = w.picks[:last+1]
		w.picks[last].index++
		if n == maxChoices {
			w.stop("its variables can have too many values")
		}
	}
	w.picks = outer
}

// subshell runs fn and forgets what it did to the variables.
func (w *walker) subshell(fn func()) {
	mark := len(w.trail)
	fn()
	w.undo(mark)
}

// maybe runs fn as something that may or may not happen.
func (w *walker) maybe(fn func()) {
	w.either(2, func(i int) {
		if i == 1 {
			fn()
		}
	})
}

// either runs n branches of which one happens. Afterwards each variable may have
// any value that one of them left it with.
func (w *walker) either(n int, branch func(int)) {
	type outcome struct {
		values      []value
		count, last int // how many branches set it, and the last of them plus 1
	}
	var names []string
	var outcomes map[string]outcome
	printed := w.out.size()
	w.branches++
	for i := range n {
		mark := len(w.trail)
		branch(i)
		for _, c := range w.trail[mark:] {
			o, seen := outcomes[c.name]
			if o.last == i+1 || !w.spend(commandCost) {
				continue
			}
			if outcomes == nil {
				outcomes = map[string]outcome{}
			}
			if !seen {
				names = append(names, c.name)
			}
			outcomes[c.name] = outcome{w.union(c.name, o.values, w.vars[c.name]), o.count + 1, i + 1}
		}
		w.undo(mark)
	}
	w.branches--
	for _, name := range names {
		o := outcomes[name]
		if o.count < n && w.vars[name] == nil {
			o.values = withDoubt(o.values, mayBeUnset)
		} else if o.count < n {
			o.values = w.union(name, o.values, w.vars[name])
		}
		w.setAll(name, o.values)
	}
	if w.out.size() != printed {
		w.out.branched = true
	}
}

// union adds more to values. Two with the same text are one, with the doubts of both.
func (w *walker) union(name string, values, more []value) []value {
	for _, v := range more {
		same := slices.IndexFunc(values, func(known value) bool {
			return w.spend(len(v)) && slices.EqualFunc(known, v, func(a, b word) bool { return a.text == b.text })
		})
		switch {
		case same >= 0:
			values[same] = withDoubtsOf(values[same], v)
		case len(values) >= maxValues:
		case len(values) == maxValues-1:
			values = append(values, value{{text: "${" + name + "}", unknown: true, doubts: dropped}})
		default:
			values = append(values, v)
		}
	}
	return values
}

// withDoubtsOf joins two values of the same text. Only what both place in the temp folder lies there.
func withDoubtsOf(a, b value) value {
	if slices.EqualFunc(a, b, func(x, y word) bool { return x.doubts == y.doubts }) {
		return a
	}
	joined := slices.Clone(a)
	for i := range joined {
		joined[i].doubts = (a[i].doubts|b[i].doubts)&^inTemp | a[i].doubts&b[i].doubts
	}
	return joined
}
