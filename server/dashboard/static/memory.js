// What each entry of the browser's history remembers, so that Back returns to
// the same place: the scroll position, open rows, and whatever a page adds.

const places = new Map();
const most = 30;
let current = { open: new Set() };

history.scrollRestoration = "manual"; // the browser's comes before the page has its content

/** The memory of the page on screen. */
export const place = () => current;

/** Switches to the memory of the history's current entry. */
export function enter() {
  current.scroll = scrollY;
  if (!history.state) history.replaceState(`${Date.now()}.${Math.random()}`, "");
  current = places.get(history.state) ?? { open: new Set(), scroll: 0 };
  places.delete(history.state);
  places.set(history.state, current);
  if (places.size > most) places.delete(places.keys().next().value);
}

/** Changes the address, and stays in the same entry. */
export const readdress = (address) => history.replaceState(history.state, "", address);

/** Calls position now, and again while the content is still arriving, until the person takes over. */
export function keepPosition(position, signal) {
  const observer = new ResizeObserver(position);
  const stop = () => observer.disconnect();
  position();
  observer.observe(document.body);
  for (const type of ["wheel", "keydown", "pointerdown"]) addEventListener(type, stop, { once: true, signal });
  signal.addEventListener("abort", stop);
  setTimeout(stop, 3000);
}
