// How requests, verdicts, times and numbers are worded.

import { now } from "./api.js";
import { h } from "./dom.js";

/** Every record has one of these words, and the word means the same on every page. */
export const outcomes = {
  allowed: { label: "Allowed", tone: "allow" },
  held: { label: "Held", tone: "hold" },
  denied: { label: "Denied", tone: "deny" },
  approved: { label: "Approved", tone: "info" },
  ran: { label: "Ran", tone: "plain" },
  expired: { label: "Expired", tone: "plain" },
  withdrawn: { label: "Withdrawn", tone: "plain" },
  revoked: { label: "Revoked", tone: "plain" },
  flagged: { label: "Flagged", tone: "info" },
  test: { label: "Test", tone: "plain" },
  pruned: { label: "Pruned", tone: "plain" },
  admin: { label: "Admin", tone: "plain" },
};

/** The outcome of each verdict. These three are the ones that are counted. */
export const verdicts = { ALLOW: "allowed", REQUIRE_APPROVAL: "held", DENY: "denied" };

export const counted = Object.values(verdicts);

/** The label and the colour of an outcome or a verdict. */
export const outcomeOf = (word) => outcomes[verdicts[word] ?? word] ?? { label: word || "Unknown", tone: "plain" };

export function badge(word) {
  const { label, tone } = outcomeOf(word);
  return h(`span.badge.${tone}`, label);
}

export const number = (n) => n.toLocaleString();

export const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

export const dollars = (n) => `$${n.toFixed(n < 0.01 ? 4 : 2)}`;

/** What a request acts on: its command, path, URL or domain. */
export function target(request) {
  return request.command || request.path || request.url || request.domain || (request.est_cost ? dollars(request.est_cost) : request.scope);
}

/** The start of a text on one line, for a row of a list. */
export const brief = (text) => text.slice(0, 300).replaceAll("\n", " ↵ ");

/** Lays JSON out in lines. It is not parsed, which would round long numbers and drop repeated names. */
export function indented(json) {
  let depth = 0;
  const lineBreak = () => `\n${"  ".repeat(Math.min(Math.max(depth, 0), 20))}`;
  return json.replace(/"(?:[^"\\]+|\\.)*"?|\{\}|\[\]|[{}[\],:]/gs, (token) => {
    if (token === "{" || token === "[") depth++;
    if (token === "}" || token === "]") depth--;
    if (["{", "[", ","].includes(token)) return token + lineBreak();
    if (["}", "]"].includes(token)) return lineBreak() + token;
    return token === ":" ? ": " : token;
  });
}

const layers = { pack: "a built-in pack", policy: "the policy", user: "your rules", project: "the project's rules", team: "the team's policy" };

/** A rule's layer, file and line. */
export function whereWritten({ layer, file, line }) {
  const spot = file ? [file, line].filter(Boolean).join(":") : line && `line ${line}`;
  return layer && [layers[layer] ?? layer, spot && [", ", h("code", spot)]];
}

export const agentOf = (request) => request.agent_id || "unnamed agent";

export const projectOf = (folder) => folder?.split(/[\\/]/).findLast(Boolean);

export const dateTime = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** The time of day; for another day, its date. */
export function stamp(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date(now()).toDateString();
  const parts = today ? { second: "2-digit" } : { month: "short", day: "numeric" };
  const text = date.toLocaleString(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23", ...parts });
  return h("time.muted", { dateTime: time, title: dateTime(time) }, text);
}

export function duration(ms) {
  const seconds = Math.round(ms / 1000);
  if (seconds < 90) return `${seconds} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
