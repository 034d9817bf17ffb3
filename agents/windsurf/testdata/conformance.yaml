entries:
  user: |
    pre_run_command {"command":"\"/bin/vanzik\" hook windsurf","show_output":true}
    pre_read_code {"command":"\"/bin/vanzik\" hook windsurf","show_output":true}
    pre_write_code {"command":"\"/bin/vanzik\" hook windsurf","show_output":true}
    pre_mcp_tool_use {"command":"\"/bin/vanzik\" hook windsurf","show_output":true}
  closed: |
    pre_run_command {"command":"\"/bin/vanzik\" hook windsurf --fail-closed","show_output":true}
    pre_read_code {"command":"\"/bin/vanzik\" hook windsurf --fail-closed","show_output":true}
    pre_write_code {"command":"\"/bin/vanzik\" hook windsurf --fail-closed","show_output":true}
    pre_mcp_tool_use {"command":"\"/bin/vanzik\" hook windsurf --fail-closed","show_output":true}
  project: |
    pre_run_command {"command":"vanzik hook windsurf","show_output":true}
    pre_read_code {"command":"vanzik hook windsurf","show_output":true}
    pre_write_code {"command":"vanzik hook windsurf","show_output":true}
    pre_mcp_tool_use {"command":"vanzik hook windsurf","show_output":true}
  windows: |
    pre_run_command {"command":"\"C:/Jo Doe/vanzik.exe\" hook windsurf","powershell":"& \"C:/Jo Doe/vanzik.exe\" hook windsurf; exit $LASTEXITCODE","show_output":true}
    pre_read_code {"command":"\"C:/Jo Doe/vanzik.exe\" hook windsurf","powershell":"& \"C:/Jo Doe/vanzik.exe\" hook windsurf; exit $LASTEXITCODE","show_output":true}
    pre_write_code {"command":"\"C:/Jo Doe/vanzik.exe\" hook windsurf","powershell":"& \"C:/Jo Doe/vanzik.exe\" hook windsurf; exit $LASTEXITCODE","show_output":true}
    pre_mcp_tool_use {"command":"\"C:/Jo Doe/vanzik.exe\" hook windsurf","powershell":"& \"C:/Jo Doe/vanzik.exe\" hook windsurf; exit $LASTEXITCODE","show_output":true}

replies:
  allow: ""
  warn: ""
  block: "exit 2: R"

calls:
  - name: read
    payload: '{"agent_action_name":"pre_read_code","tool_info":{"file_path":"/project/a"}}'
    checks: [filesystem read /project/a]
  - name: write
    files: {/project/a: a b}
    payload: '{"agent_action_name":"pre_write_code","tool_info":{"file_path":"/project/a","edits":[{"old_string":"b","new_string":"c"}]}}'
    checks: [filesystem write /project/a]
    edits: {/project/a: a c}
  - name: MCP
    payload: '{"agent_action_name":"pre_mcp_tool_use","tool_info":{"mcp_server_name":"db","mcp_tool_name":"drop"}}'
    checks: ["mcp_tool db:drop"]
  - name: other events pass
    payload: '{"agent_action_name":"post_run_command","tool_info":{"command_line":"ls"}}'
  - name: Devin's shell
    payload: '{"hook_event_name":"PreToolUse","tool_name":"exec","tool_input":{"command":"ls"}}'
    checks: [shell ls]
  - name: Devin's paths start at its variable
    env: {DEVIN_PROJECT_DIR: /project}
    payload: '{"hook_event_name":"PreToolUse","tool_name":"write","tool_input":{"file_path":"a","content":"x"}}'
    checks: [filesystem write /project/a]
    edits: {/project/a: x}
  - name: Devin's MCP
    payload: '{"hook_event_name":"PreToolUse","tool_name":"mcp__db__drop","tool_input":{}}'
    checks: ["mcp_tool db:drop"]

settings:
  "{\n// note\n}": fatal 2
  "\uFEFF{}": warning 1
  '{"hooks": {"pre_user_prompt": [{"powershell": "x"}]}}': ""
  '{"hooks": {"pre_user_prompt": [{}]}}': warning 1

surveys:
  - name: the entry joins the newer file
    scope: project
    files: {/project/.devin/hooks.json: '{"hooks": {"pre_user_prompt": [{"command": "log.sh"}]}}'}
    notes: [log.sh]
