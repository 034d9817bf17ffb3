package shell

import (
	"slices"
	"strings"
)

// gitRemotes records the addresses that a git command is given to talk to.
func (inv *invocation) gitRemotes() {
	if inv.Name != "git" || inv.Leading == 0 {
		return
	}
	subcommand := inv.Args[inv.Leading-1]
	if !slices.Contains([]string{"clone", "fetch", "pull", "push", "ls-remote", "submodule"}, subcommand) {
		return
	}
	for i, arg := range inv.Args[inv.Leading:] {
		host, rest, _ := strings.Cut(arg, ":")
		// Later words with a colon are refspecs, unless they name a user.
		mayBeHost := i == 0 || strings.Contains(host, "@")
		switch {
		case !isRemotePath(arg) || host == "file" || strings.ContainsAny(host, "{= "):
		case !inv.w.spend(fileCost):
			return
		case strings.HasPrefix(rest, "//"):
			inv.URLs = append(inv.URLs, arg)
		case mayBeHost:
			inv.URLs = append(inv.URLs, "ssh://"+host+"/"+strings.TrimPrefix(rest, "/"))
		}
	}
}

// gitSubtreePush follows the push that git subtree push REMOTE REF ends in.
func (inv *invocation) gitSubtreePush() {
	if inv.spec.name != "git subtree" || len(inv.operands) != 3 || inv.operands[0].text != "push" {
		return
	}
	inv.tool = append([]word{inv.argv[0]}, inv.operands...)
}
