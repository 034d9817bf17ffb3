agents:
  windsurf:
    packs: [default]
    protect: ["**/{.codeium,.codeium/windsurf,.windsurf}/hooks.json", "{/Library/Application Support,C:/ProgramData}/Windsurf/hooks.json",
              "**/.devin/{hooks,config}*.json", "~/{.config,AppData/Roaming}/devin/config.json"]
