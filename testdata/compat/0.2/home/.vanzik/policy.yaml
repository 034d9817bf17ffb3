# Vanzik's policy. The server reloads it when you save.
#
# Deny beats require_approval, which beats allow. What no rule allows is denied.
# Try a call:       vanzik explain --agent claude-code shell 'git push -f'
# Check this file:  vanzik policy validate
version: "1"
name: starter
description: A sandbox for your own agents, and a block of looser rules for each coding agent.

# The base rules judge every agent that has no block under "agents", such as those built on the SDK.
rules:
  - scope: filesystem
    deny:
      - id: key-folders
        paths: ["**/.{ssh,aws,gnupg}/**", "~/.{ssh,aws,gnupg}/**"]
        message: This folder holds keys and credentials
      - id: vanzik-folder
        paths: ["~/.vanzik", "**/.vanzik/{*.key,vanzik.db*}"]
        message: Vanzik's keys and approvals are not for agents
      - id: raw-disk
        action: write
        paths: ["/dev/{sd,hd,vd,xvd,nvme,mmcblk,md,dm-,disk,rdisk}*", "/dev/{disk,mapper}/**", "/PhysicalDrive*"]
        message: Writes straight to a disk
    require_approval:
      - id: dotenv
        paths: ["**/.env", "**/.env.*"]
        unless: [{paths: ["**/.env*.{example,sample,template}"]}, {paths: ["./workspace/**"], action: write}]
        message: Environment files hold secrets
    allow:
      - paths: ["./workspace/**"]

  - scope: shell
    deny:
      - {id: fork-bomb, construct: fork_bomb, message: A fork bomb would freeze the machine}
      - {id: format-disk, command: "mkfs*|mke2fs|newfs*", message: Formats a disk}
    require_approval:
      - {id: rm-rf, command: rm, flags: ["r|R|recursive", "f|force"], message: Deletes a folder and all that is in it}
      - {id: python, command: "python|python2*|python3*", message: Runs code that the policy cannot read}
    allow:
      - command: "ls|cat|head|tail|wc|grep|pwd|cd|echo|which|whoami|true"
      - {command: git, args: ["status|diff|log|show"], unless: {flags: ["c|config-env|exec-path|output"]}}
      - {command: vanzik, args: [status]}
    rate_limit: {max_requests: 600, window: 1m}

  - scope: network
    deny:
      - &cloud-metadata
        id: cloud-metadata
        domain: ["169.254.0.0/16", "fd00:ec2::/32", "fd20:ce::254", "100.100.100.200", "168.63.129.16", "*169?254?169?254*",
                 "metadata", "metadata.google.internal", "metadata.goog", "metadata.tencentyun.com", "instance-data", "instance-data.*.internal"]
        message: Cloud metadata endpoints hand out credentials
    allow:
      - domain: ["github.com", "*.github.com", "*.githubusercontent.com", "stackoverflow.com"]
      - domain: ["pypi.org", "docs.python.org", "docs.npmjs.com", "pkg.go.dev", "developer.mozilla.org"]

  - scope: browser
    deny:
      - *cloud-metadata
    allow:
      - domain: "*"

  - scope: data
    allow:
      - action: form_input

  - scope: cost
    limits: {max_per_action: "$0.50", max_per_session: "$10.00", alert_threshold: "$0.25"}

  # MCP tools are named "server:tool".
  - scope: mcp_tool
    require_approval:
      - {id: delete, pattern: "*:*delete*", message: The tool's name says that it deletes}
      - {id: destroy, pattern: "*:*destroy*", message: The tool's name says that it destroys}
      - id: drop
        pattern: "*:*drop*"
        unless: [{pattern: "*:*dropdown*"}, {pattern: "*:*dropbox*"}, {pattern: "*:*drag*drop*"}]
        message: The tool's name says that it drops data
    allow:
      - pattern: "*"

  # Tools that the LLM proxy or an SDK adapter cannot place in another scope.
  - scope: unmapped
    allow:
      - pattern: "*"

# The MCP gateway and the LLM proxy also check these tools' paths, URLs and commands.
tool_scope_map:
  - {pattern: "*:read_file", scope: filesystem}
  - {pattern: "*:read_*_file", scope: filesystem}
  - {pattern: "*:read_multiple_files", scope: filesystem}
  - {pattern: "*:write_file", scope: filesystem}
  - {pattern: "*:edit_file", scope: filesystem}
  - {pattern: "*:move_file", scope: filesystem}
  - {pattern: "*:delete_file", scope: filesystem}
  - {pattern: "*:search_files", scope: filesystem}
  - {pattern: "*:get_file_info", scope: filesystem}
  - {pattern: "*:create_directory", scope: filesystem}
  - {pattern: "*:list_directory*", scope: filesystem}
  - {pattern: "*:directory_tree", scope: filesystem}
  - {pattern: "*:fetch", scope: network}
  - {pattern: "*:run_command", scope: shell}
  - {pattern: "*:execute_command", scope: shell}
  # Anthropic's built-in tools, as the LLM proxy sees them.
  - {pattern: bash, scope: shell}
  - {pattern: "str_replace_*", scope: filesystem}

# notifications:
#   approval_required: [{type: desktop}, {type: slack, url_env: SLACK_WEBHOOK_URL}]
#   on_deny: [{type: webhook, url: "https://example.com/denied", secret_env: WEBHOOK_SECRET}]

# A coding agent may do anything that its packs do not stop: see "vanzik policy packs". Denials and
# holds that you add to the base rules apply to it too. "protect" lists the files that hold its hooks.
agents:
  claude-code:
    packs: [default]
    protect: ["**/.claude/settings{,.local}.json", "~/.claude.json",
              "{/Library/Application Support,C:/ProgramData,C:/Program Files}/ClaudeCode/**"]
  gemini-cli:
    packs: [default]
    protect: ["**/.gemini/{settings,trustedFolders}.json",
      "{/Library/Application Support,C:/ProgramData,C:/Program Files}/{GeminiCli,gemini-cli}/**"]
  cursor:
    packs: [default]
    protect: ["**/.cursor/{hooks.json,managed/**}", "{/Library/Application Support,C:/ProgramData}/Cursor/hooks.json"]
  codex:
    packs: [default]
    protect: ["**/.codex/{hooks.json,config.toml,*.config.toml}",
      "{/Library/Application Support,C:/ProgramData,C:/Program Files}/OpenAI/Codex/**"]
  copilot:
    packs: [default]
    protect: ["**/.copilot/{hooks/**,settings.json,config.json}", "**/.github/{hooks/**,copilot/settings*.json}"]
  windsurf:
    packs: [default]
    protect: ["**/{.codeium,.codeium/windsurf,.windsurf}/hooks.json", "{/Library/Application Support,C:/ProgramData}/Windsurf/hooks.json"]
  qwen:
    packs: [default]
    protect: ["**/.qwen/{settings.json,trustedFolders.json,.env}", "{/Library/Application Support/QwenCode,C:/ProgramData/qwen-code}/*.json"]
  droid:
    packs: [default]
    protect: ["**/.factory/{hooks.json,hooks/hooks.json,settings.json}", "{/Library/Application Support,C:/Program Files}/Factory/settings.json"]
  opencode:
    packs: [default]
    protect: ["**/{.opencode,.config/opencode}/{plugin,plugins}/**", "**/opencode.{json,jsonc}"]
  devin:
    packs: [default]
    protect: ["**/.devin/{hooks,config}*.json", "~/{.config,AppData/Roaming}/devin/config.json"]
  mcp-gateway:
    packs: [default]

all_agents:
  rules:
    - {scope: shell, deny: [{id: make-release, command: make, args: [release]}]}
