// The approvals that last for a whole session, each with a way to take it back.

import { get, send } from "./api.js";
import { sessionLink } from "./call.js";
import { h, sync, toast } from "./dom.js";
import { agentOf, brief, projectOf, stamp, target } from "./format.js";
import { changed, watch } from "./live.js";

export function grants(signal) {
  const list = h("div.card.records");
  const section = h("section.stack.grants", { hidden: true }, h("h2", "Approved for a session"), list);
  watch("approvals", signal, async () => {
    const granted = await get("grants", {}, signal);
    sync(list, granted, (grant) => grant.id, grantRow);
    section.hidden = granted.length === 0;
  }, 300);
  return section;
}

function grantRow({ id, request, resolved_at }) {
  const call = brief(target(request));
  async function onclick() {
    await send(`grants/${id}`, { method: "DELETE" }).then(
      () => toast(`Revoked, so it is held again: ${call.slice(0, 80)}`),
      (error) => toast(error.message, "hold"),
    );
    changed("approvals");
  }
  return h("div.entry",
    h("span.name",
      h("code.clip", call),
      h("span.clip.muted", stamp(resolved_at), " · ", agentOf(request), " ", projectOf(request.meta?.cwd), " · ", sessionLink(request.session_id))),
    h("button", { name: "revoke", onclick }, "Revoke"));
}
