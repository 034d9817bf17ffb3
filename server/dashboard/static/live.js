// Live updates. The server's event stream only says what changed: "approvals",
// "audit" or "policy". Each page then fetches what it shows.

import { countWaiting, send } from "./api.js";
import { toast } from "./dom.js";

const topics = ["approvals", "audit", "policy"];
const changes = new EventTarget();
const tabs = new BroadcastChannel("vanzik");
const silence = 6000; // the server sends something every 2 seconds

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// The page is live only while the server answers, and nothing on it has failed to load.
const failures = new Map(); // by the load that failed
let reachable;
let report = () => {};

const tell = () => report({ reachable, failure: failures.values().next().value });

function setReachable(value) {
  reachable = value;
  tell();
}

export const changed = (topic) => changes.dispatchEvent(new Event(topic));

/**
 * Calls load now, and again after each change of the topic, until signal ends.
 * Calls never overlap, and are at least rest milliseconds apart. It returns a
 * function that asks for another call.
 */
export function watch(topic, signal, load, rest = 0) {
  let running = false;
  let stale = false;
  async function refresh() {
    stale = true;
    if (running) return;
    running = true;
    while (stale && !signal.aborted) {
      stale = false;
      try {
        await load();
        failures.delete(load);
      } catch (error) {
        const mayPass = !error.status || error.status >= 500;
        if (signal.aborted) break;
        if (mayPass) failures.set(load, error);
        else toast(error.message, "hold");
      }
      tell();
      if (failures.has(load)) {
        stale = true;
        await pause(2000);
      }
      if (rest) await pause(rest);
    }
    running = false;
  }
  changes.addEventListener(topic, refresh, { signal });
  signal.addEventListener("abort", () => failures.delete(load) && tell());
  refresh();
  return refresh;
}

/** Keeps the stream open until signal ends, and tells show of each change in how live the page is. */
export async function connect(signal, show) {
  report = show;
  while (!signal.aborted) {
    const ended = new AbortController();
    // A browser has six connections to a server, so hidden tabs make way for a new one.
    let yielded = false;
    tabs.onmessage = () => {
      yielded = document.hidden;
      if (yielded) ended.abort();
    };
    try {
      await listen(AbortSignal.any([signal, ended.signal]), ended);
    } catch {
      if (!yielded && !signal.aborted) setReachable(false);
    }
    await (yielded ? pollWhileHidden(signal) : pause(1000));
  }
}

// A tab without a stream still counts the held calls in its title.
async function pollWhileHidden(signal) {
  const shown = new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
  for (let known; document.hidden && !signal.aborted; ) {
    const pending = await countWaiting(signal).catch(() => undefined);
    setReachable(pending !== undefined);
    if (pending !== known) changed("approvals");
    known = pending;
    await Promise.race([pause(2000), shown]);
  }
}

async function listen(signal, ended) {
  // A frozen server keeps its connections open, so only its silence gives it away.
  function inTime(promise) {
    const watchdog = setTimeout(() => ended.abort(), silence);
    return promise.finally(() => clearTimeout(watchdog));
  }
  if (!document.hidden) tabs.postMessage("listening");
  const response = await inTime(send("events", { signal, patience: Infinity }));
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  setReachable(true);
  topics.forEach(changed);
  for (let unread = ""; ; ) {
    const { value, done } = await inTime(reader.read());
    if (done) return;
    const lines = (unread + value).split("\n");
    unread = lines.pop();
    for (const line of lines) if (line.startsWith("data: ")) changed(line.slice(6));
  }
}
