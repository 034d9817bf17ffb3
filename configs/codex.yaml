agents:
  codex:
    packs: [default]
    protect: ["**/.codex/{hooks.json,config.toml,*.config.toml}",
              "{/Library/Application Support,C:/ProgramData,C:/Program Files}/OpenAI/Codex/**"]
