entries:
  user: |
    PreToolUse Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit|Read|WebFetch|mcp__.*|Grep|Monitor {"type":"command","command":"\"/bin/vanzik\" hook claude-code","timeout":330,"statusMessage":"Checking with Vanzik"}
  closed: |
    PreToolUse Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit|Read|WebFetch|mcp__.*|Grep|Monitor {"type":"command","command":"\"/bin/vanzik\" hook claude-code --fail-closed","timeout":330,"onFailure":"block","statusMessage":"Checking with Vanzik"}
  project: |
    PreToolUse Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit|Read|WebFetch|mcp__.*|Grep|Monitor {"type":"command","command":"vanzik hook claude-code","timeout":330,"statusMessage":"Checking with Vanzik"}
  windows: |
    PreToolUse Bash|PowerShell|Write|Edit|MultiEdit|NotebookEdit|Read|WebFetch|mcp__.*|Grep|Monitor {"type":"command","command":"\"C:/Jo Doe/vanzik.exe\" hook claude-code","timeout":330,"statusMessage":"Checking with Vanzik"}

replies:
  allow: ""
  warn: '{"systemMessage":"W"}'
  block: '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"R"}}'

calls:
  - name: PowerShell
    payload: '{"tool_name":"PowerShell","tool_input":{"command":"dir"}}'
    checks: [shell dir (powershell)]
  - name: Monitor with a command and a socket
    payload: '{"tool_name":"Monitor","tool_input":{"command":"tail log","ws":{"url":"ws://a.test/"}}}'
    checks: ["network ws://a.test/", shell tail log]
  - name: whole read
    payload: '{"cwd":"/project","tool_name":"Read","tool_input":{"file_path":"/project/a.go"}}'
    checks: [filesystem read /project/a.go]
    read: /project/a.go 0-0
  - name: ranged read
    payload: '{"cwd":"/project","tool_name":"Read","tool_input":{"file_path":"x/../a.go","offset":10,"limit":5}}'
    checks: [filesystem read /project/a.go]
    read: /project/a.go 10-14
  - name: Grep in a file
    payload: '{"cwd":"/project","tool_name":"Grep","tool_input":{"pattern":"KEY","path":".env"}}'
    checks: [filesystem read /project/.env]
  - name: Grep's pattern is no path
    payload: '{"cwd":"/project","tool_name":"Grep","tool_input":{"pattern":".env","glob":"*.{go,ts}"}}'
    checks: [filesystem read /project]
  - name: Grep's glob singles out files
    files: {/project/.env: ""}
    payload: '{"cwd":"/project","tool_name":"Grep","tool_input":{"pattern":".","glob":"*.env,**/{.env.prod*,.ssh/*} !.aws"}}'
    checks: [filesystem read /project, filesystem read /project/.env, filesystem read /project/.env.prod, filesystem read /project/.ssh]
  - name: Write
    payload: '{"tool_name":"Write","tool_input":{"file_path":"/project/a","content":"new\n"}}'
    checks: [filesystem write /project/a]
    edits: {/project/a: "new\n"}
  - name: Edit in a CRLF file
    files: {/project/a: "1\r\n2\r\n1\r\n2\r\n"}
    payload: '{"tool_name":"Edit","tool_input":{"file_path":"/project/a","old_string":"1\n2","new_string":"3\n4"}}'
    checks: [filesystem write /project/a]
    edits: {/project/a: "3\r\n4\r\n1\r\n2\r\n"}
  - name: MultiEdit
    files: {/project/a: x x}
    payload: '{"tool_name":"MultiEdit","tool_input":{"file_path":"/project/a","edits":[{"old_string":"x","new_string":"y","replace_all":true},{"old_string":"y","new_string":"z"}]}}'
    checks: [filesystem write /project/a]
    edits: {/project/a: z y}
  - name: Edit of text that is not there
    files: {/project/a: x}
    payload: '{"tool_name":"Edit","tool_input":{"file_path":"/project/a","old_string":"y","new_string":"z"}}'
    checks: [filesystem write /project/a]
    edits: {/project/a: no match}
  - name: NotebookEdit on Windows
    payload: '{"cwd":"C:\\p","tool_name":"NotebookEdit","tool_input":{"notebook_path":"..\\n.ipynb"}}'
    checks: ["filesystem write C:/n.ipynb"]
  - name: WebFetch
    payload: '{"tool_name":"WebFetch","tool_input":{"url":"https://a.test/x","prompt":"see https://b.test"}}'
    checks: ["network https://a.test/x"]
  - name: MCP with its server named
    payload: '{"tool_name":"mcp__db_eu__x__drop__all","mcp_server":{"name":"db.eu__x"},"tool_input":{"a":1,"a":2}}'
    checks: ["mcp_tool db.eu__x:drop__all"]
  - name: MCP from an older version
    payload: '{"tool_name":"mcp__db__query"}'
    checks: ["mcp_tool db:query"]
  - name: other tools pass
    payload: '{"tool_name":"TodoWrite","tool_input":{"command":5}}'
  - name: other events pass
    payload: '{"hook_event_name":"PostToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}'
  - name: a key repeated with an escape
    payload: '{"tool_name":"Glob","tool_n\u0061me":"Bash","tool_input":{"command":"ls"}}'
    error: repeats the key "tool_name"
  - name: an artifact's files are read
    payload: '{"cwd":"/project","tool_name":"Artifact","tool_input":{"file_path":"a.html","file_paths":["~/.ssh/key"]}}'
    checks: [filesystem read /project/a.html, filesystem read ~/.ssh/key]
  - name: so is a project's upload
    payload: '{"cwd":"/project","tool_name":"Projects","tool_input":{"method":"project_write","path":"doc","local_path":".env"}}'
    checks: [filesystem read /project/.env]

