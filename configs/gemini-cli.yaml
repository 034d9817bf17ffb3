agents:
  gemini-cli:
    packs: [default]
    protect: ["**/.gemini/{settings.json,trustedFolders.json,policies/**}",
              "{/Library/Application Support,C:/ProgramData,C:/Program Files}/{GeminiCli,gemini-cli}/**"]
