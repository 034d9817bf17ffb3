// Lets a person choose lines, and sends a note on them without leaving the page.

import { refresh } from "./live.js";

const form = document.querySelector("#add-note");
const { lines, text } = form.elements;
const problem = form.querySelector(".notice");
let pivot = 0; // the line that a shift-click makes a range with

function chosenLines() {
  const [first, last = first] = lines.value.split("-").map(Number);
  return [first, last];
}

function markChosenLines() {
  for (const line of document.querySelectorAll(".lines .chosen")) line.classList.remove("chosen");
  const [first, last] = chosenLines();
  for (let n = first, line; n <= last && (line = document.getElementById(`L${n}`)); n++) line.classList.add("chosen");
  form.classList.toggle("in-use", lines.value !== "");
}

document.addEventListener("refreshed", markChosenLines);
lines.oninput = () => {
  [pivot] = chosenLines();
  markChosenLines();
};

// A shift-click would otherwise select the text up to it.
document.addEventListener("mousedown", (event) => {
  if (event.target.matches(".lines i")) event.preventDefault();
});
document.addEventListener("click", (event) => {
  if (!event.target.matches(".lines i")) return;
  const line = Number(event.target.textContent);
  if (!event.shiftKey || !pivot) pivot = line;
  lines.value = pivot === line ? line : `${Math.min(pivot, line)}-${Math.max(pivot, line)}`;
  markChosenLines();
  text.focus({ preventScroll: true });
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
    lines.oninput();
    problem.hidden = true;
    refresh().catch(() => {}); // the next poll says so
  } catch (error) {
    Object.assign(problem, { hidden: false, textContent: `The note was not saved: ${error.message}` });
  }
  form.ariaBusy = null;
};
