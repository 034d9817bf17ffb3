// Signing in through the company's identity provider.

import { tenant } from "./api.js";

const slot = "vanzik.after-sign-in";

/** Shows the link that starts a sign-in, if the server has a provider. */
export async function offerSingleSignOn(anchor) {
  const reply = await fetch("oidc").then((response) => response.json()).catch(() => ({}));
  anchor.href = `oidc/start?${new URLSearchParams({ tenant })}`;
  anchor.onclick = () => sessionStorage.setItem(slot, location.hash);
  anchor.hidden = !reply.enabled;
}

/** The page that the person was on their way to, such as a held call's. */
export function pageAfterSignIn() {
  const page = sessionStorage.getItem(slot);
  sessionStorage.removeItem(slot);
  return page?.startsWith("#/") ? page : "#/approvals";
}
