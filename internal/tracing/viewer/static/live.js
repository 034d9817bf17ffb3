// Keeps a served page current, and sends notes without leaving it. A rendered
// copy does without this file.

const status = document.querySelector("#connection");
const form = document.querySelector("#add-note");
let etag = "";
let shown = null;

async function refresh() {
  const response = await fetch(location.pathname, { headers: { "If-None-Match": etag } });
  if (response.status === 304) return;
  if (!response.ok) throw new Error(await response.text());
  etag = response.headers.get("ETag");
  const next = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
  const main = document.querySelector("main");
  if ((shown ?? main.innerHTML) === (shown = next.innerHTML)) return;

  for (const fold of main.querySelectorAll("details")) next.querySelector(`#${fold.id}`)?.toggleAttribute("open", fold.open);
  const focused = main.contains(document.activeElement) && document.activeElement.getAttribute("href");
  const following = !form && scrollY > 0 && scrollY + innerHeight >= document.documentElement.scrollHeight - 4;
  const position = scrollY;
  main.replaceWith(next);
  scrollTo(0, following ? document.documentElement.scrollHeight : position);
  if (focused) next.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  markChosenLines();
}

async function poll() {
  // Replacing the page would drop the text that a person is selecting.
  if (!document.hidden && getSelection().isCollapsed) {
    const up = await refresh().then(() => true, () => false);
    if (status.classList.contains("allow") !== up) Object.assign(status, { className: `badge ${up ? "allow" : "deny"}`, textContent: up ? "Live" : "Offline" });
  }
  setTimeout(poll, 1000);
}

function chosenLines() {
  const [first, last = first] = form.elements.lines.value.split("-").map(Number);
  return [first, last];
}

function markChosenLines() {
  if (!form) return;
  const [first, last] = chosenLines();
  document.querySelectorAll(".lines p").forEach((line, i) => line.classList.toggle("chosen", i + 1 >= first && i + 1 <= last));
}

if (form) {
  const { lines, text } = form.elements;
  const problem = form.querySelector(".notice");
  lines.oninput = markChosenLines;
  document.addEventListener("click", (event) => {
    if (!event.target.matches(".lines i")) return;
    const line = Number(event.target.textContent);
    const from = (event.shiftKey && chosenLines()[0]) || line;
    lines.value = from === line ? line : `${Math.min(from, line)}-${Math.max(from, line)}`;
    markChosenLines();
    text.focus();
  });
  text.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      const response = await fetch(form.action, { method: "POST", body: new URLSearchParams(new FormData(form)), redirect: "manual" });
      if (response.type !== "opaqueredirect") throw new Error(await response.text());
      lines.value = text.value = "";
      problem.hidden = true;
      refresh().catch(() => {}); // the next poll says so
    } catch (error) {
      Object.assign(problem, { hidden: false, textContent: `The note was not saved: ${error.message}` });
    }
    form.ariaBusy = null;
  };
}
poll();
