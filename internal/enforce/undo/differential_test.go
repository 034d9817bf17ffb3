//go:build unix

package undo_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
)

var rounds = flag.Int("undo.rounds", 1, "how many repositories TestDifferential generates for each command")

var destructive = []string{
	"git checkout -- README.md",
	"git restore src/app.js README.md",
	"git restore .",
	"cd src && git checkout .",
	"git restore '*.js'",
	"git restore --staged --worktree src",
	"git checkout HEAD -- src/app.js",
	"git checkout topic -- .",
	"git restore --source=HEAD~1 src",
	"git reset --hard",
	"git reset --hard HEAD~1",
	"git reset --hard --recurse-submodules",
	"git checkout -f topic",
	"git add -A && git switch --discard-changes topic",
	"git clean -fd",
	"git clean -fdx -e data",
	"git reset --hard && git clean -fdx",
	"git add -A && git reset --hard",
	"git rm -f src/app.js src/lib.js",
	"git stash drop",
	"git stash drop 'stash@{1}'",
	"git stash clear",
	"git tag -d v1 && git branch -D topic spare",
	"git branch -f topic main",
	"git worktree remove --force ../tree",
	"git submodule foreach git reset --hard",
	"git submodule update --force",
	"git submodule deinit -f sub",
	"git checkout -f README.md",
	"rm notes.txt link .env src/lib.js",
	"rm -r src data",
	"rm -rf ./*",
	"rm -rf .git",
	"rm -rf ../project",
	"find . -name '*.orig' -delete",
	"find src -type f -size -2 -delete",
	"rm $(echo src/*.js | cut -d' ' -f1-2) $(ls -d n*.txt .e*)",
	"git checkout -- $(git diff --name-only -- README.md)",
	"echo gone >link",
	"mv notes.txt README.md",
	"mkdir -p src && cp -r ../copy/. src",
}

// aftermaths are what happens between the command and its undo.
var aftermaths = []string{"nothing", "gc", "no-git"}

// gitState prints what git keeps, one fact a line. It fails if an object is missing.
const gitState = `
for repo in project project/sub tree; do
	git --git-dir="$HOME/$repo/.git" rev-parse 2>/dev/null || continue
	cd "$HOME/$repo"
	git fsck --connectivity-only --no-dangling --no-reflogs >&2
	{
		git ls-files -sv | sed 's/^/index /'
		git diff --cached --name-status | sed 's/^/status /'
		git for-each-ref --format='ref %(refname) %(objectname)' refs/heads refs/tags
		git stash list --format='stash %H %gs' | nl
		echo "head $(git symbolic-ref -q HEAD) $(git rev-parse -q --verify HEAD)"
	} | sed "s|^|$repo |"
done
`

func (u *user) workingFiles() facts {
	// A build makes node_modules again, so no snapshot has it.
	return u.files([]string{"project", "tree"}, ".git", "node_modules")
}

func (u *user) everything() facts {
	u.t.Helper()
	all := u.workingFiles()
	project := u.Project
	u.Project = u.Dir // The project may be gone.
	for line := range strings.Lines(u.sh(gitState)) {
		all[strings.TrimSuffix(line, "\n")] = true
	}
	u.Project = project
	return all
}

// TestDifferential runs the hook, then the command itself, then undo, and compares
// the result with the repository as it was.
func TestDifferential(t *testing.T) {
	t.Parallel()
	// All the users share one server, and keep their own snapshots.
	operator := testkit.NewHome(t)
	server := operator.StartServer()
	for round := range *rounds {
		for i, command := range destructive {
			aftermath := aftermaths[(i+round)%len(aftermaths)]
			t.Run(fmt.Sprintf("%d/%s/%s", round, strings.ReplaceAll(command, "/", "∕"), aftermath), func(t *testing.T) {
				t.Parallel()
				random := rand.New(rand.NewPCG(uint64(round), uint64(i)))
				for range 5 {
					u := newUser(t)
					u.configure(func(c *state.Config) { c.URL, c.AskInAgent = server.URL, true })
					u.Env = append(u.Env, "VANZIK_API_KEY="+strings.TrimSpace(operator.Read(".vanzik/hook.key")))
					u.Write("copy/app.js", "copied\n")
					u.Write("copy/deep/app.orig", "copied\n")
					submodule := strings.Contains(command, "submodule") || random.IntN(5) == 0
					u.sh(generate(random, submodule, strings.Contains(command, "worktree remove")))
					if differential(u, command, aftermath) {
						return
					}
				}
				t.Fatal("the command changed nothing")
			})
		}
	}
}

// differential returns false if the command refused to do anything.
func differential(u *user, command, aftermath string) (ran bool) {
	t := u.t
	before, filesBefore := u.everything(), u.workingFiles()
	committed := u.sh("git ls-tree -r HEAD")
	untouched := u.files([]string{"project"})
	if decision, reason := answer(u.hook(command).Wait()); decision != "" && decision != "ask" {
		t.Fatalf("the hook answered %s: %s", decision, reason)
	}
	wantSame(t, "after the hook", u.files([]string{"project"}), untouched)

	t.Log(u.sh("set +e; exec 2>&1; " + command + "; true")) // Odd states make some commands stop half way.
	if command == "rm -rf ../project" {
		u.Project = u.Dir
	}
	destroyed := u.everything()
	if maps.Equal(destroyed, before) {
		return false
	}
	hasGit := command != "rm -rf .git" && command != "rm -rf ../project"
	// A linked worktree and a submodule are nothing without the folder that .git had for them.
	standsAlone := !strings.Contains(command, "worktree remove") && !strings.Contains(command, "submodule")
	switch {
	case aftermath == "gc" && hasGit:
		u.sh("git -c gc.reflogExpire=now -c gc.reflogExpireUnreachable=now gc -q --prune=now")
	case aftermath == "no-git" && hasGit && standsAlone:
		u.sh("rm -rf .git")
		if r := u.Run("undo", "last", "--yes"); r.Exit != 0 && !strings.Contains(r.Stderr, "project/sub need the repository") {
			t.Fatalf("%+v", r)
		}
		wantSame(t, "after undo", u.workingFiles(), filesBefore)
		wantBackInNewRepository(u, before, destroyed, committed)
		return true
	}

	u.MustRun("undo", "last", "--yes")
	wantSame(t, "after undo", u.everything(), before)
	if aftermath == "nothing" && hasGit && standsAlone {
		u.MustRun("undo", "last", "--yes")
		wantSame(t, "after undoing the undo", u.everything(), destroyed)
	}
	return true
}

// wantBackInNewRepository looks for the commits and the staged content that the
// command itself destroyed. Those that it left went with .git.
func wantBackInNewRepository(u *user, before, destroyed facts, committed string) {
	u.sh("rm -rf sub")
	text := func(f facts) string { return strings.Join(f.without(nil), "\n") }
	left, now := text(destroyed)+committed, text(u.everything())
	for _, fact := range before.without(destroyed) {
		id := objectID.FindString(fact)
		if strings.HasPrefix(fact, "project ") && !strings.Contains(left, id) && !strings.Contains(now, id) {
			u.t.Errorf("the new repository lacks %s", fact)
		}
	}
}

var objectID = regexp.MustCompile(`[0-9a-f]{40,}`)
