description: Keys, disks, sudo, rm -rf, force pushes, and Vanzik itself
default: on

# The allow lists are what lets a coding agent do anything else.
rules:
  - scope: filesystem
    deny:
      - id: key-folders
        guards: keys
        paths: ["**/.{ssh,aws,gnupg}/**", "~/.{ssh,aws,gnupg}/**"]
        message: This folder holds keys and credentials
      - id: vanzik-keys
        guards: vanzik
        paths: ["**/.vanzik/{*.key,vanzik.db*}"]
        message: Vanzik's keys and approvals are not for agents
      - id: vanzik-folder
        guards: vanzik
        action: read
        paths: ["~/.vanzik"]
        message: This folder holds Vanzik's keys; name the one file that you need
      - id: system-files
        action: write
        paths: ["/etc/**", "/usr/**", "C:/Windows/**"]
        message: Changes the system's own files
      - id: raw-disk
        action: write
        paths: ["/dev/{sd,hd,vd,xvd,nvme,mmcblk,md,dm-,disk,rdisk}*", "/dev/{disk,mapper}/**", "/PhysicalDrive*"]
        message: Writes straight to a disk
    require_approval:
      - id: dotenv
        paths: ["**/.env", "**/.env.*"]
        unless: {paths: ["**/.env*.{example,sample,template}", "**/.env.{example,sample,template}.*"]}
        message: Environment files hold secrets
      - id: vanzik-files
        guards: vanzik
        action: write
        paths:
          - "**/.vanzik/**"
          - "~/.vanzik/**"
          - "{~/.local/bin,~/go/bin,~/bin,/opt/homebrew/bin,**/$PATH}/vanzik{,.exe}"
          - "~/{.config/systemd/user,Library/LaunchAgents}/*vanzik*"
          - "{/Library/Application Support,C:/ProgramData}/Vanzik/**"
        message: Changes Vanzik's policy, service or program
      - id: hook-settings
        guards: vanzik
        action: write
        paths: ["<agent-settings>"]
        message: These settings can switch an agent's hooks off
    allow:
      - paths: ["**"]

  - scope: shell
    deny:
      - {id: fork-bomb, construct: fork_bomb, message: A fork bomb would freeze the machine}
      - id: format-disk
        command: "mkfs*|mke2fs|newfs*|format-volume|clear-disk"
        unless: [{args: ["*.img"]}, {flags: ["help|version"]}]
        message: Formats a disk
      - {id: erase-disk, command: diskutil, args: ["erase*|zeroDisk|partitionDisk"], message: Erases a disk}
      - id: self-approval
        guards: vanzik
        command: vanzik
        args: ["approve|deny|dashboard|keys"]
        unless: {flags: ["h|help"]}
        message: Only a person may answer approvals, open the dashboard or manage keys
    require_approval:
      - {id: sudo, command: "sudo|sudoedit|doas|pkexec|run0|su", message: Runs as another user}
      - id: rm-rf
        command: rm
        flags: ["r|R|recursive", "f|force"]
        unless: {target: disposable}
        message: Deletes a folder and all that is in it; in the project, `rm -r` lets Vanzik keep a copy
      - id: remove-item-recurse
        command: Remove-Item
        flags: [Recurse]
        unless: [{flags: [WhatIf]}, {target: disposable}]
        message: Deletes a folder and all that is in it
      - {id: git-push-force, command: git, args: [push], flags: ["f|force|mirror"], message: Overwrites the remote's history; --force-with-lease spares other people's commits}
      - {id: git-push-plus, command: git, args: [push, "+*"], message: Overwrites the remote's history}
      - {id: git-reset-hard, command: git, args: [reset], flags: [hard], message: Discards uncommitted work; `git stash` keeps it}
      - {id: git-clean, command: git, args: [clean], unless: {flags: ["n|dry-run|h|help"]}, message: Deletes untracked files; see which with -n}
      - id: download-to-shell
        runs_output_of: "curl|wget|fetch|http|https|xh|Invoke-WebRequest|Invoke-RestMethod"
        message: Runs a download that nobody has read
      - id: vanzik-settings
        guards: vanzik
        command: vanzik
        args: ["disconnect|uninstall|connect|setup|apply"]
        unless: {flags: ["dry-run|h|help"]}
        message: Changes how Vanzik guards your agents
      - id: vanzik-upkeep
        guards: vanzik
        command: vanzik
        args: ["server|policy|hooks|guard|tenants|audit", "stop|edit|add|remove|set*|*install|prune"]
        unless: {flags: ["dry-run|h|help"]}
        message: Changes how Vanzik guards your agents
      - id: vanzik-upkeep
        guards: vanzik
        command: vanzik
        args: [tenants, policy]
        unless: {flags: ["h|help"]}
        message: Changes how Vanzik guards your agents
      - {id: vanzik-kill, guards: vanzik, command: "kill|pkill|killall|taskkill|Stop-Process", pattern: "*vanzik*", message: Stops Vanzik}
      - id: vanzik-service
        guards: vanzik
        command: "systemctl|launchctl"
        args: ["stop|kill|disable|mask|unload|bootout|remove", "*vanzik*"]
        message: Stops Vanzik
    allow:
      - pattern: "*"

  - scope: network
    deny:
      - id: cloud-metadata
        guards: keys
        domain: ["169.254.0.0/16", "fd00:ec2::/32", "fd20:ce::254", "100.100.100.200", "168.63.129.16", "*169?254?169?254*",
                 "metadata", "metadata.google.internal", "metadata.goog", "metadata.tencentyun.com", "instance-data", "instance-data.*.internal"]
        message: Cloud metadata endpoints hand out credentials
    allow:
      - domain: "*"
