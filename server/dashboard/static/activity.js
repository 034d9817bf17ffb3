// The audit log, with filters and search. The filters live in the address.

import { get, send } from "./api.js";
import { recordRow } from "./call.js";
import { empty, field, fill, h, heading, link, queryOf, select, toast } from "./dom.js";
import { feed } from "./feed.js";
import { dateTime, outcomes } from "./format.js";
import { watch } from "./live.js";
import { place, readdress } from "./memory.js";
import { boundsOf, rangeFields } from "./period.js";

export const scopes = ["shell", "filesystem", "network", "mcp_tool", "browser", "data", "cost"];

const periods = {
  "": "All time", today: "Today", yesterday: "Yesterday",
  "1h": "Last hour", "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days", range: "Between dates",
};
const isAge = (period) => period in periods && /^\d/.test(period);

/** A text field that suggests the agents that were seen lately. With no value at all, it takes the latest. */
export function agentInput(value, placeholder, signal) {
  const known = h("datalist", { id: "agents" });
  const input = h("input", { name: "agent_id", value: value ?? "", placeholder, autocomplete: "off", autocapitalize: "off" });
  input.setAttribute("list", "agents");
  get("sessions", {}, signal).then(
    (sessions) => {
      const agents = [...new Set(sessions.map((s) => s.agent_id))];
      fill(known, agents.map((value) => h("option", { value })));
      if (value === undefined && input !== document.activeElement) input.value ||= agents[0] ?? "";
    },
    () => {}, // the field works without suggestions
  );
  return [input, known];
}

/** Turns the filters of an address into the server's. */
function serverFilter({ period, from, to, ...filter }) {
  const { since, until } = boundsOf({ period, from, to });
  return { ...filter, since: since?.toISOString() ?? (isAge(period) ? period : filter.since), until: until?.toISOString() ?? filter.until };
}

async function download(filter, format) {
  try {
    const file = await (await send(`audit/export?${queryOf({ ...filter, format })}`, { patience: Infinity })).blob();
    const href = URL.createObjectURL(file);
    h("a", { href, download: `vanzik-audit.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    toast(`Nothing was saved: ${error.message}`, "hold");
  }
}

export function activity({ id, query, signal }) {
  if (id) return oneRecord(id, signal);
  const results = h("div.stack");
  const chips = h("div.cluster");
  const filter = { ...query };
  if (isAge(filter.since)) [filter.period, filter.since] = [filter.since, ""];
  if (filter.from || filter.to) filter.period = "range";
  let current = new AbortController();
  let typing;

  const chosen = (options, value) => (value && !(value in options) ? { ...options, [value]: value.replaceAll(",", ", ") } : options);
  const outcomeLabels = Object.fromEntries(Object.entries(outcomes).map(([word, { label }]) => [word, label]));
  const range = rangeFields(filter);
  const form = h("form.filters", { role: "search" },
    field("Search", h("input", { name: "q", type: "search", value: filter.q ?? "", placeholder: "A command, path, reason, agent or session", autocomplete: "off" })),
    field("Outcome", select("outcome", chosen({ "": "Any", ...outcomeLabels }, filter.outcome), filter.outcome)),
    field("Scope", select("scope", chosen({ "": "Any", ...Object.fromEntries(scopes.map((s) => [s, s])) }, filter.scope), filter.scope)),
    field("Agent", agentInput(filter.agent_id ?? "", "Any", signal)),
    field("Period", select("period", periods, filter.period)),
    range);
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = ({ target }) => {
    filter[target.name] = target.value;
    if (target.name === "period") {
      for (const name of ["since", "until", "from", "to"]) delete filter[name];
      form.elements.from.value = form.elements.to.value = "";
    }
    readdress(link("activity", filter));
    clearTimeout(typing);
    typing = setTimeout(() => signal.aborted || apply(), target.matches("input") ? 200 : 0);
  };

  // Filters that links set, and that have no field.
  function chip(name) {
    function onclick() {
      delete filter[name];
      apply();
    }
    const isTime = (name === "since" || name === "until") && Date.parse(filter[name]);
    return h("button.chip", { onclick, title: "Remove this filter" }, h("span.muted", name), h("code.clip", isTime ? dateTime(filter[name]) : filter[name]), "×");
  }

  function apply() {
    current.abort();
    current = new AbortController();
    readdress(link("activity", filter));
    for (const day of range) day.hidden = filter.period !== "range";
    const active = Object.keys(filter).filter((name) => filter[name]);
    fill(chips, active.filter((name) => !form.elements.namedItem(name)).map(chip)).hidden = !chips.childElementCount;
    const nothing = active.length
      ? empty("No record matches", "Search finds whole words, and the start of the last one.", h("a", { href: link("activity") }, "Clear the filters"))
      : empty("No calls yet", "Every call that an agent makes is checked, and listed here as it happens.", [h("code", "vanzik status"), " shows which agents are connected."]);
    fill(results, feed({ filter: serverFilter(filter), signal: AbortSignal.any([signal, current.signal]), nothing }));
  }
  apply();
  const save = (format, label) => h("button", { name: format, onclick: () => download(serverFilter(filter), format) }, label);
  const downloads = h("div.cluster", h("span.muted", "Download"), save("csv", "CSV"), save("jsonl", "JSON lines"));
  return [heading("Activity", "Every check and every answer, as it happens.", downloads), form, chips, results];
}

/** The record with that number, if the log has it. */
export async function fetchRecord(seq, signal) {
  if (!/^[1-9]\d{0,14}$/.test(seq)) return undefined;
  return (await get("audit", { after: seq - 1, before: +seq + 1 }, signal))[0];
}

function oneRecord(seq, signal) {
  const body = h("div.stack");
  watch("once", signal, async () => {
    const record = await fetchRecord(seq, signal);
    place().open.add(record?.seq);
    fill(body, record ? h("div.card.records", recordRow(record)) : empty("There is no such record", "Retention may have removed it."));
  });
  return [h("a", { href: link("activity") }, "← All activity"), heading(`Record ${seq}`, "This page's address leads to it."), body];
}
