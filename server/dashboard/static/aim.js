// Makes sure that an answer reaches only a call that was on screen, and meant.
//
// A person acts on what they saw a moment ago. So a key counts only if its call
// has been selected and in view for a glance, and a click only if the card has
// not moved for as long. Keys that follow a dropped one were planned for a list
// without that call, so they are dropped too, until the person pauses.

import { $ } from "./dom.js";

const glance = 500;
const pause = 1000;
const never = Infinity;

/** Whether a line's height of an element is on screen, clear of a phone's tabs. */
function inView(element) {
  if (document.hidden || $("dialog[open]")) return false;
  const { top, bottom, height } = element.getBoundingClientRect();
  const tabs = $("nav");
  const floor = getComputedStyle(tabs).position === "fixed" ? tabs.getBoundingClientRect().top : innerHeight;
  return height > 0 && Math.min(bottom, floor) - Math.max(top, 0) >= Math.min(height, 24);
}

/** Watches the cards of a list, and says why an answer to one must be dropped. */
export function aim(list, signal) {
  // For each card: since when its subject is in view, and since when its buttons stand still there.
  const clocks = new WeakMap();
  let selection = { since: never };
  let dropUntil = 0;

  // Any look can stop a clock, but only one from a frame starts it: that is when the card is painted.
  function look(frame = never) {
    for (const card of list.children) {
      if (!clocks.has(card)) clocks.set(card, { seen: never, still: never });
      const clock = clocks.get(card);
      const changed = card.offsetHeight !== clock.height;
      const moved = changed || card.offsetTop !== clock.top;
      Object.assign(clock, { height: card.offsetHeight, top: card.offsetTop });
      clock.seen = !changed && inView($(".subject", card)) ? Math.min(clock.seen, frame) : never;
      clock.still = !moved && inView($("footer", card)) ? Math.min(clock.still, frame) : never;
      clock.read ||= performance.now() - clock.seen >= glance;
    }
    selection.since = Math.min(selection.since, frame + (selection.delay ?? 0));
    for (const card of list.children) dim(card);
  }

  function dim(card) {
    const { seen, still } = clocks.get(card);
    const young = (since) => performance.now() - since < glance;
    const justSelected = card === selection.card && !selection.byPointer && young(selection.since);
    const settling = justSelected || (inView($(".subject", card)) && young(seen)) || (inView($("footer", card)) && young(still));
    const disabled = settling ? "true" : null;
    for (const button of card.querySelectorAll("footer button")) {
      if (button.ariaDisabled !== disabled) button.ariaDisabled = disabled;
    }
  }

  function keepLooking() {
    if (signal.aborted) return;
    look(performance.now());
    setTimeout(() => requestAnimationFrame(keepLooking), 30);
  }
  requestAnimationFrame(keepLooking);
  addEventListener("scroll", () => look(), { signal });
  document.addEventListener("visibilitychange", () => look(), { signal });

  function outOfView(card) {
    card.scrollIntoView();
    return "that call was not in view";
  }

  function objectToKey(card, time) {
    if (time < dropUntil) return "it came right after a key that did nothing";
    if (!card) return "no call is waiting";
    if (card.ariaBusy) return "the last answer is still on its way";
    if (!inView($(".subject", card))) return outOfView(card);
    if (time - Math.max(selection.since, clocks.get(card).seen) < glance) return "that call had only just come up";
    return "";
  }

  return {
    look,
    /** Notes a new selection. One that the person did not cause takes twice as long to notice. */
    selected(card, { byPointer = false, surprise = false } = {}) {
      selection = { card, byPointer, since: never, delay: surprise ? glance : 0 };
      look();
    },
    /** Notes that a card has left. The page may then have scrolled, and put another under the pointer. */
    disturbed() {
      look();
      for (const card of list.children) clocks.get(card).still = never;
    },
    /** Notes a key that is no shortcut: the person believes that they are typing somewhere. */
    strayKey({ timeStamp }) {
      dropUntil = timeStamp + pause;
    },
    /** Why a key must not answer the selected card, or "". */
    objectToKey({ timeStamp }) {
      look();
      const objection = objectToKey(selection.card?.isConnected && selection.card, timeStamp);
      if (objection) dropUntil = timeStamp + pause;
      return objection;
    },
    /** Why a click must not answer its card, or "". */
    objectToClick(card, { timeStamp }) {
      look();
      const { read, still } = clocks.get(card);
      if (!read && !inView($(".subject", card))) return outOfView(card);
      return read && timeStamp - still >= glance ? "" : "that call had only just moved there";
    },
  };
}
