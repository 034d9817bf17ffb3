agents:
  devin:
    packs: [default]
    protect: ["**/.devin/{hooks,config}*.json", "~/{.config,AppData/Roaming}/devin/config.json"]
