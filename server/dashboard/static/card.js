// The card of one held call, with all that a person needs in order to answer.

import { get, now, post } from "./api.js";
import { canBeExcepted, kindOf, reasons, ruleLinks, subject, toolArguments } from "./call.js";
import { $, facts, fill, h, toast } from "./dom.js";
import { offerException } from "./exceptions.js";
import { agentOf, brief, outcomeOf, plural, projectOf, target } from "./format.js";
import { changed } from "./live.js";

// Notes outlive their cards, so that a look at another page loses none.
export const notes = new Map();

const answers = {
  approve: { spec: "button.primary", label: "Approve", shortcut: "A", route: "approve", outcome: "approved" },
  session: { spec: "button", label: "Approve for this session", shortcut: "S", route: "approve", outcome: "approved", for_session: true },
  always: { spec: "button.own-rules", label: "Always allow here…", shortcut: "E", route: "approve", outcome: "approved" },
  deny: { spec: "button.danger", label: "Deny", shortcut: "D", route: "deny", outcome: "denied" },
};

/** Sends a card's answer, and then tells what became of the call. */
export async function answer(card, name) {
  const { id, request } = card.approval;
  const { route, outcome, for_session } = answers[name];
  if (card.ariaBusy) return;
  if (name === "always" && !(await offerException(request, "Add it, and approve"))) return;
  card.ariaBusy = "true";
  let failure;
  await post(`${route}/${id}`, { note: $("[name=note]", card).value.trim(), for_session }).catch((error) => (failure = error));
  changed("approvals");
  // A reply can get lost, and somebody else can have been quicker: only the server knows.
  const state = await get(`approvals/${id}`).catch(() => (failure ? undefined : { outcome, for_session }));
  const call = brief(target(request)).slice(0, 80);
  if (state?.outcome === outcome) {
    toast(`${outcomeOf(outcome).label}${reach(name, state)}: ${call}`);
  } else if (state?.outcome) {
    toast(`Your answer came too late. ${outcomeOf(state.outcome).label}: ${call}`, "hold");
  } else {
    const refused = state || failure.status < 500;
    toast(refused ? `Not answered: ${failure?.message}` : "The server did not reply, so it may or may not have your answer. This page will show which.", "hold");
    card.ariaBusy = null;
  }
}

function reach(name, { for_session }) {
  if (name === "always") return ", and always allowed here until you revoke it below";
  return for_session ? " for the session, until you revoke it below" : "";
}

function heldPieces({ request, result, pieces }) {
  const row = (piece) => h("li",
    h("code", piece.action && `${piece.action} `, piece.target),
    h("span", piece.reason),
    h("span.muted", ruleLinks(piece.matched_rule, piece)));
  if (!(pieces?.length > 1)) return facts(reasons(request, result));
  // The decision's reason is the first piece's, followed by what the whole call would destroy.
  const atStake = result.reason.replace(pieces[0].reason, "").replace(/^[. ]+/, "");
  return [
    h("h3", `${plural(pieces.length, "part")} of this call are held. One answer covers them all.`),
    h("ul.pieces", pieces.map(row)),
    facts([["At stake", atStake], ...reasons(request, {})]),
  ];
}

const lineTones = { "+": ".added", "-": ".removed", "@": ".muted" };

/** Shows a write's diff, which arrives a moment after its call. */
export function showDiff(card, diff) {
  const slot = $(".diff", card);
  if (!diff || !slot.hidden) return;
  const lines = diff.replace(/^--- .*\n\+\+\+ .*\n(?=@)/, "").replace(/\r?\n$/, "").split(/\r?\n/); // The card names the file.
  fill(slot, lines.map((line) => h(`span${lineTones[line[0]] ?? ""}`, line || " "))).hidden = false;
  if (lines.length > 8) slot.after(h("p.muted.size", `${plural(lines.length, "line")} of diff: read it to the end.`));
}

/** Makes a card. onclick is told of each click on an answer's button, and decides whether to send it. */
export function approvalCard(approval, onclick) {
  const { id, request, result, pieces, key, created_at, expires_at } = approval;
  const purpose = request.meta?.takes_note ? "Note for the agent" : "Note for the agent, if you deny";
  const note = h("input", { name: "note", value: notes.get(id) ?? "", placeholder: purpose, ariaLabel: purpose, autocomplete: "off", maxLength: 2000 });
  note.oninput = () => notes.set(id, note.value);
  note.onkeydown = (event) => {
    if (event.key === "Enter" && !event.isComposing && !event.repeat) answer(card, "deny");
    if (event.key === "Escape") card.focus();
  };
  function button(name) {
    const { spec, label, shortcut } = answers[name];
    return h(spec, { name, onclick: (event) => onclick(card, name, event), ariaKeyShortcuts: shortcut }, label, h("kbd", { ariaHidden: "true" }, shortcut));
  }
  const project = projectOf(request.meta?.cwd);
  const card = h("article.card.approval", { approval, tabIndex: -1, ariaLabel: `A call of ${agentOf(request)}` },
    h("progress", { max: (Date.parse(expires_at) - Date.parse(created_at)) / 1000, ariaLabel: "Time left" }),
    h("header",
      h("h2", agentOf(request), project && [h("span.muted", " in "), project]),
      h("span.badge.plain.clip", kindOf(request)),
      key && h("span.badge.plain.clip", `key ${key}`),
      result.second_person && h("span.badge.hold", "needs a second person"),
      h("span.left.number")),
    subject(request, pieces?.map((piece) => piece.target) ?? [result.matched]),
    toolArguments(request),
    h("pre.diff", { hidden: true, tabIndex: 0, ariaLabel: "What it would change" }),
    heldPieces(approval),
    h("footer", button("approve"), request.session_id && button("session"), canBeExcepted(request, result) && button("always"), note, button("deny")));
  return card;
}

export function showTimeLeft(card) {
  const left = Math.max(0, Math.floor((Date.parse(card.approval.expires_at) - now()) / 1000));
  fill($(".left", card), `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")} left`).classList.toggle("urgent", left < 60);
  $("progress", card).value = left;
}
