// Keeps a served page current. A rendered copy does without scripts.

const status = document.querySelector("#connection");
const tones = { Live: "allow", Paused: "hold", Offline: "deny" };
let etag = status.dataset.etag;
let shown = "";

// Replacing the page would drop the text that a person is selecting.
function selecting() {
  const selection = getSelection();
  return !selection.isCollapsed && selection.containsNode(document.querySelector("main"), true);
}

// A reader at the end of a list's last page is following it. The top of a first page stays put.
function following(main) {
  const atEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 4;
  const underWay = scrollY > 0 || main.querySelector("[rel=prev]");
  return atEnd && underWay && main.querySelector(":scope > .steps") && !main.querySelector("[rel=next]");
}

// Returns a function that puts the first row in view back where it stands now.
function holdPosition(main) {
  const position = scrollY;
  const inView = (element) => element.getBoundingClientRect().bottom > 0;
  const block = [...main.querySelectorAll(".block, :scope > .steps")].find(inView);
  const row = block && [...block.querySelectorAll("p[id], li[id]")].find(inView);
  const top = row?.getBoundingClientRect().top;
  return () => {
    const again = position > 0 && row && document.getElementById(row.id);
    if (!again) return scrollTo(0, position);
    again.scrollIntoView(); // In a long file, this lays out its block.
    scrollBy(0, again.getBoundingClientRect().top - top);
  };
}

function replaceMain(next, follow) {
  const main = document.querySelector("main");
  for (const fold of main.querySelectorAll("details")) next.querySelector(`#${fold.id}`)?.toggleAttribute("open", fold.open);
  const focused = main.contains(document.activeElement) && document.activeElement.getAttribute("href");
  const restorePosition = holdPosition(main);
  main.replaceWith(next);
  if (follow) scrollTo(0, document.documentElement.scrollHeight);
  else restorePosition();
  if (focused) next.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("refreshed"));
}

export async function refresh(page = location.pathname, follow = false) {
  const turning = page !== location.pathname;
  const response = await fetch(page, { headers: { "If-None-Match": turning ? "" : etag }, signal: AbortSignal.timeout(10_000) });
  if (response.status === 304) return;
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  if (selecting()) return;

  const body = text.slice(text.indexOf("<main"));
  if (body !== shown) {
    const next = new DOMParser().parseFromString(body, "text/html").querySelector("main");
    follow ||= following(document.querySelector("main"));
    const latest = next.querySelector("[rel=last]");
    if (follow && latest) return refresh(latest.getAttribute("href"), true);
    if (turning) history.replaceState(null, "", page);
    replaceMain(next, follow);
  }
  etag = response.headers.get("ETag");
  shown = body;
}

async function poll() {
  if (!document.hidden) {
    const state = await refresh().then(() => (selecting() ? "Paused" : "Live"), () => "Offline");
    if (status.textContent !== state) {
      status.textContent = state;
      status.className = `badge ${tones[state]}`;
      status.title = state === "Paused" ? "Updates wait while text is selected" : "";
    }
  }
  setTimeout(poll, 1000);
}
poll();
