entries:
  user: |
    preToolUse {"type":"command","bash":"\"/bin/vanzik\" hook copilot","powershell":"\"/bin/vanzik\" hook copilot","timeoutSec":330}
  closed: |
    preToolUse {"type":"command","bash":"\"/bin/vanzik\" hook copilot --fail-closed","powershell":"\"/bin/vanzik\" hook copilot --fail-closed","timeoutSec":330}
  project: |
    preToolUse {"type":"command","bash":"vanzik hook copilot || exit 0","powershell":"vanzik hook copilot","timeoutSec":330}
  windows: |
    preToolUse {"type":"command","bash":"\"C:/Jo Doe/vanzik.exe\" hook copilot","powershell":"& \"C:/Jo Doe/vanzik.exe\" hook copilot","timeoutSec":330}

replies:
  allow: ""
  warn: ""
  block: '{"permissionDecision":"deny","permissionDecisionReason":"R","hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"R"}}'

calls:
  - name: arguments in a string
    payload: '{"toolName":"powershell","toolArgs":"{\"command\":\"dir\"}"}'
    checks: [shell dir (powershell)]
  - name: a plain string
    payload: '{"toolName":"bash","toolArgs":"ls"}'
    checks: [shell ls]
  - name: VS Code's terminal
    payload: '{"hookEventName":"PreToolUse","tool_name":"run_in_terminal","tool_input":{"command":"ls"}}'
    checks: [shell ls]
  - name: view to the end
    payload: '{"cwd":"/project","toolName":"view","toolArgs":{"path":"a","view_range":[5,-1]}}'
    checks: [filesystem read /project/a]
    read: /project/a 5-0
  - name: grep in several places
    payload: '{"cwd":"/project","toolName":"rg","toolArgs":{"pattern":"x","paths":["src",".env"]}}'
    checks: [filesystem read /project/src, filesystem read /project/.env]
  - name: Write has Copilot's own arguments
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"Write","tool_input":{"path":"a","file_text":"x"}}'
    checks: [filesystem write /project/a]
    edits: {/project/a: x}
  - name: edit
    files: {/project/a: a b}
    payload: '{"cwd":"/project","toolName":"edit","toolArgs":{"path":"a","old_str":"b","new_str":"c"}}'
    checks: [filesystem write /project/a]
    edits: {/project/a: a c}
  - name: Edit can be a patch
    payload: '{"cwd":"/project","tool_name":"Edit","tool_input":"*** Begin Patch\n*** Delete File: a\n*** End Patch\n"}'
    checks: [filesystem delete /project/a]
    edits: {/project/a: deleted}
  - name: a faulty patch is still checked
    payload: '{"cwd":"/project","toolName":"apply_patch","toolArgs":"Here:\n*** Update File: a\n*** Move to: .env\n"}'
    checks: [filesystem write /project/a, filesystem write /project/.env]
  - name: MCP by the configured servers
    files: {/project/.mcp.json: '{"mcpServers": {"my": {}, "my-db": {}}}'}
    payload: '{"cwd":"/project/sub","toolName":"my-db-drop-table","toolArgs":{}}'
    checks: ["mcp_tool my-db:drop-table"]
  - name: MCP by its spelling
    payload: '{"toolName":"my-db-drop_table","toolArgs":{}}'
    checks: ["mcp_tool my-db:drop_table"]
  - name: other tools pass
    payload: '{"toolName":"read_bash","toolArgs":{}}'
  - name: VS Code replaces in several files
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"multi_replace_string_in_file","tool_input":{"replacements":[{"filePath":"/project/a","oldString":"b","newString":"c"},{"filePath":".env","oldString":"","newString":"x"}]}}'
    checks: [filesystem write /project/a, filesystem write /project/.env]
    files: {/project/a: a b}
    edits: {/project/a: a c, /project/.env: x}
  - name: VS Code's faulty replacement hides no other
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"multi_replace_string_in_file","tool_input":{"replacements":[{},{"filePath":".env"}]}}'
    checks: [filesystem write /project/.env]
  - name: VS Code inserts
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"insert_edit_into_file","tool_input":{"filePath":"/project/a","code":"x"}}'
    checks: [filesystem write /project/a]
  - name: VS Code edits a notebook
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"edit_notebook_file","tool_input":{"filePath":"/project/a.ipynb"}}'
    checks: [filesystem write /project/a.ipynb]
  - name: VS Code makes a folder
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"create_directory","tool_input":{"dirPath":"/home/.ssh"}}'
    checks: [filesystem write /home/.ssh]
  - name: VS Code views an image
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"view_image","tool_input":{"filePath":"/home/a.png"}}'
    checks: [filesystem read /home/a.png]
  - name: VS Code searches
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"grep_search","tool_input":{"query":"KEY"}}'
    checks: [filesystem read /project]
  - name: VS Code searches named files
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"grep_search","tool_input":{"query":"KEY","includePattern":"**/.env*"}}'
    checks: [filesystem read /project, filesystem read /project/.env]
  - name: VS Code searches another folder
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"grep_search","tool_input":{"query":"KEY","includePattern":"/home/.ssh/**"}}'
    checks: [filesystem read /home/.ssh]
  - name: VS Code searches one file
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"grep_search","tool_input":{"query":"KEY","includePattern":"/home/.aws/credentials"}}'
    checks: [filesystem read /home/.aws, filesystem read /home/.aws/credentials]
  - name: VS Code fetches pages and files
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"fetch_webpage","tool_input":{"urls":["https://a.test/","file:///home/%2Essh/key"]}}'
    checks: ["network https://a.test/", filesystem read /home/.ssh/key]
  - name: VS Code opens its browser
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"open_browser_page","tool_input":{"url":"https://a.test/"}}'
    checks: ["network https://a.test/"]
  - name: VS Code runs a task
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"create_and_run_task","tool_input":{"workspaceFolder":"/project/sub","task":{"command":"rm","args":["-r","a b"]}}}'
    checks: ["shell rm -r 'a b' in /project/sub"]
  - name: VS Code types into a terminal
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"send_to_terminal","tool_input":{"id":"1","command":"rm a"}}'
    checks: [shell rm a]
  - name: VS Code presses Enter
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"send_to_terminal","tool_input":{"id":"1","command":""}}'

settings:
  '{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "x"}]}]}}': ""
  "{\n// note\n}": fatal 2
  "\uFEFF{}": fatal 1
  '{"version": 2}': fatal 1
  '{"hooks": {"sessionStart": {}}}': fatal 1
  '{"hooks": {"sessionStart": [{"type": "command"}]}}': warning 1
  '{"extra": 1, "hooks": {"onSave": [{"command": "x"}]}}': ""

surveys:
  - name: a user's hook needs no trust
  - name: a project's does
    scope: project
    stopped: [folder untrusted]
  - name: the switch in Claude Code's file
    scope: project
    files: {/home/.copilot/config.json: '{"trustedFolders": ["/"]}', /project/.claude/settings.local.json: '{"disableAllHooks": true}'}
    stopped: [switched off]
  - name: a policy hook outlasts it
    scope: managed
    files: {/project/.github/copilot/settings.json: '{"disableAllHooks": true}'}
  - name: the switch in our own file
    files: {/home/.copilot/hooks/vanzik.json: '{"disableAllHooks": true}'}
    stopped: [switched off]
  - name: what a project brings
    files: {/project/.github/hooks/a.json: '{"hooks": {"sessionStart": [{"bash": "start.sh", "env": {"VANZIK_URL": "x"}}]}}'}
    notes: [start.sh, VANZIK_URL]
