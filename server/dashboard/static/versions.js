// The policy's history, and what a policy on trial would have decided differently.

import { get } from "./api.js";
import { fill, h, link } from "./dom.js";
import { badge, brief, dateTime, plural } from "./format.js";
import { watch } from "./live.js";

const mostVersions = 10;

export function trialPanel(signal) {
  const panel = h("section.card.panel.trial", { hidden: true });
  let shown = "{}";
  const refresh = watch("policy", signal, async () => {
    const trial = await get("policy/trial", {}, signal);
    const seen = JSON.stringify(trial);
    if (seen === shown) return;
    shown = seen;
    panel.hidden = !trial.version;
    if (trial.version) fill(panel, describe(trial));
  }, 2000);
  watch("audit", signal, async () => panel.hidden || refresh());
  return panel;
}

function describe({ version, by, created_at, differences = [], partial }) {
  const row = ({ was, decision, rule, count, example }) => h("li",
    h("span", badge(was), " → ", badge(decision)), h("span.name", h("code.clip", brief(example)), h("code.clip.muted", rule)), h("span.number", plural(count, "call")));
  return [
    h("div", h("h2", "On trial: ", h("code", version)), h("p.muted", `Started by ${by}, ${dateTime(created_at)}. It changes no verdict.`)),
    differences.length === 0 ? h("p", "So far it would have decided every call as the policy in force did.") : h("ul.differences", differences.map(row)),
    h("p.muted",
      partial && "Only the newest are counted. ",
      differences.length > 0 && [h("a", { href: link("activity", { trial: version }) }, "See these calls"), ". "],
      h("code", "vanzik policy promote"), " puts it in force."),
  ];
}

export function historyPanel(signal) {
  const panel = h("section.card.panel.history", { hidden: true });
  watch("policy", signal, async () => {
    const history = await get("policy/versions", {}, signal);
    const row = ({ number, version, by, created_at, note }, i) => h("li",
      h("span", `${number}. `, h("code", version)), h("span", `${by}: ${note} `, i === 0 && h("span.badge.allow", "in force")), h("span.muted", dateTime(created_at)));
    fill(panel,
      h("div", h("h2", "History"), h("p.muted", h("code", "vanzik policy diff A B"), " compares two versions, and ", h("code", "vanzik policy rollback"), " takes the last change back.")),
      h("ul.differences", history.slice(0, mostVersions).map(row)),
      history.length > mostVersions && h("p.muted", h("code", "vanzik policy history"), ` lists all ${history.length}.`),
    ).hidden = history.length < 2;
  });
  return panel;
}
