package engine

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/vanzik/vanzik/engine/gitconfig"
)

// checkout reads what a git repository ignores and tracks, without running git:
// that takes milliseconds, and would run the repository's own configuration.
type checkout struct {
	root, gitDir, commonDir string

	excludes []ignoreRule            // of the user and of the repository
	ignores  map[string][]ignoreRule // of each folder's .gitignore

	indexRead bool
	indexOK   bool
	tracked   []string // in lower case, sorted
}

// maxGitFile is the size of the largest index or list of patterns that is read.
const maxGitFile = 128 << 20

// readRegular reads a file, unless it is huge or could block, as a FIFO would.
func readRegular(p string) ([]byte, error) {
	info, err := os.Stat(native(p))
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxGitFile {
		return nil, os.ErrInvalid
	}
	return os.ReadFile(native(p))
}

// pointedTo follows a file that names a folder, as .git does in a linked worktree.
func pointedTo(file, prefix, otherwise string) string {
	data, _ := readRegular(file)
	target, ok := strings.CutPrefix(string(data), prefix)
	target = strings.TrimSpace(target)
	if !ok || target == "" {
		return otherwise
	}
	at := place{cwd: path.Dir(file)}
	return at.abs(target)
}

// openCheckout returns nil where root is not the top of a git repository.
func openCheckout(root, home string) *checkout {
	c := &checkout{root: root, gitDir: pointedTo(root+"/.git", "gitdir:", root+"/.git")}
	if !exists(c.gitDir + "/") {
		return nil
	}
	c.commonDir = pointedTo(c.gitDir+"/commondir", "", c.gitDir)
	c.excludes = slices.Concat(readIgnoreRules(c.excludesFile(home)), readIgnoreRules(c.commonDir+"/info/exclude"))
	return c
}

// excludesFile returns the file with the user's patterns for every repository.
func (c *checkout) excludesFile(home string) string {
	name := "~/.config/git/ignore"
	for _, file := range []string{home + "/.config/git/config", home + "/.gitconfig", c.commonDir + "/config"} {
		data, _ := readRegular(file)
		for _, setting := range gitconfig.Parse(string(data)) {
			if setting.Name == "core.excludesfile" {
				name = setting.Value
			}
		}
	}
	at := place{cwd: c.root, home: home}
	return at.abs(name)
}

// ignoreRule is one line of a .gitignore.
type ignoreRule struct {
	pattern                       string
	negated, anchored, folderOnly bool
}

func readIgnoreRules(file string) []ignoreRule {
	data, _ := readRegular(file)
	var rules []ignoreRule
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		line = strings.TrimRight(line, " \r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		var r ignoreRule
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.folderOnly = strings.CutSuffix(line, "/")
		r.anchored = strings.Contains(line, "/")
		// To git, braces are plain, and a final /** needs something inside the folder.
		r.pattern = strings.ReplaceAll(strings.TrimPrefix(line, "/"), "{", `\{`)
		if strings.HasSuffix(r.pattern, "/**") {
			r.pattern += "/*"
		}
		rules = append(rules, r)
	}
	return rules
}

// lastMatch returns the last of rules that matches name, or nil.
func lastMatch(rules []ignoreRule, name string, isFolder bool) *ignoreRule {
	for i, r := range slices.Backward(rules) {
		subject := name
		if !r.anchored {
			subject = path.Base(name)
		}
		if matched, _ := doublestar.Match(r.pattern, subject); matched && (isFolder || !r.folderOnly) {
			return &rules[i]
		}
	}
	return nil
}

// ruleFor returns the rule that decides on one name: the nearest file's last.
func (c *checkout) ruleFor(name string, isFolder bool) *ignoreRule {
	for dir := name; dir != "."; {
		dir = path.Dir(dir)
		rules, read := c.ignores[dir]
		if !read {
			rules = readIgnoreRules(path.Join(c.root, dir, ".gitignore"))
			put(&c.ignores, dir, rules)
		}
		if r := lastMatch(rules, strings.TrimPrefix(name, dir+"/"), isFolder); r != nil {
			return r
		}
	}
	return lastMatch(c.excludes, name, isFolder)
}

// ignoresAsBuild reports whether a path from the root is, or lies in, something
// that is both ignored and named like a build's output.
func (c *checkout) ignoresAsBuild(name string, isFolder bool) bool {
	names := strings.Split(name, "/")
	ignored := false
	for i := range names {
		if strings.EqualFold(names[i], ".git") {
			return false
		}
		// Nothing in an ignored folder can be taken back in.
		if !ignored {
			r := c.ruleFor(strings.Join(names[:i+1], "/"), isFolder || i < len(names)-1)
			ignored = r != nil && !r.negated
			// "dist/*" ignores a build, and leaves room for a .gitkeep.
			if ignored && i > 0 && IsBuildName(names[i-1]) && strings.HasSuffix(r.pattern, "/*") {
				return true
			}
		}
		if ignored && IsBuildName(names[i]) {
			return true
		}
	}
	return false
}
