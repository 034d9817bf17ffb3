agents:
  qwen:
    packs: [default]
    protect: ["**/.qwen/{settings.json,trustedFolders.json,.env}", "{/Library/Application Support/QwenCode,C:/ProgramData/qwen-code}/*.json"]
