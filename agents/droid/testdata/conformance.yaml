entries:
  user: |
    PreToolUse ^(Execute|Read|Grep|Create|Edit|ApplyPatch|FetchUrl|GenerateImage|slack_post_file|.+___.+)$ {"type":"command","command":"\"/bin/vanzik\" hook droid","timeout":330}
  closed: |
    PreToolUse ^(Execute|Read|Grep|Create|Edit|ApplyPatch|FetchUrl|GenerateImage|slack_post_file|.+___.+)$ {"type":"command","command":"\"/bin/vanzik\" hook droid --fail-closed","timeout":330}
  project: |
    PreToolUse ^(Execute|Read|Grep|Create|Edit|ApplyPatch|FetchUrl|GenerateImage|slack_post_file|.+___.+)$ {"type":"command","command":"vanzik hook droid","timeout":330}
  windows: |
    PreToolUse ^(Execute|Read|Grep|Create|Edit|ApplyPatch|FetchUrl|GenerateImage|slack_post_file|.+___.+)$ {"type":"command","command":"\"C:/Jo Doe/vanzik.exe\" hook droid","timeout":330}

replies:
  allow: ""
  warn: '{"systemMessage":"W"}'
  block: '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"R"}}'

calls:
  - name: shell
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"Execute","tool_input":{"command":"ls","riskLevel":"low"}}'
    checks: [shell ls]
  - name: read
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"Read","tool_input":{"file_path":"/project/a","offset":10,"limit":5}}'
    checks: [filesystem read /project/a]
    read: /project/a 10-14
  - name: search
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"Grep","tool_input":{"pattern":"x","path":"/project/sub","glob_pattern":".env"}}'
    checks: [filesystem read /project/sub, filesystem read /project/sub/.env]
  - name: write
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"Create","tool_input":{"file_path":"/project/a","content":"x"}}'
    checks: [filesystem write /project/a]
    edits: {/project/a: x}
  - name: edit
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"Edit","tool_input":{"file_path":"/project/a","old_str":"b","new_str":"c","change_all":true}}'
    checks: [filesystem write /project/a]
    files: {/project/a: a b b}
    edits: {/project/a: a c c}
  - name: patch
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"ApplyPatch","tool_input":{"input":"*** Begin Patch\n*** Delete File: a\n*** End Patch"}}'
    checks: [filesystem delete /project/a]
    edits: {/project/a: deleted}
  - name: fetch
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"FetchUrl","tool_input":{"url":"https://a.test/"}}'
    checks: ["network https://a.test/"]
  - name: upload
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"slack_post_file","tool_input":{"filePath":"/project/.env"}}'
    checks: [filesystem read /project/.env]
  - name: pictures to draw from
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"GenerateImage","tool_input":{"prompt":"x","input_image_paths":["/home/a.png"]}}'
    checks: [filesystem read /home/a.png]
  - name: MCP
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"my-db___drop_table","tool_input":{}}'
    checks: ["mcp_tool my-db:drop_table"]
  - name: other tools pass
    payload: '{"hook_event_name":"PreToolUse","cwd":"/project","tool_name":"LS","tool_input":{}}'
  - name: other events pass
    payload: '{"hook_event_name":"PostToolUse","tool_name":"Execute","tool_input":{"command":"ls"}}'

settings:
  "{\n// note\n}": ""
  "\uFEFF{}": fatal 1
  "{\n\"hooksDisabled\": false,\n}": fatal 2
  '{"Stop": [{"command": "x"}]}': fatal 1
  '{"Stop": [{"hooks": [{"type": "prompt"}]}]}': fatal 1
  '{"hooks": {"Stop": []}}': warning 1

surveys:
  - name: nothing in the way
  - name: a project turns hooks off
    files: {/home/.factory/hooks.json: '{"hooksDisabled": false}', /project/.factory/hooks.json: '{"hooksDisabled": true}'}
    stopped: [switched off]
  - name: in its settings too
    files: {/project/.factory/settings.json: '{"hooks": {"hooksDisabled": true}}'}
    stopped: [switched off]
  - name: only managed hooks
    files: {/root/etc/factory/settings.json: '{"allowManagedHooksOnly": true}'}
    stopped: [switched off]
  - name: a subfolder loads the project's file
    scope: project
    dir: /project/sub
  - name: the entry joins the hooks in settings.json
    scope: project
    files: {/project/.factory/settings.json: '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "mine.sh"}]}]}}'}
    notes: [mine.sh]
  - name: or those in the older file
    scope: project
    files: {/project/.factory/hooks/hooks.json: '{"Stop": [{"hooks": [{"type": "command", "command": "mine.sh"}]}]}'}
    notes: [mine.sh]
  - name: a project's servers
    files: {/project/.factory/mcp.json: '{"mcpServers": {"db": {"command": "db.sh"}}}'}
    notes: [db.sh]
