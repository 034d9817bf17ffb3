//go:build unix

package undo_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/vanzik/vanzik/internal/enforce/relay"
	"github.com/vanzik/vanzik/internal/local/state"
	"github.com/vanzik/vanzik/internal/testkit"
)

// bothPaths runs a test through the relay, where the server takes the snapshot,
// and over HTTP, where the hook does.
func bothPaths(t *testing.T, test func(*testing.T, *user)) {
	t.Parallel()
	for _, path := range []string{"relay", "http"} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			u := newProject(t)
			u.StartServer()
			if path == "http" {
				testkit.Must(t, os.Remove(u.State.Path(relay.Socket)))
			}
			test(t, u)
		})
	}
}

// named returns the snapshots that the audit log names for a command, one for each record.
func (u *user) named(command string) (ids []string) {
	for line := range strings.Lines(u.MustRun("audit", "--json").Stdout) {
		if request := gjson.Get(line, "request"); request.Get("command").Str == command {
			ids = append(ids, request.Get("meta.snapshot").Str)
		}
	}
	return ids
}

func (u *user) pendingApproval() (id, reason string) {
	u.t.Helper()
	id = u.Pending(1)[0]
	return id, gjson.Get(u.MustRun("approvals", "--json").Stdout, "0.result.reason").Str
}

func TestSavedAndPassed(t *testing.T) {
	bothPaths(t, func(t *testing.T, u *user) {
		u.agent("git status")
		u.agent("rm -f missing.txt")
		u.wantAnswer(u.hook("rm a.txt; cat ~/.ssh/id_ed25519"), "deny")
		if _, err := os.Stat(u.State.Snapshots()); err == nil {
			t.Error("calls that destroy nothing have made a store")
		}
		if ids := u.named("rm a.txt; cat ~/.ssh/id_ed25519"); len(ids) != 1 || ids[0] != "" {
			t.Errorf("the record of a denied call names %q", ids)
		}

		u.agent("git restore a.txt")
		list := u.snapshots()
		if len(list) != 1 || list[0].Get("agent").Str != "claude-code" || list[0].Get("saved").Str != "a.txt" {
			t.Fatalf("the snapshots are %v", list)
		}
		if ids := u.named("git restore a.txt"); len(ids) != 1 || ids[0] != list[0].Get("id").Str {
			t.Errorf("the record names %q, and not %v", ids, list[0])
		}
		u.MustRun("undo", "last", "--yes")
		u.wantFile("a.txt", "changed\n")
	})
}

func TestApprovedCallIsSavedAsItGoesAhead(t *testing.T) {
	bothPaths(t, func(t *testing.T, u *user) {
		const command = "git reset --hard"
		hook := u.hook(command)
		id, reason := u.pendingApproval()
		wantText(t, reason, "discards changes in 1 file; a copy will be kept")
		u.MustRun("deny", id)
		u.wantAnswer(hook, "deny")
		if list := u.snapshots(); len(list) > 0 {
			t.Fatalf("a refused call has left %v", list)
		}

		u.sh("echo other >b.txt")
		hook = u.hook(command + " HEAD")
		id, _ = u.pendingApproval()
		u.sh("echo while waiting >a.txt")
		u.MustRun("approve", "--session", id)
		u.wantAnswer(hook, "")
		u.sh(command)
		u.MustRun("undo", u.named(command + " HEAD")[0], "--yes")
		u.wantFile("a.txt", "while waiting\n")

		// The grant holds although another number of files is at stake.
		u.sh("git checkout -q b.txt; echo granted >a.txt")
		u.agent(command + " HEAD")
		u.MustRun("undo", "last", "--yes")
		u.wantFile("a.txt", "granted\n")
	})
}

func TestSavedBeforeAskingInTheAgent(t *testing.T) {
	bothPaths(t, func(_ *testing.T, u *user) {
		u.configure(func(c *state.Config) { c.AskInAgent = true })
		u.wantAnswer(u.hook("git reset --hard"), "ask", "discards changes in 1 file; a copy will be kept")
		u.sh("git reset --hard")
		u.MustRun("undo", "last", "--yes")
		u.wantFile("a.txt", "changed\n")
	})
}

func TestTooLargeIsHeld(t *testing.T) {
	bothPaths(t, func(t *testing.T, u *user) {
		u.sh("truncate -s 257M large")
		u.wantAnswer(u.hook("echo small >large"), "")
		hook := u.hook("rm large")
		id, reason := u.pendingApproval()
		wantText(t, reason, "no snapshot can be saved", "more than 256 MB")
		u.MustRun("approve", id)
		u.wantAnswer(hook, "")
		if list := u.snapshots(); len(list) > 0 {
			t.Errorf("the snapshots are %v", list)
		}
	})
}

func TestALossInARepositoryThatGitIsPointedAtIsHeld(t *testing.T) {
	bothPaths(t, func(t *testing.T, u *user) {
		for _, command := range []string{
			"git --git-dir=$HOME/.dotfiles --work-tree=$HOME checkout -- notes.txt",
			"GIT_WORK_TREE=../site git restore a.txt",
			"export GIT_DIR=../other/.git; git branch -D topic",
		} {
			hook := u.hook(command)
			id, reason := u.pendingApproval()
			wantText(t, reason, "no snapshot can be saved", "run it in that folder")
			u.MustRun("approve", id)
			u.wantAnswer(hook, "")
		}
		if list := u.snapshots(); len(list) > 0 {
			t.Errorf("another repository's work was saved: %v", list)
		}
		for _, command := range []string{
			"git --git-dir=$HOME/.dotfiles --work-tree=$HOME checkout main",
			"GIT_DIR=../other/.git git status; git restore a.txt",
			"GIT_DIR=$(git rev-parse --git-dir); git restore a.txt",
			`GIT_DIR=$(cd "$(git rev-parse --git-dir)" && pwd -P); git restore a.txt`,
		} {
			u.wantAnswer(u.hook(command), "")
		}
	})
}

