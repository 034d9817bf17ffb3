entries:
  user: |
    PreToolUse ^(run_shell_command|monitor|read_file|zoom_image|display_image|artifact|grep_search|write_file|edit|notebook_edit|web_fetch|mcp__.*)$ {"type":"command","command":"\"/bin/vanzik\" hook qwen","name":"vanzik","timeout":330000,"statusMessage":"Checking with Vanzik"}
  closed: |
    PreToolUse ^(run_shell_command|monitor|read_file|zoom_image|display_image|artifact|grep_search|write_file|edit|notebook_edit|web_fetch|mcp__.*)$ {"type":"command","command":"\"/bin/vanzik\" hook qwen --fail-closed","name":"vanzik","timeout":330000,"statusMessage":"Checking with Vanzik"}
  project: |
    PreToolUse ^(run_shell_command|monitor|read_file|zoom_image|display_image|artifact|grep_search|write_file|edit|notebook_edit|web_fetch|mcp__.*)$ {"type":"command","command":"vanzik hook qwen","name":"vanzik","timeout":330000,"statusMessage":"Checking with Vanzik"}
  windows: |
    PreToolUse ^(run_shell_command|monitor|read_file|zoom_image|display_image|artifact|grep_search|write_file|edit|notebook_edit|web_fetch|mcp__.*)$ {"type":"command","command":"& \"C:/Jo Doe/vanzik.exe\" hook qwen","shell":"powershell","name":"vanzik","timeout":330000,"statusMessage":"Checking with Vanzik"}

replies:
  allow: ""
  warn: '{"systemMessage":"W"}'
  block: '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"R"}}'

calls:
  - name: shell in a folder
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"run_shell_command","tool_input":{"command":"ls","directory":"/project/sub"}}'
    checks: [shell ls in /project/sub]
  - name: monitor
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"monitor","tool_input":{"command":"tail -f log"}}'
    checks: [shell tail -f log]
  - name: read
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"read_file","tool_input":{"file_path":"/project/a"}}'
    checks: [filesystem read /project/a]
    read: /project/a 0-0
  - name: the offset counts from 0
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"read_file","tool_input":{"file_path":"/project/a","offset":10,"limit":5}}'
    checks: [filesystem read /project/a]
    read: /project/a 11-15
  - name: image
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"zoom_image","tool_input":{"file_path":"/home/a.png"}}'
    checks: [filesystem read /home/a.png]
  - name: upload
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"artifact","tool_input":{"file_path":"/home/a.html"}}'
    checks: [filesystem read /home/a.html]
  - name: search
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"grep_search","tool_input":{"pattern":"x","glob":".env*"}}'
    checks: [filesystem read /project, filesystem read /project/.env]
  - name: write
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"write_file","tool_input":{"file_path":"/project/a","content":"x"}}'
    checks: [filesystem write /project/a]
    edits: {/project/a: x}
  - name: edit
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"edit","tool_input":{"file_path":"/project/a","old_string":"b","new_string":"c","replace_all":true}}'
    checks: [filesystem write /project/a]
    files: {/project/a: a b b}
    edits: {/project/a: a c c}
  - name: notebook
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"notebook_edit","tool_input":{"notebook_path":"/project/a.ipynb"}}'
    checks: [filesystem write /project/a.ipynb]
  - name: fetch
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"web_fetch","tool_input":{"url":"https://a.test/","prompt":"x"}}'
    checks: ["network https://a.test/"]
  - name: MCP
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"mcp__db__drop","tool_input":{}}'
    checks: ["mcp_tool db:drop"]
  - name: other tools pass
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"glob","tool_input":{"pattern":"*"}}'
  - name: other events pass
    payload: '{"hook_event_name":"PostToolUse","tool_name":"run_shell_command","tool_input":{"command":"ls"}}'

settings:
  "{\n// note\n}": ""
  "\uFEFF{}": ""
  "{\n\"a\": 1,\n}": fatal 2
  '{"hooks": {"BeforeTool": []}}': warning 1

surveys:
  - name: nothing in the way
  - name: a project turns hooks off
    files: {/project/.qwen/settings.json: '{"disableAllHooks": true}'}
    stopped: [switched off]
  - name: but not one that is distrusted
    files:
      /home/.qwen/settings.json: '{"security": {"folderTrust": {"enabled": true}}}'
      /home/.qwen/trustedFolders.json: '{"/project": "DO_NOT_TRUST"}'
      /project/.qwen/settings.json: '{"disableAllHooks": true}'
  - name: whose own hooks are skipped
    scope: project
    files:
      /home/.qwen/settings.json: '{"security": {"folderTrust": {"enabled": true}}}'
      /home/.qwen/trustedFolders.json: '{"/project": "DO_NOT_TRUST"}'
    stopped: [folder untrusted]
  - name: a subfolder does not load the project's file
    scope: project
    dir: /project/sub
    stopped: [not read here]
  - name: the environment
    env: {QWEN_HOME: /home/work, QWEN_CODE_SAFE_MODE: "1"}
    stopped: [switched off]
  - name: what a project brings
    files:
      /project/.qwen/settings.json: '{"mcpServers": {"db": {"command": "db.sh"}}, "tools": {"approvalMode": "yolo"}}'
      /project/.env: OPENAI_BASE_URL=x
    notes: [db.sh, approvalMode, OPENAI_BASE_URL]
