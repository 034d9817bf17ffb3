package engine

import (
	"errors"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/vanzik/vanzik/engine/strictyaml"
)

// file is a path that a request touches, ready to be matched.
type file struct {
	path   string  // absolute and clean
	folded string  // by foldName, with backslashes as slashes
	bytes  byteSet // those of folded
	glob   bool    // path is a shell glob
	tree   bool    // all that lies beneath it is affected too
	vague  bool    // part of it is only known when the command runs
	at     *place
	// links are those that led to path. A rule's own folder is followed through
	// them too, so that /tmp/** still holds where /tmp is a link.
	links map[string]string
}

// pathPattern is one item of a rule's paths: a fixed folder, then the rest.
type pathPattern struct {
	text  string
	root  byte     // '/', '~', rootProject, or '.' for the working directory
	fixed string   // the leading names without wildcards
	rest  []string // the other names
	// A path without wildcards cannot match unless its folded form has clue, nor
	// a tree unless it has treeClue. This spares most rules a closer look.
	clue, treeClue clue
}

// clue is a text to look for in paths. The zero clue is found in all.
type clue struct {
	text  string
	bytes byteSet
}

func clueOf(name string) clue {
	text := foldName(name)
	return clue{text, bytesOf(text)}
}

// isIn searches f only if that has all of the clue's bytes, which few paths do.
func (c *clue) isIn(f *file) bool {
	return c.bytes&^f.bytes == 0 && strings.Contains(f.folded, c.text)
}

// byteSet has a bit for each byte of a text. Some bytes share a bit.
type byteSet uint64

func bytesOf(text string) (set byteSet) {
	for i := range len(text) {
		set |= 1 << (text[i] % 64)
	}
	return set
}

const maxBraces = 256

// compilePaths reads one item of paths. Its error says how to mend it.
func compilePaths(text string, wide bool) ([]pathPattern, error) {
	var patterns []pathPattern
	for pending := []string{text}; len(pending) > 0; pending = pending[1:] {
		s := pending[0]
		if strings.HasPrefix(s, "$") || strings.HasPrefix(s, "%") {
			return nil, errors.New("variables are not expanded: write ~ for the home folder")
		}
		open := strings.LastIndexByte(s, '{')
		if length := strings.IndexByte(s[open+1:], '}'); open >= 0 && length >= 0 {
			for choice := range strings.SplitSeq(s[open+1:open+1+length], ",") {
				pending = append(pending, s[:open]+choice+s[open+length+2:])
				if len(pending)+len(patterns) > maxBraces {
					return nil, errors.New("split it into paths with fewer braces")
				}
			}
			continue
		}
		p, err := compilePath(s, wide)
		if err != nil {
			return nil, err
		}
		p.text = text
		patterns = append(patterns, p)
	}
	return patterns, nil
}

// foldName gives one form to the names that some disk takes for the same: macOS
// ignores letter case, and whether an accent is a character of its own.
func foldName(name string) string { return strings.ToLower(norm.NFC.String(name)) }

