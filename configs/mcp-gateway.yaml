agents:
  mcp-gateway:
    packs: [default]
