//go:build unix

package engine_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vanzik/vanzik/engine"
)

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=a", "-c", "user.email=a@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// workplace returns a folder with a home, a project in that, and scratch beside it.
func workplace(t *testing.T, initFlags ...string) string {
	root := tree(t,
		"home/Documents/a", "home/project/src/a.go", "home/project/src/a.pyc", "home/project/src/__pycache__/a.pyc",
		"home/project/node_modules/a/b.js", "home/project/dist/a.js", "home/project/data/a.csv", "home/project/dev.db",
		"home/project/build/kept.sh", "home/project/build/a.o", "home/project/out/a", "home/project/web/.next/a",
		"home/project/target/site/.git/HEAD", "home/project/coverage -> ../Documents", "home/project/Makefile",
		"home/project/bin/.gitkeep", "home/project/bin/tool",
		"scratch/plain/a", "scratch/clone/.git/HEAD", "scratch/clone/src/a", "scratch/outer/deep/clone/.git/HEAD",
		"scratch/bare/HEAD", "scratch/bare/objects/a", "scratch/door -> ../home/Documents")
	project := root + "/home/project"
	write(t, project+"/.gitignore", "\ufeffnode_modules/\r\n/dist\nbuild/\ndata/\n*.db\n*.py[co]\n__pycache__/\ntarget\ncoverage\nbin/*\n!.gitkeep\n.turbo/\ntmp/")
	write(t, project+"/web/.gitignore", ".next\n!node_modules\n")
	git(t, project, append([]string{"init"}, initFlags...)...)
	git(t, project, "add", "-f", "build/kept.sh", "src/a.go", "bin/.gitkeep")
	return root
}

// outcome returns "pass", "save", or the name of the rule that stops a request.
func outcome(p *engine.Policy, req engine.Request) string {
	switch d := p.Decide(req, engine.Env{}); {
	case d.Decision != engine.Allow:
		return d.MatchedRule[strings.LastIndexByte(d.MatchedRule, ':')+1:]
	case d.Snapshot:
		return "save"
	}
	return "pass"
}

func observed(root, dir, text string) engine.Request {
	req := command(strings.ReplaceAll(text, "SCRATCH", root+"/scratch"))
	req.Meta[engine.MetaCwd] = filepath.Join(root, "home/project", dir)
	return engine.Observe(req, root+"/home")
}

func TestDeletesAreJudgedByTheirTarget(t *testing.T) {
	p, root := starter(t), workplace(t)
	for want, commands := range map[string][]string{
		"pass": {
			"rm -rf node_modules dist", "rm -rf ./dist/ && npm ci", "rm -rf node_modules/a", "rm -rf dist/*", "rm -r dist",
			"rm -rf web/.next", "rm -rf .turbo", "rm -rf */__pycache__", "rm src/*.pyc", "rm -rf build/a.o", "rm -rf bin/*",
			`cd "$(git rev-parse --show-toplevel)" && rm -rf dist`, "tar xf a.tar -C SCRATCH/plain",
			"cd web && rm -rf .next", "for d in dist node_modules; do rm -rf $d; done",
			"find . -name __pycache__ -type d -prune -exec rm -rf {} +", "find . -name '*.pyc' -delete", "find dist -mtime +1 -delete",
			"rm -rf SCRATCH/plain SCRATCH/missing", "rm -rf SCRATCH/pl*", "rm -rf SCRATCH/door", "echo > SCRATCH/plain/a",
			"d=$(mktemp -d); cd $d; rm -rf *; rm -rf \"$d\"", "rm -rf /tmp/vanzik-test-$$", "d=/tmp/vanzik-$(date +%Y%m%d); rm -rf $d", `rm -rf "$TMPDIR/vanzik-no-such"`,
			"mkdir -p SCRATCH/new; cd SCRATCH/new; rm -rf *", "cd SCRATCH/missing && rm -rf *", "cd SCRATCH/missing || exit; rm -rf *",
			"chmod -R 777 SCRATCH/plain", "git checkout main", "pwsh -c 'Remove-Item -Recurse dist'",
		},
		"save": {"rm -r data", "rm dev.db", "rm -r src", "git checkout Makefile", "git checkout src", "echo > dist/a.js", "echo > new.txt", "echo > SCRATCH/door/a", "tar xf a.tar"},
		"rm-rf": {
			"rm -rf src", "rm -rf dist src", "rm -rf data", "rm -rf dev.db", "rm -rf missing", "rm -rf dist/../src", "rm -rf d*",
			"rm -rf out",              // It is not ignored.
			"rm -rf tmp/a",            // It is ignored, but no build remakes it.
			"rm -rf build",            // Git tracks a file in it.
			"rm -rf web/node_modules", // A nearer .gitignore takes it back in.
			"rm -rf target",           // It holds a repository.
			"rm -rf coverage/", "rm -rf SCRATCH/door/", "rm -rf SCRATCH/door/a",
			"rm -rf SCRATCH/clone", "rm -rf SCRATCH/clone/src", "rm -rf SCRATCH/outer", "rm -rf SCRATCH/bare", "rm -rf SCRATCH/*",
			"rm -rf ~/Documents", "rm -rf dist/$NAME", "rm -rf ${OUT:-dist}", "rm -rf /var/tmp/*", `rm -rf "$TMPDIR/var"`,
			"mv src dist/ && rm -rf dist", "d=$(mktemp -d); mv src $d; rm -rf $d", "ln -s ~/Documents SCRATCH/l; rm -rf SCRATCH/l/",
			"cd SCRATCH/missing; rm -rf *", "if a; then d=SCRATCH/plain; fi; rm -rf $d/x", "d=$(mktemp -d); rm -rf $d/../x",
			"find . -name dist -exec rm -rf {} +", "find . -name __pycache__ -o -name src | xargs rm -rf", "ssh host rm -rf dist",
			`cd SCRATCH/clone && cd "$(git rev-parse --show-toplevel)" && rm -rf dist`,
		},
		"delete-outside": {"rm -r SCRATCH/clone", "rm -r coverage/", "rm -f ~/Documents/*"},
		"delete-project": {"rm -r ../project", "rm -r .git", "rm -r $(git rev-parse --show-toplevel)"},
	} {
		for _, text := range commands {
			req := observed(root, "", text)
			if got := outcome(p, req); got != want {
				t.Errorf("%s: want %s, got %s", text, want, got)
			}
			if listed := len(engine.Losses(req)) > 0; listed != engine.Destroys(req) || listed == (want == "pass") && !strings.Contains(text, "ssh") {
				t.Errorf("%s: Destroys is %v, and Losses %+v", text, engine.Destroys(req), engine.Losses(req))
			}
		}
	}
	// From a subfolder the project is still the repository. Without the disk, nothing is disposable.
	for req, want := range map[*engine.Request]string{
		new(observed(root, "web", "rm -r ../data")): "save", new(observed(root, "web", "rm -rf ../dist")): "pass",
		new(observed(root, "..", "rm -r Documents")): "delete-outside", new(command("rm -rf node_modules /tmp/a")): "rm-rf",
	} {
		if got := outcome(p, *req); got != want {
			t.Errorf("%s: want %s, got %s", req.Command, want, got)
		}
	}
}

