agents:
  windsurf:
    packs: [default]
    protect: ["**/{.codeium,.codeium/windsurf,.windsurf}/hooks.json", "{/Library/Application Support,C:/ProgramData}/Windsurf/hooks.json"]
