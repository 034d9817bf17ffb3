// Restoring the snapshot that a record names. Only a server on the user's own machine has snapshots.

import { get, post } from "./api.js";
import { fill, h } from "./dom.js";

const mostSteps = 200;

function steps({ files, git, kept = [], problems = [] }) {
  const lines = [
    ...files.map(({ action, path, note }) => [`${action} `, h("code", path), note && ` (${note})`]),
    ...git,
    ...kept.map((path) => ["keep ", h("code", path), ", which the call or a later edit changed"]),
  ];
  return [
    h("ul", lines.slice(0, mostSteps).map((line) => h("li", line)), lines.length > mostSteps && h("li", `and ${lines.length - mostSteps} more`)),
    problems.map((problem) => h("p.notice.hold", problem)),
  ];
}

/** A button that shows what a restore would change, and then offers it. */
export function undoPanel({ request }) {
  const id = request.meta?.snapshot;
  if (!id) return null;
  const path = `snapshots/${encodeURIComponent(id)}`;
  const panel = h("div.stack.undo", { role: "group", ariaLabel: "Undo", ariaLive: "polite" });
  const button = (label, action) => h("button", { type: "button", onclick: (event) => attempt(event.target, action) }, label);
  const command = (snapshot) => h("code", `vanzik undo ${snapshot}`);

  async function attempt(pressed, action) {
    pressed.disabled = true;
    try {
      await action();
    } catch (error) {
      const elsewhere = [
        "This server has no copy to restore: the call did not go ahead, the copy has expired, or it is on the machine that made the call. There, run ",
        command(id), ".",
      ];
      offer(h("p.notice.hold", [403, 404].includes(error.status) ? elsewhere : error.message));
    }
    panel.querySelector("button").focus();
  }

  function offer(message) {
    fill(panel, message, h("div.cluster", button("Undo…", preview)));
  }

  async function preview() {
    const plan = await get(path, {});
    if (plan.files.length + plan.git.length === 0) return offer([h("p", "There is nothing to restore."), steps(plan)]);
    fill(panel, steps(plan), h("div.cluster", button("Cancel", () => offer()), button("Restore", restore)));
  }

  async function restore() {
    const { replaced, problems = [] } = await post(`${path}/restore`, {}, { patience: Infinity }); // It goes on if the page stops waiting.
    offer([
      h("p", "Restored.", replaced && [" To take that back, run ", command(replaced), "."]),
      problems.map((problem) => h("p.notice.hold", problem)),
    ]);
  }

  offer();
  return panel;
}