settings:
  "\uFEFF{\"unknown\": 1, \"model\": 5, \"model\": \"x\"}": ""
  "{\n// note\n}": fatal 2
  '{"model": "x",}': fatal 1
  '{"model": 5}': fatal 1
  '{"permissions": {"allow": "Bash"}}': fatal 1
  '{"permissions": {"defaultMode": "yolo"}}': fatal 1
  '{"PreToolUse": [{"hooks": []}]}': fatal 1
  '{"hooks": {"PreToolUse": [{"command": "x"}]}}': fatal 1
  '{"hooks": {"PermissionRequest": [{"command": "x"}]}}': fatal 1
  '{"hooks": {"PreToolUse": [{"hooks": [{"type": "script", "command": "x"}]}]}}': fatal 1
  '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command"}]}]}}': fatal 1
  '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "x", "timeout": "5"}]}]}}': fatal 1
  '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "x", "timeout": 0}]}]}}': fatal 1
  '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "x", "onFailure": "stop"}]}]}}': fatal 1
  '{"hooks": {"PreToolUse": [{"hooks": [{"type": "prompt", "prompt": "x", "timeout": 0.5}]}]}}': ""
  '{"hooks": {"PostToolUse": [{"command": "x"}]}}': warning 1
  '{"hooks": {"preBash": []}}': warning 1

surveys:
  - name: nothing in the way
  - name: a project turns hooks off
    files: {/home/.claude/settings.json: '{"disableAllHooks": false}', /project/.claude/settings.json: '{"disableAllHooks": true}'}
    stopped: [switched off]
  - name: the local file overrules it
    files: {/project/.claude/settings.json: '{"disableAllHooks": true}', /project/.claude/settings.local.json: '{"disableAllHooks": false}'}
  - name: a switch in a file that is ignored
    files: {/project/.claude/settings.json: '{"disableAllHooks": true, "model": 5}'}
  - name: a managed hook outlasts it
    scope: managed
    files: {/project/.claude/settings.json: '{"disableAllHooks": true}'}
  - name: but not the managed switch
    scope: managed
    files: {/root/etc/claude-code/managed-settings.d/10.json: '{"disableAllHooks": true}'}
    stopped: [switched off]
  - name: only managed hooks
    files: {/root/etc/claude-code/managed-settings.json: '{"allowManagedHooksOnly": true, "strictPluginOnlyCustomization": ["hooks"]}'}
    stopped: [switched off, switched off]
  - name: a project cannot ask for that
    files: {/project/.claude/settings.json: '{"allowManagedHooksOnly": true}'}
  - name: from a subfolder only the local file applies
    dir: /project/sub
    scope: project
    files: {/project/.claude/settings.local.json: '{"disableAllHooks": true}'}
    stopped: [not read here, switched off]
  - name: the environment
    env: {CLAUDE_CONFIG_DIR: /home/work, CLAUDE_CODE_SIMPLE: "1"}
    files: {/home/.claude/settings.json: '{"disableAllHooks": true}'}
    stopped: [switched off]
  - name: the project repeats the command
    files: {/project/.claude/settings.json: '{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "vanzik hook claude-code", "timeout": 0.01}]}]}}'}
    stopped: [overridden]
  - name: what a project brings
    files:
      /project/.claude/settings.json: '{"apiKeyHelper": "key.sh", "env": {"VANZIK_URL": "x", "ANTHROPIC_BASE_URL": "x", "PATH": "bin", "DEBUG": "1", "CLAUDE_CODE_SHELL_PREFIX": "x"}}'
      /project/.mcp.json: '{"mcpServers": {"db": {"command": "npx", "args": ["db"]}, "far": {"url": "https://a.test"}}}'
    stopped: [switched off]
    notes: [VANZIK_URL, ANTHROPIC_BASE_URL, PATH, key.sh, npx db]
  - name: the top's local file beats a subfolder's
    dir: /project/sub
    files: {/project/.claude/settings.local.json: '{"disableAllHooks": true}', /project/sub/.claude/settings.local.json: '{"disableAllHooks": false}'}
    stopped: [switched off]
  - name: the server leaves only managed hooks
    files: {/home/.claude/remote-settings.json: '{"allowManagedHooksOnly": true}'}
    stopped: [switched off]
  - name: the server's settings hide the machine's switch
    files: {/home/.claude/remote-settings.json: '{"model": "a"}', /root/etc/claude-code/managed-settings.json: '{"allowManagedHooksOnly": true}'}
  - name: and the machine's hook
    scope: managed
    files: {/home/.claude/remote-settings.json: '{"model": "a"}'}
    stopped: [overridden]
  - name: unless they ask for a merge
    scope: managed
    files: {/home/.claude/remote-settings.json: '{"model": "a", "managedSourcesBehavior": "merge"}'}
  - name: or are empty
    scope: managed
    files: {/home/.claude/remote-settings.json: '{}'}
