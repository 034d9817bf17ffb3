// A box that explains the verdict on a call, without running or auditing it.

import { agentInput, scopes } from "./activity.js";
import { post } from "./api.js";
import { ruleLinks } from "./call.js";
import { facts, field, fill, h, select } from "./dom.js";
import { badge } from "./format.js";
import { place } from "./memory.js";

const examples = { shell: "git push --force", filesystem: "~/.ssh/id_ed25519", network: "https://example.com", browser: "https://example.com", mcp_tool: "github:delete_repo" };
const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: false };

/** Returns the request that a hook would make of what was typed, and what it is worth saying about that. */
function understand({ scope, action, target, agent_id, cwd, args }) {
  const request = { scope, agent_id: agent_id.trim(), meta: cwd.trim() ? { cwd: cwd.trim() } : {} };
  const name = target.trim();
  const [, server, tool] = name.match(/^mcp__(\S+?)__(\S+)$/) ?? [];
  if (server || scope === "mcp_tool") {
    const command = server ? `${server}:${tool}` : name;
    if (!/^[^\s:]+:\S+$/.test(command)) throw new Error(`Which server is that tool of? Write it as server:tool, such as ${examples.mcp_tool}, or as mcp__server__tool.`);
    if (scope === "mcp_tool" && args.trim()) {
      if (!isObject(args)) throw new Error('The arguments must be a JSON object, such as {"repo": "acme/shop"}.');
      request.meta.arguments = args.trim();
    }
    return { request: { ...request, scope: "mcp_tool", command }, remark: server && ["the MCP tool ", h("code", command)] };
  }
  if (scope === "shell") return { request: { ...request, command: target } };
  if (scope === "filesystem") return { request: { ...request, action, path: name } };
  return { request: { ...request, [name.includes("/") ? "url" : "domain"]: name } };
}

function isObject(json) {
  try {
    return JSON.parse(json)?.constructor === Object;
  } catch {
    return false;
  }
}

/** Returns the box, and a function that clears its answer. showLine marks where a piece's rule is written. */
export function tryBox(signal, showLine) {
  const typed = (place().tried ??= {});
  const answer = h("div.stack.answer", { role: "status" });
  const target = h("textarea.mono", { name: "target", rows: 1, required: true, value: typed.target ?? "", ...plain });
  const scope = select("scope", Object.fromEntries(scopes.filter((s) => s in examples).map((s) => [s, s])), typed.scope ?? "shell");
  const action = field("Action", select("action", { read: "read", write: "write", delete: "delete" }, typed.action ?? "read"));
  const args = field("Arguments", h("input.mono", { name: "args", value: typed.args ?? "", placeholder: "Optional JSON", ...plain }));
  const form = h("form.try", { onsubmit, oninput },
    field("Command, path, address or tool", target),
    field("Scope", scope), action, args,
    field("Agent", agentInput(typed.agent_id, "None: the base rules", signal)),
    field("Folder", h("input", { name: "cwd", value: typed.cwd ?? "", placeholder: "Optional", ...plain })),
    h("button.primary", "Check"));
  let asking = new AbortController();

  // A verdict stays on the page only as long as the call and the policy that it is about.
  function clear() {
    asking.abort();
    fill(answer);
    action.hidden = scope.value !== "filesystem";
    args.hidden = scope.value !== "mcp_tool";
    target.placeholder = examples[scope.value];
  }
  function oninput(event) {
    typed[event.target.name] = event.target.value;
    clear();
    showLine();
  }
  target.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  async function onsubmit(event) {
    event.preventDefault();
    clear();
    asking = new AbortController();
    const own = AbortSignal.any([signal, asking.signal]);
    try {
      const { request, remark } = understand(Object.fromEntries(new FormData(form)));
      show(request, remark, await post("try", request, { signal: own }));
    } catch (error) {
      if (!own.aborted) fill(answer, h("p.notice.deny", error.message));
    }
  }
  function unknownAgent(id, { suggestion, agents = [] }) {
    function onclick() {
      typed.agent_id = form.elements.agent_id.value = suggestion;
      form.requestSubmit();
    }
    return h("div.notice.hold.cluster",
      h("span", h("strong", "The policy has no agent ", h("code", id), ". "), !suggestion && agents.length > 0 && `It has ${agents.join(", ")}.`),
      suggestion && h("button", { name: "suggestion", onclick }, `Did you mean ${suggestion}?`));
  }
  function show({ agent_id }, remark, result) {
    const judged = (result.pieces ?? []).filter((piece) => piece.decision);
    const row = (piece) => h("li", badge(piece.decision), h("code", piece.action && `${piece.action} `, piece.target), h("span.muted", ruleLinks(piece.matched_rule, piece)));
    fill(answer,
      agent_id && !result.rules_of && unknownAgent(agent_id, result),
      facts([
        ["Verdict", badge(result.decision)],
        ["Reason", result.reason],
        ["Read as", remark],
        ["Rules", result.rules_of ? ["those of ", h("code", result.rules_of)] : "the base rules, which are for agents without their own"],
      ]),
      judged.length > 0 && h("ul.steps", judged.map(row)));
    showLine(judged.find((piece) => piece.matched_rule === result.matched_rule));
  }

  clear();
  const about = h("p.muted", "Nothing runs, and nothing is audited. Rate and cost limits do not count here. Shift+Enter starts a new line.");
  return { box: h("section.card.panel", h("div", h("h2", "Try a call"), about), form, answer), clear };
}
