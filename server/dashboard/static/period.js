// Days and ranges of them, in the reader's own time zone.

import { now } from "./api.js";
import { field, h } from "./dom.js";

/** The start of a day, or of one that is some days later. Not every day has 24 hours. */
export const midnight = (date, days = 0) => new Date(date.getFullYear(), date.getMonth(), date.getDate() + days);

export const today = (days = 0) => midnight(new Date(now()), days);

/** Reads a date field's value. A date alone would be taken as UTC. */
function parseDay(text) {
  const day = new Date(`${text}T00:00`);
  return Number.isNaN(+day) ? undefined : day;
}

/** The bounds that an address names with period=today, period=yesterday, or from and to. Both of those days count. */
export function boundsOf({ period, from, to }) {
  if (period === "today") return { since: today(), until: today(1) };
  if (period === "yesterday") return { since: today(-1), until: today() };
  const last = parseDay(to);
  return { since: parseDay(from), until: last && midnight(last, 1) };
}

export function rangeFields({ from = "", to = "" }) {
  return [field("From", h("input", { name: "from", type: "date", value: from })), field("To", h("input", { name: "to", type: "date", value: to }))];
}
