// A live list of audit records, that can reach as far as the log goes.

import { get } from "./api.js";
import { recordRow } from "./call.js";
import { $, fill, h, sync, toast } from "./dom.js";
import { plural } from "./format.js";
import { watch } from "./live.js";
import { keepPosition, place } from "./memory.js";

const pageSize = 100;
const leadIn = 20; // records that are shown before the one that a link names

const button = (label, load) => h("button", { hidden: true, onclick: () => load().catch((error) => toast(error.message, "hold")) }, label);

/** What both orders share. The records are kept in the page's memory, for Back. */
function records({ filter, signal, nothing, row = recordRow }) {
  const memory = place();
  const key = JSON.stringify(filter);
  if (memory.feed?.key !== key) memory.feed = { key };
  const state = memory.feed; // shown, and whether there are more above and below
  const list = h("div.card.records", { hidden: true });
  const count = h("p.muted.count");
  nothing.hidden = true;
  return {
    state,
    list,
    count,
    fetch: (more) => get("audit", { ...filter, limit: pageSize, ...more }, signal),
    draw() {
      sync(list, state.shown, (record) => record.seq, (record) => row(record));
      list.hidden = state.shown.length === 0;
      nothing.hidden = !list.hidden;
      fill(count, plural(state.shown.length, "record"), (state.above || state.below) && " so far").hidden = list.hidden;
    },
  };
}

/**
 * Returns the elements of a feed with the newest record first. It shows nothing,
 * an element, when no record passes the filter. It holds still while a row is
 * open or older ones were asked for, and offers the new records instead.
 */
export function feed(options) {
  const { state, list, count, fetch, draw } = records(options);
  const newer = h("button.primary.newer", { hidden: true, onclick: showNewest }, "Show new records");
  const older = button("Show older", showOlder);
  let newest = [];

  function show(shown, below) {
    Object.assign(state, { shown, below });
    older.hidden = !below;
    draw();
  }
  function showNewest() {
    if (!newer.hidden) scrollTo(0, 0);
    newer.hidden = true;
    show(newest, newest.length === pageSize);
  }
  async function showOlder() {
    const before = state.shown.at(-1).seq;
    const page = await fetch({ before });
    if (state.shown.at(-1)?.seq === before) show([...state.shown, ...page], page.length === pageSize);
  }

  if (state.shown) show(state.shown, state.below);
  watch("audit", options.signal, async () => {
    newest = await fetch();
    const reading = state.shown?.length > pageSize || $("[open]", list) || scrollY > innerHeight / 2;
    if (reading && state.shown?.length) newer.hidden = newest[0]?.seq === state.shown[0].seq;
    else showNewest();
  }, 500);
  return [newer, list, options.nothing, older, count];
}

/** Like feed, with the oldest record first: from the start, or from just before the record numbered at. */
export function story({ at, ...options }) {
  const { state, list, count, fetch, draw } = records({ ...options, filter: { ...options.filter, order: "asc" } });
  const earlier = button("Show earlier", () => showEarlier(state.shown[0].seq, pageSize));
  const later = button("Show later", showLater);

  function show() {
    earlier.hidden = !state.above;
    later.hidden = !state.below;
    draw();
    $(`[data-key="${at}"]`, list)?.classList.add("linked");
  }
  async function showEarlier(before, limit) {
    const page = await fetch({ before, limit, order: "desc" });
    const first = state.shown[0]?.seq ?? Infinity;
    state.above = page.length === limit;
    state.shown = [...page.filter(({ seq }) => seq < first).reverse(), ...state.shown];
    show();
  }
  async function showLater() {
    const page = await fetch({ after: state.shown?.at(-1)?.seq ?? (at && at - 1) });
    const last = state.shown?.at(-1)?.seq ?? 0;
    state.below = page.length === pageSize;
    state.shown = [...(state.shown ?? []), ...page.filter(({ seq }) => seq > last)];
    show();
  }

  if (state.shown) show();
  else if (at) place().open.add(at);
  watch("audit", options.signal, async () => {
    if (!state.below) await showLater();
    if (!at || "above" in state) return;
    await showEarlier(at, leadIn);
    keepPosition(() => $(".linked", list)?.scrollIntoView({ block: "center" }), options.signal);
  }, 500);
  return [earlier, list, options.nothing, later, count];
}
