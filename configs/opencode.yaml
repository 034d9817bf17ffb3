agents:
  opencode:
    packs: [default]
    protect: ["**/{.opencode,.config/opencode}/{plugin,plugins}/**", "**/opencode.{json,jsonc}"]
