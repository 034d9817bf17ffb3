// Calls to the server, and the session that they are made with.
//
// The session is a bearer token in localStorage. A cookie would also go to
// every other port of localhost, such as a server that an agent started.

import { queryOf } from "./dom.js";

export const tenant = new URLSearchParams(location.search).get("tenant") || "local";

const slotOf = (name) => `vanzik.session.${name}`;
const slot = slotOf(tenant);
const signedOut = new EventTarget();
let skew = 0;

export const hasSession = () => localStorage.getItem(slot) !== null;

/** The handler gets the reason, unless the person signed out themselves. */
export const onSignedOut = (handler) => signedOut.addEventListener("out", (event) => handler(event.detail));

/** The server's time, in milliseconds. */
export const now = () => Date.now() + skew;

/**
 * Makes a request and returns the response. An error status is thrown with the
 * server's message. An error without a status means that there was no reply
 * within patience, in milliseconds.
 */
export async function send(path, { method, body, signal, key, under = tenant, patience = 10_000 } = {}) {
  const token = key ?? localStorage.getItem(slot);
  const limits = [signal, patience < Infinity && AbortSignal.timeout(patience)].filter(Boolean);
  const response = await fetch(under ? `v1/t/${encodeURIComponent(under)}/${path}` : `v1/${path}`, {
    method: method ?? (body ? "POST" : "GET"),
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
    cache: "no-store",
    signal: AbortSignal.any(limits),
  }).catch((cause) => {
    throw new Error("The server does not answer.", { cause });
  });
  const drift = Date.parse(response.headers.get("Date")) - Date.now();
  skew = Math.abs(drift) > 2000 ? drift : 0; // the header counts whole seconds
  if (response.ok) return response;
  if (response.status === 401 && key === undefined && token === localStorage.getItem(slot)) {
    forget(new Error("Your session has ended: it ran out, or its key was revoked."));
  }
  const reply = await response.json().catch(() => ({}));
  throw Object.assign(new Error(reply.error ?? `The server answered ${response.status}`), { status: response.status });
}

const fetchQuery = (path, parameters, signal) => send(`${path}?${queryOf(parameters)}`, { signal });

export async function get(path, parameters, signal) {
  return (await fetchQuery(path, parameters, signal)).json();
}

/** Like get, for a list that comes in pages. total is 0 on the last page, and for those who see only their own calls. */
export async function getPage(path, parameters, signal) {
  const response = await fetchQuery(path, parameters, signal);
  const items = await response.json();
  return { items, total: Number(response.headers.get("X-Total-Count")), more: response.headers.has("Link") };
}

/** How many calls wait: a number, or a text such as "20+". */
export async function countWaiting(signal) {
  const { items, total, more } = await getPage("approvals", { limit: 20 }, signal);
  return total || (more ? `${items.length}+` : items.length);
}

export async function post(path, body, options) {
  return (await send(path, { body, ...options })).json();
}

/** Spends the code of a sign-in link. */
export async function signIn(code, under = tenant) {
  const { token } = await post("sign-in", { token: code }, { key: "", under });
  localStorage.setItem(slotOf(under), token);
}

/** Signs in to the tenant that a key belongs to. The server's own key is good for any. */
export async function signInWithKey(pasted) {
  // Chats and documents put quotes and invisible characters around what is copied from them.
  const key = pasted.replace(/^[\s\p{C}\p{Quotation_Mark}`]+|[\s\p{C}\p{Quotation_Mark}`]+$/gu, "");
  if (!/^[ -~]+$/.test(key)) throw new Error("That is no key: it has characters that no key has. Copy it again.");
  const { tenant_id, role } = await (await send("key-owner", { key, under: "" })).json();
  const under = role === "operator" ? tenant : tenant_id;
  const { token } = await post("sign-in-links", {}, { key, under });
  await signIn(token, under);
  if (under === tenant) return;
  location.search = under === "local" ? "" : new URLSearchParams({ tenant: under });
  await new Promise(() => {}); // That tenant's page takes over.
}

export async function signOut() {
  await send("sign-out", { body: {} }).finally(() => forget());
}

function forget(reason) {
  localStorage.removeItem(slot);
  signedOut.dispatchEvent(new CustomEvent("out", { detail: reason }));
}
