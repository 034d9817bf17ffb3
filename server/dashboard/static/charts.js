// Verdicts over time, and the busiest rules.

import { get, now } from "./api.js";
import { empty, fill, h, heading, link } from "./dom.js";
import { counted, dateTime, number, outcomeOf, outcomes, verdicts } from "./format.js";
import { watch } from "./live.js";
import { readdress } from "./memory.js";
import { boundsOf, midnight, rangeFields, today } from "./period.js";

const [minute, hour, day] = [60_000, 3_600_000, 86_400_000];
const periods = { "1h": "Hour", today: "Today", "24h": "24 hours", "7d": "Week", "30d": "Month", range: "Dates" };

const series = (steps, edge) => Array.from({ length: steps + 1 }, (_, i) => new Date(edge(i)));

/** The bounds of a period's steps. Hours and days are those of the reader's clock. */
function edgesOf(query) {
  const hours = (since, until) => series(Math.ceil((until - since) / hour), (i) => Math.min(+since + i * hour, until));
  const thisMinute = Math.floor(now() / minute) * minute;
  const thisHour = thisMinute - new Date(thisMinute).getMinutes() * minute;
  if (query.period === "1h") return series(60, (i) => thisMinute + (i - 59) * minute);
  if (query.period === "24h") return hours(thisHour - 23 * hour, thisHour + hour);
  if (query.period === "7d") return series(42, (i) => today(-6).setHours(4 * i));
  const { since = today(-29), until = today(1) } = boundsOf(query);
  const days = Math.round((until - since) / day);
  if (days < 1) return [];
  if (days <= 2) return hours(since, until);
  const stride = Math.ceil(days / 62);
  return series(Math.ceil(days / stride), (i) => Math.min(midnight(since, i * stride), until));
}

export const sum = (counts) => counts.allowed + counts.held + counts.denied;

/** The address of exactly the records that a count is made of. */
export const recordsOf = (filter, outcome = counted.join()) => link("activity", { ...filter, outcome });

const inWords = (counts) => counted.map((word) => `${number(counts[word])} ${word}`).join(", ");

function segments(counts) {
  return counted.filter((word) => counts[word]).map((word) => {
    const segment = h(`i.${outcomes[word].tone}`);
    segment.style.flexGrow = counts[word];
    return segment;
  });
}

/** A bar that is split by verdict. */
export const shares = (counts) => h("span.bar", { role: "img", ariaLabel: inWords(counts), title: inWords(counts) }, segments(counts));

const meanings = { allowed: "Calls that went ahead", held: "Calls that had to wait for a person", denied: "Calls that a rule, the code guard or a person said no to" };

/** A tile for each verdict, which leads to its records. */
export function totals(counts, filter) {
  const tile = (tone, label, n, word) => h(`a.card.tile${tone}`, { href: recordsOf(filter, word), title: meanings[word] ?? "" }, h("span.muted", label), h("b", number(n)));
  return h("div.tiles",
    tile("", "Verdicts", sum(counts)),
    counted.map((word) => tile(`.${outcomes[word].tone}`, outcomes[word].label, counts[word], word)));
}

export function charts({ query, signal }) {
  const chosen = { ...query, period: query.period in periods ? query.period : "24h" };
  const body = h("div.stack");
  let shown;
  const refresh = watch("audit", signal, async () => {
    const edges = edgesOf(chosen).map((edge) => edge.toISOString());
    const stats = edges.length > 0 && (await get("stats", { edges: edges.join() }, signal));
    const seen = JSON.stringify([edges, stats]);
    if (seen === shown) return;
    shown = seen;
    if (!stats) return fill(body, empty("These dates hold no day", "The first is after the last."));
    const bounds = { since: edges[0], until: edges.at(-1) };
    const focused = body.contains(document.activeElement) && document.activeElement.href;
    const allows = (rule) => rule.decision === "ALLOW";
    fill(body, totals(stats.total, bounds), sum(stats.total)
      ? [
        columns(stats, edges),
        rules("Rules that interrupt", stats.rules.filter((rule) => !allows(rule)), bounds),
        rules("Rules that allow", stats.rules.filter(allows), bounds),
      ]
      : empty("No verdicts in this period", "Once agents are at work, this page shows their verdicts over time, and the rules that decide most often."));
    [...body.querySelectorAll("a")].find((a) => a.href === focused)?.focus({ preventScroll: true });
  }, 1000);
  function oninput({ target }) {
    chosen[target.name] = target.value;
    readdress(link("charts", chosen));
    refresh();
  }
  const tabs = h("div.tabs", { role: "group", ariaLabel: "Period" },
    Object.entries(periods).map(([period, label]) => h("a", { href: link("charts", { period }), ariaCurrent: period === chosen.period ? "true" : null }, label)));
  return [
    heading("Charts", "What was decided, and by which rules.", tabs),
    chosen.period === "range" && h("div.cluster", { oninput }, rangeFields(chosen)),
    body,
  ];
}

/** The least even, round number that is n or more. */
function ceiling(n) {
  const unit = 10 ** Math.floor(Math.log10(n));
  return [1, 2, 3, 4, 5, 6, 8, 10].map((k) => k * unit).find((top) => top >= n && top % 2 === 0);
}

function columns({ buckets, total }, edges) {
  const top = ceiling(Math.max(...buckets.map(sum)));
  const format = Date.parse(edges[1]) - Date.parse(edges[0]) > hour ? { month: "short", day: "numeric" } : { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  const bars = buckets.map((bucket, i) => {
    const start = new Date(bucket.start);
    const text = `${dateTime(start)}: ${inWords(bucket)}`;
    const pile = h("span.pile", segments(bucket));
    pile.style.height = `${(100 * sum(bucket)) / top}%`;
    const href = recordsOf({ since: edges[i], until: edges[i + 1] });
    const labelled = i % (buckets.length > 42 ? 12 : buckets.length > 12 ? 6 : 3) === 2;
    return h("a", { href, title: text, ariaLabel: text, tabIndex: sum(bucket) ? 0 : -1 }, pile, labelled && h("span.when", start.toLocaleString(undefined, format)));
  });
  const legend = counted.map((word) => h(`span.legend.${outcomes[word].tone}`, outcomes[word].label));
  return h("section.card.panel",
    h("header.cluster.spread", h("h2", "Verdicts over time"), h("div.cluster", legend)),
    h("div.plot", { role: "group", ariaLabel: inWords(total) },
      h("div.scale.number", { ariaHidden: "true" }, [top, top / 2, 0].map((n) => h("span", n.toLocaleString(undefined, { notation: "compact" })))),
      h("div.columns", bars)));
}

function rules(title, busiest, bounds) {
  function row({ rule, decision, count }) {
    const { tone, label } = outcomeOf(decision);
    const bar = h(`i.${tone}`);
    bar.style.width = `${(100 * count) / busiest[0].count}%`;
    const amount = `${number(count)} ${label.toLowerCase()}`;
    // No filter selects the records that lack a rule.
    if (!rule) return h("div.rule", h("span.muted", "no rule"), h("span.bar", bar), h("span.number", amount));
    return h("div.rule",
      h("a.clip", { href: link("policy", { rule }), title: "Show this rule, and the calls that it decided" }, h("code", rule)),
      h("span.bar", bar),
      h("a.number", { href: recordsOf({ rule, ...bounds }, verdicts[decision]) }, amount));
  }
  return busiest.length > 0 && h("section.card.panel", h("h2", title), h("div", busiest.slice(0, 12).map(row)));
}
