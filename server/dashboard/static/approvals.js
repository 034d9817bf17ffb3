// The held calls, and their answers.

import { aim } from "./aim.js";
import { get, getPage, now } from "./api.js";
import { recordRow } from "./call.js";
import { answer, approvalCard, notes, showDiff, showTimeLeft } from "./card.js";
import { $, empty, fill, h, heading, link, onKeys, sync, toast } from "./dom.js";
import { exceptions } from "./exceptions.js";
import { number, plural } from "./format.js";
import { grants } from "./grants.js";
import { watch } from "./live.js";
import { place } from "./memory.js";

const pageSize = 100;

export function approvals({ id, query, signal }) {
  const list = h("div.stack.pending");
  const linked = h("div.stack", { hidden: true });
  const announcer = h("p.for-readers", { role: "status" });
  const idle = empty("Nothing is waiting",
    "When the policy holds a call, it appears here at once, and the agent waits for your answer.",
    ["No agent connected yet? Run ", h("code", "vanzik setup"), "."]);
  idle.hidden = true;
  const pager = h("p.muted.cluster.spread", { hidden: true });
  const memory = place();
  const guard = aim(list, signal);
  let wanted = memory.selected ? null : id; // the approval that a notification's link named

  const selected = () => $(".selected", list);
  const cardOf = (id) => [...list.children].find((card) => card.dataset.key === id);
  function choose(card, how) {
    if (!card || card === selected()) return;
    selected()?.classList.remove("selected");
    card.classList.add("selected");
    memory.selected = card.dataset.key;
    guard.selected(card, how);
  }
  function step(direction) {
    const card = selected()?.[direction];
    choose(card);
    card?.focus({ preventScroll: true });
    card?.scrollIntoView({ block: "nearest" });
  }
  // The selection goes on down the list, as a person who works through it expects.
  function chooseAfter(gone, before) {
    const at = before.indexOf(gone);
    const stays = (card) => card.isConnected;
    const next = before.slice(at + 1).find(stays) ?? before.findLast(stays) ?? list.firstElementChild;
    choose(next, { surprise: !gone.ariaBusy });
    if (gone.ariaBusy && !gone.byClick) next?.scrollIntoView({ block: "nearest" });
  }

  // One page of the waiting calls, and the one that a link names even if it is on another.
  async function fetchPending() {
    const { items, total, more } = await getPage("approvals", { limit: pageSize, after: query.after }, signal);
    fill(pager,
      h("span", total ? `${number(items.length)} of ${number(total)} waiting calls` : `${plural(items.length, "call")} on this page`),
      query.after && h("a", { href: link("approvals") }, "Back to the oldest"),
      more && h("a", { href: link("approvals", { after: items.at(-1).id }) }, "Next page")).hidden = !more && !query.after;
    const named = id && more && (await get(`approvals/${encodeURIComponent(id)}`, {}, signal).catch(() => undefined));
    const isElsewhere = named && isPending(named) && !items.some((approval) => approval.id === named.id);
    return isElsewhere ? [named, ...items] : items;
  }

  watch("approvals", signal, async () => {
    const pending = await fetchPending();
    const [before, chosen] = [[...list.children], selected()];
    const note = document.activeElement.closest(".approval:not([aria-busy]) input");
    sync(list, pending, (approval) => approval.id, (approval) => approvalCard(approval, click));
    pending.forEach(({ diff }, i) => showDiff(list.children[i], diff));
    for (const card of list.children) showTimeLeft(card);
    for (const id of notes.keys()) if (!cardOf(id)) notes.delete(id);
    if (note && !note.isConnected) rescue(note);
    idle.hidden = pending.length > 0 || !pager.hidden;
    fill(announcer, pending.length ? `${pending.length} waiting` : "");

    if (before.some((card) => !card.isConnected)) guard.disturbed();
    if (chosen && !chosen.isConnected) chooseAfter(chosen, before);
    else if (!chosen) choose(cardOf(wanted ?? memory.selected) ?? list.firstElementChild);
    guard.look();
    if (wanted) showLinked(wanted).catch((error) => (fill(linked, h("p.notice.hold", error.message)).hidden = false));
    wanted = null;
  });

  // The note of a call that has gone keeps the focus, or its next letters would answer other calls.
  function rescue(note) {
    const dismiss = () => (fill(linked).hidden = true);
    note.onkeydown = (event) => {
      if (event.key === "Escape") dismiss();
    };
    const notice = h("div.notice.hold.cluster", h("strong", "That call is no longer waiting, so your note was not sent."), note, h("button", { onclick: dismiss }, "Dismiss"));
    fill(linked, notice).hidden = false;
    note.focus();
  }

  async function showLinked(id) {
    // A second hook's id for a call is the first's with a suffix.
    const approval = cardOf(id)?.approval ?? (await get(`approvals/${encodeURIComponent(id)}`, {}, signal));
    const card = cardOf(approval.id);
    if (card) {
      choose(card); // a window in the background sends no focusin
      return card.focus();
    }
    guard.strayKey({ timeStamp: performance.now() }); // A key now is meant for that call, and not for another.
    fill(linked, h("p.notice.hold", h("strong", "The call in this link is no longer waiting.")), h("div.card.records", answeredRow(approval)));
    linked.hidden = false;
  }

  function click(card, name, event) {
    const objection = !card.ariaBusy && guard.objectToClick(card, event);
    if (objection) return toast(`That click did nothing: ${objection}.`, "hold");
    card.byClick = true;
    answer(card, name);
  }
  const press = (name) => (event) => {
    const objection = guard.objectToKey(event) || (!$(`[name=${name}]`, selected())?.checkVisibility() && "that call does not offer it");
    if (!objection) return answer(selected(), name);
    guard.strayKey(event);
    toast(`${event.key.toUpperCase()} did nothing: ${objection}. Look, then press again.`, "hold");
  };
  list.addEventListener("pointerdown", (event) => choose(event.target.closest(".approval"), { byPointer: true }));
  list.addEventListener("focusin", (event) => choose(event.target.closest(".approval")));
  onKeys({
    a: press("approve"),
    s: press("session"),
    e: press("always"),
    d: press("deny"),
    n: (event) => (selected() ? $("[name=note]", selected()).focus() : guard.strayKey(event)),
    j: () => step("nextElementSibling"),
    k: () => step("previousElementSibling"),
  }, signal, (event) => /^\p{L}$/u.test(event.key) && guard.strayKey(event));
  const clock = setInterval(() => [...list.children].forEach(showTimeLeft), 1000);
  signal.addEventListener("abort", () => clearInterval(clock));

  return [heading("Approvals", "Calls that wait for your answer, oldest first."), announcer, linked, list, pager, idle, grants(signal), exceptions(signal), recent(signal)];
}

const isPending = ({ outcome, expires_at }) => !outcome && Date.parse(expires_at) > now();

function recent(signal) {
  const list = h("div.card.records");
  const section = h("section.stack", { hidden: true }, h("h2", "Recently ended"), list);
  watch("approvals", signal, async () => {
    const ended = (await get("approvals", { resolved: true }, signal)).slice(0, 8);
    sync(list, ended, (approval) => approval.id, answeredRow);
    section.hidden = ended.length === 0;
  }, 300);
  return section;
}

function answeredRow(approval) {
  const outcome = approval.outcome ?? "expired";
  return recordRow({ ...approval, kind: "approval", outcome, timestamp: approval.resolved_at ?? approval.expires_at, approval: { ...approval, outcome } });
}
