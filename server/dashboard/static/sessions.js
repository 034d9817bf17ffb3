// The agents' sessions, and the timeline of one with its children.

import { get } from "./api.js";
import { recordRow, sessionLink } from "./call.js";
import { recordsOf, shares, sum, totals } from "./charts.js";
import { empty, facts, field, fill, h, heading, link, sync } from "./dom.js";
import { feed, story } from "./feed.js";
import { dateTime, dollars, duration, number, plural, projectOf, stamp } from "./format.js";
import { watch } from "./live.js";
import { place, readdress } from "./memory.js";

const pageSize = 100;

export function sessions({ query, signal }) {
  return query.id ? timeline(query, signal) : overview(query.q ?? "", signal);
}

/** Puts each session after its parent, and gives it a depth. */
function nested(sessions) {
  const ids = new Set(sessions.map((s) => s.id));
  const children = Map.groupBy(sessions, (s) => s.parent);
  const ordered = new Map();
  function add(session, depth) {
    if (ordered.has(session.id)) return; // callers name their own parents, so there can be cycles
    ordered.set(session.id, { ...session, depth });
    for (const child of children.get(session.id) ?? []) add(child, depth + 1);
  }
  for (const session of [...sessions.filter((s) => !ids.has(s.parent)), ...sessions]) add(session, 0);
  return [...ordered.values()];
}

function sessionRow(session, picture) {
  const name = h("a.name", { href: link("sessions", { id: session.id }) },
    h("span.clip", session.depth > 0 && h("span.muted", "↳ "), h("b", session.agent_id || "unnamed agent"), " ", projectOf(session.cwd)),
    h("code.clip.muted", session.id));
  name.style.paddingLeft = `${Math.min(session.depth, 4) * 18}px`;
  return h("div.session", name, picture, h("a.number", { href: recordsOf({ session_id: session.id }) }, plural(sum(session), "verdict")), stamp(session.last));
}

function overview(q, signal) {
  const memory = place();
  const search = h("input", { name: "q", type: "search", value: q, placeholder: "An agent, project, session id, or something that it ran", autocomplete: "off" });
  const list = h("div.card.records", { hidden: true });
  const nothing = h("div", { hidden: true });
  const older = h("button", { hidden: true }, "Show older");
  memory.pages ??= 1;
  const refresh = watch("audit", signal, async () => {
    const q = search.value;
    const fetchPage = (_, i) => get("sessions", { q, limit: pageSize, offset: i * pageSize }, signal);
    const pages = await Promise.all(Array.from({ length: memory.pages }, fetchPage));
    sync(list, nested(pages.flat()), (s) => JSON.stringify(s), (s) => sessionRow(s, shares(s)));
    older.hidden = pages.at(-1).length < pageSize;
    list.hidden = pages[0].length === 0;
    fill(nothing, q
      ? empty("No session matches", "Search finds any part of an agent, folder or id, and the words of a session's calls.")
      : empty("No sessions yet", "Each conversation with an agent gets a timeline here, with those of the subagents that it starts.")).hidden = !list.hidden;
  }, 500);
  search.oninput = () => {
    memory.pages = 1;
    readdress(link("sessions", { q: search.value }));
    refresh();
  };
  older.onclick = () => {
    memory.pages++;
    refresh();
  };
  return [heading("Sessions", "The most recently active, each with its children."), field("Search", search), list, nothing, older];
}

const fewLanes = 12;

function timeline({ id, at, order }, signal) {
  const memory = place();
  const head = h("div.stack");
  const lanes = h("div.card.records", { hidden: true });
  const allLanes = h("button", { hidden: true });
  let shown;
  const refresh = watch("audit", signal, async () => {
    const family = nested(await get("sessions", { session_id: id }, signal));
    const seen = JSON.stringify([family, memory.allLanes]);
    if (seen === shown) return;
    shown = seen;
    const root = family.find((s) => s.id === id) ?? family[0];
    if (!root) return fill(head, heading("Session", sessionLink(id)));
    const total = (key) => family.reduce((n, s) => n + (s[key] ?? 0), 0);
    const start = Math.min(...family.map((s) => Date.parse(s.first)));
    const length = Math.max(...family.map((s) => Date.parse(s.last))) - start;
    fill(head,
      heading([root.agent_id || "unnamed agent", root.cwd && [h("span.muted", " in "), projectOf(root.cwd)]], `${dateTime(start)}, for ${duration(length)}`),
      facts([["Session", h("code", id)], ["Parent", root.id === id && sessionLink(root.parent)], ["Folder", root.cwd && h("code", root.cwd)], ["Cost", total("cost") && dollars(total("cost"))]]),
      totals({ allowed: total("allowed"), held: total("held"), denied: total("denied") }, { session_id: id, family: true }));
    const listed = memory.allLanes ? family : family.slice(0, fewLanes);
    sync(lanes, listed, (s) => JSON.stringify([s, length]), (s) => sessionRow(s, span(s, start, length || 1)));
    lanes.hidden = family.length < 2;
    fill(allLanes, `Show all ${number(family.length)} sessions`).hidden = listed.length === family.length;
  }, 1000);
  allLanes.onclick = () => {
    memory.allLanes = true;
    refresh();
  };

  function row(record) {
    const child = record.session_id !== id;
    const element = recordRow(record, child ? h("span.muted", "↳ ", record.session_id) : undefined);
    element.classList.toggle("child", child);
    return element;
  }
  const nothing = empty("No records of this session", "Retention may have removed them.");
  const options = { filter: { session_id: id, family: true }, signal, nothing, row };
  const seq = Number.parseInt(at, 10) || undefined;
  const fromStart = Boolean(seq) || order === "asc";
  const tab = (label, order, current) => h("a", { href: link("sessions", { id, order }), ariaCurrent: current ? "true" : null }, label);
  return [
    h("a", { href: link("sessions") }, "← All sessions"), head, lanes, allLanes,
    h("header.cluster.spread", h("h2", "Timeline"),
      h("div.tabs", { role: "group", ariaLabel: "Order" }, tab("Newest first", "", !fromStart), tab("From the start", "asc", fromStart))),
    h("div.stack.timeline", fromStart ? story({ ...options, at: seq }) : feed(options)),
  ];
}

/** When a session was active, within its family's time. */
function span(session, start, length) {
  const bar = h("i.info");
  const [first, last] = [Date.parse(session.first), Date.parse(session.last)];
  bar.style.marginLeft = `${(98 * (first - start)) / length}%`;
  bar.style.width = `${2 + (98 * (last - first)) / length}%`;
  return h("span.bar", { role: "img", ariaLabel: `Active for ${duration(last - first)}` }, bar);
}
