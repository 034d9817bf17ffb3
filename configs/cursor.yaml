agents:
  cursor:
    packs: [default]
    protect: ["**/.cursor/{hooks.json,managed/**}", "{/Library/Application Support,C:/ProgramData}/Cursor/hooks.json"]
