package confine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vanzik/vanzik/engine/shell"
)

// vcs is what is known of a version control system's commands. Any other
// command may be an alias for one that prints contents, and is refused.
type vcs struct {
	// silent commands never print a file's contents.
	silent names
	// patchy commands print them with one of the flags patch, or of their own flags.
	patchy, patch names
	own           map[string]names
	// summarised commands print them unless they get one of the flags summary.
	summarised, summary names
	// loud commands always do. They are listed for agents' own rules.
	loud [][]string
}

func versionControl(program string) (vcs, bool) {
	switch program {
	case "git":
		return vcs{
			silent: "init clone fetch pull push remote branch tag switch merge rebase cherry-pick revert rm mv clean worktree " +
				"submodule bisect sparse-checkout ls-files ls-tree ls-remote rev-parse describe name-rev merge-base show-ref " +
				"show-branch for-each-ref symbolic-ref shortlog cherry check-ignore check-attr count-objects gc fsck apply version help var " +
				"notes update-index update-ref hash-object verify-commit verify-tag lfs-ls-files lfs-status lfs-fetch lfs-pull",
			patchy: "log reflog rev-list stash add checkout restore reset commit status config",
			patch:  "p patch patch-with-stat patch-with-raw unified U interactive word-diff color-words",
			own: map[string]names{
				"log": logFlags, "reflog": logFlags, "stash": "L c cc dd", "add": "i e edit",
				"commit": "v verbose", "status": "v verbose", "config": "f file blob",
			},
			summarised: "diff diff-tree diff-index diff-files",
			summary:    "stat numstat shortstat dirstat name-only name-status raw quiet summary compact-summary",
			loud:       [][]string{{"show"}, {"cat-file"}, {"grep"}, {"blame"}, {"annotate"}, {"archive"}, {"format-patch"}},
		}, true
	case "jj":
		return vcs{
			silent: "status st root version help new edit next prev abandon rebase duplicate undo redo bookmark b tag git workspace " +
				"describe desc file-list file-track file-untrack file-chmod config",
			patchy:     "log evolog obslog op operation commit ci squash restore",
			patch:      "p patch git color-words tool i interactive",
			summarised: "diff show interdiff",
			summary:    "stat s summary name-only types no-patch",
			loud:       [][]string{{"file", "show"}, {"file", "annotate"}},
		}, true
	}
	return vcs{}, false
}

const logFlags names = "u L c cc dd remerge-diff diff-merges binary check W function-context"

// judge returns why a command of a version control system is refused, or "".
func (v vcs) judge(c *shell.Command) string {
	if len(c.Args) == 0 {
		if c.Name == "jj" && hasAny(c, v.patch) { // Bare jj is jj log.
			return "`jj` would show files without a trace"
		}
		return ""
	}
	// After a flag that may take a value, more than one word may be the subcommand.
	for i, sub := range c.Args[:min(max(c.Leading, 1), len(c.Args))] {
		next := strings.Join(c.Args[i+1:min(i+2, len(c.Args))], "")
		showsPatch := hasAny(c, v.patch) || hasOwn(c, sub, v.own[sub]) || hasDiffTemplate(c)
		switch {
		case (v.silent.has(sub) || v.silent.has(sub+"-"+next)) && !c.HasFlag("show-current-patch", true):
			return ""
		case v.patchy.has(sub) && !showsPatch && (sub != "stash" || next != "show" || hasAny(c, v.summary)):
			return ""
		case v.summarised.has(sub) && hasAny(c, v.summary) && !showsPatch && !hasOwn(c, sub, logFlags):
			return ""
		case v.patchy.has(sub), v.summarised.has(sub), v.silent.has(sub), sub == "file", i+1 >= c.Leading,
			slices.ContainsFunc(v.loud, func(words []string) bool { return words[0] == sub }):
			return fmt.Sprintf("`%s %s` can show files without a trace", c.Name, sub)
		}
	}
	return ""
}

// hasDiffTemplate reports whether jj is given a template that prints a diff.
func hasDiffTemplate(c *shell.Command) bool {
	return c.Name == "jj" && hasAny(c, "T template config") && strings.Contains(c.Text(), "diff(")
}

// hasOwn is like hasAny, but ignores what stands before the subcommand, as in git -c NAME=VALUE log.
func hasOwn(c *shell.Command, sub string, flags names) bool {
	return slices.ContainsFunc(c.Words[slices.Index(c.Words, sub)+1:], func(word string) bool {
		if long, ok := strings.CutPrefix(word, "--"); ok {
			name, _, _ := strings.Cut(long, "=")
			return flags.has(name)
		}
		letters, isFlag := strings.CutPrefix(word, "-")
		if !isFlag {
			return false
		}
		for _, letter := range letters {
			if flags.has(string(letter)) {
				return true
			}
			if strings.ContainsRune("mSGnF", letter) { // The rest is its value.
				break
			}
		}
		return false
	})
}
