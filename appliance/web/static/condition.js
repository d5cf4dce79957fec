// What every tab shows: all that keeps the room from answering.

import { badge, capital, h, redrawn, spoken } from "./dom.js";

export const POORLY_SEEN = 0.35, WELL_SEEN = 0.7; // of a person's quality
const BLOCKED_MS = 1000; // people turn away for moments

const show = redrawn(document.querySelector("#condition"), (conditions) => conditions.map(([text, tone]) => badge(text, `dot ${tone}`)));
const announce = redrawn(document.querySelector("#banners"), (problems, lesson) => [
  problems.length > 0 && h("ul", { class: "notice banner bad", "aria-label": "Problems" }, problems.map((problem) => h("li", {}, capital(problem)))),
  lesson && h("p", { class: "notice banner" }, `A lesson in ${spoken(lesson)} is open. `, h("a", { href: "#teach" }, "Go to it")),
]);

let lastClearView = performance.now();

function conditionsOf({ status, teaching, placing, people }) {
  if (!people.length || people.some((person) => person.quality >= POORLY_SEEN)) lastClearView = performance.now();
  const down = (parts) => Object.values(parts).filter((part) => !part.online).length;
  const blind = down(status.cameras) === Object.keys(status.cameras).length;
  const faults = [
    blind && ["No camera", "bad"],
    !blind && down(status.cameras) && ["Camera offline", "warn"],
    performance.now() - lastClearView > BLOCKED_MS && ["View blocked", "bad"],
    down(status.boards) && ["Board offline", "bad"],
    status.broker?.online === false && ["Broker offline", "warn"],
  ].filter(Boolean);
  const all = [
    ["countdown", "recording", "trial"].includes(teaching?.stage) && ["Teaching", "warn"],
    placing && ["Placing a device", "warn"],
    status.paused && ["Paused", "warn"],
    status.mode === "observe" && ["Observing only", "warn"],
    ...faults,
    !faults.length && status.problems.length && ["Needs attention", "bad"],
  ].filter(Boolean);
  return all.length ? all : [["Watching", "good"]];
}

export function showCondition(state) {
  show(conditionsOf(state));
  announce(state.status.problems, location.hash !== "#teach" && state.teaching?.name);
}

export const showLost = (crowded) => show([[crowded ? "Too many pages" : "No connection", "bad"]]);
