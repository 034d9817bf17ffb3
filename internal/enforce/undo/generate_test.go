//go:build unix

package undo_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// oddNames are spelt for bash.
var oddNames = []string{
	"plain.txt", "'two words.txt'", "naïve-名前.md", `$'line\nbreak'`, `$'not-utf8-\xff'`, "./-dash", `'star*.txt'`,
	`'"quoted"'`, `./:colon`, `'back\slash'`, `$'tab\there'`, ".hidden", "'[x].orig'", "old.orig",
}

// fates say how a file named $f gets into one state: before the first commit, and after the last.
// The function text writes content that no other file has.
var fates = [][2]string{
	{`text`, ``},
	{`text`, `text`},
	{`text`, `text; git add -- "$f"`},
	{`text`, `text; git add -- "$f"; text`},
	{`text`, `rm -- "$f"`},
	{`text`, `git rm -q --cached -- "$f"; text`},
	{`text`, `chmod 755 -- "$f"`},
	{`text`, `text; chmod 600 -- "$f"`},
	{`text`, `printf 'a\r\nb\0\377' >"$f"`},
	{`text`, `: >"$f"`},
	{`text`, `rm -- "$f"; ln -s nowhere "$f"`},
	{`text`, `rm -- "$f"; mkdir -- "$f"; echo inside >"$f/inner"`},
	{`echo same >"$f"; touch -d @1000000000 -- "$f"`, `echo size >"$f"; touch -d @1000000000 -- "$f"`},
	{`ln -s one "$f"`, `ln -sfn other "$f"`},
	{``, `text`},
	{``, `text; chmod 444 -- "$f"`},
	{``, `text; git add -- "$f"`},
	{``, `text; git add -- "$f"; rm -- "$f"`},
	{``, `text; git add -N -- "$f"`},
	{``, `ln -s ../README.md "$f"`},
}

// Every generated project has these, for the commands to name.
const (
	projectStart = `
export GIT_LITERAL_PATHSPECS=1
text() { n=$((n + 1)); echo "text $n" >"$f"; }
git init -q --object-format=$format
mkdir -p src/deep docs
printf '.env\ndata/\nnode_modules/\n' >.gitignore
echo readme >README.md; echo app >src/app.js; echo lib >src/lib.js; echo guide >docs/guide.md
`
	projectHistory = `
git add .; git commit -qm first
git checkout -qb topic; echo topic >topic.txt; echo topic >>docs/guide.md; git add .; git commit -qm topic; git checkout -q main
git branch spare; git tag -am release v1 topic
echo second >>src/lib.js; mkdir added; echo second >added/second.txt; git add .; git commit -qm second
for i in 1 2 3; do echo "stash $i" >README.md; git stash -qm "stash $i"; done
`
	projectSubmodule = `
git init -q --object-format=$format ../library; (cd ../library; echo one >one.txt; git add .; git commit -qm library)
git submodule -q add ../library sub; git commit -qm submodule
echo staged >sub/one.txt; git -C sub add one.txt; echo changed >sub/one.txt; echo new >sub/new.txt
`
	projectWorktree = `
git worktree add -q --detach ../tree
(cd ../tree; echo detached >only.txt; git add .; git commit -qm detached; echo staged >README.md; git add .; echo changed >README.md; echo new >new.txt)
`
	projectEnd = `
echo staged >src/app.js; git add src/app.js; echo changed >src/app.js
echo changed >README.md; echo notes >notes.txt; echo backup >src/deep/app.orig
echo secret >.env; chmod 600 .env; mkdir -p data node_modules/left empty/er; echo rows >data/db; echo pad >node_modules/left/pad.js
chmod 700 src/deep; ln -s notes.txt link
`
)

// generate returns a script that makes a repository with work of every kind in it.
func generate(random *rand.Rand, submodule, worktree bool) string {
	var before, after strings.Builder
	for _, folder := range []string{".", "src", "src/deep", "docs"} {
		for _, i := range random.Perm(len(oddNames))[:5] {
			fate := fates[random.IntN(len(fates))]
			name := fmt.Sprintf("f=./%s/%s\n", folder, strings.TrimPrefix(oddNames[i], "./"))
			before.WriteString(name + fate[0] + "\n")
			after.WriteString(name + fate[1] + "\n")
		}
	}
	format := []string{"sha1", "sha1", "sha1", "sha256"}[random.IntN(4)]
	script := "format=" + format + projectStart + before.String() + projectHistory
	if submodule {
		script += "unset GIT_LITERAL_PATHSPECS" + projectSubmodule + "export GIT_LITERAL_PATHSPECS=1\n"
	}
	if worktree {
		script += projectWorktree
	}
	return script + after.String() + projectEnd + fmt.Sprintf("git update-index --index-version %d\n", 3+random.IntN(2))
}
