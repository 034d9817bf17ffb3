agents:
  cursor:
    packs: [default]
    protect: ["**/.cursor/{hooks.json,cli.json,cli-config.json,managed/**}",
              "{/Library/Application Support,C:/ProgramData}/Cursor/hooks.json"]
