agents:
  copilot:
    packs: [default]
    protect: ["**/.copilot/{hooks/**,settings.json,config.json}", "**/.github/{hooks/**,copilot/settings*.json}"]