func TestFailedCopyIsHeld(t *testing.T) {
	bothPaths(t, func(t *testing.T, u *user) {
		u.Write(".vanzik/snapshots", "a file in the store's way")
		u.wantAnswer(u.hook("echo new >a.txt"), "")
		hook := u.hook("git restore a.txt")
		id, reason := u.pendingApproval()
		wantText(t, reason, "no snapshot can be saved", "not a directory")
		u.MustRun("deny", id)
		u.wantAnswer(hook, "deny")

		// A person who was promised a copy is asked again.
		hook = u.hook("git reset --hard")
		promised, _ := u.pendingApproval()
		u.MustRun("approve", promised)
		id, reason = u.pendingApproval()
		wantText(t, reason, "cannot be undone")
		u.MustRun("approve", id)
		u.wantAnswer(hook, "")
	})
}

func TestWithoutAServer(t *testing.T) {
	t.Parallel()
	u := newProject(t)
	u.NoServer()
	u.MustRun("connect", "claude-code")
	u.sh("truncate -s 257M large")
	for _, flag := range []string{"--fail-local", "--policy=" + u.State.Policy()} {
		u.agent("git restore a.txt", flag)
		u.MustRun("undo", "last", "--yes")
		u.wantFile("a.txt", "changed\n")
		u.wantAnswer(u.hook("rm large", flag), "deny", "more than 256 MB")
	}
}

func TestLiftedHoldIsSaved(t *testing.T) {
	t.Parallel()
	for _, lift := range [][]string{{"pause", "1h"}, {"rule", "allow", "shell", "git clean -f"}} {
		t.Run(lift[0], func(t *testing.T) {
			t.Parallel()
			u := newProject(t)
			u.NoServer()
			u.MustRun("connect", "claude-code")
			u.MustRun(lift...)
			u.StartServer()
			u.Write("project/new.txt", "new\n")
			u.agent("git clean -f")
			u.MustRun("undo", "last", "--yes")
			u.wantFile("new.txt", "new\n")

			u.sh("truncate -s 257M large")
			u.hook("git clean -f")
			_, reason := u.pendingApproval()
			wantText(t, reason, "more than 256 MB")
		})
	}
}

func TestNoFilterOrHookRuns(t *testing.T) {
	t.Parallel()
	u := newProject(t)
	u.configure(func(c *state.Config) { c.AskInAgent = true })
	u.StartServer()
	u.sh(`git branch topic; git stash -q; git stash apply -q; echo staged >c.txt; git add c.txt; echo new >d.txt
		echo Committed >b.txt; touch -d tomorrow a.txt b.txt c.txt
		printf '#!/bin/sh\necho "$0 $*" >>"$HOME/ran"; exit 1\n' >~/spy; chmod +x ~/spy
		mkdir -p .git/hooks; for hook in post-index-change reference-transaction pre-auto-gc post-checkout; do ln -s ~/spy .git/hooks/$hook; done
		echo '* filter=spy diff=spy' >.gitattributes
		for key in filter.spy.clean filter.spy.smudge filter.spy.process diff.spy.textconv diff.external core.fsmonitor core.pager; do git config $key ~/spy; done`)
	before := u.files([]string{"project"})
	commands := []string{"git reset --hard topic", "git clean -fdx", "git stash clear", "git branch -D topic", "git rm -rf .", "rm $(cat list)"}
	for _, command := range commands {
		u.hook(command).Wait()
	}
	if list := u.snapshots(); len(list) != len(commands) {
		t.Errorf("%d commands have left %v", len(commands), list)
	}
	if ran, err := os.ReadFile(u.Dir + "/ran"); err == nil {
		t.Errorf("these ran:\n%s", ran)
	}
	wantSame(t, "after the snapshots", u.files([]string{"project"}), before)
}

func TestRestoreRoute(t *testing.T) {
	t.Parallel()
	u := newProject(t)
	server := u.StartServer()
	u.agent("rm a.txt")
	path := "/v1/snapshots/" + u.snapshots()[0].Get("id").Str
	send := func(method, path, key string) int {
		req, err := http.NewRequestWithContext(t.Context(), method, server.URL+path, nil)
		testkit.Must(t, err)
		req.Header.Set("Authorization", "Bearer "+strings.TrimSpace(key))
		resp, err := http.DefaultClient.Do(req)
		testkit.Must(t, err)
		defer resp.Body.Close()
		return resp.StatusCode
	}
	admin := u.Read(".vanzik/admin.key")
	for _, c := range []struct {
		method, path, key string
		want              int
	}{
		{"POST", path + "/restore", u.Read(".vanzik/hook.key"), http.StatusForbidden},
		{"POST", path + "/restore", "", http.StatusUnauthorized},
		{"POST", "/v1/snapshots/..%2Fconfig/restore", admin, http.StatusNotFound},
		{"GET", path, admin, http.StatusOK},
	} {
		if got := send(c.method, c.path, c.key); got != c.want {
			t.Errorf("%s %s: %d, want %d", c.method, c.path, got, c.want)
		}
	}
	u.sh("test ! -e a.txt")
	if got := send("POST", path+"/restore", admin); got != http.StatusOK {
		t.Fatalf("the restore got %d", got)
	}
	u.wantFile("a.txt", "changed\n")
}
