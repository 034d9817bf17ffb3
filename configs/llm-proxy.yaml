agents:
  llm-proxy:
    packs: [default]
