agents:
  gemini-cli:
    packs: [default]
    protect: ["**/.gemini/{settings,trustedFolders}.json",
              "{/Library/Application Support,C:/ProgramData,C:/Program Files}/{GeminiCli,gemini-cli}/**"]
