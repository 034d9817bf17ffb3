// The team's laptops: which are guarded, on which policy, and which have gone quiet.

import { get, tenant } from "./api.js";
import { empty, field, fill, h, heading, link, sync } from "./dom.js";
import { number, stamp } from "./format.js";
import { watch } from "./live.js";

const mostShown = 200;

const groups = {
  "": { label: "All", has: () => true },
  unguarded: { label: "Unguarded", has: (laptop) => laptop.agents?.some((agent) => !agent.guarded) },
  behind: { label: "Behind", has: (laptop) => laptop.behind },
  quiet: { label: "Quiet", has: (laptop) => laptop.quiet },
};

/** Resolves to false on a person's own machine, which has no fleet to show. */
export async function hasFleet({ role }, signal) {
  const ownMachine = role === "operator" && tenant === "local" && ["localhost", "127.0.0.1"].includes(location.hostname);
  return !ownMachine || (await get("fleet", {}, signal)).length > 0;
}

function agentsOf({ version, agents = [] }) {
  if (!version) return h("span.badge.plain", "agents not reported");
  if (agents.length === 0) return h("span.badge.plain", "no agents");
  return agents.map(({ id, guarded, state, only }) => (guarded ? h("span.badge.allow", only ? `${id} ${only}` : id) : h("span.badge.deny", `${id}: ${state}`)));
}

function laptopRow(laptop) {
  const { key, person, unconfirmed, host, version, policy_version, behind, problem, quiet, last_seen, unsent } = laptop;
  return h("a.laptop", { href: link("activity", { key }) },
    h("span.name", h("b.clip", person || key, unconfirmed && h("span.muted", " (unconfirmed)")), h("span.clip.muted", [person && key, host].filter(Boolean).join(" on "))),
    h("span.cluster", agentsOf(laptop)),
    h("span.name",
      h("span", policy_version && h("code", policy_version), " ", behind && h("span.badge.hold", "behind")),
      h("span.muted", [version && `Vanzik ${version}`, problem && `cannot load ${problem}`, unsent >= 100 && `${number(unsent)} records unsent`].filter(Boolean).join(", "))),
    h("span.seen", quiet && h("span.badge.hold", last_seen ? "quiet" : "never seen"), " ", last_seen && stamp(last_seen)));
}

export function fleet({ query, signal }) {
  const group = Object.hasOwn(groups, query.show) ? query.show : "";
  const tabs = h("div.tabs");
  const search = h("input", { type: "search", name: "who", placeholder: "A person, key or host", autocomplete: "off", oninput: () => show() });
  const list = h("div.card.records", { hidden: true });
  const rest = h("div");
  let laptops = [];

  function show() {
    fill(tabs, Object.entries(groups).map(([name, { label, has }]) =>
      h("a", { href: link("fleet", { show: name }), ariaCurrent: name === group ? "true" : null }, `${label} ${number(laptops.filter(has).length)}`)));
    const wanted = search.value.trim().toLowerCase();
    const found = laptops.filter(groups[group].has).filter(({ key, person, host }) => [key, person, host].join(" ").toLowerCase().includes(wanted));
    sync(list, found.slice(0, mostShown), (laptop) => JSON.stringify(laptop), laptopRow);
    list.hidden = found.length === 0;
    fill(rest,
      laptops.length === 0 && empty("No laptops yet", [h("code", "vanzik invites add"), " prints a token with which one joins."]),
      laptops.length > 0 && found.length === 0 && empty("No laptop matches"),
      found.length > mostShown && h("p.muted", `These are the first ${mostShown} of ${number(found.length)}. Search to find the others.`));
  }

  const refresh = watch("policy", signal, async () => {
    laptops = await get("fleet", {}, signal);
    show();
  }, 1000);
  // A laptop that goes quiet causes no event.
  const timer = setInterval(() => document.hidden || refresh(), 10_000);
  signal.addEventListener("abort", () => clearInterval(timer));
  return [heading("Fleet", "Each laptop, as it last reported.", tabs), field("Search", search), list, rest];
}
