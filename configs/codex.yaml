agents:
  codex:
    packs: [default]
    protect: ["**/.codex/{hooks.json,config.toml,*.config.toml,rules/**}",
              "{/Library/Application Support,C:/ProgramData,C:/Program Files}/OpenAI/Codex/**"]
