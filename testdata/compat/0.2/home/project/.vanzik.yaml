version: 1
agents: [claude-code, codex]
fail_mode: closed
hooks:
  - {name: format, event: after-tool, tools: edit, command: make fmt, timeout: 30s}
mcp_servers:
  docs: {url: "https://mcp.example.com/mcp", agents: [codex]}
permissions:
  deny: [{shell: make deploy}]
policy:
  exceptions:
    - {id: rm-rf-out, scope: shell, allow: rm -rf out}
