agents:
  claude-code:
    packs: [default]
    protect: ["**/.claude/settings{,.local}.json", "~/.claude.json",
              "{/Library/Application Support,C:/ProgramData,C:/Program Files}/ClaudeCode/**"]
