// The way out of a hold for good: narrow exceptions, and the pause. Only the
// server on a person's own machine offers them.

import { get, post, send } from "./api.js";
import { $, fill, h, sync, toast } from "./dom.js";
import { dateTime } from "./format.js";
import { changed, watch } from "./live.js";

const glance = 500;

/** Keeps the notice of a pause true, and tells the style sheet whether exceptions are offered. */
export function watchPause(signal) {
  const resume = () => send("pause", { method: "DELETE" }).then(() => changed("pause"), (error) => toast(error.message, "hold"));
  $("#resume").onclick = resume;
  delete document.body.dataset.ownRules;
  watch("pause", signal, async () => {
    const pause = await ifOffered("pause", signal);
    if (!pause) return;
    document.body.dataset.ownRules = "";
    $("#paused").hidden = !pause.until;
    if (pause.until) fill($("#paused time"), dateTime(pause.until));
    changed("pause"); // A pause is a file, of which no event tells.
  }, 2000);
}

function ifOffered(path, signal) {
  return get(path, {}, signal).catch((error) => {
    if (error.status !== 403 && error.status !== 404) throw error;
  });
}

function describe({ scope, allows, project, until }) {
  return h("span.name",
    h("code", allows),
    h("span.muted", scope, " · ", project ? ["only in ", h("code", project)] : "in every project", until && ` · until ${dateTime(until)}`));
}

/** Shows the exceptions with which a request would pass. It resolves to whether the person added them. */
export async function offerException(request, label = "Add the exception") {
  let proposal;
  try {
    proposal = await post("exceptions", { request });
  } catch (error) {
    toast(`No exception to offer: ${error.message}`, "hold");
    return false;
  }
  if ($("dialog[open]")) return false;
  const add = h("button.primary", { name: "add", value: "add", disabled: true }, label);
  const dialog = h("dialog.card.offer", { ariaLabel: "Always allow this here" }, h("form.stack", { method: "dialog" },
    h("h2", "Always allow this here?"),
    h("p.muted", "From now on every agent may do exactly this, without asking. Anything wider is still held."),
    h("div.card.records", proposal.exceptions.map((exception) => h("div.entry", describe(exception)))),
    h("p.muted", "It goes into ", h("code", proposal.exceptions[0].file), ". The Approvals page lists it, and can revoke it."),
    h("div.cluster", add, h("button", { autofocus: true }, "Cancel"))));
  document.body.append(dialog);
  dialog.showModal();
  setTimeout(() => (add.disabled = false), glance); // The click that opened this may have a second half.
  await new Promise((resolve) => (dialog.onclose = resolve));
  dialog.remove();
  if (dialog.returnValue !== "add") return false;
  try {
    await post("exceptions", { request, proposal: proposal.id });
  } catch (error) {
    toast(error.status ? `Not added: ${error.message}` : "The server did not reply. The Approvals page lists the exception if it was added.", "hold");
    return false;
  }
  toast("Added. It counts from the next call.");
  changed("policy");
  return true;
}

export const exceptionButton = (request) => h("button.own-rules", { name: "always", onclick: () => offerException(request) }, "Always allow here…");

/** The user's exceptions, each with a way to take it back. */
export function exceptions(signal) {
  const list = h("div.card.records");
  const section = h("section.stack.exceptions", { hidden: true }, h("h2", "Always allowed"), list);
  function row(exception) {
    async function onclick() {
      await send(`exceptions/${encodeURIComponent(exception.id)}`, { method: "DELETE" }).then(
        () => toast(`Revoked: ${exception.allows}`),
        (error) => toast(error.message, "hold"),
      );
      changed("policy");
    }
    return h("div.entry", describe(exception), h("button", { name: "revoke", onclick }, "Revoke"));
  }
  watch("policy", signal, async () => {
    // A policy that does not load has its own notice, and cannot be edited from here.
    const all = await ifOffered("exceptions", signal).catch((error) => (error.status === 409 ? [] : Promise.reject(error)));
    sync(list, all ?? [], (exception) => JSON.stringify(exception), row);
    section.hidden = !all?.length;
  });
  return section;
}
