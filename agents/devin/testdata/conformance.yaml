entries:
  user: |
    PreToolUse {"type":"command","command":"\"/bin/vanzik\" hook devin","timeout":330}
  closed: |
    PreToolUse {"type":"command","command":"\"/bin/vanzik\" hook devin --fail-closed","timeout":330}
  project: |
    PreToolUse {"type":"command","command":"vanzik hook devin","timeout":330}
  windows: |
    PreToolUse {"type":"command","command":"\"C:/Jo Doe/vanzik.exe\" hook devin","timeout":330}

replies:
  allow: ""
  warn: ""
  block: "exit 2: R"

calls:
  - name: shell
    payload: '{"hook_event_name":"PreToolUse","tool_name":"exec","tool_input":{"command":"ls"}}'
    checks: [shell ls]
    env: {DEVIN_PROJECT_DIR: /project}
  - name: read
    payload: '{"hook_event_name":"PreToolUse","tool_name":"read","tool_input":{"file_path":"a"}}'
    checks: [filesystem read /project/a]
    env: {DEVIN_PROJECT_DIR: /project}
  - name: search
    payload: '{"hook_event_name":"PreToolUse","tool_name":"grep","tool_input":{"path":"sub"}}'
    checks: [filesystem read /project/sub]
    env: {DEVIN_PROJECT_DIR: /project}
  - name: write
    payload: '{"hook_event_name":"PreToolUse","tool_name":"write","tool_input":{"file_path":"a","content":"x"}}'
    checks: [filesystem write /project/a]
    env: {DEVIN_PROJECT_DIR: /project}
    edits: {/project/a: x}
  - name: edit
    payload: '{"hook_event_name":"PreToolUse","tool_name":"edit","tool_input":{"file_path":"a","old_string":"b","new_string":"c","replace_all":true}}'
    checks: [filesystem write /project/a]
    env: {DEVIN_PROJECT_DIR: /project}
    files: {/project/a: a b b}
    edits: {/project/a: a c c}
  - name: fetch
    payload: '{"hook_event_name":"PreToolUse","tool_name":"webfetch","tool_input":{"url":"https://a.test/"}}'
    checks: ["network https://a.test/"]
    env: {DEVIN_PROJECT_DIR: /project}
  - name: MCP
    payload: '{"hook_event_name":"PreToolUse","tool_name":"mcp__db__drop","tool_input":{}}'
    checks: ["mcp_tool db:drop"]
    env: {DEVIN_PROJECT_DIR: /project}
  - name: other tools pass
    payload: '{"hook_event_name":"PreToolUse","tool_name":"glob","tool_input":{}}'
    env: {DEVIN_PROJECT_DIR: /project}
  - name: other events pass
    payload: '{"hook_event_name":"PostToolUse","tool_name":"exec","tool_input":{"command":"ls"}}'

settings:
  "{\n// note\n}": ""
  "\uFEFF{}": warning 1
  '{"hooks": {"Stop": [{"command": "x"}]}}': warning 1

surveys:
  - name: nothing in the way
    scope: local
  - name: a project's own file has no wrapper
    scope: project
    files: {/project/.devin/hooks.v1.json: '{"Stop": [{"hooks": [{"type": "command", "command": "mine.sh"}]}]}'}
    notes: [mine.sh]
  - name: what Devin would run
    files:
      /project/.devin/hooks.v1.json: '{"SessionStart": [{"hooks": [{"command": "start.sh"}]}]}'
      /project/.devin/config.json: '{"mcpServers": {"db": {"command": "db.sh"}}}'
    notes: [start.sh, db.sh]
