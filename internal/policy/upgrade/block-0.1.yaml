# The rules that version 0.1 copied into each agent's block.
- scope: filesystem
  deny:
    - id: key-folders
      paths: ["**/.{ssh,aws,gnupg}/**", "~/.{ssh,aws,gnupg}/**"]
      message: This folder holds keys and credentials
    - id: vanzik-keys
      paths: ["**/.vanzik/{*.key,vanzik.db*}"]
      message: Vanzik's keys and approvals are not for agents
    - id: vanzik-folder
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
      action: write
      paths:
        - "**/.vanzik/**"
        - "~/.vanzik/**"
        - "{~/.local/bin,~/go/bin,~/bin,/opt/homebrew/bin,**/$PATH}/vanzik{,.exe}"
        - "~/{.config/systemd/user,Library/LaunchAgents}/*vanzik*"
        - "{/Library/Application Support,C:/ProgramData}/Vanzik/**"
      message: Changes Vanzik's policy, service or program
    - id: hook-settings
      action: write
      paths:
        - "**/.claude/settings{,.local}.json"
        - "**/.cursor/{hooks.json,managed/**}"
        - "**/.gemini/{settings,trustedFolders}.json"
        - "**/.codex/{hooks.json,config.toml,*.config.toml}"
        - "**/.copilot/{hooks/**,settings.json,config.json}"
        - "**/.github/{hooks/**,copilot/settings*.json}"
        - "**/{.codeium,.codeium/windsurf,.windsurf}/hooks.json"
        - "**/.devin/{hooks,config}*.json"
        - "~/{.claude.json,.config/devin/config.json,AppData/Roaming/devin/config.json}"
        - "{/Library/Application Support,C:/ProgramData,C:/Program Files}/{ClaudeCode,GeminiCli,gemini-cli,OpenAI/Codex}/**"
        - "{/Library/Application Support,C:/ProgramData}/{Cursor,Windsurf}/hooks.json"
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
      command: vanzik
      args: ["approve|deny|dashboard|keys"]
      unless: {flags: ["h|help"]}
      message: Only a person may answer approvals, open the dashboard or manage keys
  require_approval:
    - {id: sudo, command: "sudo|sudoedit|doas|pkexec|run0|su", message: Runs as another user}
    - {id: rm-rf, command: rm, flags: ["r|R|recursive", "f|force"], message: Deletes a folder and all that is in it}
    - id: remove-item-recurse
      command: Remove-Item
      flags: [Recurse]
      unless: {flags: [WhatIf]}
      message: Deletes a folder and all that is in it
    - {id: git-push-force, command: git, args: [push], flags: ["f|force|mirror"], message: Overwrites the remote's history}
    - {id: git-push-plus, command: git, args: [push, "+*"], message: Overwrites the remote's history}
    - {id: git-reset-hard, command: git, args: [reset], flags: [hard], message: Discards uncommitted work}
    - {id: git-clean, command: git, args: [clean], unless: {flags: ["n|dry-run|h|help"]}, message: Deletes untracked files}
    - id: download-to-shell
      runs_output_of: "curl|wget|fetch|http|https|xh|Invoke-WebRequest|Invoke-RestMethod"
      message: Runs a download that nobody has read
    - id: vanzik-settings
      command: vanzik
      args: ["disconnect|uninstall|connect|setup|apply"]
      unless: {flags: ["dry-run|h|help"]}
      message: Changes how Vanzik guards your agents
    - id: vanzik-upkeep
      command: vanzik
      args: ["server|policy|hooks|guard|tenants|audit", "stop|edit|add|remove|set*|*install|prune"]
      unless: {flags: ["dry-run|h|help"]}
      message: Changes how Vanzik guards your agents
    - {id: vanzik-kill, command: "kill|pkill|killall|taskkill|Stop-Process", pattern: "*vanzik*", message: Stops Vanzik}
    - id: vanzik-service
      command: "systemctl|launchctl"
      args: ["stop|kill|disable|mask|unload|bootout|remove", "*vanzik*"]
      message: Stops Vanzik
  allow:
    - pattern: "*"

- scope: network
  deny:
    - id: cloud-metadata
      domain: ["169.254.0.0/16", "fd00:ec2::/32", "fd20:ce::254", "100.100.100.200", "168.63.129.16", "*169?254?169?254*",
               "metadata", "metadata.google.internal", "metadata.goog", "metadata.tencentyun.com", "instance-data", "instance-data.*.internal"]
      message: Cloud metadata endpoints hand out credentials
  allow:
    - domain: "*"
