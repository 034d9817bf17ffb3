// The frame around the pages: signing in, navigation and the shared keys.

import { countWaiting, get, hasSession, onSignedOut, signIn, signInWithKey, signOut, tenant } from "./api.js";
import { $, fill, onKeys } from "./dom.js";
import { watchPause } from "./exceptions.js";
import { connect, watch } from "./live.js";
import { enter, keepPosition, place } from "./memory.js";
import { activity } from "./activity.js";
import { approvals } from "./approvals.js";
import { charts } from "./charts.js";
import { fleet, hasFleet } from "./fleet.js";
import { policy } from "./policy.js";
import { sessions } from "./sessions.js";
import { offerSingleSignOn, pageAfterSignIn } from "./sso.js";

// A page is a function of { id, query, signal } that returns its elements.
const pages = new Map(Object.entries({ approvals, activity, sessions, charts, policy, fleet }));

let session = new AbortController(); // ends at sign-out
let visit = new AbortController(); // ends with the page

function showPage() {
  visit.abort();
  visit = new AbortController();
  const [, name, id, search] = location.hash.match(/^#\/(\w+)\/?([^?]*)\??(.*)/) ?? [];
  const current = pages.has(name) ? name : "approvals";
  const query = Object.fromEntries(new URLSearchParams(search));
  for (const a of document.querySelectorAll("nav a")) a.ariaCurrent = a.hash === `#/${current}` ? "page" : null;
  const signal = AbortSignal.any([visit.signal, session.signal]);
  enter();
  const { scroll } = place();
  fill($("main"), pages.get(current)({ id, query, signal }));
  $("main").focus({ preventScroll: true });
  if (scroll) keepPosition(() => scrollTo(0, scroll), signal);
  else scrollTo(0, 0);
}

function showConnection({ reachable, failure }) {
  if (reachable === undefined) return;
  const [label, tone] = !reachable ? ["Offline", "deny"] : failure ? ["Out of date", "hold"] : ["Live", "allow"];
  if ($("#connection").textContent !== label) fill($("#connection"), label).className = tone;
  $("#offline").hidden = reachable;
  $("#stale").hidden = !reachable || !failure;
  fill($("#stale span"), failure?.message);
}

function showApp() {
  session.abort();
  session = new AbortController();
  const { signal } = session;
  $("#sign-in").hidden = true;
  $("#app").hidden = false;
  connect(signal, showConnection);
  watchPause(signal);
  watch("approvals", signal, async () => {
    const count = await countWaiting(signal);
    fill($("#waiting"), count).hidden = !count;
    document.title = count ? `(${count}) Vanzik` : "Vanzik";
  });
  watch("policy", signal, async () => {
    const { role } = await get("identity", {}, signal);
    $("#app").dataset.role = role; // for the style sheet, which hides what that role cannot use
    if (role === "member") return;
    $("#fleet").hidden = !(await hasFleet({ role }, signal));
    $("#broken").hidden = !(await get("policy", {}, signal)).error;
  });
  showPage();
}

function showSignIn(problem) {
  session.abort();
  fill($("main"));
  document.title = "Vanzik";
  $("#app").hidden = true;
  $("#sign-in").hidden = false;
  offerSingleSignOn($("#single-sign-on"));
  fill($("#sign-in-error"), problem?.message).hidden = !problem;
}

async function route() {
  const [, code] = location.hash.match(/^#sign-in=(.*)/) ?? [];
  let problem;
  if (code) {
    history.replaceState(null, "", pageAfterSignIn());
    await signIn(code).catch((error) => (problem = error));
  }
  if (!hasSession()) showSignIn(problem);
  else if (code || $("#app").hidden) showApp();
  else showPage();
}

function setTheme(theme) {
  if (theme) localStorage.setItem("vanzik.theme", (document.documentElement.dataset.theme = theme));
}

$("#sign-in").onsubmit = (event) => {
  event.preventDefault();
  signInWithKey(event.target.elements.key.value).then(showApp, showSignIn);
  event.target.reset();
};
$("#sign-out").onclick = () => signOut().catch(showSignIn);
$("#skip").onclick = () => $("main").focus();
$("#help").onclick = () => $("#keys").showModal();
$("#theme").onclick = () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  setTheme((document.documentElement.dataset.theme ?? system) === "dark" ? "light" : "dark");
};
onKeys({
  ...Object.fromEntries([...pages.keys()].map((name, i) => [i + 1, () => (location.hash = `#/${name}`)])),
  "?": () => $("#keys").showModal(),
  "/": () => {
    if (!$("[name=q]")) {
      history.pushState(null, "", "#/activity");
      showPage();
    }
    $("[name=q]").focus();
  },
});
onSignedOut(showSignIn);
addEventListener("hashchange", route);
addEventListener("storage", () => {
  if (hasSession() && $("#app").hidden) route();
  if (!hasSession() && !$("#app").hidden) showSignIn(new Error("Your session was ended in another tab."));
});

fill($("#tenant"), tenant).hidden = tenant === "local";
// Anyone can send a link, so only a well-formed name goes into a command that people paste.
if (tenant !== "local" && /^[A-Za-z0-9][\w.@+-]*$/.test(tenant)) $("#sign-in .subject").append(` --tenant ${tenant}`);
setTheme(localStorage.getItem("vanzik.theme"));
route();
