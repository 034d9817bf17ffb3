// Vanzik's plugin for OpenCode: it runs the hooks that vanzik.json, beside it, lists.
// Vanzik writes this file and undoes any change to it. `vanzik disconnect opencode` removes it.
import { spawn } from "node:child_process"
import { readFile } from "node:fs/promises"
import { fileURLToPath } from "node:url"

const hooksFile = fileURLToPath(new URL("vanzik.json", import.meta.url))
const defaultTimeoutSeconds = 60

// A hook that waits for an approval must not outlive OpenCode.
const running = new Set()
process.once("exit", () => running.forEach((child) => child.kill()))

// The file is read for each call, so a change needs no restart. A broken one blocks.
async function handlersFor(event, tool) {
  try {
    const text = await readFile(hooksFile, "utf8")
    const groups = JSON.parse(text.replace(/^\uFEFF/, "").trim() || "{}").hooks?.[event] ?? []
    const selects = ({ matcher }) => !matcher || matcher === "*" || new RegExp(matcher).test(tool)
    return groups.filter(selects).flatMap((group) => group.hooks.filter((handler) => handler.command))
  } catch (error) {
    if (error.code === "ENOENT") return []
    throw new Error(`Vanzik cannot use ${hooksFile}: ${error.message}. Ask the user to run \`vanzik doctor\`.`)
  }
}

function start(command, cwd) {
  if (process.platform !== "win32") return spawn("/bin/sh", ["-c", command], { cwd })
  const line = `${command}; if (-not $?) { exit [Math]::Max(1, $LASTEXITCODE) }`
  return spawn("powershell", ["-NoProfile", "-NonInteractive", "-Command", line], { cwd, windowsHide: true })
}

// Resolves to the hook's exit status and output. The status is null if it did not end by itself.
function run(handler, payload) {
  return new Promise((resolve) => {
    const child = start(handler.command, payload.cwd)
    const output = { stdout: "", stderr: "" }
    const finish = (status, cause = "") => {
      clearTimeout(timer)
      running.delete(child)
      resolve({ status, stdout: output.stdout, stderr: cause || output.stderr.trim() })
    }
    const timer = setTimeout(() => {
      child.kill()
      finish(null, "it ran out of time")
    }, (handler.timeout ?? defaultTimeoutSeconds) * 1000)
    running.add(child)
    child.on("error", (error) => finish(null, error.message))
    child.on("close", (status) => finish(status))
    for (const name of ["stdout", "stderr"]) {
      child[name]?.setEncoding("utf8").on("data", (text) => (output[name] += text))
    }
    child.stdin?.on("error", () => {}) // A hook may answer without reading its input.
    child.stdin?.end(JSON.stringify(payload))
  })
}

// Reads a hook's answer as Claude Code does. OpenCode cannot be made to ask, so "ask" blocks.
function judge(handler, { status, stdout, stderr }) {
  let reply = {}
  try {
    reply = JSON.parse(stdout) ?? {}
  } catch {
    // Plain text is no answer.
  }
  const { permissionDecision, permissionDecisionReason } = reply.hookSpecificOutput ?? {}
  const refused = ["deny", "ask"].includes(permissionDecision) || reply.decision === "block"
  if (refused || status === 2) {
    return { block: permissionDecisionReason || reply.reason || stderr || "A hook blocked this call." }
  }
  if (status === 0) return { warning: reply.systemMessage }
  const failure = `The hook \`${handler.command}\` failed: ${stderr || `exit status ${status}`}`
  return handler.onFailure === "block" ? { block: failure } : { warning: failure }
}

// Runs an event's hooks in turn, and returns the reason of the first that blocks.
async function runHooks(payload, warn, only) {
  for (const handler of await handlersFor(payload.hook_event_name, payload.tool_name)) {
    if (only && handler.command !== only) continue
    const { block, warning } = judge(handler, await run(handler, payload))
    if (block) return block
    if (warning) warn(warning)
  }
}

// OpenCode names an MCP tool server_tool. Hooks get mcp__server__tool, and the server's true name.
function named(tool, servers) {
  const plain = (server) => server.replace(/[^\w-]/g, "_")
  const [server] = servers.filter((name) => tool.startsWith(`${plain(name)}_`)).sort((a, b) => b.length - a.length)
  if (!server || tool === "apply_patch") return { tool_name: tool }
  return { tool_name: `mcp__${plain(server)}__${tool.slice(server.length + 1)}`, mcp_server: { name: server } }
}

// The plugin for OpenCode 1. `vanzik doctor` names the only hook to run.
export async function server({ directory, client }, { only } = {}) {
  let servers = []
  const warn = (message) => {
    // Text on a terminal would garble OpenCode's screen.
    if (!process.stderr.isTTY) console.error(message)
    client?.tui?.showToast({ body: { message, variant: "warning" } })?.catch(() => {})
  }
  const payload = (event, call, args) => ({
    hook_event_name: event,
    session_id: call.sessionID,
    tool_use_id: call.callID,
    cwd: directory,
    ...named(call.tool, servers),
    tool_input: args,
  })
  return {
    async config(config) {
      servers = Object.keys(config.mcp ?? {})
    },
    async "tool.execute.before"(call, { args }) {
      const reason = await runHooks(payload("PreToolUse", call, args), warn, only)
      if (reason) throw new Error(reason)
    },
    async "tool.execute.after"(call, result) {
      const reason = await runHooks({ ...payload("PostToolUse", call, call.args), tool_response: result }, warn, only)
      if (reason && result) result.output = `${result.output ?? ""}\n\n${reason}`
    },
  }
}

// The plugin for OpenCode 2. Version 1 calls it too, but without `tool`.
async function setup(context) {
  await context.tool?.hook("execute.before", async (call) => {
    const payload = {
      hook_event_name: "PreToolUse",
      session_id: call.sessionID,
      tool_use_id: call.id,
      cwd: context.location?.directory ?? process.cwd(),
      tool_name: call.tool,
      tool_input: call.input,
    }
    const reason = await runHooks(payload, console.error)
    if (reason) throw new Error(reason)
  })
}

export default { id: "vanzik", server, setup }
