description: Discarding all changes at once, deleting remote branches, and rewriting history
default: on

rules:
  - scope: shell
    require_approval:
      - id: git-discard-all
        destroys: changes
        target: whole-project
        message: Discards all uncommitted changes; name the files, or use `git stash`
      - id: git-stash-clear
        destroys: stash
        target: whole-project
        message: Drops every stash; drop one with `git stash drop`
      - id: git-worktree-force
        destroys: worktree
        target: whole-project
        message: Deletes a worktree with its uncommitted work; without --force, git checks that there is none
      - id: git-push-delete
        command: git
        args: [push]
        flags: ["d|delete|prune"]
        unless: &dry-run {flags: ["n|dry-run|h|help"]}
        message: &remote-ref Deletes a branch or tag on the remote, for everybody
      - {id: git-push-delete, command: git, args: [push, ":?*"], unless: *dry-run, message: *remote-ref}
      - id: git-rewrite-history
        command: git
        args: ["filter-branch|filter-repo"]
        unless: &only-looks {flags: ["dry-run|analyze|h|help|version"]}
        message: &rewrites Rewrites the whole history; try it on a fresh clone first
      - {id: git-rewrite-history, command: "git-filter-repo|bfg", unless: *only-looks, message: *rewrites}
      - {id: git-rewrite-history, command: git, args: [lfs, migrate, "import|export"], unless: [*only-looks, {flags: [no-rewrite]}], message: *rewrites}
      - id: git-expire
        command: git
        args: [reflog, "expire|delete|drop"]
        unless: [*dry-run, {args: [reflog, "show|exists"]}]
        message: &lost-commits Removes the last way back to commits that no branch holds
      - {id: git-expire, command: git, args: [gc], flags: ["prune=now|prune=all"], message: *lost-commits}
      - {id: git-expire, command: git, args: [prune], unless: *dry-run, message: *lost-commits}
      - id: vcs-discard
        command: "hg|svn"
        args: [revert]
        flags: ["C|no-backup|R|recursive"]
        unless: *dry-run
        message: &no-copy Discards uncommitted work, of which no copy is kept; shelve it first
      - {id: vcs-discard, command: hg, args: ["update|up"], flags: ["C|clean"], message: *no-copy}
      - {id: vcs-discard, command: hg, args: ["purge|clean"], unless: {flags: ["p|print"]}, message: *no-copy}
    save:
      - {id: git-save, destroys: "changes|untracked|stash|branch|worktree", message: Keeps a copy of what git could not give back}
