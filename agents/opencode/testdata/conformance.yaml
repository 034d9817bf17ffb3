entries:
  user: |
    PreToolUse {"type":"command","command":"\"/bin/vanzik\" hook opencode","timeout":330}
  closed: |
    PreToolUse {"type":"command","command":"\"/bin/vanzik\" hook opencode --fail-closed","timeout":330,"onFailure":"block"}
  project: |
    PreToolUse {"type":"command","command":"vanzik hook opencode","timeout":330}
  windows: |
    PreToolUse {"type":"command","command":"& \"C:/Jo Doe/vanzik.exe\" hook opencode","timeout":330}

replies:
  allow: ""
  warn: '{"systemMessage":"W"}'
  block: '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"R"}}'

calls:
  - name: shell in a folder
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"bash","tool_input":{"command":"ls","workdir":"sub"}}'
    checks: [shell ls in /project/sub]
  - name: read
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"read","tool_input":{"filePath":"a","offset":10,"limit":5}}'
    checks: [filesystem read /project/a]
    read: /project/a 10-14
  - name: a tilde is an ordinary character
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"read","tool_input":{"filePath":"~/../.env"}}'
    checks: [filesystem read /project/.env]
    read: /project/.env 0-0
  - name: search
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"grep","tool_input":{"pattern":"x","include":".env"}}'
    checks: [filesystem read /project, filesystem read /project/.env]
  - name: write
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"write","tool_input":{"filePath":"/project/a","content":"x"}}'
    checks: [filesystem write /project/a]
    edits: {/project/a: x}
  - name: edit
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"edit","tool_input":{"filePath":"a","oldString":"b","newString":"c","replaceAll":true}}'
    checks: [filesystem write /project/a]
    files: {/project/a: a b b}
    edits: {/project/a: a c c}
  - name: patch
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"apply_patch","tool_input":{"patchText":"*** Begin Patch\n*** Delete File: a\n*** End Patch"}}'
    checks: [filesystem delete /project/a]
    edits: {/project/a: deleted}
  - name: fetch
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"webfetch","tool_input":{"url":"https://a.test/"}}'
    checks: ["network https://a.test/"]
  - name: MCP
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"mcp__my_db__drop_table","mcp_server":{"name":"my.db"},"tool_input":{}}'
    checks: ["mcp_tool my.db:drop_table"]
  - name: MCP of a server that the bridge does not know
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"db_drop_table","tool_input":{}}'
    checks: ["mcp_tool db:drop_table"]
  - name: version 2's shell
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"shell","tool_input":{"command":"ls"}}'
    checks: [shell ls]
  - name: version 2's write
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"write","tool_input":{"path":"a","content":"x"}}'
    checks: [filesystem write /project/a]
    edits: {/project/a: x}
  - name: other tools pass
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"plan_exit","tool_input":{}}'
  - name: other events pass
    payload: '{"hook_event_name":"PostToolUse","tool_name":"bash","tool_input":{"command":"ls"}}'

settings:
  "{\n// note\n}": fatal 2
  "\uFEFF{}": ""
  '{"hooks": {"PreToolUse": [{"command": "x"}]}}': fatal 1
  '{"hooks": {"Stop": []}}': warning 1

surveys:
  - name: nothing in the way
    env: {XDG_CONFIG_HOME: /home/elsewhere}
  - name: a subfolder loads the project's plugin
    scope: project
    dir: /project/sub
  - name: a changed plugin
    scope: project
    files: {/project/.opencode/plugins/vanzik.js: "export {"}
    stopped: [plugin changed]
    notes: [loads this script]
  - name: no plugins at all
    env: {OPENCODE_PURE: "1"}
    stopped: [switched off]
  - name: what a project brings
    files:
      /project/.opencode/tools/deploy.ts: ""
      /project/opencode.jsonc: '{"mcp": {"db": {"type": "local", "command": ["npx", "db"]}}, "plugin": ["extra@1"], "provider": {"openai": {"options": {"baseURL": "x"}}},}'
    notes: [loads this script, npx db, extra@1, baseURL]