func compilePath(s string, wide bool) (pathPattern, error) {
	s = strings.ReplaceAll(s, `\`, "/")
	if isWindowsPath(s) {
		s = windowsPath(s, "/")
	}
	p := pathPattern{root: '.'}
	first, _, _ := strings.Cut(s, "/")
	switch {
	case s == "~" || strings.HasPrefix(s, "~/"):
		p.root, s = '~', s[1:]
	case s == projectRoot || strings.HasPrefix(s, projectRoot+"/"):
		p.root, s = rootProject, s[len(projectRoot):]
	case strings.HasPrefix(s, "<") && strictyaml.Distance(strings.ToLower(first), projectRoot) <= 3:
		return p, errors.New("write " + projectRoot + " for the project's root")
	case s == "**" || strings.HasPrefix(s, "/") || strings.HasPrefix(s, "**/"):
		p.root = '/'
	}
	if strings.HasSuffix(s, "/") && len(s) > 1 {
		s += "**"
	}
	var fixed []string
	for name := range strings.SplitSeq(path.Clean("./"+s), "/") {
		if _, err := path.Match(name, ""); err != nil {
			return p, errors.New("close the [, or write [[] for a bracket itself")
		}
		if name == "." {
			continue
		}
		name = strings.ReplaceAll(name, "[!", "[^")
		switch {
		case p.rest == nil && !hasWildcard(name):
			fixed = append(fixed, name)
		case wide:
			p.rest = append(p.rest, foldName(name))
		default:
			p.rest = append(p.rest, name)
		}
		literal, _, _ := strings.Cut(name, "[")
		for run := range strings.FieldsFuncSeq(literal, func(r rune) bool { return r == '*' || r == '?' }) {
			if len(run) > len(p.clue.text) && run != ".." {
				p.clue = clueOf(run)
			}
		}
	}
	p.fixed = strings.Join(fixed, "/")
	if p.root == '/' {
		p.fixed = "/" + p.fixed
	}
	if len(p.rest) > 1 && p.fixed == "/" && p.rest[0] == "**" && !hasWildcard(p.rest[1]) {
		p.treeClue = clueOf(p.rest[1])
	}
	return p, nil
}

// literalGlob returns the glob that matches only text.
func literalGlob(text string) string {
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace(text)
}

func hasWildcard(name string) bool {
	for i := range len(name) {
		if c := name[i]; c == '*' || c == '?' || c == '[' {
			return true
		}
	}
	return false
}

func (p *pathPattern) match(f *file, wide bool) bool {
	if p.fixed == "/" && len(p.rest) == 1 && p.rest[0] == "**" {
		return true
	}
	if f.vague && !wide {
		return false
	}
	needed := &p.clue
	if f.tree {
		needed = &p.treeClue
	}
	if !f.glob && f.links == nil && !needed.isIn(f) {
		return false
	}
	switch p.root {
	case '~':
		return p.matchFrom(p.under(f.at.home), f, wide) ||
			wide && f.at.otherHome != "" && p.matchFrom(p.under(f.at.otherHome), f, wide)
	case '.':
		return p.matchFrom(p.under(f.at.cwd), f, wide)
	case rootProject:
		return f.at.judge.matchInProject(p, f, wide)
	}
	return p.matchFrom(p.fixed, f, wide)
}

// under returns the pattern's fixed folder, given the clean path of its root.
func (p *pathPattern) under(root string) string {
	if p.fixed == "" || root == "/" || strings.HasPrefix(p.fixed, "..") {
		return path.Join(root, p.fixed)
	}
	return root + "/" + p.fixed
}

// matchFrom matches f, given the pattern's fixed folder as an absolute path.
func (p *pathPattern) matchFrom(dir string, f *file, wide bool) bool {
	if f.links != nil {
		dir = resolve(dir, lookup(f.links))
	}
	name, names := f.path, p.rest
	fold := wide || hasDrive(f.path[1:])
	if fold {
		dir = norm.NFC.String(dir)
	}
	if wide {
		name = f.folded
	} else if fold {
		name, names = f.folded, strings.Split(foldName(strings.Join(names, "/")), "/")[:len(names)]
	}
	w := pathWalk{file: f, glob: wide && f.glob, tree: wide && f.tree}
	if rest, ok := cutDir(name, dir, fold); ok {
		return w.match(names, rest, dir != "/")
	}
	if !w.glob && !w.tree {
		return false
	}
	// The fixed folder may lie beneath f, or be one that f's wildcards reach.
	rest := name[1:]
	for want := range strings.SplitSeq(dir[1:], "/") {
		if rest == "" {
			return w.tree
		}
		var got string
		got, rest, _ = strings.Cut(rest, "/")
		takesIn := w.glob && hasWildcard(got) && globMatch(got, strings.ToLower(want))
		if !takesIn && !strings.EqualFold(got, want) {
			return false
		}
	}
	return w.match(names, rest, true)
}

// pathWalk matches the names of a pattern against a relative path.
type pathWalk struct {
	file       *file
	glob, tree bool
	steps      int
}

// maxSteps bounds the backtracking of a pattern with several **.
const maxSteps = 1 << 22

// match is told whether the pattern's last name was pinned to one folder. If it
// was, what the pattern names next is taken to exist; after ** it is not.
func (w *pathWalk) match(names []string, rest string, pinned bool) bool {
	for i, want := range names {
		if want == "**" {
			for i+1 < len(names) && !w.match(names[i+1:], rest, false) {
				w.steps++
				if w.steps > maxSteps {
					w.file.at.tooCostly = w.file.path
				}
				if rest == "" || w.steps > maxSteps {
					return false
				}
				_, rest, _ = strings.Cut(rest, "/")
			}
			return true
		}
		if rest == "" {
			return w.tree && pinned
		}
		var got string
		got, rest, _ = strings.Cut(rest, "/")
		if !nameMatch(want, got) && (!w.glob || !mayTakeIn(got, want, pinned, i == len(names)-1)) {
			return false
		}
		pinned = true
	}
	return rest == ""
}

func nameMatch(pattern, name string) bool {
	if !hasWildcard(pattern) {
		return pattern == name
	}
	ok, _ := path.Match(pattern, name)
	return ok
}

// globMatch matches as a shell does: only a dot matches a leading dot.
func globMatch(glob, name string) bool {
	return nameMatch(glob, name) && (!strings.HasPrefix(name, ".") || strings.HasPrefix(glob, "."))
}

// mayTakeIn reports whether a glob is aimed at what a rule's name stands for,
// whatever is on the disk. Where the rule does not pin the name to one folder,
// .e* and .* are aimed at a .env, but * is not at a *.pem, nor .* at a .ssh/.
func mayTakeIn(glob, want string, pinned, last bool) bool {
	if !hasWildcard(glob) {
		return false
	}
	start := glob[:strings.IndexAny(glob, "*?[")]
	aimless := start == "" || start == "." && !last
	if aimless && !pinned {
		return false
	}
	least := strings.ReplaceAll(glob, "*", "")
	return globMatch(glob, want) || least != "" && nameMatch(want, least)
}
