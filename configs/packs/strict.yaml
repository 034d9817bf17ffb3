description: Holds what would be saved and passed, and every rm -rf
default: off

rules:
  - scope: shell
    require_approval:
      - id: strict-rm-rf
        command: rm
        flags: ["r|R|recursive", "f|force"]
        message: &folder Deletes a folder and all that is in it
      - {id: strict-rm-rf, command: Remove-Item, flags: [Recurse], unless: {flags: [WhatIf]}, message: *folder}
      - id: strict-git
        destroys: "changes|untracked|stash|branch|worktree"
        message: Discards work that git cannot give back; commit or stash it first
      - {id: strict-delete, destroys: "file|tree", unless: {target: disposable}, message: &deletes Deletes files; move them aside instead}
      - {id: strict-overwrite, destroys: overwrite, unless: &no-loss {target: "disposable|new"}, message: &overwrites Overwrites a file; write to a new one instead}
      - {id: strict-edit, destroys: edit, unless: *no-loss, message: *overwrites}

  - scope: filesystem
    require_approval:
      - {id: strict-delete, destroys: file, unless: {target: disposable}, message: *deletes}
      - {id: strict-overwrite, destroys: overwrite, unless: *no-loss, message: *overwrites}
      - {id: strict-edit, destroys: edit, unless: *no-loss, message: *overwrites}
