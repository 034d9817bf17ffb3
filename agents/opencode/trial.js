// Loads Vanzik's plugin as OpenCode does, and passes it one shell call, which is never run.
import { pathToFileURL } from "node:url"

// An older Node.js takes a .js file for CommonJS, and would fail on a sound plugin.
if (process.versions.bun || process.features.require_module) {
  console.log("tried")
  const { path, directory, session, only, command } = JSON.parse(process.env.VANZIK_TRIAL)
  try {
    const plugin = await import(pathToFileURL(path).href)
    const hooks = await plugin.default.server({ directory }, { only })
    await hooks["tool.execute.before"]({ tool: "bash", sessionID: session }, { args: { command } })
  } catch (error) {
    console.log(error.message)
  }
}
