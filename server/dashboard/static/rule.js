// One rule: what it says, where it is written, and the calls that it has decided.

import { fetchRecord } from "./activity.js";
import { get, post } from "./api.js";
import { canBeExcepted, recordRow } from "./call.js";
import { facts, fill, h, link } from "./dom.js";
import { exceptionButton } from "./exceptions.js";
import { badge, dateTime, target, whereWritten } from "./format.js";
import { watch } from "./live.js";

const fewCalls = 5;

/** The latest of each different call, the most frequent first. */
function commonest(records) {
  const groups = Map.groupBy(records, ({ request }) => JSON.stringify([request.action, target(request), request.meta?.cwd]));
  return [...groups.values()].sort((a, b) => b.length - a.length).slice(0, fewCalls).map(([latest]) => latest);
}

function callRow(record) {
  const { request, result, outcome } = record;
  return h("div.decided", recordRow(record), outcome === "held" && canBeExcepted(request, result) && exceptionButton(request));
}

/** seq may name the record that led here. showLine marks where the rule is written. */
export function rulePanel({ rule: id, seq }, signal, showLine) {
  const about = h("div");
  const calls = h("div.stack");
  watch("policy", signal, async () => {
    const [linked, recent] = await Promise.all([fetchRecord(seq, signal), get("audit", { rule: id, kind: "check", limit: 200 }, signal)]);
    const sample = linked ?? recent[0];
    try {
      const rule = await post("rule", { id, request: sample?.request }, { signal });
      fill(about, facts([
        ["Verdict", badge(rule.verdict)],
        ["Matches", rule.matches && h("code", rule.matches)],
        ["Reason", rule.message],
        ["Written in", whereWritten(rule)],
        ["Ends", rule.until && dateTime(rule.until)],
      ]));
      showLine(rule);
    } catch (error) {
      if (error.status !== 404) throw error;
      fill(about, h("p.muted", error.message));
    }
    fill(calls, recent.length > 0 && [
      h("header.cluster.spread", h("h3", "Its most frequent calls of late"), h("a", { href: link("activity", { rule: id }) }, "All its records")),
      h("div.card.records", commonest(recent).map(callRow)),
    ]);
  });
  return h("section.card.panel.one-rule", h("h2", "Rule ", h("code", id)), about, calls);
}