func TestEveryKindOfIndexAndWorktree(t *testing.T) {
	p := starter(t)
	check := func(t *testing.T, root, dir string) {
		t.Helper()
		for text, want := range map[string]string{"rm -rf dist": "pass", "rm -rf build": "rm-rf"} {
			if got := outcome(p, observed(root, dir, text)); got != want {
				t.Errorf("%s: want %s, got %s", text, want, got)
			}
		}
	}
	for _, format := range []string{"sha1", "sha256"} {
		root := workplace(t, "--object-format="+format)
		project := root + "/home/project"
		git(t, project, "add", "-N", "Makefile") // This makes it version 3.
		check(t, root, "")
		git(t, project, "update-index", "--index-version=4")
		check(t, root, "")
		git(t, project, "add", ".gitignore")
		git(t, project, "commit", "-m", "a")
		git(t, project, "worktree", "add", "../linked")
		check(t, root, "../linked")
		write(t, project+"/.git/index", "DIRC\x00\x00\x00\x02\x00\x00\x00\x09cut")
		if got := outcome(p, observed(root, "", "rm -rf dist")); got != "rm-rf" {
			t.Errorf("with a broken index: got %s", got)
		}
	}
}

func TestStrictPack(t *testing.T) {
	p, root := load(t, "agents: {claude-code: {packs: [default, strict]}}"), workplace(t)
	for text, want := range map[string]string{
		"rm -rf dist": "strict-rm-rf", "rm src/a.go": "strict-delete", "echo > src/a.go": "strict-overwrite",
		"rm -r dist": "pass", "echo > new.txt": "save", "cp Makefile src": "save",
	} {
		if got := outcome(p, observed(root, "", text)); got != want {
			t.Errorf("%s: want %s, got %s", text, want, got)
		}
	}
	for _, c := range [][3]string{{"write", "src/a.go", "strict-edit"}, {"write", "new.txt", "save"}, {"delete", "src/a.go", "strict-delete"}} {
		req := observed(root, "", "")
		req.Scope, req.Action, req.Path = engine.ScopeFilesystem, c[0], c[1]
		if got := outcome(p, engine.Observe(req, "")); got != c[2] {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestSnapshotFollowsTheVerdict(t *testing.T) {
	const noPacks = "rules: [{scope: shell, allow: [{pattern: '*'}], require_approval: [{command: rm}]}]"
	for _, c := range []struct {
		policy, command string
		want            bool
	}{
		{noPacks, "git restore a.go", false},
		{noPacks, "rm a.go", true},
		{"agents: {claude-code: {packs: [default]}}", "git reset --hard", true},
		{"agents: {claude-code: {packs: [default]}}", "npm publish", false},
		{"agents: {claude-code: {packs: [default]}}", "rm a ~/.ssh/id", false},
		{"agents: {claude-code: {packs: [core, git]}}", "rm a", false},
	} {
		if d := load(t, c.policy).Decide(command(c.command), engine.Env{}); d.Snapshot != c.want {
			t.Errorf("%s under %s: got %+v", c.command, c.policy, d)
		}
	}
}

func TestLosses(t *testing.T) {
	const dir = "/home/you/project"
	for text, want := range map[string][]engine.Loss{
		"rm -r a/ *.log": {{Kind: "delete", Path: dir + "/a/", Tree: true}, {Kind: "delete", Path: dir + "/*.log", Glob: true, Tree: true}},
		"rm $F > $G":     {{Kind: "delete", Path: dir + "/$F", Unknown: true}},
		"find src -name '*.a' -o -name '*.b' -delete": {{Kind: "delete", Path: dir + "/src", Tree: true, Partial: true, Names: []string{"*.a", "*.b"}}},
		"find src -name '*.a' -o -empty -delete":      {{Kind: "delete", Path: dir + "/src", Tree: true, Partial: true}},
		"mv a b/":                                     {{Kind: "move", Path: dir + "/a"}, {Kind: "overwrite", Path: dir + "/b/a", From: dir + "/a", Tree: true}},
		"rsync -a --delete a/ b/": {
			{Kind: "overwrite", Path: dir + "/b", From: dir + "/a/", Tree: true}, {Kind: "delete", Path: dir + "/b", Tree: true, Partial: true},
		},
		"git reset --hard HEAD~1":         {{Kind: "discard", Source: "HEAD~1"}},
		"git checkout main -- a b":        {{Kind: "discard", Source: "main", Pathspecs: []string{"a", "b"}}},
		"git restore -s v1 a":             {{Kind: "discard", Source: "v1", Pathspecs: []string{"a"}}},
		"git rm -f a":                     {{Kind: "discard", Source: "HEAD", Pathspecs: []string{"a"}, Removes: true}},
		"git clean -fdx -e keep src":      {{Kind: "clean", Pathspecs: []string{"src"}, Ignored: true, Flags: []string{"-f", "-d", "-x", "--exclude=keep"}}},
		"git stash drop; git stash clear": {{Kind: "stash", Refs: []string{"stash@{0}"}}, {Kind: "stash"}},
		"git -C . branch -M old new":      {{Kind: "branch", Refs: []string{"old", "new"}}},
		"git worktree remove -f ../wt":    {{Kind: "worktree", Path: "/home/you/wt", Tree: true}},
	} {
		for i := range want {
			want[i].Dir = dir
		}
		// Printing makes an empty list and none the same.
		if got := engine.Losses(command(text)); fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
			t.Errorf("%s:\n got %+v\nwant %+v", text, got, want)
		}
	}
}

func TestTheUsersExcludesFileCounts(t *testing.T) {
	p, root := starter(t), workplace(t)
	write(t, root+"/home/ignored", "out/\n")
	for _, c := range [][3]string{
		{"home/.gitconfig", "[user]\nname = a\n", "rm-rf"},
		{"home/.gitconfig", "[core]\r\n\texcludesFile = \"~/ignored\" ; mine\r\n", "pass"},
		{"home/project/.git/config", "[core]\nexcludesfile = other\n", "rm-rf"},
		{"home/project/.git/config", "[core]\nexcludesfile = ../ignored\n", "pass"},
	} {
		write(t, root+"/"+c[0], c[1])
		if got := outcome(p, observed(root, "", "rm -rf out")); got != c[2] {
			t.Errorf("with %q in %s: got %s", c[1], c[0], got)
		}
	}
}

func TestAMoveToADisposablePlaceIsSaved(t *testing.T) {
	p, root := starter(t), workplace(t)
	for text, want := range map[string]bool{
		"mv Makefile SCRATCH/plain": true, "mv src SCRATCH/src.bak": true, "mv src/*.go SCRATCH/plain/": true,
		"mv Makefile dist/": true, `mv data "$(mktemp -d)"`: true,
		"mv Makefile src/": false, "mv Makefile ../Documents": false, "mv node_modules SCRATCH/plain": false,
		"mv SCRATCH/plain/a SCRATCH/plain/b": false,
	} {
		req := observed(root, "", text)
		abandons := slices.ContainsFunc(engine.Losses(req), func(l engine.Loss) bool { return l.Abandoned })
		if got := outcome(p, req); abandons != want || want && got != "save" {
			t.Errorf("%s: got %s, and losses %+v", text, got, engine.Losses(req))
		}
	}
}
