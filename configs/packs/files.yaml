description: Deleting the project, sweeping deletes outside it, and shell start-up files
default: on

rules:
  - scope: shell
    require_approval:
      - id: delete-project
        destroys: "file|tree"
        target: whole-project
        message: Deletes the whole project or its history; name the part that should go
      - id: shred-outside
        command: "shred|gshred|srm"
        destroys: "file|tree"
        target: outside
        message: Wipes a file outside the project for good; `rm` lets Vanzik keep a copy
      - id: delete-outside
        destroys: tree
        target: outside
        message: Deletes many files outside the project; name each file, and Vanzik keeps a copy
      - id: rsync-delete-remote
        command: rsync
        args: ["*", "??*:*"]
        flags: ["del|delete|delete-before|delete-during|delete-delay|delete-after|delete-excluded"]
        unless: {flags: ["n|dry-run"]}
        message: Deletes files on another machine; see which with --dry-run
      - id: permissions-outside
        destroys: permissions
        target: outside
        message: Replaces the modes or owners of a whole tree outside the project; name the files that need it
      - id: crontab-remove
        command: crontab
        flags: [r]
        message: Deletes all scheduled jobs; keep them with `crontab -l` first
      - id: crontab-remove
        command: crontab
        words: "-"
        unless: {piped_from: crontab}
        message: Replaces all scheduled jobs; add to what `crontab -l` prints
    save:
      - {id: files-save, destroys: "file|tree|overwrite", message: Keeps a copy of what is deleted or overwritten}
      - {id: edits-save, destroys: edit, message: Keeps a copy of a file before a patch or a script changes it}

  - scope: filesystem
    require_approval:
      - id: shell-startup
        action: write
        paths:
          - "~/.{bashrc,bash_profile,bash_login,bash_logout,bash_aliases,profile,zshrc,zshenv,zprofile,zlogin,zlogout,kshrc,cshrc,tcshrc}"
          - "~/.config/{fish/config.fish,fish/conf.d/*.fish,nushell/config.nu,nushell/env.nu,zsh/.z*,powershell/*profile.ps1}"
          - "~/Documents/**/{PowerShell,WindowsPowerShell}/*profile.ps1"
        message: Every new shell runs this file; set what you need in this shell, or in the project
    save:
      - {id: files-save, destroys: "file|overwrite", message: Keeps a copy of what a redirect overwrites or a tool deletes}
      - {id: edits-save, destroys: edit, message: Keeps a copy of a file before an agent's own tool changes it}
