entries:
  user: |
    PreToolUse Bash|apply_patch|mcp__.*|view_image {"type":"command","command":"\"/bin/vanzik\" hook codex","timeout":330,"statusMessage":"Checking with Vanzik"}
  closed: |
    PreToolUse Bash|apply_patch|mcp__.*|view_image {"type":"command","command":"\"/bin/vanzik\" hook codex --fail-closed","timeout":330,"statusMessage":"Checking with Vanzik","onFailure":"block"}
  project: |
    PreToolUse Bash|apply_patch|mcp__.*|view_image {"type":"command","command":"vanzik hook codex","timeout":330,"statusMessage":"Checking with Vanzik"}
  windows: |
    PreToolUse Bash|apply_patch|mcp__.*|view_image {"type":"command","command":"& \"C:/Jo Doe/vanzik.exe\" hook codex","timeout":330,"statusMessage":"Checking with Vanzik"}

replies:
  allow: ""
  warn: '{"systemMessage":"W"}'
  block: '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"R"}}'

calls:
  - name: every file of a patch
    files: {/project/c: "one\n"}
    payload: '{"cwd":"/project","tool_name":"apply_patch","tool_input":{"command":"*** Begin Patch\n*** Add File: ~/a\n+x\n*** Delete File: d/../.e\tnv\n*** Update File: c\n*** Move to: /etc/d\n-one\n+two\n*** End Patch"}}'
    checks: [filesystem write /project/~/a, filesystem delete /project/.env, filesystem delete /project/c, filesystem write /etc/d]
    edits: {/project/~/a: "x\n", /project/.env: deleted, /project/c: deleted, /etc/d: "two\n"}
  - name: a patch in a heredoc
    payload: '{"cwd":"/project","tool_name":"Bash","tool_input":{"command":"cd ''a b'' && apply_patch <<EOF\n*** Begin Patch\n*** Add File: n\n+$x\n*** End Patch\nEOF"}}'
    checks: ["shell cd 'a b' && apply_patch <<EOF\n*** Begin Patch\n*** Add File: n\n+$x\n*** End Patch\nEOF"]
    edits: {/project/a b/n: "$x\n"}
  - name: a patch after a cd in other shells
    payload: '{"cwd":"/project","tool_name":"Bash","tool_input":{"command":"(cd a); ls $(cd b) <(cd c); apply_patch <<EOF\n*** Begin Patch\n*** Add File: n\n+x\n*** End Patch\nEOF"}}'
    checks: ["shell (cd a); ls $(cd b) <(cd c); apply_patch <<EOF\n*** Begin Patch\n*** Add File: n\n+x\n*** End Patch\nEOF"]
    edits: {/project/n: "x\n"}
  - name: a patch that is only printed
    payload: '{"cwd":"/project","tool_name":"Bash","tool_input":{"command":"echo ''*** Begin Patch\n*** Delete File: n\n*** End Patch''"}}'
    checks: ["shell echo '*** Begin Patch\n*** Delete File: n\n*** End Patch'"]
  - name: no patch at all
    payload: '{"tool_name":"apply_patch","tool_input":{"command":"hello"}}'
    error: patch line 1
  - name: view_image
    payload: '{"cwd":"/project","tool_name":"view_image","tool_input":{"path":"x.png"}}'
    checks: [filesystem read /project/x.png]
  - name: MCP
    payload: '{"tool_name":"mcp__my_db__drop__all","tool_input":{}}'
    checks: ["mcp_tool my_db:drop__all"]
  - name: other events pass
    payload: '{"hook_event_name":"PermissionRequest","tool_name":"Bash","tool_input":{"command":"ls"}}'

settings:
  "\uFEFF{}": fatal 1
  "{\n/* note */}": fatal 2
  '{"$schema": "x"}': fatal 1
  "{\"hooks\": {},\n\"hooks\": {}}": fatal 2
  '{"hooks": null}': fatal 1
  '{"description": "\ud800"}': fatal 1
  '{"description": "a", "description": "b"}': fatal 1
  '{"hooks": {"Stop": [{"matcher": "a", "matcher": "b", "hooks": [{"type": "command", "command": "x"}]}]}}': fatal 1
  '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x", "command": "y"}]}]}}': fatal 1
  '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x", "a": 1, "a": 2}]}]}}': ""
  '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x", "additionalContextLimit": "9"}]}]}}': fatal 1
  '{"hooks": {"Stop": {}}}': fatal 1
  '{"hooks": {"Stop": [{"hooks": [{"command": "x"}]}]}}': fatal 1
  '{"hooks": {"Stop": [{"hooks": [{"type": "http", "url": "x"}]}]}}': fatal 1
  '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x", "timeout": 1.5}]}]}}': fatal 1
  '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x", "onFailure": "stop"}]}]}}': fatal 1
  '{"description": "x", "hooks": {"Stop": [{"matcher": null, "hooks": [{"type": "command", "command": "x", "timeout": null, "a": 1}]}]}}': ""
  '{"hooks": {"Stop": [{"command": "x"}]}}': warning 1
  '{"hooks": {"OnSave": 5}}': warning 1

surveys:
  - name: a new hook is untrusted
    stopped: [untrusted]
  - name: a reviewed one runs
    files:
      /home/.codex/config.toml: &reviewed |
        [hooks.state."/home/.codex/hooks.json:pre_tool_use:0:0"]
        trusted_hash = "sha256:1555ee294138db57884d1fea5a471445dd176d47b8279734c9131743f972e1a2"
  - name: until a group comes before it
    files: {/home/.codex/config.toml: *reviewed, /home/.codex/hooks.json: '{"hooks": {"PreToolUse": [{"hooks": []}]}}'}
    stopped: [untrusted]
  - name: another hash
    files: {/home/.codex/config.toml: 'hooks.state."/home/.codex/hooks.json:pre_tool_use:0:0".trusted_hash = "sha256:0"'}
    stopped: [modified]
  - name: disabled
    files: {/home/.codex/config.toml: 'hooks.state."/home/.codex/hooks.json:pre_tool_use:0:0".enabled = false'}
    stopped: [disabled]
  - name: an untrusted project has no say
    scope: managed
    files: {/project/.codex/config.toml: features.hooks = false}
  - name: a trusted one turns off even managed hooks
    scope: managed
    dir: /project/sub
    files: {/home/.codex/config.toml: &trusted 'projects."/project".trust_level = "trusted"', /project/sub/.codex/config.toml: features.codex_hooks = false}
    stopped: [switched off]
  - name: unless the requirements pin them
    scope: managed
    files: {/home/.codex/config.toml: *trusted, /project/.codex/config.toml: features.hooks = false, /root/etc/codex/requirements.toml: features.hooks = true}
  - name: only managed hooks
    files: {/home/.codex/config.toml: *reviewed, /root/etc/codex/requirements.toml: allow_managed_hooks_only = true}
    stopped: [switched off]
  - name: a project's hook needs both kinds of trust
    scope: project
    stopped: [folder untrusted, untrusted]
  - name: what a project brings
    scope: managed
    files:
      /project/.codex/config.toml: "[mcp_servers.db]\ncommand = 'db.sh'\n[shell_environment_policy.set]\nBASH_ENV = 'x'"
      /project/.codex/rules/a.rules: "prefix_rule(pattern=['rm'], decision='prompt')\nprefix_rule(pattern=['make'])"
    notes: [db.sh, BASH_ENV, outside its sandbox]
