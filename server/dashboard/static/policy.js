// The policy in force, and a box to try a call against it.

import { get } from "./api.js";
import { $, fill, h, heading } from "./dom.js";
import { dateTime } from "./format.js";
import { watch } from "./live.js";
import { rulePanel } from "./rule.js";
import { tryBox } from "./try.js";
import { historyPanel, trialPanel } from "./versions.js";

export function policy({ query, signal }) {
  const problem = h("div.notice.deny", { hidden: true, role: "alert" });
  const origin = h("p.muted");
  const source = h("ol.source", { tabIndex: 0, ariaLabel: "The policy's text" });
  const tried = tryBox(signal, showLine);
  let shown, marked;
  watch("policy", signal, async () => {
    const { text: whole, version, error, source: name, loaded_at } = await get("policy", {}, signal);
    // A tenant that follows the server's policy reads it in its history, without the notifications.
    const text = whole || (await get(`policy/versions/${version}`, {}, signal)).text || "";
    fill(problem, h("strong", "The latest change did not load. "), "The policy below stays in force until it does.", h("pre", error)).hidden = !error;
    fill(origin, h("code", name), `, loaded ${dateTime(loaded_at)}`);
    source.hidden = !text;
    if (text === shown) return;
    fill(source, text.replace(/^\ufeff/, "").trimEnd().split(/\r?\n/).map(sourceLine));
    if (shown !== undefined) tried.clear();
    showLine(shown === undefined ? marked : undefined); // A line's number is good for one text only.
    shown = text;
  });

  /** Marks a rule's line, if the rule is in this text, and not in a pack, a project or the team's policy. */
  function showLine(rule) {
    marked = rule;
    $(".hit", source)?.classList.remove("hit");
    const line = ["policy", "user"].includes(rule?.layer) && source.children[rule.line - 1];
    if (!line) return;
    line.classList.add("hit");
    source.scrollTop = line.offsetTop - source.clientHeight / 3;
  }
  const loaded = h("section.card", h("header.panel", h("h2", "Loaded policy"), origin), source);
  return [
    heading("Policy", "The rules in force. A saved change applies at once."),
    problem,
    query.rule ? [rulePanel(query, signal, showLine), loaded, tried.box] : [trialPanel(signal), tried.box, loaded, historyPanel(signal)],
  ];
}

function sourceLine(text) {
  const [, indent, key, rest] = text.match(/^(\s*(?:- )?)([\w-]+(?=:(?: |$)))?(.*)$/s);
  const [, value, comment] = rest.match(/^((?:"(?:\\.|[^"\\])*"|'[^']*'|[^#"']|(?<=\S)#)*)(#.*)?$/s) ?? [null, rest];
  return h("li", h("code", indent, key && h("span.key", key), value, comment && h("span.muted", comment)));
}
