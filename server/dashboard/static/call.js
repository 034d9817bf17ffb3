// One call, as every page shows it: in full, or as a row that opens.

import { post } from "./api.js";
import { facts, fill, h, link } from "./dom.js";
import { exceptionButton } from "./exceptions.js";
import { agentOf, badge, brief, dateTime, dollars, indented, number, projectOf, stamp, target, whereWritten } from "./format.js";
import { place } from "./memory.js";
import { undoPanel } from "./undo.js";

/** The whole command or path, with the pieces that matched marked. */
export function subject(request, pieces) {
  const text = target(request);
  const lines = text.split("\n").length;
  const long = lines > 6 || text.length > 400; // it may scroll, and hide its end
  const box = h("pre.subject", long ? { tabIndex: 0 } : {}, text);
  const targets = pieces.filter((piece) => piece && piece !== text);
  if (request.scope === "shell" && targets.length > 0) {
    // Only a shell's parser can tell a command from the same words in a string. The text is whole without marks.
    post("locate", { request, targets }).then((spans) => fill(box, marked(text, spans)), () => {});
  }
  return [box, long && h("p.muted.size", `${number(text.length)} characters${lines > 1 ? ` in ${number(lines)} lines` : ""}: read it to the end.`)];
}

function marked(text, spans) {
  const parts = spans.map(({ start, end }, i) => [text.slice(spans[i - 1]?.end ?? 0, start), h("mark", text.slice(start, end))]);
  return [parts, text.slice(spans.at(-1)?.end ?? 0)];
}

/** An MCP tool's arguments. */
export function toolArguments({ meta }) {
  return meta?.arguments && [
    h("pre.arguments", { tabIndex: 0, ariaLabel: "Arguments" }, indented(meta.arguments)),
    meta.arguments_cut && h("p.notice.hold", "These arguments were too large to send whole, so their long texts are cut short."),
  ];
}

const code = (text) => text && h("code", text);

export const sessionLink = (id) => id && h("a", { href: link("sessions", { id }) }, code(id));

/** A rule's name, which leads to the rule in the policy, and where it is written. */
export function ruleLinks(rule, { seq, ...origin }) {
  return rule && [
    h("a", { href: link("policy", { rule, seq }), title: "Show this rule in the policy" }, code(rule)),
    origin.layer && h("span.muted.written", " in ", whereWritten(origin)),
  ];
}

/** Why a call got its verdict, and whatever the subject does not already say. */
export function reasons(request, result, seq) {
  const other = (value) => value !== target(request) && code(value);
  return [
    ["Reason", result.reason],
    ["Matched", other(result.matched)],
    ["Rule", ruleLinks(result.matched_rule, { seq, layer: result.layer, file: result.rule_file, line: result.rule_line })],
    ["Set aside", ruleLinks(result.lifted, {})],
    ["Path", other(request.path)],
    ["URL", other(request.url)],
    ["Domain", !request.url && other(request.domain)],
    ["Cost", request.est_cost && other(dollars(request.est_cost))],
    ["Folder", code(request.meta?.cwd)],
    ["Session", sessionLink(request.session_id)],
  ];
}

export const kindOf = (request) => [request.scope, request.action].filter(Boolean).join(" · ");

/** An exception is for one project, and lifts none of a team's rules. */
export const canBeExcepted = (request, result) => Boolean(request.meta?.cwd) && result.layer !== "team";

/** The buttons and links under an open record. */
function actions({ seq, kind, outcome, session_id, request, result }) {
  const wasHeld = outcome === "held" || kind === "approval";
  return h("div.cluster.actions",
    wasHeld && canBeExcepted(request, result) && exceptionButton(request),
    seq && h("a.button", { href: `#/activity/${seq}` }, "Link to this record"),
    session_id && h("a.button", { href: link("sessions", { id: session_id, at: seq }) }, "Show in its session"),
    result.matched_rule && h("a.button", { href: link("activity", { rule: result.matched_rule }) }, "Records of this rule"));
}

function details(record) {
  const { request, result, approval } = record;
  const meta = Object.entries(request.meta ?? {}).filter(([name]) => !["cwd", "arguments", "arguments_cut"].includes(name));
  const answered = approval && [
    approval.outcome,
    approval.for_session && " for the session",
    approval.resolved_by && ` by ${approval.resolved_by}`,
    approval.resolved_at && `, ${dateTime(approval.resolved_at)}`,
  ];
  return h("div.stack.opened", subject(request, [result.matched]), toolArguments(request), facts([
    ...reasons(request, result, record.seq),
    ["Parent", sessionLink(request.parent_session_id)],
    ["Answer", answered],
    ["Note", approval?.note],
    ["Test", record.outcome === "test" && "Setup or doctor sent this call, to prove that the hook blocks. It is in no count."],
    ["Scope", kindOf(request)],
    ["Key", record.key],
    ["Person", record.person],
    ["Policy", code(record.policy_version)],
    ["On trial", record.trial && [badge(record.trial.decision), " by ", code(record.trial.matched_rule), ` in ${record.trial.version}`]],
    ["Time", [dateTime(record.timestamp), record.offline && record.kind === "check" && ", decided without the server"]],
    ["Record", record.seq && `${number(record.seq)}${record.duration_ms ? `, decided in ${record.duration_ms.toFixed(2)} ms` : ""}`],
    ["Meta", code(meta.map(([name, value]) => `${name}=${value}`).join("  "))],
  ]), undoPanel(record), actions(record));
}

/** Who or what decided, where that was not a rule. */
function decider({ kind, outcome, approval, result }) {
  if (result.lifted && outcome === "allowed") return result.matched_rule.endsWith(":paused") ? "paused" : "by an exception";
  if (kind === "guard") return "code guard";
  if (kind !== "approval") return "";
  if (outcome === "approved" && approval.for_session) return "for the session";
  return approval.resolved_by && `by ${approval.resolved_by}`;
}

/** An audit record as a row. The last column names the agent and the project, unless aside is given. */
export function recordRow(record, aside) {
  const { request, result } = record;
  const isCall = request.scope && !["retention", "admin"].includes(record.kind);
  const text = isCall ? [!request.command && request.action, target(request)].filter(Boolean).join(" ") : result.reason || result.matched || "";
  const row = h("details.record", h("summary",
    stamp(record.timestamp),
    h("span.verdict", badge(record.outcome)),
    h("span.what", h("code.clip", brief(text)), h("span.muted", decider(record))),
    h("span.who.clip", aside ?? [isCall && agentOf(request), " ", h("span.muted", projectOf(request.meta?.cwd))]),
  ));
  const { open } = place();
  const key = record.seq ?? record.id;
  function onToggle() {
    if (row.open) open.add(key);
    else open.delete(key);
    if (row.open && row.childElementCount === 1) row.append(details(record));
  }
  row.addEventListener("toggle", onToggle);
  if (open.has(key)) {
    row.open = true;
    onToggle();
  }
  return row;
}
