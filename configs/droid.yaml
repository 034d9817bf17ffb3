agents:
  droid:
    packs: [default]
    protect: ["**/.factory/{hooks.json,hooks/hooks.json,settings.json}", "{/Library/Application Support,C:/Program Files}/Factory/settings.json"]
