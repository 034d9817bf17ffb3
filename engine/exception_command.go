package engine

import (
	"path"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// coversCommandPiece reports whether a shell exception covers s: the command
// that is being judged, or one of its files or URLs.
func (j *judge) coversCommandPiece(e *exception, roots []string, s *subject) bool {
	if s.pipeline {
		return s.text == strings.Join(strings.Fields(e.Allow), " ")
	}
	if j.command >= len(j.commands) {
		return false
	}
	allowed := j.coveredBy(e, roots)[j.command]
	if allowed == nil {
		return false
	}
	if c := &j.commands[j.command]; e.Branch != "" && !c.Wrapper && !e.narrow.matchValues([]string{e.Branch}, j.branchesOf(c), false) {
		return false
	}
	// A redirect that the exception does not have is judged by itself.
	return s.file == nil || !j.redirect.Direct || j.amongFiles(j.redirect, allowed.Files, roots)
}

// exceptionForOutput returns an exception that covers every command of this
// spelling, if that runs another's output, as eval "$(mise activate bash)" does.
func (j *judge) exceptionForOutput(text string) *exception {
	for _, e := range j.policy.exceptions() {
		if e.Scope != ScopeShell || !isSubstitution(text) || !strings.Contains(e.Allow, text) {
			continue
		}
		roots, here := j.rootsFor(e)
		if !here || !j.policy.layers.inForce(e) {
			continue
		}
		covered, some, all := j.coveredBy(e, roots), false, true
		for i := range j.commands {
			if j.commands[i].Text() == text {
				some, all = true, all && covered[i] != nil
			}
		}
		if some && all {
			return e
		}
	}
	return nil
}

func isSubstitution(word string) bool {
	return strings.HasPrefix(word, "$(") && strings.HasSuffix(word, ")")
}

// coveredBy maps the index of each command that e covers to e's own version of
// it. An exception with several commands, as one with sudo or a pipe has,
// covers them only together and in order.
func (j *judge) coveredBy(e *exception, roots []string) map[int]*shell.Command {
	if covered, known := j.covered[e]; known {
		return covered
	}
	start := path.Join(roots[len(roots)-1], e.Dir)
	at := j.at
	at.cwd = start
	if strings.HasPrefix(start, unknownCwd) {
		at.cwd = unknownCwd
	}
	allowed := analyze(&Request{Command: e.Allow, Meta: j.req.Meta}, &at).Commands
	cover := commandCover{j: j, e: e, roots: roots, start: start, alone: len(allowed) == len(j.commands)}
	cover.sameVariables = isSubset(assignments(j.req.Command), assignments(e.Allow))
	covered := map[int]*shell.Command{}
	for first := 0; first+len(allowed) <= len(j.commands); first++ {
		same := 0
		for same < len(allowed) && cover.command(&allowed[same], &j.commands[first+same]) {
			same++
		}
		for i := 0; same == len(allowed) && i < same; i++ {
			covered[first+i] = &allowed[i]
		}
		// The disk was looked at before this link was made, so later paths may lead anywhere.
		if first < len(j.commands) && makesLink(&j.commands[first]) {
			break
		}
	}
	put(&j.covered, e, covered)
	return covered
}

func makesLink(c *shell.Command) bool {
	return slices.ContainsFunc(c.Losses, func(loss shell.Loss) bool { return loss.Link })
}

// commandCover compares the commands of a request with those of one exception.
type commandCover struct {
	j     *judge
	e     *exception
	roots []string
	start string // the folder that the exception's relative paths start at
	// alone says that the request has as many commands as the exception.
	alone bool
	// sameVariables says that it sets no variable, such as AWS_PROFILE, that the exception does not.
	sameVariables bool
}

func (cc *commandCover) command(allowed, c *shell.Command) bool {
	if len(allowed.Words) == 0 || len(c.Words) == 0 {
		return len(allowed.Words) == len(c.Words)
	}
	sameProgram := c.Name == allowed.Name && (c.OnPath() && allowed.OnPath() || c.Words[0] == allowed.Words[0])
	if !sameProgram || c.Indirect != allowed.Indirect {
		return false
	}
	if !slices.Equal(allowed.SQL, c.SQL) || !slices.EqualFunc(allowed.Contained, c.Contained, coversContained) {
		return false
	}
	// What a command reads from a pipe is an operand too. A substitution spells out its source.
	spellsSource := slices.ContainsFunc(c.Words, isSubstitution) && slices.Equal(allowed.RunsOutputOf, c.RunsOutputOf)
	if !cc.alone && (len(c.PipedFrom) > 0 || len(c.RunsOutputOf) > 0 && !spellsSource) {
		return false
	}
	if onlyDeletes(allowed) && onlyDeletes(c) {
		return slices.Equal(flagSet(allowed), flagSet(c)) && cc.files(allowed, c)
	}
	return cc.sameVariables && cc.folder(allowed, c) && cc.words(allowed, c) && cc.files(allowed, c)
}

// coversContained compares what two containers run, which a heredoc keeps out of docker's words.
func coversContained(allowed, c shell.Command) bool {
	return slices.EqualFunc(allowed.Words, c.Words, coversWord) && slices.Equal(allowed.SQL, c.SQL) &&
		slices.EqualFunc(allowed.Contained, c.Contained, coversContained)
}

// folder reports whether c runs where the exception means it to.
func (cc *commandCover) folder(allowed, c *shell.Command) bool {
	if c.Indirect {
		return true
	}
	dir, wanted := cc.j.followed(cc.j.at.abs(c.Dir)), cc.j.at.clean(allowed.Dir)
	anywhere := cc.e.Dir == "" && wanted == cc.start
	if anywhere && !cc.e.bound() {
		return true
	}
	if strings.ContainsAny(c.Dir, "$`") {
		return false
	}
	for _, root := range cc.roots {
		if rest, ok := cutDir(dir, root, false); ok {
			return anywhere || path.Join(cc.roots[len(cc.roots)-1], rest) == wanted
		}
	}
	return !anywhere && dir == wanted
}

// words compares word by word, so that one more operand or flag is never covered.
func (cc *commandCover) words(allowed, c *shell.Command) bool {
	if len(allowed.Words) != len(c.Words) {
		return false
	}
	for i := 1; i < len(c.Words); i++ {
		want, got := allowed.Words[i], c.Words[i]
		if !coversWord(want, got) && !cc.samePath(allowed, want, c, got) {
			return false
		}
	}
	return true
}

// coversWord lets * and ? stand for part of a plain name. They never reach a
// flag, a refspec's + or :, or what is only known at run time.
func coversWord(want, got string) bool {
	if want == got {
		return true
	}
	if strings.ContainsAny(got, " \t\n$`*?[") || strings.Count(got, ":") != strings.Count(want, ":") {
		return false
	}
	marked := strings.HasPrefix(got, "-") || strings.HasPrefix(got, "+")
	if marked && !strings.HasPrefix(want, got[:1]) {
		return false
	}
	return wildcard(want, got, false)
}

// samePath reports whether two words are spellings of one file that c names.
func (cc *commandCover) samePath(allowed *shell.Command, want string, c *shell.Command, got string) bool {
	from := func(c *shell.Command, word string) string {
		at := cc.j.at
		at.cwd = at.clean(c.Dir)
		return at.clean(word)
	}
	file := from(c, got)
	named := slices.ContainsFunc(c.Files, func(f shell.File) bool { return cc.j.at.clean(f.Path) == file })
	return named && cc.j.followed(file) == cc.j.anchored(from(allowed, want), cc.roots[len(cc.roots)-1])
}

// files reports whether each of c's operands, and each file that it reads by a redirect, is the exception's.
func (cc *commandCover) files(allowed, c *shell.Command) bool {
	// An exception without a place is for whichever folder the command runs in.
	anyFolder := !onlyDeletes(c) && slices.ContainsFunc(allowed.Files, func(own shell.File) bool { return cc.implied(own, allowed) })
	for _, f := range c.Files {
		writesByRedirect := f.Direct && f.Action != shell.Read
		if writesByRedirect || anyFolder && cc.implied(f, c) {
			continue
		}
		if !cc.j.amongFiles(f, allowed.Files, cc.roots) {
			return false
		}
	}
	return true
}

// implied reports whether f is the folder that c runs in.
func (cc *commandCover) implied(f shell.File, c *shell.Command) bool {
	return !f.Unknown && cc.j.at.clean(f.Path) == cc.j.at.clean(c.Dir)
}

// assignments returns the words of a script that may set a variable of the environment.
func assignments(script string) []string {
	var found []string
	for word := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&|()'\"", r) }) {
		name, _, assigns := strings.Cut(word, "=")
		if assigns && isEnvironmentName(name) {
			found = append(found, word)
		}
	}
	return found
}

// isEnvironmentName tells AWS_PROFILE and npm_config_registry from a flag, and from a script's own variable such as dir.
func isEnvironmentName(name string) bool {
	if name == "" || name[0] == '-' {
		return false
	}
	startsUpper := 'A' <= name[0] && name[0] <= 'Z'
	return startsUpper || strings.Contains(name, "_")
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}
