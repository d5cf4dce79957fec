// A view is a function of the catalogue that returns { element, update(state) }.

import { get, logOut, watch } from "./api.js";
import { showCondition, showLost } from "./condition.js";
import { demoView } from "./demo.js";
import { devicesView } from "./devices.js";
import { attempt, capital, fill, setText, titled } from "./dom.js";
import { gesturesView } from "./gestures.js";
import { liveView } from "./live.js";
import { roomView } from "./room.js";
import { teachView } from "./teach.js";
import { trialView } from "./trial.js";
import { whyView } from "./why.js";

const VIEWS = new Map([
  ["#live", liveView], ["#why", whyView], ["#devices", devicesView], ["#gestures", gesturesView],
  ["#teach", teachView], ["#room", roomView], ["#trial", trialView],
]);
const [main, aside, lost, logout] = ["main", "aside", "#lost", "#logout"].map((s) => document.querySelector(s));

let catalogue, state, view, demo;

function showView() {
  const hash = VIEWS.has(location.hash) ? location.hash : "#live";
  const tab = hash === "#teach" ? "#gestures" : hash;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === tab ? "page" : null;
  if (!catalogue) return;
  const hadFocus = main.contains(document.activeElement);
  view = VIEWS.get(hash)(catalogue);
  fill(main, view.element);
  if (hadFocus) main.focus({ preventScroll: true });
  view.update?.(state);
}

function showCatalogue() {
  document.title = `${titled(catalogue.name)} · Gesture appliance`;
  setText(document.querySelector("h1"), titled(catalogue.name));
  demo = catalogue.simulated.length ? demoView(catalogue) : null;
  fill(aside, demo?.element).hidden = !demo;
  showView();
}

async function onState(next) {
  const changed = next.revision !== state?.revision;
  if (changed) {
    const fetched = await get("catalogue").catch(() => null);
    if (!fetched) return; // the next state tries again
    catalogue = fetched;
  }
  state = next;
  if (changed) showCatalogue();
  lost.hidden = true;
  showCondition(state);
  view.update?.(state);
  demo?.update(state);
}

function onLost(reason) {
  lost.hidden = false;
  setText(lost, `${capital(reason ?? "the appliance does not answer, so what is shown may be out of date")}. Trying again…`);
  showLost(Boolean(reason));
  if (!reason) get("catalogue").catch(() => {}); // brings up the login if the token has changed
}

history.replaceState(null, "", `/${location.hash}`); // drops the token of a link that logs in
history.scrollRestoration = "manual";
addEventListener("hashchange", () => {
  showView();
  scrollTo(0, 0);
});
logout.onclick = () => attempt(logout, logOut);
watch(onState, onLost);
