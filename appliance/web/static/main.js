// A view is a function of the catalogue that returns { element, update(state) }.

import { get, watch } from "./api.js";
import { demoView } from "./demo.js";
import { devicesView } from "./devices.js";
import { fill, setText, titled } from "./dom.js";
import { gesturesView } from "./gestures.js";
import { liveView } from "./live.js";
import { followTeaching } from "./teach.js";
import { whyView } from "./why.js";

const VIEWS = new Map([["#live", liveView], ["#why", whyView], ["#devices", devicesView], ["#gestures", gesturesView]]);
const [main, aside, condition, lost] = ["main", "aside", "#condition", "#lost"].map((s) => document.querySelector(s));

let catalogue, state, view, demo;

function showView() {
  if (!catalogue) return;
  const hash = VIEWS.has(location.hash) ? location.hash : "#live";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === hash ? "page" : null;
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

function conditionOf({ status, teaching }) {
  const down = (parts) => Object.values(parts).filter((part) => !part.online).length;
  if (["countdown", "recording", "trial"].includes(teaching?.stage)) return ["Teaching", "warn"];
  if (status.paused) return ["Paused", "warn"];
  if (down(status.cameras) === Object.keys(status.cameras).length) return ["No camera", "bad"];
  if (down(status.boards)) return ["Board offline", "bad"];
  if (down(status.cameras)) return ["Camera offline", "warn"];
  if (status.broker?.online === false) return ["Broker offline", "warn"];
  return ["Watching", "good"];
}

function showCondition([text, tone]) {
  setText(condition, text);
  condition.className = `badge dot ${tone}`;
}

async function onState(next) {
  const changed = next.revision !== state?.revision;
  if (changed) catalogue = await get("catalogue");
  state = next;
  if (changed) showCatalogue();
  lost.hidden = true;
  showCondition(conditionOf(state));
  view.update?.(state);
  demo?.update(state);
  followTeaching(state, catalogue);
}

function onLost() {
  lost.hidden = false;
  showCondition(["No connection", "bad"]);
  get("catalogue").catch(() => {}); // brings up the login if the token has changed
}

history.replaceState(null, "", `/${location.hash}`); // drops the token of a link that logs in
addEventListener("hashchange", showView);
watch(onState, onLost);
